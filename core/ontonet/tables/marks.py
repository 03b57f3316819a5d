"""The owner's own marks for a missing value, such as -999. A model keeps those that it was trained with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ontonet.tables.cells import level_of, number_of
from ontonet.tables.column import Column
from ontonet.tables.dates import day_of


def marked_numbers(marks: Sequence[str], kind: str) -> list[float]:
    """The marks that a column of this kind would read as a number, or as a day."""
    read = map(day_of if kind == "date" else number_of, marks)
    return sorted({number for number in read if number is not None and np.isfinite(number)})


def without_marks(column: Column, marks: Sequence[str]) -> Column:
    """With gaps in their place."""
    if not marks:
        return column
    if column.data.dtype.kind == "M":
        marked = np.isin(column.numbers(), marked_numbers(marks, "date"))
        gap = np.array("NaT", column.data.dtype)
        return replace(column, data=np.where(marked, gap, column.data))
    if column.cells is None:
        marked = np.isin(column.data, marked_numbers(marks, "numeric"))
        if not marked.any():
            return column
        integer = column.integer or column.data.dtype.kind != "f"
        return replace(column, data=np.where(marked, np.nan, column.data), integer=integer)
    levels = set(map(level_of, marks))
    kept = [position for position, cell in enumerate(column.cells) if level_of(cell) not in levels]
    codes = np.full(len(column.cells) + 1, -1, np.int32)
    codes[kept] = np.arange(len(kept))
    return replace(column, data=codes[column.data], cells=[column.cells[position] for position in kept])
