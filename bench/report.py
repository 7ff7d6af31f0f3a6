"""Markdown for results, and progress on standard error."""

import os
import platform
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def figure(number: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}"


def with_spread(samples: Sequence[float]) -> str:
    """The median, and half the range as a share of it."""
    middle = median(samples)
    if len(samples) == 1:
        return figure(middle)
    return f"{figure(middle)} ±{(max(samples) - min(samples)) / 2 / middle:.0%}"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f}"


def cores() -> int:
    return len(os.sched_getaffinity(0))


def describe_machine() -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.+)", info, re.MULTILINE)
    vectors = "AVX-512" if "avx512f" in info else "AVX2" if "avx2" in info else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Measured on {cores()} cores of {model[1] if model else 'an unnamed processor'} "
        f"({vectors}) with {memory:.0f} GiB, against PyTorch {version('torch')}."
    )
