"""The kinds of column, and how one is guessed."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar, get_args

import numpy as np

from ontonet.tables.cells import is_code, is_gap_among_numbers, number_of
from ontonet.tables.dates import day_of

if TYPE_CHECKING:
    from ontonet.tables.column import Column

Kind: TypeAlias = Literal["numeric", "categorical", "date", "text", "id"]
KINDS: tuple[Kind, ...] = get_args(Kind)
T = TypeVar("T")

MOST_STRAY = 0.1  # the share of a numeric or date column that may be words
FEWEST_ROWS = 20  # in fewer rows, values are all distinct by chance
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z0-9](Id|ID)$")
_ROW_NAME = re.compile(
    r"Unnamed: 0(\.[0-9]+)?|\.\.\.1|row[._ ]?(names?|number|num|no)|__index_level_0__", re.I
)
_COUNTER_NAME = re.compile(
    r"column_1|#|.*id|(.*[\W_])?(index|idx|row|line|record|obs|observation|case|sample|serial|seq|key|s?no|nr|num|number)\.?",
    re.I,
)


def spread(items: Sequence[T], most: int = 1_000) -> Sequence[T]:
    """At most `most` items, evenly spaced."""
    return items[:: 1 + len(items) // most]


def guess_kind(column: "Column") -> Kind:
    if column.data.dtype.kind == "M":
        return "date"
    if _ROW_NAME.fullmatch(column.name) and _distinct_share(column) == 1:
        return "id"
    if column.cells is None:
        return _kind_of_numbers(column)
    counts = column.cell_counts
    sample = [
        (cell, count)
        for cell, count in zip(
            spread(column.cells), counts[:: 1 + len(counts) // 1_000].tolist(), strict=True
        )
        if count and not is_gap_among_numbers(cell)
    ]
    if not sample:
        return "categorical"
    if _mostly([(_is_number(cell), count) for cell, count in sample]) and not _are_codes(column.cells):
        return _kind_of_numbers(column)
    if _mostly([(_has_digit(cell) and day_of(cell, True) is not None, count) for cell, count in sample]):
        return "date"
    if counts.sum() < FEWEST_ROWS:
        return "categorical"
    distinct = np.count_nonzero(counts) / counts.sum()
    if distinct > 0.5 and np.mean([len(str(cell).split()) for cell, _ in sample]) >= 4:
        return "text"
    return "id" if distinct > 0.95 else "categorical"


def _are_codes(cells: Sequence[object]) -> bool:
    """Postcodes and account numbers. One 007 among ordinary numbers is just a number."""
    n_codes = sum(map(is_code, cells))
    if not n_codes or n_codes > 0.05 * len(cells):
        return n_codes > 0
    return len({len(str(cell).strip()) for cell in cells if not is_gap_among_numbers(cell)}) == 1


def _has_digit(cell: object) -> bool:
    return not isinstance(cell, str) or not cell.isalpha()


def _is_number(cell: object) -> bool:
    return not isinstance(cell, bool) and number_of(cell) is not None


def _mostly(verdicts: list[tuple[bool, int]]) -> bool:
    """Whether the cells that fail are a few strays, and not levels such as the "5more" beside 2, 3 and 4."""
    strays = [count for passed, count in verdicts if not passed]
    if not strays:
        return True
    n_passing = len(verdicts) - len(strays)
    n_rows = sum(count for _, count in verdicts)
    few_rows = sum(strays) <= max(1, MOST_STRAY * n_rows)
    return (few_rows and n_passing > 2 * len(strays)) or (
        n_passing >= 10 * len(strays) and 3 * sum(strays) < n_rows
    )


def _kind_of_numbers(column: "Column") -> Kind:
    """Values alone never prove an id: a year, a dose or a price can be whole, sorted and distinct too."""
    named_id = _ID_NAME.search(column.name)
    if not (named_id or _COUNTER_NAME.fullmatch(column.name)):
        return "numeric"
    values = column.read_numbers().values
    values = values[np.isfinite(values)]
    if len(values) < 3 or (values != np.round(values)).any():
        return "numeric"
    if named_id:  # a store_id that repeats names a level
        return "id" if _distinct_share(column) > 0.5 else "categorical"
    is_run = values.max() - values.min() + 1 == len(values) and values.min() in (0, 1)
    return "id" if is_run and _distinct_share(column) == 1 else "numeric"


def _distinct_share(column: "Column") -> float:
    ordered = np.sort(column.data)
    return (1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))) / max(1, len(ordered))
