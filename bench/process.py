"""Runs a program, and measures its wall time and peak memory."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so the parent is this small program and not the
# benchmark with its data.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
stdout_to_stderr = (os.POSIX_SPAWN_DUP2, 2, 1)
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[stdout_to_stderr])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024)
sys.exit(status != 0)
"""


class BenchError(Exception):
    """A measurement cannot be made, or would mean nothing."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int


def run_measured(*command: str | Path) -> Usage:
    launch = [sys.executable, "-I", "-S", "-c", LAUNCHER, *command]
    result = subprocess.run(launch, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))} failed:\n{result.stderr[-2000:]}")
    seconds, peak_bytes = result.stdout.split()
    return Usage(float(seconds), int(peak_bytes))
