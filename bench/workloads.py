"""The models and data that both sides train on."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from bench.process import BenchError
from bench.report import progress

Matrix = Any  # a NumPy array or a SciPy CSR matrix


@dataclass(frozen=True)
class Model:
    hidden: list[int]
    batch_size: int
    dropout: float = 0
    tower: int = 0  # the width of each task's own hidden layer, if any
    head: str = "binary"


@dataclass(frozen=True)
class Workload:
    """A model, and data in which every row has a label. `labels` stores the observed ones alone."""

    folder: Path
    model: Model
    features: Matrix
    labels: Matrix

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.features))

    @property
    def features_file(self) -> Path:
        return self.folder / ("x.npz" if self.is_sparse else "x.npy")

    @property
    def rows(self) -> int:
        return int(self.labels.shape[0])

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.rows / self.model.batch_size)

    @property
    def data_bytes(self) -> int:
        return sum(
            m.data.nbytes + m.indices.nbytes + m.indptr.nbytes if sparse.issparse(m) else m.nbytes
            for m in (self.features, self.labels)
        )

    def save(self) -> "Workload":
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.is_sparse:
            sparse.save_npz(self.features_file, self.features)
        else:
            np.save(self.features_file, self.features)
        sparse.save_npz(self.folder / "y.npz", self.labels)
        description = {"model": asdict(self.model), "sparse": self.is_sparse}
        (self.folder / "workload.json").write_text(json.dumps(description))
        return self

    @staticmethod
    def load(folder: Path) -> "Workload":
        description = json.loads((folder / "workload.json").read_text())
        if description["sparse"]:
            features = sparse.load_npz(folder / "x.npz")
        else:
            features = np.load(folder / "x.npy", mmap_mode="r")
        labels = sparse.load_npz(folder / "y.npz")
        return Workload(folder, Model(**description["model"]), features, labels)

    def resized(self, rows: int, model: Model | None = None) -> "Workload":
        """Saves a copy with the first rows, or with the rows repeated."""
        chosen = np.arange(rows) % self.rows
        folder = self.folder / f"{rows}-rows"
        return Workload(
            folder, model or self.model, self.features[chosen], self.labels[chosen]
        ).save()


def dense_features(rows: int, columns: int) -> Matrix:
    return np.random.default_rng(1).standard_normal((rows, columns), dtype=np.float32)


def ones_per_row(rows: int, columns: int, count: int) -> Matrix:
    """A sparse matrix with `count` ones in each row, at random."""
    rng = np.random.default_rng([2, count])
    indices = np.concatenate([np.sort(rng.choice(columns, count, False)) for _ in range(rows)])
    values = np.ones(len(indices), np.float32)
    return sparse.csr_matrix((values, indices, np.arange(rows + 1) * count), (rows, columns))


def ones_by_share(rows: int, columns: int, share: float) -> Matrix:
    ones = np.random.default_rng(3).random((rows, columns)) < share
    return sparse.csr_matrix(ones, dtype=np.float32)


def coin_flips(observed: Matrix) -> Matrix:
    """Simulated binary labels in the stored cells of `observed`. The zeros stay stored."""
    labels = observed.copy()
    labels.data = np.random.default_rng(4).integers(0, 2, labels.nnz).astype(np.float32)
    return labels


def simulated(rows: int, columns: int, tasks: int, share: float) -> tuple[Matrix, Matrix]:
    return dense_features(rows, columns), coin_flips(ones_by_share(rows, tasks, share))


def real(folder: Path) -> tuple[Matrix, Matrix]:
    try:
        x, y = (sparse.csr_matrix(sparse.load_npz(folder / name)) for name in ("x.npz", "y.npz"))
    except (OSError, ValueError) as error:
        raise BenchError(f"cannot read the matrices in {folder}: {error}") from error
    return x.astype(np.float32), y.astype(np.float32)


def wide(folder: Path) -> tuple[Matrix, Matrix]:
    features = real(folder)[0][:8192]
    return features, coin_flips(ones_per_row(features.shape[0], 20_000, 5))


@dataclass(frozen=True)
class Recipe:
    model: Model
    target: float  # times the speed of the fastest PyTorch form
    make: Callable[..., tuple[Matrix, Matrix]]
    source: str | None = None  # the folder of real data that `make` takes


WORKLOADS = {
    "chembl": Recipe(Model([1024], 256, dropout=0.25, head="regression"), 5, real, "chembl"),
    "wide": Recipe(Model([1024], 256, dropout=0.25), 5, wide, "chembl"),
    "toxcast": Recipe(Model([1024], 128, dropout=0.25), 2.5, real, "toxcast"),
    "towers": Recipe(
        Model([512, 256], 512, tower=64), 3.5, lambda: simulated(16384, 128, 64, 0.05)
    ),
    "small": Recipe(Model([128, 128], 64, dropout=0.1), 5, lambda: simulated(16384, 32, 8, 0.8)),
    "dense": Recipe(Model([1024, 1024], 512), 1, lambda: simulated(8192, 512, 16, 1)),
}


@dataclass(frozen=True)
class Workloads:
    """Makes workloads in `work`, taking real data from `data`."""

    work: Path
    data: Path | None

    def create(self, name: str, model: Model, features: Matrix, labels: Matrix) -> Workload:
        labelled = np.diff(labels.indptr) > 0
        return Workload(self.work / name, model, features[labelled], labels[labelled]).save()

    def each(self, names: Iterable[str]) -> Iterator[Workload]:
        """The named workloads, less those whose real data was not given."""
        for name in names:
            recipe = WORKLOADS[name]
            if recipe.source is None:
                yield self.create(name, recipe.model, *recipe.make())
            elif self.data:
                yield self.create(name, recipe.model, *recipe.make(self.data / recipe.source))
            else:
                progress(f"{name}: skipped, because it needs --data")
