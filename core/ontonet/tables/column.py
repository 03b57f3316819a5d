"""One column: its values as they came, and the ways to read them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ontonet.errors import InputError
from ontonet.tables.cached import cached
from ontonet.tables.cells import (
    PLAIN_TYPES,
    Grouping,
    Label,
    PackedTexts,
    decimal_mark_of,
    is_gap_among_numbers,
    label_of,
    level_of,
    number_of,
    plain_cell,
)
from ontonet.tables.dates import SECONDS_A_DAY, day_of, iso_of, proven_orders
from ontonet.tables.kinds import Kind, guess_kind, spread


class Reading(NamedTuple):
    """A column as float64[n] with NaN for gaps, and the rows whose cell could not be read (NaN too)."""

    values: NDArray[np.float64]
    unreadable: NDArray[np.intp]


_NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Column:
    """Nothing is guessed until `kind` is asked for, so a model can read a column by its own kind.

    `data` holds numbers or datetime64 values or, if there are `cells`, positions in them (-1 for a gap).
    """

    name: str
    data: NDArray[Any]
    cells: Sequence[object] | None = None
    declared: Kind | None = None
    integer: bool = False  # the floats in `data` stand for integers with gaps
    grouping: Grouping | None = None  # what the file or its owner says about 1,234 and 1.234
    day_first: bool | None = None  # and about 01/02/2024

    @classmethod
    def from_values(cls, name: str, values: Any) -> Self:
        """A column from a list or a one-dimensional array. An array of numbers is not copied."""
        if isinstance(values, np.ndarray):
            if values.dtype.kind in "fiuM":
                return cls(name, values)
            if values.dtype.kind == "b":
                return cls(name, values.astype(np.int8), (False, True))
            if values.dtype.kind == "m":
                return cls(name, values / np.timedelta64(1, "s"))
            if values.dtype.kind == "c":
                raise InputError(f"Complex data not supported: column {name!r} holds complex numbers.")
            values = values.tolist()
        types = set(map(type, values))
        if not types <= PLAIN_TYPES:
            values = [plain_cell(name, value) for value in values]
            types = set(map(type, values))
        if types <= {int, float, type(None)} and (float in types or _fit_floats(values)):
            try:
                return cls(name, np.array(values, np.float64), integer=float not in types)
            except OverflowError:
                raise InputError(f"Column {name!r} holds a number that is too large.") from None
        if types == {str}:
            places = {text: place for place, text in enumerate(dict.fromkeys(values))}
            return cls(name, np.fromiter(map(places.__getitem__, values), np.int32), list(places))
        # True equals 1 in a dictionary, so the type is part of the key.
        positions: dict[tuple[type, object], int] = {}
        codes = [
            -1
            if value is None or value != value
            else positions.setdefault((type(value), value), len(positions))
            for value in values
        ]
        return cls(name, np.array(codes, np.int32), [value for _, value in positions])

    def __len__(self) -> int:
        return len(self.data)

    @cached
    def kind(self) -> Kind:
        return self.declared or guess_kind(self)

    def take(self, rows: NDArray[Any] | slice) -> Self:
        """Some rows, read in the same way as the whole column."""
        grouping = self.own_grouping if self.kind == "numeric" else self.grouping
        day_first = self.own_day_first if self.kind == "date" else self.day_first
        return type(self)(
            self.name, self.data[rows], self.cells, self.kind, self.integer, grouping, day_first
        )

    def numbers(self) -> NDArray[np.float64]:
        """float64[n] with NaN for gaps and stray words; days since 1970 for dates. Do not write to it."""
        return self._reading.values

    def unreadable(self) -> NDArray[np.intp]:
        """The rows that `numbers` gives as NaN although they hold something."""
        return self._reading.unreadable

    def gaps(self) -> NDArray[np.bool_]:
        if self.cells is None or self.kind in ("numeric", "date"):
            return np.isnan(self.numbers())
        if isinstance(self.cells, PackedTexts) or None not in self.cell_levels:
            return np.asarray(self.data < 0)
        return self.per_row([level is None for level in self.cell_levels], True, np.bool_)

    def labels(self) -> tuple[NDArray[np.int32], tuple[Label, ...]]:
        """Codes[n] (-1 for a gap) and the sorted distinct values, each a bool, int, float or str."""
        if self.cells is None:
            distinct = self.as_cells()  # sorted already
            return distinct.data.copy(), tuple(map(label_of, distinct.cells or ()))
        if self.kind == "numeric" and len({type(cell) for cell in self.cells}) > 1:
            return Column(self.name, self.numbers()).labels()
        found: dict[str, Label] = {}
        for cell, level, count in zip(self.cells, self.cell_levels, self.cell_counts.tolist(), strict=True):
            if count and level is not None:
                found.setdefault(level, label_of(cell))
        if len({isinstance(label, str) for label in found.values()}) > 1:
            found = {level: level for level in found}
        order = {level: code for code, level in enumerate(sorted(found, key=found.__getitem__))}
        codes = [-1 if level is None else order.get(level, -1) for level in self.cell_levels]
        return self.per_row(codes, -1, np.int32), tuple(found[level] for level in order)

    def to_list(self) -> list[Label | None]:
        """The values as they came, as JSON data: None for a gap, ISO text for a date."""
        if self.cells is not None:
            codes = self.data.tolist()
            cells = self.cells if len(codes) < len(self.cells) / 10 else list(self.cells)
            labels = {code: label_of(cells[code]) for code in set(codes) - {-1}}
            return [None if (label := labels.get(code)) == "" else label for code in codes]
        if self.data.dtype.kind == "M":
            return [None if math.isnan(day) else iso_of(day) for day in self.numbers().tolist()]
        convert = int if self.integer else lambda value: value
        return [None if value != value else convert(value) for value in self.data.tolist()]

    def read_numbers(self, grouping: Grouping = ",") -> Reading:
        """Read as numbers whatever the kind. `grouping` decides only what the column leaves open."""
        if self.data.dtype.kind == "M":
            return Reading(np.full(len(self), np.nan), np.flatnonzero(~np.isnat(self.data)))
        if self.cells is None:
            return Reading(self.data.astype(np.float64, copy=False), _NO_ROWS)
        grouping = grouping if self.own_grouping is None else self.own_grouping
        return self._spread_reading([number_of(cell, grouping) for cell in self.cells])

    def read_days(self, day_first: bool | None = None) -> Reading:
        """Read as dates whatever the kind. `day_first` decides only what the column leaves open."""
        if self.data.dtype.kind == "M":
            seconds = (self.data - np.datetime64(0, "s")) / np.timedelta64(1, "s")
            return Reading(seconds / SECONDS_A_DAY, _NO_ROWS)
        if self.cells is None:
            return Reading(np.full(len(self), np.nan), np.flatnonzero(~np.isnan(self.data)))
        day_first = day_first if self.own_day_first is None else self.own_day_first
        return self._spread_reading([day_of(cell, day_first) for cell in self.cells])

    def as_cells(self) -> "Column":
        """The same column stored as distinct cells, which is how levels are read."""
        return self if self.cells is not None else self._as_cells

    @cached
    def cell_levels(self) -> list[str | None]:
        """The level of each of `cells`."""
        cells = self.cells or ()
        levels = [level_of(cell) for cell in cells]
        marked = [level is not None and is_gap_among_numbers(level) for level in levels]
        if any(marked) and not all(marked) and all(number_of(cell) is not None for cell in cells):
            return [None if mark else level for level, mark in zip(levels, marked, strict=True)]
        return levels

    @cached
    def cell_counts(self) -> NDArray[np.intp]:
        """How many rows hold each of `cells`."""
        return np.bincount(np.add(self.data, 1, dtype=np.intp), minlength=len(self.cells or ()) + 1)[1:]

    def level_counts(self) -> dict[str, int]:
        """How many rows hold each level that occurs among `cells`."""
        counts: dict[str, int] = {}
        for level, count in zip(self.cell_levels, self.cell_counts.tolist(), strict=True):
            if count and level is not None:
                counts[level] = counts.get(level, 0) + count
        return counts

    def per_row(self, per_cell: Iterable[object], gap: object, dtype: type[np.generic]) -> NDArray[Any]:
        """Spread one value for each of `cells` over the rows."""
        return np.array([*per_cell, gap], dtype).take(self.data)

    @cached
    def own_grouping(self) -> Grouping | None:
        """The thousands mark that the cells prove, or else the one that came with them."""
        if self.cells is None:
            return self.grouping
        texts = [cell for cell in spread(self.cells) if isinstance(cell, str)]
        marks = {decimal_mark_of(text) for text in texts if "," in text or "." in text} - {None}
        if marks == {","} or (not marks and self.grouping == "."):
            return "." if any("." in cell[1:] for cell in self.cells if isinstance(cell, str)) else ""
        return "," if marks == {"."} else self.grouping

    @cached
    def own_day_first(self) -> bool | None:
        """The order of day and month that the cells prove, or else the one that came with them."""
        orders = proven_orders(spread(self.cells or (), 5_000))
        return orders.pop() if len(orders) == 1 else self.day_first

    @cached
    def _reading(self) -> Reading:
        is_date = self.data.dtype.kind == "M" or (self.cells is not None and self.kind == "date")
        return self.read_days() if is_date else self.read_numbers()

    @cached
    def _as_cells(self) -> "Column":
        distinct, codes = _distinct(self.data)
        if distinct.dtype == np.float32:  # so that the level is 0.1, not 0.10000000149
            distinct = distinct.astype(str).astype(np.float64)
        return Column(self.name, codes, replace(self, data=distinct).to_list(), "categorical")

    def _spread_reading(self, per_cell: list[float | None]) -> Reading:
        values = self.per_row(per_cell, None, np.float64)
        if None not in per_cell:
            return Reading(values, _NO_ROWS)
        unreadable = self.per_row([value is None for value in per_cell], False, np.bool_)
        return Reading(values, np.flatnonzero(unreadable))


def _distinct(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The sorted distinct values, and each row's position among them, or -1 for a gap."""
    if values.dtype.kind == "i" and len(values) and values.min() >= 0 and values.max() <= len(values):
        occurs = np.bincount(values) > 0  # class numbers and the like need no sort
        return occurs.nonzero()[0], (occurs.cumsum(dtype=np.int32) - 1).take(values)
    present = values == values
    codes = np.full(len(values), -1, np.int32)
    distinct, codes[present] = np.unique(values[present], return_inverse=True)
    return distinct, codes


def _fit_floats(integers: Iterable[Any]) -> bool:
    return all(value is None or abs(value) <= 2**53 for value in integers)
