"""A table as CSV that a spreadsheet opens without running any of it."""

import re
from collections.abc import Iterator

from ontonet.tables.cells import label_of
from ontonet.tables.column import Column
from ontonet.tables.table import Table

CHUNK_ROWS = 10_000
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+][0-9.,]+([eE][-+]?[0-9]+)?%?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_chunks(table: Table) -> Iterator[str]:
    """The header, then rows in chunks. Text that would be a formula gets an apostrophe in front."""
    yield ",".join(map(_field, table.names)) + "\n"
    fields = [None if column.cells is None else _cell_fields(column) for column in table.columns]
    for start in range(0, table.n_rows, CHUNK_ROWS):
        columns = []
        for column, cells in zip(table.columns, fields, strict=True):
            data = column.data[start : start + CHUNK_ROWS]
            if cells is None:
                values = Column(column.name, data, integer=column.integer).to_list()
                columns.append(["" if value is None else str(value) for value in values])
            else:
                columns.append([cells[code] for code in data.tolist()])
        # A lone empty field is quoted, or readers would take its row for a blank line.
        yield "".join((",".join(row) or '""') + "\n" for row in zip(*columns, strict=True))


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
