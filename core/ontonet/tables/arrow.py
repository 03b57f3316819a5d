"""Columns from Arrow data: polars frames, Parquet and large text files."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontonet.errors import InputError
from ontonet.tables.cells import GAPS, PADDING, PackedTexts
from ontonet.tables.column import Column

MANY_CELLS = 20_000  # making a Python string of each id or comment would take longer than reading the file


class ArrowTexts(PackedTexts):
    def __init__(self, array: Any) -> None:
        self.array = pc.fill_null(array, "") if array.null_count else array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        return self.array[index].to_pylist() if isinstance(index, slice) else self.array[index].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), MANY_CELLS):
            yield from self[start : start + MANY_CELLS]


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
    if kind in (pa.string(), pa.large_string()) and _all_distinct(values):
        codes = np.where(_gaps(values), -1, np.arange(len(values), dtype=np.int32))
        return Column(name, codes, ArrowTexts(values))
    try:
        return Column(name, *_codes_and_cells(values.dictionary_encode()))
    except pa.ArrowNotImplementedError:
        raise InputError(f"Column {name!r} has the type {kind}, which cannot be used.") from None


def _codes_and_cells(values: Any) -> tuple[Any, Sequence[object]]:
    array = values.combine_chunks()
    codes, distinct = pc.fill_null(array.indices.cast(pa.int32()), -1).to_numpy(), array.dictionary
    if len(distinct) > MANY_CELLS and distinct.type in (pa.string(), pa.large_string()):
        return np.where(_gaps(distinct)[codes], -1, codes), ArrowTexts(distinct)
    return codes, [
        cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in distinct.to_pylist()
    ]


def _all_distinct(texts: Any) -> bool:
    """Judged from a random sample. Such a column is its own list of cells; a rare repeat does no harm."""
    if len(texts) <= MANY_CELLS or len(pc.unique(texts[:1_000])) < 900:
        return False
    rows = np.unique(np.random.default_rng(0).integers(len(texts), size=MANY_CELLS))
    return len(pc.unique(texts.take(rows))) == len(rows)


def _gaps(texts: Any) -> Any:
    blank = pc.is_in(pc.utf8_trim(texts, PADDING), pa.array(GAPS, texts.type))
    return np.asarray(pc.or_(blank, texts.is_null()))
