"""Time for a step and peak memory, beside each form of PyTorch."""

from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

from bench.agreement import STEPS, TOLERANCE, check_agreement
from bench.forms import FORMS, forms_for
from bench.peer import start_peer
from bench.product import Lacuna, Sample, StepTimer, model_file
from bench.report import megabytes, progress, table, with_spread
from bench.workloads import WORKLOADS, Workload, Workloads

LACUNA = "Lacuna"
SIDES = [LACUNA, *FORMS]


def take_turns(lacuna: Lacuna, workload: Workload) -> dict[str, list[Sample]]:
    """Each repeat goes round all sides, so that a slow spell of the machine falls on all alike."""
    with ExitStack() as stack:
        lacuna.train(workload, 0)
        weights = model_file(workload).replace(workload.folder / "start.safetensors")
        stack.callback(weights.unlink)
        samplers: dict[str, Callable[[], Sample]] = {LACUNA: StepTimer(lacuna, workload).sample}
        for form in forms_for(workload.model):
            # Its clock covers the steps alone, so it needs less time than a difference of runs.
            samplers[form] = stack.enter_context(
                start_peer(form, workload, weights, lacuna.seconds / 3)
            )
        samples: dict[str, list[Sample]] = {side: [] for side in samplers}
        for _ in range(lacuna.repeats):
            for side, sample in samplers.items():
                samples[side].append(sample())
        return samples


def time_row(name: str, samples: dict[str, list[Sample]]) -> list[str]:
    times = {side: [sample.milliseconds for sample in samples[side]] for side in samples}
    fastest = min((form for form in FORMS if form in times), key=lambda form: median(times[form]))
    ratios = [theirs / ours for theirs, ours in zip(times[fastest], times[LACUNA], strict=True)]
    cells = {side: with_spread(times[side]) for side in times}
    cells[fastest] = f"**{cells[fastest]}**"
    target = WORKLOADS[name].target
    return [
        name,
        *(cells.get(side, "") for side in SIDES),
        f"**{with_spread(ratios)}**",
        f"{target:g}" + ("" if median(ratios) >= target else ", missed"),
    ]


def memory_row(name: str, samples: dict[str, list[Sample]]) -> list[str]:
    cells = {side: megabytes(max(s.peak_bytes for s in samples[side])) for side in samples}
    return [name, *(cells.get(side, "") for side in SIDES)]


def measure(lacuna: Lacuna, workloads: Workloads, names: list[str]) -> str:
    times, memory = [], []
    for workload in workloads.each(names):
        worst = max(check_agreement(lacuna, workload).values())
        progress(
            f"{workload.name}: both sides train the same model, to {worst:.1e} of its movement"
        )
        samples = take_turns(lacuna, workload)
        times.append(time_row(workload.name, samples))
        memory.append(memory_row(workload.name, samples))
        progress(" | ".join(times[-1]))
    return "\n\n".join(
        [
            f"Milliseconds a step: the median of {lacuna.repeats}, ± half their range. "
            "The ratio is to the fastest form of PyTorch, in bold.",
            table(["workload", *SIDES, "ratio", "target"], times),
            "Peak resident memory, in MB.",
            table(["workload", *SIDES], memory),
        ]
    )


def check(lacuna: Lacuna, workloads: Workloads, names: list[str]) -> str:
    rows = [
        [workload.name, *(f"{share:.1e}" for share in check_agreement(lacuna, workload).values())]
        for workload in workloads.each(names)
    ]
    return (
        f"Distance from PyTorch's weights after {STEPS} steps, as a share of how far they moved, "
        f"for the worst tensor. The limit is {TOLERANCE}.\n\n"
        + table(["workload", "absent: zero", "absent: skip"], rows)
    )
