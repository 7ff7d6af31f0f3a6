"""Checks that Lacuna and PyTorch train the same model, so that their times can be compared."""

from dataclasses import replace

import torch
from safetensors.torch import load

from bench.forms import Batch, PerTask, Weights, ZeroFill, fused_adam
from bench.process import BenchError
from bench.product import Lacuna, model_file
from bench.workloads import Model, Workload

STEPS = 4
# Of the L1 distance that a tensor moved. Adam turns the rounding of a gradient near zero into a
# whole step, so single weights cannot be compared in float32.
TOLERANCE = 0.05


class PerTaskAndFeature(PerTask):
    """Also gives Adam each sparse input's row as a parameter, whose gradient is None if absent."""

    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__(model, weights)
        self.table = self.trunk["trunk.0.weight"]
        self.rows = list(self.table.data)  # views

    def make_optimizers(self) -> list[torch.optim.Optimizer]:
        return [fused_adam([p for p in self.parameters if p is not self.table] + self.rows)]

    def clip(self, batch: Batch) -> None:
        super().clip(batch)
        assert self.table.grad is not None
        present = set(batch.inputs[0].tolist())
        for feature, row in enumerate(self.rows):
            row.grad = self.table.grad[feature] if feature in present else None


def disagreement(start: Weights, ours: Weights, theirs: Weights) -> tuple[float, str]:
    """How far apart the worst tensor ended, over how far it moved, and its name."""
    if ours.keys() != theirs.keys():
        raise BenchError(f"Lacuna has the tensors {sorted(ours)}, and PyTorch {sorted(theirs)}")
    shares = {
        name: torch.dist(ours[name], tensor, 1) / torch.dist(start[name], tensor, 1)
        for name, tensor in theirs.items()
    }
    return max((share.nan_to_num(torch.inf).item(), name) for name, share in shares.items())


def check_agreement(lacuna: Lacuna, workload: Workload) -> dict[str, float]:
    """Returns the disagreement after a few steps under each `optimizer.absent`, or raises."""
    model = replace(workload.model, dropout=0)
    sample = workload.resized(STEPS * model.batch_size, model)

    def trained(epochs: int, absent: str) -> Weights:
        lacuna.train(sample, epochs, "training.shuffle=false", f"optimizer.absent={absent}")
        return load(model_file(sample).read_bytes())

    start = trained(0, "skip")
    peers: dict[str, type[ZeroFill | PerTask]] = {
        "zero": ZeroFill,
        "skip": PerTaskAndFeature if sample.is_sparse else PerTask,
    }
    shares = {}
    for absent, make_form in peers.items():
        form = make_form(model, start)
        for batch in form.batches(sample, STEPS):
            form.step(batch)
        shares[absent], name = disagreement(start, trained(1, absent), form.weights())
        if shares[absent] > TOLERANCE:
            raise BenchError(
                f"{workload.name}: with absent: {absent}, {name} differs from PyTorch's by "
                f"{shares[absent]:.1%} of the distance that it moved in {STEPS} steps"
            )
    return shares
