"""A table as CSV that a spreadsheet opens without running any of it."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from ontonet.tables.cells import label_of
from ontonet.tables.column import Column
from ontonet.tables.table import Table

FEW_ROWS = 5_000  # beyond these, Arrow formats numbers so much faster that it is worth importing
CHUNK_ROWS = 50_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+][0-9.,]+([eE][-+]?[0-9]+)?%?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_chunks(table: Table) -> Iterator[str]:
    """The header, then rows in chunks. Text that would be a formula gets an apostrophe in front."""
    yield ",".join(map(_field, table.names)) + "\n"
    # A lone empty field is quoted, or readers would take its row for a blank line.
    gap = '""' if len(table.columns) == 1 else ""
    if table.n_rows > FEW_ROWS:
        yield from _chunks_by_arrow(table, gap)
    elif table.n_rows:
        rows = zip(*map(_fields, table.columns), strict=True)
        yield "".join((",".join(row) or gap) + "\n" for row in rows)


def _chunks_by_arrow(table: Table, gap: str) -> Iterator[str]:
    import orjson
    import pyarrow as pa
    import pyarrow.compute as pc

    def texts(column: Column) -> Any:
        if column.cells is not None:
            fields = pa.array([field or gap for field in _cell_fields(column)], pa.large_string())
            return fields.take(np.where(column.data < 0, len(fields) - 1, column.data))
        if column.data.dtype.kind == "M" or np.isinf(column.data).any():
            return pa.array([field or gap for field in _fields(column)], pa.large_string())
        if column.integer or column.data.dtype.kind != "f":
            numbers = pa.array(column.data, from_pandas=True)
            whole = numbers.cast(pa.int64(), safe=False) if column.integer else numbers
            return pc.fill_null(whole.cast(pa.large_string()), gap)
        # orjson writes floats several times as fast as Arrow, and a whole one as Python does.
        listed = orjson.dumps(np.ascontiguousarray(column.data, float), option=orjson.OPT_SERIALIZE_NUMPY)
        fields = listed[1:-1].replace(b"null", gap.encode())
        return pc.split_pattern(pa.array([fields], pa.large_binary()), b",").values.view(pa.large_string())

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(texts, table.columns))
    comma, line_end = (pa.scalar(mark, pa.large_string()) for mark in ",\n")
    for start in range(0, table.n_rows, CHUNK_ROWS):
        lines = pc.binary_join_element_wise(*(text[start : start + CHUNK_ROWS] for text in columns), comma)
        yield pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), line_end)[0].as_py() + "\n"


def _fields(column: Column) -> list[str]:
    if column.cells is None:
        return ["" if value is None else str(value) for value in column.to_list()]
    fields = _cell_fields(column)
    return [fields[code] for code in column.data.tolist()]


def _cell_fields(column: Column) -> list[str]:
    """One field for each of the column's cells, and then the one for a gap."""
    return [
        *(_field(cell) if isinstance(cell, str) else str(label_of(cell)) for cell in column.cells or ()),
        "",
    ]


def _field(text: str) -> str:
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
