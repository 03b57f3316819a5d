"""Cells from a file without types of its own become numbers, dates or booleans where nothing is lost."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from ontonet.tables.cells import LONGEST_NUMBER, Grouping, decimal_mark_of, is_code, level_of, number_of
from ontonet.tables.column import Column
from ontonet.tables.dates import SECONDS_A_DAY
from ontonet.tables.kinds import spread
from ontonet.tables.marks import without_marks
from ontonet.tables.reading.options import Request

EVIDENCE_CELLS = 3_000
EVIDENCE_NUMBERS = 300
_PLAIN_NUMBERS = re.compile(rf"(?:(?:-?(?:0|[1-9][0-9]{{0,{LONGEST_NUMBER - 1}}})(?:\.[0-9]+)?)?\0)++")


def choose_grouping(
    rows: Sequence[Sequence[object]], request: Request, separator: str = ""
) -> Grouping | None:
    """How to read 1,234 and 1.234 in a column that does not settle it, going by the other columns."""
    cells = islice(chain.from_iterable(rows), EVIDENCE_CELLS)
    texts = [cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell)]
    texts = list(spread(list(dict.fromkeys(texts)), EVIDENCE_NUMBERS))
    marks = {request.options.decimal} - {None} or set(map(decimal_mark_of, texts)) - {None}
    if len(marks) == 1:
        request.format["decimal"] = marks.pop()
        return "." if request.format["decimal"] == "," else ","
    grouping: Grouping = "" if separator == ";" else ","
    open_to_doubt = [
        text for text in texts if number_of(text, ",") != number_of(text, ".") and number_of(text)
    ]
    doubtful = next((text for text in open_to_doubt if "," in text or separator == ";"), None)
    request.format["decimal"] = "," if separator == ";" and doubtful and "," in doubtful else "."
    if request.expected is not None and request.format["decimal"] == ".":
        return None  # then the model reads them as it did in training
    if doubtful and separator != ",":
        request.notes.append(
            f"{doubtful!r} could have a decimal or a thousands mark, and was read as "
            f"{number_of(doubtful, grouping):.12g}. Set decimal if that is wrong."
        )
    return grouping


def settle(column: Column, grouping: Grouping | None, request: Request) -> Column:
    if column.cells is None:
        return column
    column = without_marks(
        replace(column, grouping=grouping, day_first=request.options.day_first), request.options.missing
    )
    cells, wanted = column.cells or (), request.options.kinds.get(column.name)
    if request.expected is not None or wanted in ("text", "id"):
        return column
    if grouping == "," and wanted is None and (plain := _plain_numbers(column)):
        return plain
    if len(cells) < 10 and {*column.cell_levels} - {None} in ({"true"}, {"false"}, {"true", "false"}):
        codes = [-1 if level is None else int(level == "true") for level in column.cell_levels]
        return Column(column.name, column.per_row(codes, -1, np.int8), (False, True))
    if wanted is None and column.kind == "date" and not len(column.unreadable()):
        return dates_column(column.name, column.numbers(), column.own_day_first)
    if any(number_of(cell) is None for cell in spread(cells)) or any(map(is_code, cells)):
        return column
    if wanted == "categorical" and column.cell_levels != [level_of(number_of(cell)) for cell in cells]:
        return column  # the level 1e5 must not become 100000
    values, unreadable = column.read_numbers()
    if len(unreadable) or np.isnan(values).all():
        return column
    decimal = "," if column.own_grouping in (".", "") else "."
    written_whole = not any(isinstance(cell, str) and decimal in cell.strip(" .") for cell in cells)
    numbers = Column(column.name, values, grouping=column.own_grouping)
    return as_integers(numbers) if written_whole else numbers


def _plain_numbers(column: Column) -> Column | None:
    """The usual column of numbers and blanks, told by one match and not cell by cell."""
    texts = [cell for cell in column.cells or () if isinstance(cell, str)]
    joined = "\0".join([*texts, ""])
    if (
        not any(texts)
        or joined.count("\0") != len(column.cells or ())
        or not _PLAIN_NUMBERS.fullmatch(joined)
    ):
        return None
    numbers = Column(
        column.name, column.per_row([float(text or "nan") for text in texts], None, np.float64), grouping=","
    )
    return numbers if "." in joined else as_integers(numbers)


def dates_column(name: str, days: NDArray[np.float64], day_first: bool | None) -> Column:
    milliseconds = np.round(days * SECONDS_A_DAY * 1e3)
    return Column(name, milliseconds.astype("datetime64[ms]"), day_first=day_first)


def as_integers(column: Column) -> Column:
    """Whole numbers as integers, so that the label 1 does not come back as 1.0."""
    if column.data.dtype.kind != "f":
        return column
    present = column.data[~np.isnan(column.data)]
    if not ((np.abs(present) <= 2**53).all() and (present == np.round(present)).all()):
        return column
    if len(present) < len(column):
        return replace(column, integer=True)
    return replace(column, data=column.data.astype(np.int64), integer=False)
