"""How time and memory grow with tasks, inputs, rows and threads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median

from bench.peer import LATENCY, PREDICT, start_peer
from bench.process import BenchError
from bench.product import BareStepTimer, Lacuna, Sample, StepTimer, model_file
from bench.report import cores, figure, megabytes, progress, table, with_spread
from bench.workloads import (
    WORKLOADS,
    Model,
    Workloads,
    coin_flips,
    dense_features,
    ones_per_row,
    simulated,
)

MODEL = Model([256], 256)
ROWS = 32_768
SIZES = (10_000, 100_000)


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    def row(self) -> list[str]:
        target = ""
        if self.at_most is not None:
            target = f"at most {self.at_most:g}" + (", missed" if self.value > self.at_most else "")
        if self.at_least is not None:
            target = f"at least {self.at_least:g}" + (
                ", missed" if self.value < self.at_least else ""
            )
        return [self.subject, self.detail, f"**{figure(self.value)}**", target]


@dataclass(frozen=True)
class Pair:
    """Samples of two runs, taken in turn."""

    first: list[Sample]
    second: list[Sample]

    @staticmethod
    def take(lacuna: Lacuna, first: StepTimer, second: StepTimer) -> "Pair":
        rounds = [(first.sample(), second.sample()) for _ in range(lacuna.repeats)]
        return Pair([a for a, _ in rounds], [b for _, b in rounds])

    def detail(self) -> str:
        a, b = ([s.milliseconds for s in samples] for samples in (self.first, self.second))
        return f"{with_spread(b)} against {with_spread(a)} ms a step"

    def ratio(self) -> float:
        rounds = zip(self.first, self.second, strict=True)
        return median(b.milliseconds / a.milliseconds for a, b in rounds)


def more_tasks(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    features = dense_features(ROWS, 128)
    cases = (
        workloads.create(f"{n}-tasks", MODEL, features, coin_flips(ones_per_row(ROWS, n, 5)))
        for n in SIZES
    )
    pair = Pair.take(lacuna, *(StepTimer(lacuna, case) for case in cases))
    yield Finding("time, 100,000 against 10,000 tasks", pair.detail(), pair.ratio(), at_most=1.5)


def more_inputs(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    labels = coin_flips(ones_per_row(ROWS, 16, 5))
    cases = (
        workloads.create(f"{n}-inputs", MODEL, ones_per_row(ROWS, n, 8), labels) for n in SIZES
    )
    pair = Pair.take(lacuna, *(StepTimer(lacuna, case) for case in cases))
    yield Finding("time, 100,000 against 10,000 inputs", pair.detail(), pair.ratio(), at_most=1.5)


def more_rows(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    few = workloads.create("rows", MODEL, *simulated(50_000, 128, 64, 0.2))
    many = few.resized(10 * few.rows)
    pair = Pair.take(lacuna, StepTimer(lacuna, few), StepTimer(lacuna, many))
    epochs = pair.ratio() * many.steps_per_epoch / few.steps_per_epoch
    yield Finding("time for an epoch, ten times the rows", pair.detail(), epochs, at_most=11)

    fixed = lacuna.train(few.resized(MODEL.batch_size), 1).peak_bytes
    small, large = (lacuna.train(case, 1).peak_bytes - fixed for case in (few, many))
    detail = f"{megabytes(large)} against {megabytes(small)} MB more than with one batch"
    yield Finding("data memory, ten times the rows", detail, large / small, at_most=11)


def more_threads(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    if cores() < 2:
        progress("threads: skipped, because there is one core")
        return
    for workload in workloads.each(["dense", "towers"]):
        pair = Pair.take(lacuna, StepTimer(lacuna, workload, 2), StepTimer(lacuna, workload, 1))
        subject = f"{workload.name}: time, one thread against two"
        yield Finding(subject, pair.detail(), pair.ratio(), at_least=1.7)


def peak_memory(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    for workload in workloads.each(WORKLOADS):
        split = "data.split={type: random, valid: 0.1, test: 0.1}"
        peak = lacuna.train(workload, 3, split, "training.patience=5").peak_bytes
        copies = 4  # the weights, Adam's two slots and the best weights
        bound = 1.3 * (copies * model_file(workload).stat().st_size + workload.data_bytes) + 100e6
        detail = f"{megabytes(peak)} against {megabytes(bound)} MB"
        yield Finding(
            f"{workload.name}: peak memory over its bound", detail, peak / bound, at_most=1
        )


def start_up(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    for workload in workloads.each(["chembl"]):
        seconds = [lacuna.seconds_to_first_step(workload) for _ in range(lacuna.repeats)]
        detail = f"{with_spread(seconds)} s"
        yield Finding("chembl: seconds to the first step", detail, median(seconds), at_most=1)


def prediction(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    for workload in workloads.each(["chembl", "dense"]):
        lacuna.train(workload, 1)
        few, many = workload.resized(16_384), workload.resized(163_840)
        ours, theirs = [], []
        with start_peer(PREDICT, many, model_file(workload), 0) as sample:
            for _ in range(lacuna.repeats):
                short, long = lacuna.predict(workload, few), lacuna.predict(workload, many)
                if long.seconds <= short.seconds:
                    raise BenchError("predicting more rows took no longer. Free the machine.")
                ours.append((many.rows - few.rows) / (long.seconds - short.seconds))
                peer = sample()
                theirs.append(1e3 * many.rows / peer.milliseconds)
        yield Finding(
            f"{workload.name}: predicted rows a second, against PyTorch",
            f"{with_spread(ours)} against {with_spread(theirs)}",
            median(ours) / median(theirs),
        )
        yield Finding(
            f"{workload.name}: memory to predict ten times the rows",
            f"{megabytes(long.peak_bytes)} against {megabytes(short.peak_bytes)} MB; "
            f"PyTorch takes {megabytes(peer.peak_bytes)} MB for the larger",
            long.peak_bytes / short.peak_bytes,
        )


def latency(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    for workload in workloads.each(["chembl", "small", "dense"]):
        lacuna.train(workload, 1)
        with start_peer(LATENCY, workload, model_file(workload), 0.3) as sample:
            rounds = [
                (1e3 * lacuna.one_row_milliseconds(workload), 1e3 * sample().milliseconds)
                for _ in range(lacuna.repeats)
            ]
        ours, theirs = [a for a, _ in rounds], [b for _, b in rounds]
        yield Finding(
            f"{workload.name}: time for one row on one thread, PyTorch against the library",
            f"{with_spread(theirs)} against {with_spread(ours)} µs",
            median(theirs) / median(ours),
        )


def logging_cost(lacuna: Lacuna, workloads: Workloads) -> Iterator[Finding]:
    for workload in workloads.each(["small", "wide"]):
        pair = Pair.take(lacuna, BareStepTimer(lacuna, workload), StepTimer(lacuna, workload))
        subject = f"{workload.name}: time, with logs and diagnostics against without"
        yield Finding(subject, pair.detail(), pair.ratio(), at_most=1.05)


PARTS: dict[str, Callable[[Lacuna, Workloads], Iterator[Finding]]] = {
    "tasks": more_tasks,
    "inputs": more_inputs,
    "rows": more_rows,
    "threads": more_threads,
    "memory": peak_memory,
    "start": start_up,
    "predict": prediction,
    "latency": latency,
    "logging": logging_cost,
}


def measure(lacuna: Lacuna, workloads: Workloads, names: list[str]) -> str:
    rows = []
    for name in names:
        for finding in PARTS[name](lacuna, workloads):
            rows.append(finding.row())
            progress(" | ".join(rows[-1]))
    return table(["what", "measured", "result", "target"], rows)
