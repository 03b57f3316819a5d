"""Large delimited text through Arrow. It gives what the row-by-row reader gives, many times sooner."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ontonet.tables.arrow import column_of_arrow
from ontonet.tables.cells import GAPS_AMONG_NUMBERS, LONGEST_NUMBER, Grouping
from ontonet.tables.column import Column
from ontonet.tables.reading.layout import Layout, note_empty_rows
from ontonet.tables.reading.options import Request

BLOCK_BYTES = 1 << 22
BATCH_CELLS = 500_000
TRIAL_ROWS = 200  # a cast that fails is slow, so each is tried on a few rows first
_GAP_MARKS = sorted(
    {spell(mark) for mark in GAPS_AMONG_NUMBERS for spell in (str.lower, str.upper, str.title)} | {"NaN"}
)
_UNITS = "$€£% \xa0"
_GROUPED = {
    ",": r"^-?([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]+)?$",
    ".": r"^-?([0-9]+|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]+)?$",
}
Rows = Callable[[], Iterator[Sequence[str]]]


def read_bulk(
    body: bytes, rows: Rows, layout: Layout, grouping: Grouping | None, request: Request
) -> list[Column]:
    """`rows` gives the same text row by row. It copes with irregular lines, or says what is wrong."""
    texts = _parse(body, rows, layout, request) or _gather(rows(), len(layout.names))
    texts.reverse()  # so that each column's text is freed as soon as it is converted
    return [_column(name, texts.pop(), grouping, request) for name in layout.names]


def _parse(body: bytes, rows: Rows, layout: Layout, request: Request) -> list[Any] | None:
    separator, quoted = request.format["separator"], b'"' in body
    if separator == " " or (quoted and (separator + ' "').encode() in body):
        return None
    names = [str(position) for position in range(len(layout.names))]
    batches, n_rows, n_empty = [], 0, 0
    try:
        for batch in csv.open_csv(
            pa.BufferReader(body),
            csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES * (1 + len(names) // 500)),
            csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ):
            batches.append(_without_empty_rows(batch))
            n_rows += len(batches[-1])
            n_empty += len(batch) - len(batches[-1])
            request.limits.check_shape(n_rows, layout.shortest)
    except pa.ArrowInvalid:
        return None
    if quoted and n_rows + n_empty < (body.count(b"\n") or body.count(b"\r")) + (body[-1] not in b"\r\n"):
        deque(rows(), maxlen=0)  # some cell spans lines: make sure that no stray quote swallowed rows
    else:
        note_empty_rows(n_empty, request)
    return list(pa.Table.from_batches(batches).columns)


def _without_empty_rows(batch: Any) -> Any:
    empty = None
    for text in batch.columns:
        blank = pc.or_(pc.equal(pc.binary_length(text), 0), pc.utf8_is_space(text))
        empty = blank if empty is None else pc.and_(empty, blank)
        if not empty.true_count:
            return batch
    return batch.filter(pc.invert(empty))


def _gather(rows: Iterator[Sequence[str]], width: int) -> list[Any]:
    chunks: list[list[Any]] = [[] for _ in range(width)]
    while batch := list(islice(rows, 1 + BATCH_CELLS // width)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _column(name: str, text: Any, grouping: Grouping | None, request: Request) -> Column:
    """Numbers in one style and ISO dates are converted here. Anything else is left as cells."""
    if not request.keeps_text(name):
        may_group = grouping == "." or (grouping is None and request.format["separator"] == ";")
        for clean in (_as_is, _tidied):
            for kind in (pa.int64(), pa.float64(), pa.timestamp("us")):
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
    return column_of_arrow(name, text)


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
