"""Where the table lies in a grid of cells: below its titles and header, and above its totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ontonet.errors import InputError
from ontonet.tables.cells import PADDING, is_gap_among_numbers, level_of, number_of
from ontonet.tables.column import Column
from ontonet.tables.dates import day_of
from ontonet.tables.reading.options import Request
from ontonet.tables.table import listed, rows_named

TOP_ROWS = 200  # enough to see the table under any titles
TYPED_ROWS = 20  # enough to tell which columns hold numbers
_COMMENT = re.compile(r"#[^,;\t]|```|//")
_TOTAL = re.compile(r"((grand |sub)?totals?|totale|totaal|sum|summe|gesamt|итого|合计|合計)\W*", re.I)


class Row(NamedTuple):
    line: int  # where it starts, counted from 1
    cells: Sequence[Any]  # a blank cell is ""


@dataclass(frozen=True)
class Layout:
    names: list[str]  # "" where the file gives none
    first_line: int  # of the data
    shortest: int  # a row may stop after this many cells; only a trailing separator is missing then


def is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip(PADDING)


def filled(row: Row) -> list[Any]:
    return [cell for cell in row.cells if not is_blank(cell)]


def is_empty(row: Row) -> bool:
    return all(map(is_blank, row.cells))


def find_layout(top: Sequence[Row], request: Request) -> Layout:
    """From the first rows of a file or sheet."""
    options = request.options
    rows = [row for row in top if row.line > (options.skip_rows or 0) and not is_empty(row)]
    if not rows:
        raise InputError("The file has no rows of data.")
    request.limits.check_shape(0, len(filled(rows[-1])))
    body = rows[max(1, len(rows) // 2) :][:TYPED_ROWS]
    numeric = _numeric_columns(body)
    start = 0 if options.skip_rows is not None else _count_titles(rows, numeric, request)
    first, below = rows[start], rows[start + 1 :]
    header = _is_header(first, below, numeric, request) if options.header is None else options.header
    skipped = rows[:start]
    if header and len(below) > 3 and len(first.cells) > 1 and _holds_units(below[0], below[1:], numeric):
        skipped, below = [*skipped, below[0]], below[1:]
    for row in skipped[:3]:
        request.notes.append(
            f"Line {row.line} is not part of the table and was skipped: {listed(filled(row), 3)}."
        )
    if skipped[3:]:
        request.notes.append(f"Lines {listed([row.line for row in skipped[3:]])} were skipped too.")
    if not header and options.header is None:
        request.notes.append(
            "No header row was found, so the columns are named column_1, column_2 and so on."
        )
    request.format.update(header=header, skip_rows=first.line - 1)

    if header and not below:
        raise InputError("The file has a header but no rows of data.")
    names = [_name(cell) if header else "" for cell in first.cells]
    if header and _lacks_row_name(first, below):
        names.insert(0, "")
    elif names[0] == "#" and all(len(row.cells) == len(names) - 1 for row in below):
        return Layout(names[1:], below[0].line, len(names) - 1)  # as numpy's savetxt writes a header
    if len(names) == 1:
        return Layout(names, first.line + header, 1)
    used = [_used_length(row) for row in (first, *below) if len(row.cells) <= len(names)]
    return Layout(names, below[0].line if header else first.line, max(used))


def count_footer(bottom: Sequence[Row], layout: Layout, request: Request) -> int:
    """How many of these last rows are blank, totals or remarks. The notes say which were skipped."""
    if len(layout.names) == 1:
        return 0
    rows = [(position, row) for position, row in enumerate(bottom) if filled(row)]
    end = len(rows)
    while end > 1 and layout.shortest > 1 and _is_remark(rows[end - 1][1]):
        end -= 1
    set_apart = end < len(rows) and rows[end][0] > rows[end - 1][0] + 1
    if end < len(rows) and not (
        _COMMENT.match(filled(rows[end][1])[0]) or (set_apart and layout.shortest > 2)
    ):
        end = len(rows)
    if end > 2 and _is_total(rows[end - 1][1], [row for _, row in rows[: end - 1]]):
        end -= 1
    for _, row in rows[end:]:
        request.notes.append(f"A line below the table was skipped: {listed(filled(row), 3)}.")
    return len(bottom) - rows[end - 1][0] - 1 if rows else len(bottom)


def note_empty_rows(count: int, request: Request) -> None:
    if count:
        request.notes.append(f"{count:,} empty {'row was' if count == 1 else 'rows were'} skipped.")


def without_repeated_header(columns: list[Column], request: Request) -> list[Column]:
    """Files that were joined end to end have their header again in the middle."""
    if len(columns) < 2 or not request.format["header"] or any(column.cells is None for column in columns):
        return columns
    repeats = np.ones(len(columns[0]), np.bool_)
    for column in sorted(columns, key=lambda column: len(column.cells or ())):
        named = (_name(cell) == column.name for cell in column.cells or ())
        repeats &= column.per_row(named, not column.name, np.bool_)
        if not repeats.any():
            return columns
    request.notes.append(f"The header is repeated in {rows_named(np.flatnonzero(repeats))}, and was skipped.")
    return [Column.from_values(c.name, c.per_row(c.cells or (), "", np.object_)[~repeats]) for c in columns]


def name_columns(columns: Sequence[Column], request: Request) -> list[Column]:
    """Name the columns that have no name, and drop those among them that are empty margins."""
    header = request.format["header"]
    used = [i for i, column in enumerate(columns) if column.name or not _is_margin(column)]
    if used and not header:  # here a column is known by its position, so only the end may go
        used = list(range(used[-1] + 1))
    named = []
    for position in used:
        column = columns[position]
        if not column.name:
            row_names = header and position == used[0] and len(np.unique(column.data)) == len(column)
            column = replace(column, name=f"column_{position + 1}", declared="id" if row_names else None)
        named.append(column)
    return named


def _name(cell: object) -> str:
    return cell.strip(PADDING) if isinstance(cell, str) else level_of(cell) or ""


def _is_margin(column: Column) -> bool:
    return bool(np.isnan(column.data).all()) if column.cells is None else all(map(is_blank, column.cells))


def _used_length(row: Row) -> int:
    return next((i + 1 for i in reversed(range(len(row.cells))) if not is_blank(row.cells[i])), 0)


def _is_value(cell: object) -> bool:
    return not is_gap_among_numbers(cell) and (number_of(cell) is not None or day_of(cell, True) is not None)


def _is_word(cell: object) -> bool:
    """Text that cannot be a measurement, not even a stray one such as <5."""
    return not (is_gap_among_numbers(cell) or _is_value(cell) or str(cell).lstrip()[0] in "<>~≤≥")


def _numeric_columns(rows: Sequence[Row]) -> set[int]:
    votes: Counter[int] = Counter()
    for row in rows:
        for position, cell in enumerate(row.cells):
            votes[position] += 0 if is_gap_among_numbers(cell) else 1 if _is_value(cell) else -2
    return {position for position, vote in votes.items() if vote > 0}


def _over_numbers(row: Row, numeric: set[int]) -> list[Any]:
    return [cell for position, cell in enumerate(row.cells) if position in numeric]


def _names_numbers(row: Row, numeric: set[int]) -> bool:
    cells = _over_numbers(row, numeric)
    return sum(map(_is_word, cells)) > sum(map(_is_value, cells))


def _count_titles(rows: Sequence[Row], numeric: set[int], request: Request) -> int:
    """Rows are skipped only on evidence, so that the start of a ragged file is never taken for titles."""
    if wanted := {name.casefold() for name in request.expected or ()}:
        for position, row in enumerate(rows):
            if wanted <= {_name(cell).casefold() for cell in row.cells}:
                return position
    body = rows[len(rows) // 2 :][:TYPED_ROWS]
    used = {i for row in body for i, cell in enumerate(row.cells) if not is_blank(cell)}

    def is_title(row: Row, next_row: Row) -> bool:
        if _is_comment(row):  # unless it is the header itself, as in "# of rooms,price"
            return not _names_numbers(row, numeric) or _names_numbers(next_row, numeric)
        if next_row.line > row.line + 1 and len(row.cells) < len(used) - 1:
            return True
        starts_blank = min(used) >= len(row.cells) or is_blank(row.cells[min(used)])
        return len(filled(row)) <= min(len(used) - 1 - starts_blank, max(2, len(used) // 2))

    count = next((i for i, pair in enumerate(pairwise(rows)) if not is_title(*pair)), len(rows) - 1)
    titles, first = rows[:count], rows[count]
    if count + 2 < len(rows) and _holds_groups(first, rows[count + 1], numeric):
        return count + 1
    if not titles:
        return 0
    all_words, set_apart = all(map(_is_word, filled(first))), first.line > titles[-1].line + 1
    if _names_numbers(first, numeric) or (all_words and set_apart):
        return count
    # No header proves where the table starts, so only comments and lone remarks may go.
    padded = not (all_words or set_apart) and len(titles[-1].cells) > 1
    if set_apart and len(titles) == 1 and _is_word(filled(titles[0])[0]) and len(titles[0].cells) < len(used):
        return 1
    skippable = [_is_comment(row) or (_is_remark(row) and not padded) for row in titles]
    return [*skippable, False].index(False)


def _is_comment(row: Row) -> bool:
    return isinstance(row.cells[0], str) and bool(_COMMENT.match(row.cells[0]))


def _is_remark(row: Row) -> bool:
    cells = filled(row)
    return len(cells) == 1 and isinstance(cells[0], str) and _is_word(cells[0])


def _holds_groups(row: Row, next_row: Row, numeric: set[int]) -> bool:
    """Whether this row names groups of columns, and the next one the columns."""
    names = filled(next_row)
    return _names_numbers(next_row, numeric) and len(set(filled(row))) < len(set(names)) == len(names)


def _holds_units(row: Row, below: Sequence[Row], numeric: set[int]) -> bool:
    if all(isinstance(cell, str) and not cell.strip(" -–:") for cell in row.cells):  # no units, or a rule
        return True
    cells = _over_numbers(row, numeric)
    n_words = sum(map(_is_word, cells))
    if not n_words or any(map(_is_value, cells)) or _count_repeats(row, below):
        return False
    return n_words > 1 or len(filled(row)) == 1


def _count_repeats(row: Row, below: Sequence[Row]) -> int:
    """In how many columns this row's word comes up again."""
    return sum(
        _is_word(cell) and any(other.cells[position : position + 1] == [cell] for other in below)
        for position, cell in enumerate(row.cells)
    )


