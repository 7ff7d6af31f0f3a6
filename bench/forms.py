"""Four ways to train the same model in PyTorch. Each starts from the tensors of a Lacuna model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from bench.product import CLIP_NORM, HEAD, LEARNING_RATE
from bench.workloads import Matrix, Model, Workload

Weights = dict[str, Tensor]
OUTPUT_WEIGHT, OUTPUT_BIAS = f"heads.{HEAD}.weight", f"heads.{HEAD}.bias"
TOWER_WEIGHT, TOWER_BIAS = f"heads.{HEAD}.tower.0.weight", f"heads.{HEAD}.tower.0.bias"


@dataclass(frozen=True)
class Batch:
    inputs: list[Tensor]  # a dense matrix, or a sparse one's columns, row starts and values
    labels: Tensor
    where: list[Tensor]  # the labels' mask or positions, as the form wants them
    task_sizes: dict[int, int] | None = None


def as_inputs(features: Matrix) -> list[Tensor]:
    if sparse.issparse(features):
        return [torch.tensor(a) for a in (features.indices, features.indptr[:-1], features.data)]
    return [torch.tensor(features)]


def parameter(values: Tensor) -> nn.Parameter:
    return nn.Parameter(values.clone(memory_format=torch.contiguous_format))


def fused_adam(parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
    return torch.optim.Adam(parameters, LEARNING_RATE, fused=True)


class Form(ABC):
    """The trunk, the loss and the step. A subclass adds the head."""

    sparse_gradients = False

    def __init__(self, model: Model, weights: Weights) -> None:
        self.model = model
        self.trunk = {k: parameter(v) for k, v in weights.items() if k.startswith("trunk.")}
        self.parameters: list[Tensor] = [*self.trunk.values()]
        self.optimizers: list[torch.optim.Optimizer] = []

    def add(self, values: Tensor) -> Tensor:
        self.parameters.append(parameter(values))
        return self.parameters[-1]

    def hidden(self, inputs: list[Tensor], training: bool = True) -> Tensor:
        x = inputs[0]
        for n in range(len(self.model.hidden)):
            weight, bias = self.trunk[f"trunk.{n}.weight"], self.trunk[f"trunk.{n}.bias"]
            if n == 0 and len(inputs) > 1:
                columns, starts, values = inputs
                x = bias + functional.embedding_bag(
                    columns,
                    weight,
                    starts,
                    mode="sum",
                    sparse=self.sparse_gradients,
                    per_sample_weights=values,
                )
            else:
                x = torch.addmm(bias, x, weight)
            x = functional.dropout(x.relu_(), self.model.dropout, training)
        return x

    def losses(self, outputs: Tensor, labels: Tensor) -> Tensor:
        if self.model.head == "regression":
            return functional.mse_loss(outputs, labels, reduction="none")
        return functional.binary_cross_entropy_with_logits(outputs, labels, reduction="none")

    def batches(self, workload: Workload, count: int) -> list[Batch]:
        size = self.model.batch_size
        starts = range(0, min(count * size, workload.rows), size)
        return [
            self.batch(as_inputs(workload.features[i : i + size]), workload.labels[i : i + size])
            for i in starts
        ]

    @abstractmethod
    def batch(self, inputs: list[Tensor], labels: Matrix) -> Batch: ...

    @abstractmethod
    def objective(self, batch: Batch) -> Tensor:
        """The sum of the observed labels' losses, divided by the rows."""

    def make_optimizers(self) -> list[torch.optim.Optimizer]:
        return [fused_adam(self.parameters)]

    def clip(self, batch: Batch) -> None:
        nn.utils.clip_grad_norm_(self.parameters, CLIP_NORM, foreach=True)

    def step(self, batch: Batch) -> None:
        torch.autograd.backward(self.objective(batch))
        self.clip(batch)
        self.optimizers = self.optimizers or self.make_optimizers()
        for optimizer in self.optimizers:
            optimizer.step()
        for tensor in self.parameters:
            tensor.grad = None


class ZeroFill(Form):
    """One fused head, and the loss times a mask."""

    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__(model, weights)
        self.weight, self.bias = self.add(weights[OUTPUT_WEIGHT]), self.add(weights[OUTPUT_BIAS])
        if model.tower:
            # Side by side, all towers are one product.
            self.tower_weight = self.add(weights[TOWER_WEIGHT].transpose(1, 2).flatten(0, 1))
            self.tower_bias = self.add(weights[TOWER_BIAS].flatten())

    def batch(self, inputs: list[Tensor], labels: Matrix) -> Batch:
        mask = labels.copy()
        mask.data[:] = 1
        return Batch(inputs, torch.tensor(labels.toarray()), [torch.tensor(mask.toarray())])

    def outputs(self, inputs: list[Tensor], training: bool = True) -> Tensor:
        hidden = self.hidden(inputs, training)
        if not self.model.tower:
            return functional.linear(hidden, self.weight, self.bias)
        towers = functional.linear(hidden, self.tower_weight, self.tower_bias).relu_()
        return (towers.view(-1, *self.weight.shape) * self.weight).sum(2) + self.bias

    def objective(self, batch: Batch) -> Tensor:
        losses = self.losses(self.outputs(batch.inputs), batch.labels)
        return (losses * batch.where[0]).sum() / len(losses)

    def weights(self) -> Weights:
        weights = {**self.trunk, OUTPUT_WEIGHT: self.weight, OUTPUT_BIAS: self.bias}
        if self.model.tower:
            weights[TOWER_WEIGHT] = self.tower_weight.view(*self.weight.shape, -1).transpose(1, 2)
            weights[TOWER_BIAS] = self.tower_bias.view(self.weight.shape)
        return weights


