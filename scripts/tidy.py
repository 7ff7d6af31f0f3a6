"""Runs clang-tidy once for each target, and remembers clean results by content.

Most of clang-tidy's time goes into parsing headers, so a target's files are checked together,
through CMake's unity file. Call this through scripts/tidy, which configures that build.
"""

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
# GCC's flags and Clang's own warnings are the build's business.
CLANG_FLAGS = ["-w", "-Qunused-arguments"]
# Boost 1.74, which RDKit includes, parses only under a Clang of its own age.
SYSTEM_TIDY = "/usr/bin/clang-tidy"
FINDING = re.compile(r"^(?=(?:\S.*?:\d+:\d+: )?(?:warning|error): )", re.MULTILINE)
LOCATION = re.compile(r"^/\S.*?(?=:\d+:\d+: )", re.MULTILINE)


@dataclass
class Unit:
    """Files that are checked in one run."""

    name: str
    compiler: str
    flags: list[str]
    files: list[Path]


def project_files(pattern: str) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", pattern]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted(ROOT / name for name in names if (ROOT / name).is_file())


def compiled_units(build: Path) -> list[Unit]:
    """What the build compiles, less generated sources."""
    sources = set(project_files("*.cpp"))
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *flags = shlex.split(entry["command"])
        files = [Path(entry["file"])]
        name = files[0].name
        if files[0].parent.name == "Unity":
            name = files[0].parent.parent.stem
            files = [Path(path) for path in re.findall(r'#include "(.+)"', files[0].read_text())]
        files = [file.resolve() for file in files if file.resolve() in sources]
        if files:
            units.append(Unit(name, compiler, flags[: flags.index("-o")], files))
    return units


def adopt_remaining_files(units: list[Unit]) -> list[Path]:
    """Adds headers, and sources that this build swaps out. Returns the sources that have no flags.

    A header joins its folder's unit, because no source there need include it. A swapped source
    defines the same names as its twin, so it is checked alone.
    """
    compiled = {file for unit in units for file in unit.files}
    smallest_first = sorted(units, key=lambda unit: len(unit.files))
    by_folder = {file.parent: unit for unit in smallest_first for file in unit.files}
    unchecked = []
    for file in project_files("*.h") + project_files("*.cpp"):
        if file in compiled:
            continue
        home = by_folder.get(file.parent)
        if file.suffix == ".h":
            if home:
                home.files.append(file)
        elif home:
            units.append(Unit(file.name, home.compiler, home.flags, [file]))
        else:
            unchecked.append(file)
    return unchecked


def main_file(unit: Unit, cache: Path) -> Path:
    if len(unit.files) == 1:
        return unit.files[0]
    path = cache / "units" / f"{unit.name}.cpp"
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f'#include "{file}"\n' for file in unit.files))
    return path


def fingerprint(unit: Unit, main: Path, version: bytes) -> str:
    """Covers the tool, its settings, the flags and every file that the unit reads."""
    listing = subprocess.run(
        [unit.compiler, *unit.flags, "-M", main], capture_output=True, text=True, check=False
    )
    included = shlex.split(listing.stdout.replace("\\\n", " "))[1:]
    digest = hashlib.sha256(version + repr((unit.flags, listing.returncode)).encode())
    for file in [Path(__file__), CONFIG, *unit.files, *map(Path, included)]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def source_path(match: re.Match[str]) -> str:
    """Headers are reached through links in the build folder; this names the real file."""
    path = Path(match.group()).resolve()
    return str(path.relative_to(ROOT) if path.is_relative_to(ROOT) else path)


def check(unit: Unit, cache: Path, version: bytes) -> list[str]:
    """Returns the unit's findings."""
    main = main_file(unit, cache)
    stamp = cache / "clean" / fingerprint(unit, main, version)
    if stamp.exists():
        print(f"{unit.name}: clean (cached)", file=sys.stderr)
        return []
    start = time.monotonic()
    program = SYSTEM_TIDY if "rdkit" in unit.name else "clang-tidy"
    result = subprocess.run(
        [program, "--quiet", f"--config-file={CONFIG}", main, "--", *unit.flags, *CLANG_FLAGS],
        capture_output=True,
        text=True,
        check=False,
    )
    verdict = "clean" if result.returncode == 0 else "FAILED"
    print(f"{unit.name}: {verdict} ({time.monotonic() - start:.0f} s)", file=sys.stderr)
    if result.returncode == 0:
        stamp.parent.mkdir(exist_ok=True)
        stamp.touch()
        return []
    findings = [text for text in FINDING.split(LOCATION.sub(source_path, result.stdout)) if text]
    return findings or [f"{unit.name}: clang-tidy failed\n{result.stderr}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("cache", type=Path, help="holds the configured build/ and the results")
    parser.add_argument("folders", type=Path, nargs="*", default=[ROOT])
    arguments = parser.parse_args()
    cache = arguments.cache.resolve()
    folders = [folder.resolve() for folder in arguments.folders]

    def wanted(file: Path) -> bool:
        return any(file.is_relative_to(folder) for folder in folders)

    units = compiled_units(cache / "build")
    for file in filter(wanted, adopt_remaining_files(units)):
        print(f"{file.relative_to(ROOT)}: not in this build, so not checked", file=sys.stderr)
    for folder in folders:
        if not any(file.is_relative_to(folder) for unit in units for file in unit.files):
            parser.error(f"the build compiles nothing in {folder}")
    units = [unit for unit in units if any(map(wanted, unit.files))]
    units.sort(key=lambda unit: len(unit.files), reverse=True)

    version = subprocess.check_output(["clang-tidy", "--version"])
    reported: set[str] = set()  # a finding in a header comes from every unit that includes it
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for done in as_completed(pool.submit(check, unit, cache, version) for unit in units):
            findings = [finding for finding in done.result() if finding not in reported]
            print("".join(findings), end="", flush=True)
            reported.update(findings)
    return 1 if reported else 0


if __name__ == "__main__":
    sys.exit(main())
