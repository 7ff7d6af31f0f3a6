"""Hands arrays, DataFrames and sparse matrices to the library, in place of files."""

import csv
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from lacuna._core import InputError, Memory

# An array, a DataFrame or a sparse matrix. Neither pandas nor SciPy ships types.
Data: TypeAlias = Any
Path: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Column:
    """A column of a table: numbers with NaN for a gap, or objects with None."""

    name: str
    values: NDArray[Any]
    categories: Sequence[Any] | None = None
    ordered: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "biuf"

    def present(self) -> NDArray[Any]:
        if self.is_numeric:
            return self.values[~np.isnan(self.values)]
        return self.values[[value is not None for value in self.values]]


def is_pandas(data: Data) -> bool:
    pandas = sys.modules.get("pandas")  # if it was never imported, this is not one of its objects
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def is_frame(data: Data) -> bool:
    return is_pandas(data) and data.ndim == 2


def is_sparse(data: Data) -> bool:
    return bool(scipy.sparse.issparse(data))


def as_data(data: Data) -> Data:
    """Makes an array of whatever is neither pandas' nor sparse, such as a list."""
    return data if is_pandas(data) or is_sparse(data) else np.asarray(data)


def _array_column(name: str, values: NDArray[Any]) -> Column:
    if values.dtype.kind in "biuf":
        return Column(name, values)
    cells = [None if cell != cell else cell for cell in values.tolist()]
    if all(cell is None or isinstance(cell, int | float | np.number) for cell in cells):
        return Column(name, np.array(cells, dtype=None if None not in cells else float))
    return Column(name, np.array(cells, dtype=object))


def _series_column(name: str, series: Data) -> Column:
    if series.dtype.name == "category":
        values = series.astype(object).to_numpy(dtype=object, na_value=None)
        return Column(name, values, series.cat.categories.tolist(), series.cat.ordered)
    if series.dtype.kind in "biuf":
        has_gaps = series.hasnans and not isinstance(series.dtype, np.dtype)
        return Column(
            name, series.to_numpy(float, na_value=np.nan) if has_gaps else series.to_numpy()
        )
    return _array_column(name, series.astype(object).to_numpy(dtype=object, na_value=None))


def columns_of(data: Data, name: str, names: Sequence[str] | None = None) -> list[Column]:
    """Splits data into columns. Those without names take `names`, or else NAME.0, NAME.1, ..."""
    if is_frame(data):
        return [_series_column(str(label), series) for label, series in data.items()]
    if is_pandas(data):
        unnamed = names[0] if names else f"{name}.0"
        return [_series_column(unnamed if data.name is None else str(data.name), data)]
    array = np.asarray(data)
    if array.ndim not in (1, 2):
        raise InputError(f"{name}: expected 1 or 2 dimensions, found the shape {array.shape}")
    by_column = np.atleast_2d(array.T)
    if names is None:
        names = [f"{name}.{index}" for index in range(len(by_column))]
    if len(names) != len(by_column):
        raise InputError(f"{name} has {len(by_column)} columns, and the model has {len(names)}")
    return [_array_column(*pair) for pair in zip(names, by_column, strict=True)]


def _cells(values: NDArray[Any]) -> list[Any]:
    if values.dtype == np.float32:  # in its own shortest spelling, as pandas writes it to a file
        return list(np.where(np.isnan(values), "", values.astype(str)).tolist())
    return [None if value != value else value for value in values.tolist()]


def add_table(memory: Memory, name: str, columns: Sequence[Column]) -> str:
    """Goes through CSV, so that cells mean just what they do on the command line."""
    seen: set[str] = set()
    for column in columns:
        if column.name in seen:
            raise InputError(f"{name}: two columns are called {column.name!r}; rename one")
        seen.add(column.name)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column.name for column in columns)
    writer.writerows(zip(*(_cells(column.values) for column in columns), strict=True))
    return memory.add_table(name, text.getvalue().encode())


def canonical_csr(matrix: Data, name: str, *, is_labels: bool) -> Data:
    """Sorted CSR that keeps stored zeros. The caller's matrix is not changed."""
    if matrix.ndim != 2 or matrix.shape[1] > np.iinfo(np.int32).max:
        raise InputError(f"{name}: cannot use a sparse matrix of the shape {matrix.shape}")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    if is_labels and matrix.format in ("coo", "csr", "csc") and rows.nnz != matrix.nnz:
        raise InputError(f"{name}: a cell is stored twice; keep one label for each row and task")
    return rows


def add_matrix(memory: Memory, name: str, data: Data, *, is_labels: bool = False) -> str:
    if is_sparse(data):
        rows = canonical_csr(data, name, is_labels=is_labels)
        return memory.add_sparse(name, rows.shape[1], rows.indptr, rows.indices, rows.data)
    if np.iscomplexobj(data):
        raise InputError(f"{name}: expected real numbers, found complex ones")
    try:
        if is_pandas(data):
            data = data.to_numpy(np.float32, na_value=np.nan)
        values = np.asarray(data, dtype=np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: expected numbers ({error}); text needs a DataFrame") from None
    return memory.add_dense(name, values)


def add(memory: Memory, name: str, data: Data, *, is_labels: bool = False) -> str:
    """Returns what a config or an input calls this data: a path is itself."""
    if isinstance(data, str | os.PathLike):
        return str(os.fspath(data))
    if is_frame(data):
        return add_table(memory, name, columns_of(data, name))
    return add_matrix(memory, name, data, is_labels=is_labels)


def require_same_rows(x: Data, y: Data) -> None:
    if x.ndim == 0 or y.ndim == 0 or x.shape[0] != y.shape[0]:
        raise InputError(f"X has the shape {x.shape} and Y {y.shape}; they need the same rows")
