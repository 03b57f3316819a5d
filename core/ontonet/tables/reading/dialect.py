"""Splitting delimited text into rows, and choosing the separator that splits it best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ontonet.errors import InputError
from ontonet.tables.cells import number_of
from ontonet.tables.reading.layout import TOP_ROWS, Row, is_empty
from ontonet.tables.reading.options import LARGE, SEPARATORS, Content

SAMPLE_CELLS = 600  # enough to judge a separator
LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")
_DIGIT = re.compile("[0-9]")
_UNSPLIT = re.compile(r'[,;\t|"]')
csv.field_size_limit(2**31 - 1)  # the default refuses a long text, and the limit cannot be set per reader


def split_rows(
    data: Content, separator: str, first_line: int = 1, start: int = 0, end: int | None = None
) -> Iterator[Row]:
    """The rows of UTF-8 text, empty ones too. The separator " " stands for any run of spaces and tabs."""
    last = ""

    def lines() -> Iterator[str]:
        nonlocal last
        for found in LINE.finditer(data, start, len(data) if end is None else end):
            if not (line := found[0].decode()):
                return
            last = line.replace("\t", " ").strip() + "\n" if separator == " " else line
            yield last

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        before = reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Text after a closing quote is harmless. A quote that runs on would swallow whole rows.
            if reader.line_num > before + 1 or last.count('"') % 2:
                raise InputError(f"A quote on line {before + first_line} is never closed.") from None
            cells = next(csv.reader([last], delimiter=separator, skipinitialspace=True))
        yield Row(before + first_line, cells)


def choose_separator(data: Content, skip_rows: int) -> str:
    if hint := re.match(rb'"?sep=([!-~\t])"?[\r\n]', data):
        return hint[1].decode()
    head = data[:LARGE].decode(errors="ignore").encode()  # the cut may fall within a character
    samples = {mark: _sample(head, mark, skip_rows) for mark in SEPARATORS.values() if mark.encode() in head}
    scores = {mark: _score(rows) * (0.85 if mark == " " else 1) for mark, rows in samples.items()}
    best = max(scores, key=scores.__getitem__, default=",")
    if scores.get(best, 0) > 0 and not _splits_one_column(samples[best], best):
        return best
    return next((mark for mark in ",;\t|" if mark.encode() not in head), ",")


def _sample(head: bytes, separator: str, skip_rows: int) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # a wrong separator, or the end of the sample, may leave a quote open
        for row in islice((row for row in split_rows(head, separator) if row.line > skip_rows), TOP_ROWS):
            if not is_empty(row):
                rows.append(row)
    return rows


def _score(rows: list[Row]) -> float:
    """The share of rows of the usual width, times how finished their cells look."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if not widths:
        return 0.0
    width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
    usual = [row for row in rows if len(row.cells) == width]
    cells = [cell for row in usual[: 2 + SAMPLE_CELLS // width] for cell in row.cells]
    score = count / len(rows) * sum(map(_finish, cells)) / len(cells)
    # A header that only another separator splits would otherwise pass for a title.
    above = [row for row in rows if row.line == usual[0].line - 1]
    unsplit_header = any(len(row.cells) == 1 and _UNSPLIT.search(row.cells[0]) for row in above)
    return score / 2 if unsplit_header and any(map(_DIGIT.search, usual[0].cells)) else score


def _finish(cell: str) -> float:
    """From 1 for a cell that looks complete down to 0.3 for one that another separator would split."""
    cell = cell.strip()
    if number_of(cell) is not None:
        return 0.9 if " " in cell else 1.0
    if _UNSPLIT.search(cell):
        return 0.7 if _UNSPLIT.search(cell.replace(",", "")) is None else 0.3
    if " " not in cell:
        return 1.0
    return 0.6 if all(number_of(part) is not None for part in cell.split()) else 0.95


def _splits_one_column(rows: list[Row], separator: str) -> bool:
    """Whether a lone name stands above values such as 1,5 or New York."""
    if len(rows[0].cells) > 1:
        return False
    if separator == " ":
        return not any(number_of(cell) is not None for cell in rows[-1].cells)
    return separator == "," and all(
        len(row.cells) <= 2 and number_of(",".join(row.cells)) is not None for row in rows[1:]
    )
