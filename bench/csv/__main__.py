"""Times the way from a simulated numeric CSV, in the page cache, to float32 values in memory."""

import argparse
import math
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bench.process import BenchError
from bench.report import cores, progress, table, with_spread


@dataclass(frozen=True)
class Form:
    name: str
    columns: int
    digits: str
    blank_share: float = 0
    delimiter: str = ","
    decimal: str = "."


FORMS = [
    Form("50 columns, 6 digits", 50, "%.6g"),
    Form("50 columns, 17 digits", 50, "%.17g"),
    Form("500 columns, 90% blank", 500, "%.3g", blank_share=0.9),
    Form("50 columns, decimal commas", 50, "%.6g", delimiter=";", decimal=","),
]


def write_table(path: Path, form: Form, size: float) -> None:
    random = np.random.default_rng(0)
    values = random.normal(1, 1, (500_000 // form.columns, form.columns))
    values[random.random(values.shape) < form.blank_share] = np.nan
    text = (
        pd.DataFrame(values)
        .add_prefix("x")
        .to_csv(index=False, sep=form.delimiter, decimal=form.decimal, float_format=form.digits)
    )
    header, rows = text.split("\n", 1)
    path.write_text(f"{header}\n{rows * math.ceil(size / len(rows))}")


def time_pandas(path: Path, form: Form) -> tuple[float, float]:
    """pandas is told the types and the marks, which Lacuna has to detect."""
    start = time.perf_counter()
    frame = pd.read_csv(path, sep=form.delimiter, decimal=form.decimal, dtype="float32")
    return time.perf_counter() - start, float(np.nansum(frame.to_numpy(), dtype="float64"))


def time_lacuna(program: Path, path: Path, threads: int) -> tuple[float, float]:
    seconds, total = subprocess.check_output([program, path, str(threads)]).split()
    return float(seconds), float(total)


def measure(program: Path, path: Path, form: Form, repeats: int) -> list[str]:
    megabytes = path.stat().st_size / 1e6
    speeds = []
    for _ in range(repeats):
        runs = [time_lacuna(program, path, threads) for threads in (cores(), 1)]
        runs.append(time_pandas(path, form))
        if not all(math.isclose(total, runs[-1][1], rel_tol=1e-7) for _, total in runs):
            raise BenchError(f"{form.name}: the readers disagree on the sum of the values")
        speeds.append([megabytes / seconds for seconds, _ in runs])
    return [with_spread(samples) for samples in zip(*speeds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/csv/run", description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help="the built csv_bench")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.csv"
        for form in FORMS:
            progress(form.name)
            write_table(path, form, arguments.megabytes * 1e6)
            rows.append([form.name, *measure(arguments.program, path, form, arguments.repeats)])
    readers = [f"Lacuna, {cores()} threads", "Lacuna, 1 thread", f"pandas {pd.__version__}"]
    print(table([f"MB/s on {arguments.megabytes:g} MB", *readers], rows))


if __name__ == "__main__":
    main()