class Compiled(ZeroFill):
    """The same under torch.compile."""

    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__(model, weights)
        self.compiled: Callable[[Batch], Tensor] = torch.compile(super().objective)

    def batch(self, inputs: list[Tensor], labels: Matrix) -> Batch:
        if len(inputs) > 1:  # batches differ in their number of entries
            for tensor in (inputs[0], inputs[2]):
                torch._dynamo.maybe_mark_dynamic(tensor, 0)
        return super().batch(inputs, labels)

    def objective(self, batch: Batch) -> Tensor:
        return self.compiled(batch)


class PerTask(Form):
    """Parameters for each task, run on its labelled rows. An absent task's gradient is None."""

    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__(model, weights)
        self.heads = {
            name: [self.add(of_task) for of_task in tensor]
            for name, tensor in weights.items()
            if name not in self.trunk
        }

    def batch(self, inputs: list[Tensor], labels: Matrix) -> Batch:
        by_task = labels.tocsc()
        sizes = {task: int(size) for task, size in enumerate(np.diff(by_task.indptr)) if size}
        rows = torch.tensor(by_task.indices, dtype=torch.int64)
        return Batch(inputs, torch.tensor(by_task.data), [rows], sizes)

    def output(self, task: int, x: Tensor) -> Tensor:
        heads = self.heads
        if self.model.tower:
            x = torch.addmm(heads[TOWER_BIAS][task], x, heads[TOWER_WEIGHT][task]).relu_()
        return torch.addmv(heads[OUTPUT_BIAS][task], x, heads[OUTPUT_WEIGHT][task])

    def objective(self, batch: Batch) -> Tensor:
        assert batch.task_sizes is not None
        hidden = self.hidden(batch.inputs)
        if len(batch.labels) == len(hidden) * len(batch.task_sizes):
            parts = (hidden,) * len(batch.task_sizes)
        else:  # one gather for all tasks, so that the backward pass has one scatter
            gathered = hidden.index_select(0, batch.where[0])
            parts = torch.split(gathered, list(batch.task_sizes.values()))
        outputs = torch.cat(list(map(self.output, batch.task_sizes, parts)))
        return self.losses(outputs, batch.labels).sum() / len(hidden)

    def weights(self) -> Weights:
        return {**self.trunk, **{name: torch.stack(parts) for name, parts in self.heads.items()}}


class Sparse(Form):
    """Sparse embeddings for inputs and tasks, SparseAdam, and the observed labels alone."""

    sparse_gradients = True

    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__(model, weights)
        self.weight = self.add(weights[OUTPUT_WEIGHT])
        self.bias = self.add(weights[OUTPUT_BIAS].unsqueeze(1))

    def batch(self, inputs: list[Tensor], labels: Matrix) -> Batch:
        cells = labels.tocoo()
        where = [torch.tensor(index, dtype=torch.int64) for index in (cells.row, cells.col)]
        return Batch(inputs, torch.tensor(cells.data), where)

    def objective(self, batch: Batch) -> Tensor:
        rows, tasks = batch.where
        hidden = self.hidden(batch.inputs)
        weight = functional.embedding(tasks, self.weight, sparse=True)
        bias = functional.embedding(tasks, self.bias, sparse=True).squeeze(1)
        outputs = (hidden.index_select(0, rows) * weight).sum(1) + bias
        return self.losses(outputs, batch.labels).sum() / len(hidden)

    def make_optimizers(self) -> list[torch.optim.Optimizer]:
        tables = [p for p in self.parameters if p.grad is not None and p.grad.is_sparse]
        others = [p for p in self.parameters if p.grad is not None and not p.grad.is_sparse]
        return [torch.optim.SparseAdam(tables, LEARNING_RATE), fused_adam(others)]

    def clip(self, batch: Batch) -> None:
        values = []
        for tensor in self.parameters:
            assert tensor.grad is not None
            if tensor.grad.is_sparse:
                tensor.grad = tensor.grad.coalesce()
            values.append(tensor.grad.values() if tensor.grad.is_sparse else tensor.grad)
        norm = float(nn.utils.get_total_norm(values, foreach=True))
        if norm > CLIP_NORM:
            for gradient in values:
                gradient.mul_(CLIP_NORM / norm)


FORMS: dict[str, type[Form]] = {
    "zero-fill": ZeroFill,
    "compiled": Compiled,
    "per task": PerTask,
    "sparse": Sparse,
}


def forms_for(model: Model) -> list[str]:
    """A tower for each label would be far slower than the other forms, so sparse has none."""
    return [name for name in FORMS if name != "sparse" or not model.tower]
