"""Lacuna's side: the command line, run as a user runs it."""

import json
import math
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.process import BenchError, Usage, run_measured
from bench.workloads import Workload

HEAD = "tasks"
LEARNING_RATE = 1e-3
CLIP_NORM = 1.0


def config(workload: Workload) -> dict[str, Any]:
    model = workload.model
    head: dict[str, Any] = {"type": model.head, "labels": "y.npz"}
    if model.head == "regression":
        head |= {"loss": "mse", "standardize": False}
    if model.tower:
        head["hidden"] = [model.tower]
    return {
        "seed": 0,
        "data": {"split": "none"},
        "features": {"inputs": {"type": "matrix", "file": workload.features_file.name}},
        "heads": {HEAD: head},
        "trunk": {
            "type": "mlp",
            "hidden": model.hidden,
            "activation": "relu",
            "dropout": model.dropout,
        },
        "optimizer": {"type": "adam", "lr": LEARNING_RATE, "clip_norm": CLIP_NORM},
        "training": {"batch_size": model.batch_size, "patience": 0},
    }


def write_config(workload: Workload) -> Path:
    path = workload.folder / "config.yaml"
    path.write_text(json.dumps(config(workload), indent=2))  # JSON is YAML
    return path


def run_folder(workload: Workload) -> Path:
    """Where the last `Lacuna.train` left its run."""
    return workload.folder / "run"


def model_file(workload: Workload) -> Path:
    return run_folder(workload) / "model.safetensors"


@dataclass(frozen=True)
class Sample:
    milliseconds: float  # a step
    peak_bytes: int


@dataclass(frozen=True)
class Lacuna:
    program: Path
    repeats: int
    seconds: float  # of training that a repeat times

    @property
    def probe(self) -> Path:
        """The program that measures through the library, which is built beside the other."""
        return self.program.with_name("bench_probe")

    def train(self, workload: Workload, epochs: int, *settings: str, threads: int = 0) -> Usage:
        path = write_config(workload)
        run = run_folder(workload)
        shutil.rmtree(run, ignore_errors=True)
        options = ["--threads", str(threads)] if threads else []
        for setting in (f"training.epochs={epochs}", *settings):
            options += ["--set", setting]
        return run_measured(self.program, "train", path, "--out", run, *options)

    def predict(self, trained: Workload, inputs: Workload) -> Usage:
        output = inputs.folder / "predictions.npy"
        usage = run_measured(
            self.program, "predict", run_folder(trained), inputs.features_file, "--out", output
        )
        output.unlink()
        return usage

    def seconds_to_first_step(self, workload: Workload) -> float:
        """Until `train` announces its steps, which is the last thing it does before them."""
        command: list[str | Path] = [
            self.program,
            "train",
            write_config(workload),
            "--out",
            run_folder(workload),
        ]
        shutil.rmtree(run_folder(workload), ignore_errors=True)
        start = time.perf_counter()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr is not None
            started = any(line.startswith("Training ") for line in process.stderr)
            seconds = time.perf_counter() - start
            process.kill()
        if not started:
            raise BenchError(f"{workload.name}: training did not start")
        return seconds

    def one_row_milliseconds(self, workload: Workload) -> float:
        command: list[str | Path] = [
            self.probe,
            "latency",
            model_file(workload),
            workload.features_file,
        ]
        return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


class StepTimer:
    """Times a step as the wall time that more epochs add to `lacuna train`."""

    def __init__(self, lacuna: Lacuna, workload: Workload, threads: int = 0) -> None:
        self.lacuna = lacuna
        self.workload = workload
        self.threads = threads
        self.more_epochs = 1
        self.sample()  # finds the number of epochs, and warms the file cache

    def _train(self, epochs: int) -> Usage:
        return self.lacuna.train(self.workload, epochs, threads=self.threads)

    def sample(self) -> Sample:
        """Lengthens the longer run until the difference stands clear of start-up's noise."""
        while True:
            short, long = self._train(1), self._train(1 + self.more_epochs)
            added = long.seconds - short.seconds
            wanted = max(self.lacuna.seconds, short.seconds)  # a large model takes seconds to save
            if added >= wanted / 3:
                break
            self.more_epochs *= 4
        steps = self.more_epochs * self.workload.steps_per_epoch
        self.more_epochs = math.ceil(self.more_epochs * wanted / added)
        return Sample(1e3 * added / steps, long.peak_bytes)


class BareStepTimer(StepTimer):
    """The same through the library, with no logging, diagnostics or checkpoints."""

    def _train(self, epochs: int) -> Usage:
        return run_measured(self.lacuna.probe, "train", write_config(self.workload), str(epochs))
