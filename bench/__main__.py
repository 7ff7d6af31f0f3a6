"""Measures Lacuna against PyTorch, and prints the results as Markdown."""

import argparse
import sys
from pathlib import Path

from bench import scaling, speed
from bench.process import BenchError
from bench.product import Lacuna
from bench.report import describe_machine
from bench.workloads import WORKLOADS, Workloads

ROOT = Path(__file__).resolve().parent.parent


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("suite", nargs="?", choices=["speed", "check", "scaling"], default="speed")
    add("--data", type=Path, metavar="DIR", help="holds chembl/ and toxcast/, with x.npz and y.npz")
    add("--only", action="append", metavar="NAME", help="one workload, or one part of scaling")
    add("--repeats", type=int, default=3, metavar="N", help="default: %(default)s")
    add("--seconds", type=float, default=2, help="of training in a repeat; default: %(default)s")
    add("--lacuna", type=Path, default=ROOT / "build/lacuna", help="default: build it in build/")
    add("--python", help="one that has PyTorch; default: install it from conda-forge")
    add("--work", type=Path, default=ROOT / ".cache/bench", metavar="DIR", help="for data and runs")
    arguments = parser.parse_args()

    choices = list(scaling.PARTS if arguments.suite == "scaling" else WORKLOADS)
    for name in arguments.only or []:
        if name not in choices:
            parser.error(f"--only {name}: choose from {', '.join(choices)}")
    arguments.only = arguments.only or choices
    if arguments.repeats < 1 or arguments.seconds <= 0:
        parser.error("--repeats and --seconds must be positive")
    if not arguments.lacuna.is_file():
        parser.error(f"there is no program at {arguments.lacuna}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    lacuna = Lacuna(arguments.lacuna.resolve(), arguments.repeats, arguments.seconds)
    workloads = Workloads(arguments.work.resolve(), arguments.data)
    suites = {"speed": speed.measure, "check": speed.check, "scaling": scaling.measure}
    try:
        print(suites[arguments.suite](lacuna, workloads, arguments.only))
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    print(f"\n{describe_machine()}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
