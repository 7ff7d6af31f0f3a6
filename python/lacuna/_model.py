"""A trained model, which is the same file that the command line reads and writes."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lacuna import _core, _data
from lacuna._data import Data, Path


class DataWarning(UserWarning):
    """Something odd in the data, which the command line would print as a warning."""


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=3)


@dataclass(frozen=True)
class Task:
    name: str
    head: str
    kind: str
    """Of its labels: binary, classes, ordered_classes, real or count."""
    classes: tuple[str, ...]
    column: int
    """Its first column among the predictions. Those of its classes follow."""
    training_labels: int


class Model:
    """Comes from `lacuna.train` or `Model.load`. Threads may share it, and it can be pickled."""

    def __init__(self, core: _core.Model) -> None:
        self._core = core
        about = json.loads(core.describe())
        self.schema: dict[str, Any] = about["schema"]
        self.columns: list[str] = [name for name, _, _ in about["columns"]]
        first_columns: dict[tuple[int, int], int] = {}
        for position, (_, head, task) in enumerate(about["columns"]):
            first_columns.setdefault((head, task), position)
        self.tasks: list[Task] = []
        for ((head, task), column), labels in zip(
            first_columns.items(), about["training_labels"], strict=True
        ):
            group = self.schema["heads"][head]
            entry = group["tasks"][task]
            classes = tuple(entry["classes"]) if isinstance(entry, dict) else ()
            name = entry["name"] if classes else entry
            self.tasks.append(Task(name, group["name"], group["kind"], classes, column, labels))

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Reads a run folder or a model file."""
        return cls(_core.Model.load(os.fspath(path)))

    def save(self, path: Path) -> None:
        """Writes a model file, which `lacuna predict` takes in place of a run."""
        self._core.save(os.fspath(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self._core.to_bytes(),)

    @property
    def feature_columns(self) -> list[str]:
        """The columns that it reads from a table. There are none if it reads matrices alone."""
        return [
            column["column"]
            for group in self.schema["features"]
            if group["type"] != "matrix"
            for column in group["encoding"]["columns"]
        ]

    def predict(
        self, data: Data, named: Mapping[str, Data] | None = None, *, threads: int = 0
    ) -> NDArray[np.float32]:
        """What `lacuna predict --out FILE.npy` writes: a column for each of `columns`.

        `data` is a path, DataFrame, array or sparse matrix. `named` holds any further inputs, as
        `NAME=FILE` does on the command line.
        """
        memory = _core.Memory()
        path, files = self._add_features(memory, data), _add_named(memory, named)
        predictions, messages = self._core.predict(path, files, memory, threads)
        if untrained := [task.name for task in self.tasks if task.training_labels == 0]:
            listed = ", ".join(untrained[:5]) + (", ..." if len(untrained) > 5 else "")
            messages.append(f"no label in training, so the predictions mean nothing: {listed}")
        warn(messages)
        return predictions

    def evaluate(
        self,
        data: Data,
        labels: Data = None,
        named: Mapping[str, Data] | None = None,
        *,
        threads: int = 0,
    ) -> dict[str, Any]:
        """Scores labelled rows, in the shape of one part of metrics.json.

        The labels are in `data` or `named`, as for `lacuna evaluate`, or else in `labels`: pandas'
        columns by name, and others in the order of `tasks`.
        """
        memory = _core.Memory()
        files = _add_named(memory, named)
        if labels is None:
            path = self._add_features(memory, data)
        else:
            path = self._add_labelled(memory, _data.as_data(data), _data.as_data(labels), files)
        text, messages = self._core.score(path, files, memory, threads)
        warn(messages)
        scores: dict[str, Any] = json.loads(text)["test"]
        return scores

    def _add_features(
        self, memory: _core.Memory, data: Data, labels: Sequence[_data.Column] = ()
    ) -> str:
        if isinstance(data, str | os.PathLike):
            return _data.add(memory, "X", data)
        names = self.feature_columns
        if not names or _data.is_sparse(data):
            return _data.add_matrix(memory, "X", data)
        taken = {column.name for column in labels}
        columns = [c for c in _data.columns_of(data, "X", names) if c.name not in taken]
        return _data.add_table(memory, "X", [*columns, *labels])

    def _add_labelled(self, memory: _core.Memory, x: Data, y: Data, files: dict[str, str]) -> str:
        _data.require_same_rows(x, y)
        names = [task.name for task in self.tasks]
        if self.schema["table"] is not None and not _data.is_sparse(y):
            labels = _data.columns_of(y, "Y", names)
            if self.feature_columns:
                return self._add_features(memory, x, labels)
            files[self.schema["features"][0]["name"]] = self._add_features(memory, x)
            return _data.add_table(memory, "Y", labels)

        if _data.is_sparse(y):
            y = _data.canonical_csr(y, "Y", is_labels=True)
        else:
            y = np.column_stack([column.values for column in _data.columns_of(y, "Y", names)])
        if y.shape[1] != len(names):
            raise _core.InputError(f"Y has {y.shape[1]} columns, and the model has {len(names)}")
        start = 0
        for head in self.schema["heads"]:
            name, end = head["name"] + ".labels", start + len(head["tasks"])
            files[name] = _data.add_matrix(memory, name, y[:, start:end])
            start = end
        return self._add_features(memory, x)


def _add_named(memory: _core.Memory, named: Mapping[str, Data] | None) -> dict[str, str]:
    return {name: _data.add(memory, f"{name}=", data) for name, data in (named or {}).items()}


def _from_bytes(data: bytes) -> Model:
    return Model(_core.Model.from_bytes(data))
