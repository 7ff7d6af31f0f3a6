"""From X and Y to the data, features and heads of a config."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lacuna import _data
from lacuna._core import InputError, Memory
from lacuna._data import Column, Data

TaskTypes: TypeAlias = str | Sequence[str] | Mapping[str, str]

_MOST_INFERRED_CLASSES = 10


def _is_binary(values: NDArray[Any]) -> bool:
    return bool(np.isin(values, (0, 1)).all() or np.isin(values, (-1, 1)).all())


def _infer(column: Column) -> str:
    """The type of head for a column, or "auto" if it has no labels to tell by."""
    values = column.present()
    if len(values) == 0:
        return "auto"
    if not column.is_numeric:
        return "ordinal" if column.ordered else "multiclass"
    if _is_binary(values):
        return "binary"
    has_classes = values.dtype.kind in "iu" and len(np.unique(values)) <= _MOST_INFERRED_CLASSES
    return "multiclass" if has_classes else "regression"


def _stated(task: TaskTypes, names: list[str]) -> list[str]:
    if isinstance(task, str):
        return [task] * len(names)
    if isinstance(task, Mapping):
        if unknown := sorted(set(map(str, task)) - set(names)):
            raise InputError(f"task names {unknown[0]!r}, which is not a column of Y")
        by_name = {str(name): kind for name, kind in task.items()}
        return [by_name.get(name, "auto") for name in names]
    if len(task) != len(names):
        raise InputError(f"task lists {len(task)} types, and Y has {len(names)} columns")
    return list(task)


def _types(task: TaskTypes, labels: list[Column]) -> list[str]:
    stated = _stated(task, [column.name for column in labels])
    types = [_infer(c) if kind == "auto" else kind for c, kind in zip(labels, stated, strict=True)]
    plain = Counter(kind for kind in types if kind in ("binary", "regression"))
    usual = plain.most_common(1)[0][0] if plain else "regression"
    return [usual if kind == "auto" else kind for kind in types]


def _runs(types: list[str]) -> list[tuple[str, str, slice]]:
    """A named head for each stretch of one type, so that the model keeps Y's order of columns."""
    runs = []
    start = 0
    counts: Counter[str] = Counter()
    for kind, group in itertools.groupby(types):
        end = start + len(list(group))
        counts[kind] += 1
        name = kind if counts[kind] == 1 else f"{kind}_{counts[kind]}"
        runs.append((name, kind, slice(start, end)))
        start = end
    return runs


def _matrix_heads(memory: Memory, y: Data, types: list[str]) -> dict[str, Any]:
    runs = _runs(types)
    if len(runs) == 1:
        return {"Y": {"type": types[0], "labels": _data.add_matrix(memory, "Y", y)}}
    return {
        name: {"type": kind, "labels": _data.add_matrix(memory, f"Y.{name}", y[:, tasks])}
        for name, kind, tasks in runs
    }


def _label_entry(column: Column, kind: str) -> Any:
    if kind == "ordinal" and column.categories is not None:
        return {"column": column.name, "classes": [str(name) for name in column.categories]}
    return column.name


def _feature_groups(columns: list[Column], smiles: str | None) -> dict[str, Any]:
    groups: dict[str, Any] = {}
    for column in columns:
        kind = "numeric" if column.is_numeric else "categorical"
        if column.name == smiles:
            groups["molecule"] = {"type": "smiles", "column": smiles}
        else:
            groups.setdefault(kind, {"type": kind, "columns": []})["columns"].append(column.name)
    return groups


def _needs_table(x: Data) -> bool:
    """A matrix is used as given, so it can hold neither gaps nor text."""
    if _data.is_sparse(x) or x.ndim != 2:
        return False
    return _data.is_frame(x) or x.dtype.kind in "OU" or (x.dtype.kind == "f" and np.isnan(x).any())


def describe_problem(
    memory: Memory, x: Data, y: Data, task: TaskTypes, smiles: str | None
) -> tuple[dict[str, Any], list[Column]]:
    """Returns the config, and Y's columns unless it is sparse."""
    _data.require_same_rows(x, y)
    if x.ndim < 2:
        raise InputError(
            f"X has the shape {x.shape}; give [rows, features], as by X.reshape(-1, 1)"
        )
    table = _data.columns_of(x, "X") if _needs_table(x) else []
    features = _feature_groups(table, smiles)
    if smiles is not None and "molecule" not in features:
        raise InputError(f"smiles names {smiles!r}, which is not a column of X")
    if not table:
        features["X"] = {"type": "matrix", "file": _data.add_matrix(memory, "X", x)}

    labels: list[Column] = []
    if _data.is_sparse(y):
        y = _data.canonical_csr(y, "Y", is_labels=True)
        usual = "binary" if _is_binary(y.data[~np.isnan(y.data)]) else "regression"
        stated = _stated(task, [f"Y.{index}" for index in range(y.shape[1])])
        heads = _matrix_heads(memory, y, [usual if kind == "auto" else kind for kind in stated])
    else:
        labels = _data.columns_of(y, "Y")
        types = _types(task, labels)
        is_plain = not _data.is_pandas(y) and y.dtype.kind in "biuf" and len(set(types)) == 1
        if is_plain and not table and types[0] not in ("multiclass", "ordinal"):
            heads = _matrix_heads(memory, y, types)
        else:
            table += labels
            heads = {
                name: {"type": kind, "columns": [_label_entry(c, kind) for c in labels[tasks]]}
                for name, kind, tasks in _runs(types)
            }

    data: dict[str, Any] = {}
    if table:
        data["table"] = _data.add_table(memory, "table", table)
        # Python has said which cells are missing, so the text "NA" is a value.
        data["missing"] = {"columns": {c.name: [""] for c in table if not c.is_numeric}}
    return {"data": data, "features": features, "heads": heads}, labels
