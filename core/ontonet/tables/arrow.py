"""Columns from Arrow data: polars frames, Parquet and large text files."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontonet.errors import InputError
from ontonet.tables.column import Column


def columns_of_arrow(frame: Any) -> list[Column]:
    table = pa.table(frame)
    return [
        column_of_arrow(name, values) for name, values in zip(table.column_names, table.columns, strict=True)
    ]


def column_of_arrow(name: str, values: Any, ordinary: bool = False) -> Column:
    """A dictionary column is categorical, unless it is `ordinary` text that was only packed that way."""
    kind, types = values.type, pa.types
    if types.is_dictionary(kind):
        if kind.value_type == pa.string_view():
            values = values.cast(pa.dictionary(pa.int32(), pa.large_string()))
        return Column(name, *_codes_and_cells(values), None if ordinary else "categorical")
    if types.is_decimal(kind):  # a direct cast is not always the nearest float
        values = values.cast(pa.string()).cast(pa.float64())
    elif types.is_integer(kind) and values.null_count:
        try:
            return Column(name, values.cast(pa.float64()).to_numpy(), integer=True)
        except pa.ArrowInvalid:  # too many digits
            return Column(name, *_codes_and_cells(values.dictionary_encode()))
    elif types.is_nested(kind):
        texts = [None if cell is None else json.dumps(cell, default=str) for cell in values.to_pylist()]
        return Column.from_values(name, texts)
    elif types.is_null(kind):
        return Column(name, np.full(len(values), np.nan))
    if (
        types.is_floating(values.type)
        or types.is_integer(kind)
        or (types.is_temporal(kind) and not types.is_time(kind))
    ):
        return Column.from_values(name, values.to_numpy())
    try:
        return Column(name, *_codes_and_cells(values.dictionary_encode()))
    except pa.ArrowNotImplementedError:
        raise InputError(f"Column {name!r} has the type {kind}, which cannot be used.") from None


def _codes_and_cells(values: Any) -> tuple[Any, list[object]]:
    array = values.combine_chunks()
    cells = array.dictionary.to_pylist()
    if cells and isinstance(cells[0], bytes):
        cells = [cell.decode(errors="replace") for cell in cells]
    return pc.fill_null(array.indices.cast(pa.int32()), -1).to_numpy(), cells
