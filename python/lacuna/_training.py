"""`lacuna train`, as a function."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lacuna import _core, _data
from lacuna._data import Path
from lacuna._model import Model, warn

# Under these keys an array stands for a file. Elsewhere it is a list, as in `hidden`.
_FILE_KEYS = frozenset(
    {"file", "labels", "lengths", "weight", "row_weights", "cell_weights", "censor", "observed_if"}
)


@dataclass(frozen=True)
class Epoch:
    """What one epoch reached. The last three need validation rows."""

    number: int
    total: int
    objective: float
    valid_loss: float | None
    valid_error: float | None
    is_best: bool

    def __str__(self) -> str:
        text = f"epoch {self.number:>{len(str(self.total))}}/{self.total}"
        text += f"  objective {self.objective:.4f}"
        if self.valid_loss is not None:
            text += f"  valid loss {self.valid_loss:.4f}"
        if self.valid_error is not None:
            text += f"  error {self.valid_error:.4f}"
        return text + ("  *" if self.is_best else "")


@dataclass(frozen=True)
class Run:
    """A finished run: what its folder holds, or would."""

    model: Model
    config: dict[str, Any]
    metrics: dict[str, Any]
    history: list[dict[str, Any]]


@dataclass(frozen=True)
class Listener:
    """What the library calls while it trains."""

    progress: bool | Callable[[Epoch], object]

    def on_data(self, summary: str, warnings: list[str]) -> None:
        if self.progress is True:
            print(summary, end="", file=sys.stderr, flush=True)
        warn(warnings)

    def on_epoch(self, *fields: Any) -> None:
        if callable(self.progress):
            self.progress(Epoch(*fields))
        elif self.progress:
            print(Epoch(*fields), file=sys.stderr, flush=True)


def _plain(value: Any, path: str, memory: _core.Memory) -> Any:
    """A part of a config as JSON's types, with its data moved into `memory`."""
    key = path.rpartition(".")[2]
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    is_array = hasattr(value, "__array__")
    is_file = isinstance(value, os.PathLike) or _data.is_frame(value) or _data.is_sparse(value)
    if is_file or (is_array and key in _FILE_KEYS):
        return _data.add(memory, path, value, is_labels=key == "labels")
    if isinstance(value, Mapping):
        start = f"{path}." if path else ""
        return {str(name): _plain(item, f"{start}{name}", memory) for name, item in value.items()}
    if is_array or isinstance(value, list | tuple | range):
        return [_plain(item, f"{path}.{index}", memory) for index, item in enumerate(value)]
    raise _core.InputError(f"config: {path} cannot be a {type(value).__name__}")


def train(
    config: Path | Mapping[str, Any],
    out: Path | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    force: bool = False,
    threads: int = 0,
    progress: bool | Callable[[Epoch], object] = True,
) -> Run:
    """Trains a YAML file's config, or a dict of the same shape.

    Wherever a config names a file, a dict or an override may hold a DataFrame, array or sparse
    matrix. `out` is the run folder; without it nothing is written. `overrides` is `--set`, as in
    `{"optimizer.lr": 1e-3}`. `progress` prints to standard error, or is called after each epoch.

    Ctrl-C, or an exception from `progress`, is raised once a checkpoint has been saved in `out`.
    """
    if resume and force:
        raise _core.InputError("give resume or force, not both")
    if resume and out is None:
        raise _core.InputError("resume needs the run folder; give it as out")
    earlier = _core.EarlierRun.refuse
    if resume or force:
        earlier = _core.EarlierRun.resume if resume else _core.EarlierRun.replace
    folder = "" if out is None else os.fspath(out)
    return train_in(_core.Memory(), config, overrides or {}, threads, progress, folder, earlier)


def train_in(
    memory: _core.Memory,
    config: Path | Mapping[str, Any],
    overrides: Mapping[str, Any],
    threads: int,
    progress: bool | Callable[[Epoch], object],
    folder: str = "",
    earlier: _core.EarlierRun = _core.EarlierRun.refuse,
) -> Run:
    if isinstance(config, Mapping):
        tree = _core.Config.from_json(json.dumps(_plain(config, "", memory)))
    else:
        tree = _core.Config.load(os.fspath(config))
    for path, value in overrides.items():
        tree.set(path, json.dumps(_plain(value, path, memory)))
    model, results = _core.train(tree, memory, folder, earlier, threads, Listener(progress))
    return Run(Model(model), **json.loads(results))
