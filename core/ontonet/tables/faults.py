"""What can be wrong with a column, in words. An upload and a fit say the same thing."""

import numpy as np
from numpy.typing import NDArray

from ontonet.tables.column import Column
from ontonet.tables.dates import day_of
from ontonet.tables.table import listed, rows_named

LARGEST = 1e100  # sums of squares of anything smaller stay far from overflow
_SERIAL_DATES = (36_526, 49_310)  # 2000 to 2035
LEFT_OUT = {"id": "it identifies rows", "text": "it holds free text"}


def left_out(name: str, reason: str) -> str:
    return f"Column {name!r} is left out because {reason}."


def cells_at(column: Column, rows: NDArray[np.intp]) -> str:
    """The first few distinct values in these rows, and where they are."""
    values = Column(column.name, column.data[rows[:100]], column.cells, integer=column.integer).to_list()
    return f"{listed(list(dict.fromkeys(values))[:3])} in {rows_named(rows)}"


def stray_words(column: Column) -> str | None:
    rows = column.unreadable()
    if not len(rows):
        return None
    what = "dates" if column.kind == "date" else "numbers"
    return f"Column {column.name!r} holds {what}, but also {cells_at(column, rows)}. These count as missing."


def too_large(column: Column) -> str | None:
    rows = np.flatnonzero(np.abs(column.numbers()) > LARGEST)
    if not len(rows):
        return None
    return (
        f"Column {column.name!r} holds infinity or a number too large to learn from: "
        f"{cells_at(column, rows)}. Correct those cells or leave them blank."
    )


def serial_dates(column: Column, low: float, high: float) -> str | None:
    if column.kind != "numeric" or not _SERIAL_DATES[0] <= low < high <= _SERIAL_DATES[1]:
        return None
    return (
        f"Column {column.name!r} may hold dates as a spreadsheet's serial numbers. It is read as numbers; "
        "format it as dates to let the model use the weekday and season."
    )


def ambiguous_dates(column: Column) -> str | None:
    if column.kind != "date" or column.cells is None:
        return None
    for row in column.unreadable()[:1_000].tolist():
        cell = column.cells[column.data[row]]
        if day_of(cell, day_first=True) is not None:
            return (
                f"In column {column.name!r}, day and month cannot be told apart: {cell!r} in row {row + 1}. "
                "Write dates as 2024-01-31, or read the file with day_first set to true or false."
            )
    return None