def _is_header(row: Row, below: Sequence[Row], numeric: set[int], request: Request) -> bool:
    if request.expected:
        if not request.expected.keys().isdisjoint(map(_name, row.cells)):
            return True
        if all(re.fullmatch(r"column_[0-9]+", name) for name in request.expected):
            return False
    cells = _over_numbers(row, numeric)
    if _names_numbers(row, numeric):
        return True
    if below and _counts_up(row) and not any(map(_counts_up, below[:5])):
        return True
    repeats = _count_repeats(row, below)
    if any(map(_is_word, cells)):
        return not repeats
    if any(map(_is_value, cells if below else row.cells)):
        return False
    return 2 * repeats < len(filled(row))


def _counts_up(row: Row) -> bool:
    """Whether the row holds names such as 0, 1, 2 from an array, or 2021, 2022."""
    names = [name for name in map(_name, row.cells) if _is_value(name)]
    if not all(name.isdecimal() and len(name) < 6 for name in names) or len(names) < 2:
        return False
    from_zero = names[0] == "0" and (len(names) > 2 or is_blank(row.cells[0]))
    return (from_zero or 1900 <= int(names[0]) <= 2100) and all(
        int(a) + 1 == int(b) for a, b in pairwise(names)
    )


def _lacks_row_name(header: Row, below: Sequence[Row]) -> bool:
    """R's write.table gives the row names no place in the header."""
    if any(len(row.cells) != len(header.cells) + 1 for row in below):
        return False
    if all(is_blank(row.cells[-1]) for row in below):
        return False
    names = [_name(row.cells[0]) for row in below]
    counted = names == [str(number) for number in range(1, len(names) + 1)]
    return len(set(names)) == len(names) > 1 and (counted or all(map(_is_word, names)))


def _is_total(row: Row, above: Sequence[Row]) -> bool:
    label, *rest = filled(row)
    if not (isinstance(label, str) and _TOTAL.fullmatch(label.strip()) and all(map(_is_value, rest))):
        return False

    def size(cells: Sequence[Any], position: int) -> float:
        return sum(number_of(cell) or 0.0 for cell in cells[position : position + 1] if _is_value(cell))

    # The word alone could be a level. Some column must also add up to at least the rows in sight.
    return any(
        size(row.cells, position) >= 0.999 * sum(size(other.cells, position) for other in above) > 0
        for position in range(len(row.cells))
    )
