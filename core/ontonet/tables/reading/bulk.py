"""Large delimited text through Arrow. It gives what the row-by-row reader gives, many times sooner."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ontonet.tables.arrow import column_of_arrow
from ontonet.tables.cells import GAPS_AMONG_NUMBERS, LONGEST_NUMBER, Grouping
from ontonet.tables.column import Column
from ontonet.tables.reading.layout import Layout, note_empty_rows
from ontonet.tables.reading.options import Request
from ontonet.tables.reading.settling import dates_column

BLOCK_BYTES = 1 << 22
BATCH_CELLS = 500_000
TRIAL_ROWS = 200  # a cast that fails is slow, so each is tried on a few rows first
TRIAL_CELLS = 10_000
_GAP_MARKS = sorted(
    {spell(mark) for mark in GAPS_AMONG_NUMBERS for spell in (str.lower, str.upper, str.title)} | {"NaN"}
)
_UNITS = "$€£% \xa0"
_GROUPED = {
    ",": r"^-?([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]+)?$",
    ".": r"^-?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]+)?$",
}
_LOCAL_TIME = r"^[0-9]+[-/.][0-9]+[-/.][0-9]+ [0-9]+:[0-9]{2}"
Rows = Callable[[], Iterator[Sequence[str]]]


def read_bulk(
    body: memoryview, rows: Rows, layout: Layout, quoted: bool, grouping: Grouping | None, request: Request
) -> list[Column]:
    """`rows` gives the same text row by row. It copes with irregular lines, or says what is wrong."""
    parse = partial(_parse, body, layout, quoted, grouping, request)
    fractions = _fraction_columns(rows, layout, grouping, request)
    table = parse(fractions) if fractions else None
    if table is None or _empty_rows(table) is not None:  # among numbers, a blank and an NA look the same
        table = parse(set())
    if table is None:
        table = _gather(rows(), len(layout.names))
    elif quoted and any(_contains(text, mark) for text in _texts(table) for mark in "\r\n"):
        deque(rows(), maxlen=0)  # some cell spans lines: make sure that no stray quote swallowed rows
        table = table if (empty := _empty_rows(table)) is None else table.filter(pc.invert(empty))
    elif (empty := _empty_rows(table)) is not None:
        note_empty_rows(pc.sum(empty).as_py(), request)
        table = table.filter(pc.invert(empty))
    request.limits.check_shape(len(table), layout.shortest)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(
            pool.map(partial(_column, grouping=grouping, request=request), layout.names, table.columns)
        )


def _fraction_columns(rows: Rows, layout: Layout, grouping: Grouping | None, request: Request) -> set[int]:
    """The columns that start with plain decimal fractions, which the parser itself converts fastest."""
    mark = "," if grouping in (".", "") else "."
    if grouping is None and request.format["separator"] == ";":
        return set()
    plain = re.compile(rf"-?(0|[1-9][0-9]*)([{mark}][0-9]+)?([eE][-+]?[0-9]+)?")
    n_rows = min(TRIAL_ROWS, 10 + TRIAL_CELLS // len(layout.names))
    return {
        position
        for position, cells in enumerate(zip(*islice(rows(), n_rows), strict=True))
        if not request.keeps_text(layout.names[position])
        and any(mark in cell[1:] for cell in cells)
        and all(plain.fullmatch(cell) or cell in _GAP_MARKS for cell in cells)
    }


def _parse(
    body: memoryview,
    layout: Layout,
    quoted: bool,
    grouping: Grouping | None,
    request: Request,
    fractions: set[int],
) -> Any:
    """An Arrow table of text, and of floats in the `fractions` columns, or None if the text is irregular."""
    separator = request.format["separator"]
    if separator == " ":
        return None
    types = {str(i): pa.float64() if i in fractions else pa.string() for i in range(len(layout.names))}
    try:
        table = csv.read_csv(
            pa.py_buffer(body),
            csv.ReadOptions(column_names=list(types), block_size=BLOCK_BYTES * (1 + len(types) // 500)),
            csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                null_values=_GAP_MARKS,
                decimal_point="," if grouping in (".", "") else ".",
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow takes a quote for text if a space stands before it.
    return None if quoted and any(map(_has_padded_quote, _texts(table))) else table


def _texts(table: Any) -> list[Any]:
    return [column for column in table.columns if column.type == pa.string()]


def _has_padded_quote(text: Any) -> bool:
    return _contains(text, '"') and bool(pc.any(pc.match_substring_regex(text, '^ +"')).as_py())


def _empty_rows(table: Any) -> Any:
    """A mask of the rows that hold nothing, or None if there are none."""
    if table.num_columns == 1:
        return None
    empty = None
    for column in sorted(table.columns, key=lambda column: column.type == pa.string()):
        is_text = column.type == pa.string()
        blank = pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)) if is_text else column.is_null()
        empty = blank if empty is None else pc.and_(empty, blank)
        if not pc.any(empty).as_py():
            return None
    return empty


def _gather(rows: Iterator[Sequence[str]], width: int) -> Any:
    chunks: list[list[Any]] = [[] for _ in range(width)]
    while batch := list(islice(rows, 1 + BATCH_CELLS // width)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return pa.table({str(i): pa.chunked_array(column, pa.string()) for i, column in enumerate(chunks)})


def _column(name: str, text: Any, grouping: Grouping | None, request: Request) -> Column:
    """Numbers in one style and ISO dates are converted here. Anything else is left as cells."""
    if text.type == pa.float64():
        return replace(column_of_arrow(name, text), grouping="" if grouping == "." else grouping)
    if not request.keeps_text(name):
        may_group = grouping == "." or (grouping is None and request.format["separator"] == ";")
        for clean in (_as_is, _tidied):
            for kind in (pa.int64(), pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
                if clean is _as_is and kind == pa.float64() and may_group:
                    continue
                with suppress(pa.ArrowInvalid):
                    clean(text[:TRIAL_ROWS], grouping, may_group).cast(kind)
                    cleaned = clean(text, grouping, may_group)
                    values = cleaned.cast(kind)
                    if values.null_count < len(values) and not _may_hold_codes(cleaned, kind):
                        dotted = grouping == "." and _contains(text, ".")
                        own = "" if grouping == "." and not dotted else grouping
                        return replace(column_of_arrow(name, values), grouping=own)
        if times := _local_times(name, text, request):
            return times
    return column_of_arrow(name, text)


def _local_times(name: str, text: Any, request: Request) -> Column | None:
    """Cells such as 31/01/2024 10:00 rarely repeat, but their dates and their times of day do."""
    if not pc.any(pc.match_substring_regex(text[:TRIAL_ROWS], _LOCAL_TIME)).as_py():
        return None
    halves = pc.split_pattern(pc.binary_join_element_wise(text, "", " "), " ", max_splits=1)
    dates, times = (column_of_arrow(name, pc.list_element(halves, half)) for half in (0, 1))
    dates = replace(dates, day_first=request.options.day_first)
    times = replace(times, cells=[f"1970-01-01 {cell}" for cell in times.cells or ()])
    (days, odd_dates), (fractions, odd_times) = dates.read_days(), times.read_days()
    if len(odd_dates) or len(odd_times) or (fractions[np.isnan(days)] != 0).any():
        return None
    return dates_column(name, days + fractions, dates.own_day_first)


def _as_is(text: Any, grouping: Grouping | None, may_group: bool) -> Any:
    return text


def _tidied(text: Any, grouping: Grouping | None, may_group: bool) -> Any:
    """Without gap marks, units and thousands marks, and with decimal points."""
    text = pc.ascii_trim_whitespace(text)
    gaps = pc.is_in(text, pa.array(_GAP_MARKS))
    if pc.any(gaps).as_py():
        text = pc.if_else(gaps, pa.scalar(None, pa.string()), text)
    text = pc.utf8_trim(text, _UNITS)
    thousands = "." if may_group else "," if grouping != "" else None
    if thousands and _contains(text, thousands):
        if grouping is None or not pc.all(pc.match_substring_regex(text, _GROUPED[thousands])).as_py():
            raise pa.ArrowInvalid("not every number is grouped in thousands")
        text = pc.replace_substring(text, thousands, "")
    return pc.replace_substring(text, ",", ".") if grouping in (".", "") else text


def _contains(text: Any, mark: str) -> bool:
    chunks = (chunk for chunk in text.chunks if chunk.buffers()[2] is not None)
    # Searching the bytes is far quicker than searching each cell, but they include any that were sliced off.
    if len(text) > TRIAL_ROWS and not any(
        mark.encode() in chunk.buffers()[2].to_pybytes() for chunk in chunks
    ):
        return False
    return bool(pc.any(pc.match_substring(text, mark)).as_py())


def _may_hold_codes(text: Any, kind: Any) -> bool:
    """Whether some cell is like 02134, or has more digits than a number keeps."""
    if kind != pa.int64():
        text = text.filter(pc.ascii_is_decimal(text))
    lengths = pc.binary_length(text)
    longest = pc.max(lengths).as_py() or 0
    if longest <= 1 or longest > LONGEST_NUMBER:
        return longest > 1
    return bool(pc.any(pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))).as_py())
