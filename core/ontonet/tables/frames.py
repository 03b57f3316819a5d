"""Columns from data in memory: frames, arrays and records."""

import sys
from collections.abc import Container, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ontonet.errors import InputError
from ontonet.tables.column import Column


def columns_of_frame(data: Any, names: Sequence[str] | None) -> list[Column]:
    pandas = sys.modules.get("pandas")  # nobody can pass a pandas frame without importing pandas
    if pandas and isinstance(data, pandas.DataFrame):
        # A Series for each column would cost more than all the rest of encoding a small frame.
        arrays = data._iter_column_arrays()
        return [_pandas_column(str(name), a) for name, a in zip(data.columns.tolist(), arrays, strict=True)]
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        from ontonet.tables.arrow import columns_of_arrow

        return columns_of_arrow(data)
    if hasattr(data, "toarray"):  # a sparse matrix, which may also be a dict
        return _array_columns(data.toarray(), names)
    if isinstance(data, Mapping):
        return [Column.from_values(str(name), _listed(name, values)) for name, values in data.items()]
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        return columns_of_rows(data)
    return _array_columns(data, names)


def columns_of_rows(rows: Sequence[Mapping[str, object]], only: Container[str] | None = None) -> list[Column]:
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict | Mapping):
            raise InputError(f"Row {number} must map column names to values.")
    names = [name for name in dict.fromkeys(chain.from_iterable(rows)) if only is None or name in only]
    return [Column.from_values(str(name), [row.get(name) for row in rows]) for name in names]


def _listed(name: object, values: Any) -> Any:
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError(f"Column {name!r} must be a list of values. To pass one row, put it in a list.")
    return values if isinstance(values, np.ndarray) else list(values)


def _array_columns(data: Any, names: Sequence[str] | None) -> list[Column]:
    # Without the object type, numpy turns every number in a list into text once it meets a word.
    array = np.array(data, object) if isinstance(data, list | tuple) else np.asarray(data)
    if isinstance(data, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(data), np.nan, array)
    if array.dtype.names:
        return [Column.from_values(name, array[name]) for name in array.dtype.names]
    if array.ndim != 2:
        raise InputError(
            f"Expected a table of rows and columns, but got an array of shape {array.shape}. "
            "Reshape your data with reshape(-1, 1) for one column, or reshape(1, -1) for one row."
        )
    if names is None:
        names = [f"x{position}" for position in range(array.shape[1])]
    if len(names) != array.shape[1]:
        raise InputError(f"Expected {len(names)} columns, but got {array.shape[1]}.")
    return [Column.from_values(name, values) for name, values in zip(names, array.T, strict=True)]


def _pandas_column(name: str, array: Any) -> Column:
    if isinstance(array, np.ndarray):
        pandas = sys.modules["pandas"]
        if array.dtype == object and pandas.api.types.infer_dtype(array) == "string":
            codes, distinct = pandas.factorize(array)
            return Column(name, codes, distinct.tolist())
        return Column.from_values(name, array)
    dtype = array.dtype
    if hasattr(dtype, "categories"):
        return Column(name, array.codes, _as_list(dtype.categories.array), "categorical")
    if dtype.kind == "M":
        return Column(name, array.to_numpy("datetime64[us]", na_value=np.datetime64("NaT", "us")))
    if dtype.kind == "m":
        return Column.from_values(name, array.to_numpy())
    if dtype.kind in "iu" and not array.isna().any():
        return Column(name, array.to_numpy(np.int64 if dtype.kind == "i" else np.uint64))
    if dtype.kind in "fiu":
        return Column(name, array.to_numpy(np.float64, na_value=np.nan), integer=dtype.kind != "f")
    codes, distinct = array.factorize()
    return Column(name, codes, _as_list(distinct))


def _as_list(array: Any) -> list[object]:
    """Text that pandas keeps in Arrow comes out several times sooner through Arrow itself."""
    in_arrow = getattr(array.dtype, "storage", None) == "pyarrow"
    return list(array.__arrow_array__().to_pylist() if in_arrow else array.tolist())
