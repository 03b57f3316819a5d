"""Excel workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from typing import Any

from ontonet.errors import InputError
from ontonet.tables.column import Column
from ontonet.tables.reading.layout import (
    TOP_ROWS,
    Row,
    count_footer,
    find_layout,
    is_empty,
    name_columns,
    note_empty_rows,
)
from ontonet.tables.reading.options import Content, Request
from ontonet.tables.reading.settling import as_integers, choose_grouping, settle
from ontonet.tables.table import listed

FOOTER_ROWS = 12
_OLD_SIGNATURE = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]+)([0-9]{1,9})["'][^<>]*(?<!/)>""")


def is_workbook(data: Content) -> bool:
    if data[:4] == b"PK\x03\x04":
        return "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()
    return data[:4] == _OLD_SIGNATURE


def read_workbook(data: bytes, request: Request) -> list[Column]:
    from python_calamine import CalamineError, CalamineWorkbook

    old = data.startswith(_OLD_SIGNATURE)
    if not old:
        _check_size(zipfile.ZipFile(io.BytesIO(data)), request)
    request.format["type"] = "xls" if old else "xlsx"
    try:
        sheet = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), request)
        request.limits.check_shape(sheet.height - TOP_ROWS, sheet.width)
        first_line = 1 + (sheet.start or (0, 0))[0]
        rows = [Row(line, cells) for line, cells in enumerate(sheet.to_python(), start=first_line)]
    except (CalamineError, OverflowError) as error:
        raise InputError(f"The workbook cannot be read: {error}.") from None

    skipped = request.options.skip_rows or 0
    layout = find_layout([row for row in rows if row.line > skipped][:TOP_ROWS], request)
    rows = rows[layout.first_line - first_line :]
    while rows and is_empty(rows[-1]):
        rows.pop()
    rows = rows[: len(rows) - count_footer(rows[-FOOTER_ROWS:], layout, request)]
    grid = [row.cells for row in rows if not is_empty(row) or len(layout.names) == 1]
    note_empty_rows(len(rows) - len(grid), request)
    grouping = choose_grouping(grid, request)
    columns = []
    for name, cells in zip(layout.names, zip(*grid, strict=True), strict=True):
        column = Column.from_values(name, [None if cell == "" else cell for cell in cells])
        if column.cells is not None:
            column = replace(column, cells=list(map(_whole, column.cells)))
        columns.append(settle(as_integers(column), grouping, request))
    return name_columns(columns, request)


def _whole(cell: object) -> object:
    """A workbook stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _check_size(archive: zipfile.ZipFile, request: Request) -> None:
    """A sheet is loaded as one rectangle, so a cell in a far corner would take all memory."""
    request.limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        found = _FILLED_CELL.findall(archive.read(member))
        if found:
            last = max({letters.upper() for letters, _ in found}, key=lambda letters: (len(letters), letters))
            n_columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last[:4])))
            n_cells = n_columns * max(int(number) for _, number in found)
            if n_cells > max(10**7, 100 * len(found)):
                raise InputError(
                    f"A sheet has a stray cell far from its table, in {member.filename}. Delete it."
                )


def _choose_sheet(workbook: Any, request: Request) -> Any:
    names, wanted = list(workbook.sheet_names), request.options.sheet
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if wanted is None:
        visible = [each.name for each in workbook.sheets_metadata if str(each.visible).endswith(".Visible")]
        sheets = [sheet for sheet in map(load, visible or names) if sheet.height]
        if not sheets:
            raise InputError("The workbook is empty.")
        # The first sheet, unless it is a cover or a note that another sheet dwarfs.
        largest = max(sheet.height * sheet.width for sheet in sheets)
        sheet = next(each for each in sheets if each.height * each.width > min(200, largest / 5))
        if len(sheets) > 1:
            others = listed([each.name for each in sheets if each is not sheet])
            request.notes.append(f"The sheet {sheet.name!r} was read. Set sheet to read {others} instead.")
    else:
        choices = {str(number): name for number, name in enumerate(names, start=1)} | {n: n for n in names}
        if str(wanted) not in choices:
            raise InputError(f"There is no sheet {wanted!r}. The sheets are {listed(names, 20)}.")
        sheet = load(choices[str(wanted)])
    request.format.update(sheet=sheet.name, sheets=names)
    return sheet
