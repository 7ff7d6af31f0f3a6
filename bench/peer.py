"""PyTorch's side. Each form has a process of its own, which measures when asked to."""

import itertools
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors.torch import load_file

from bench.forms import FORMS, Form, ZeroFill, as_inputs
from bench.process import BenchError
from bench.product import Sample
from bench.report import cores
from bench.workloads import Workload

# Without these, PyTorch maps and unmaps its large gradients at every step.
TUNABLES = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8000000000:glibc.malloc.hugetlb=1"
PREBUILT_BATCHES = 8
LEAST_STEPS = 3
PREDICT = "predict"
LATENCY = "latency"
PREDICT_BATCH_SIZE = 1024


@contextmanager
def start_peer(
    job: str, workload: Workload, weights: Path, seconds: float
) -> Iterator[Callable[[], Sample]]:
    """Starts a form, PREDICT or LATENCY, and warms it up. Yields a function that takes a sample."""
    command = [sys.executable, "-m", "bench.peer", job, str(workload.folder), str(weights)]
    environment = {**os.environ, "GLIBC_TUNABLES": TUNABLES}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as process:

        def answer() -> list[str]:
            assert process.stdout is not None
            if not (line := process.stdout.readline()):
                raise BenchError(f"{workload.name}: PyTorch ({job}) failed, as shown above")
            return line.split()

        def sample() -> Sample:
            print(seconds, file=process.stdin, flush=True)
            milliseconds, peak_bytes = answer()
            return Sample(float(milliseconds), int(peak_bytes))

        answer()
        yield sample


def training_step(form: Form, workload: Workload) -> Callable[[], None]:
    batches = form.batches(workload, PREBUILT_BATCHES)
    for batch in batches:  # compiles, and makes the optimizer's state
        form.step(batch)
    endless = itertools.cycle(batches)
    return lambda: form.step(next(endless))


def prediction_pass(form: ZeroFill, folder: Path) -> Callable[[], None]:
    """From a file to a file, as `lacuna predict` goes."""

    def predict() -> None:
        workload = Workload.load(folder)
        path = folder / "predictions.float32"
        with torch.inference_mode(), path.open("wb") as file:
            for first in range(0, workload.rows, PREDICT_BATCH_SIZE):
                inputs = as_inputs(workload.features[first : first + PREDICT_BATCH_SIZE])
                outputs = form.outputs(inputs, training=False)
                file.write(
                    (outputs.sigmoid() if form.model.head == "binary" else outputs).numpy().data
                )
        path.unlink()

    predict()
    return predict


def one_row_prediction(form: ZeroFill, workload: Workload) -> Callable[[], None]:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    rows = itertools.cycle([as_inputs(workload.features[i : i + 1]) for i in range(1024)])

    def predict() -> None:
        outputs = form.outputs(next(rows), training=False)
        if form.model.head == "binary":
            outputs.sigmoid_()

    return predict


def peak_bytes() -> int:
    kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kibibytes) * 1024


def serve(job: str, folder: Path, weights: Path) -> None:
    """For each number of seconds on standard input, works that long and prints a sample."""
    torch.set_flush_denormal(True)  # before any thread starts, so that all inherit it
    torch.set_num_threads(cores())
    workload = Workload.load(folder)
    if job == PREDICT:
        work = prediction_pass(ZeroFill(workload.model, load_file(weights)), folder)
    elif job == LATENCY:
        work = one_row_prediction(ZeroFill(workload.model, load_file(weights)), workload)
    else:
        work = training_step(FORMS[job](workload.model, load_file(weights)), workload)
    del workload
    print("ready", flush=True)
    for line in sys.stdin:
        work()  # other programs have had the caches and the cores since the last sample
        count, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < float(line) or count < LEAST_STEPS:
            work()
            count += 1
        print(1e3 * elapsed / count, peak_bytes(), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
