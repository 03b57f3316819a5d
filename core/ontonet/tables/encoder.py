"""From raw columns to the matrices that a network reads. The encoder never sees the target."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ontonet.errors import InputError
from ontonet.tables.column import Column
from ontonet.tables.document import from_document, to_document
from ontonet.tables.expansion import Expansion
from ontonet.tables.faults import LEFT_OUT, cells_at, left_out
from ontonet.tables.inputs import GAP, INPUT_TYPES, UNSEEN, Codes, Input, Source
from ontonet.tables.kinds import Kind
from ontonet.tables.marks import marked_numbers
from ontonet.tables.planning import Plan, plan_columns
from ontonet.tables.table import Table, listed

BLOCK_CELLS = 66_000  # rows are encoded in blocks whose temporaries stay in cache
SHORTEST_BLOCK = 1_024  # rows; shorter blocks cost more in calls than they save
LONG_BLOCK = 16_384  # rows; from here the network loads the compiler anyway, so encoding uses it too
FEW_ROWS = 64  # up to here, records are encoded without making a table of them
_ORDER = {kind: position for position, kind in enumerate(INPUT_TYPES.values())}


class Encoded(NamedTuple):
    values: NDArray[Any]  # [inputs, rows]
    codes: NDArray[np.int32]  # [coded columns, rows]
    warnings: list[str]


@dataclass(frozen=True)
class Encoder:
    sources: tuple[Source, ...]  # the columns used, in the table's order
    inputs: tuple[Input, ...]  # one for each row of `values`: numbers, cycles, missing flags, then indicators
    codes: tuple[Codes, ...] = ()  # one for each row of `codes`
    marks: tuple[str, ...] = ()  # further values that mean a gap
    notes: tuple[str, ...] = field(default=(), compare=False)  # from fitting; not stored

    @classmethod
    def fit(
        cls,
        table: Table,
        columns: Iterable[str] | None = None,
        clip: bool = True,
        *,
        forced: Collection[str] = (),
        rows: NDArray[np.intp] | None = None,
    ) -> Self:
        """Plan inputs for `columns`, leaving out constants and, unless `forced`, ids and free text.

        Only the rows at the positions `rows` shape the inputs, if given.
        """
        if not (table.n_rows if rows is None else len(rows)):
            raise InputError("The table has no rows.")
        offered = [table[name] for name in (table.names if columns is None else columns)]
        usable = [column for column in offered if column.kind not in LEFT_OUT or column.name in forced]
        planned = {plan.source.name: plan for plan in plan_columns(usable, clip, rows)}
        notes = [note for column in offered for note in _notes(column, planned.get(column.name))]
        plans = [plan for plan in planned.values() if plan.inputs]
        inputs = sorted((each for plan in plans for each in plan.inputs), key=lambda each: _ORDER[type(each)])
        codes = tuple(plan.codes for plan in plans if plan.codes)
        return cls(tuple(plan.source for plan in plans), tuple(inputs), codes, table.marks, tuple(notes))

    @classmethod
    def from_dict(cls, document: object) -> Self:
        """Rebuild an encoder from untrusted JSON data, or raise InputError."""
        return cls(*from_document(document))

    def to_dict(self) -> dict[str, Any]:
        return to_document(self.sources, self.inputs, self.codes, self.marks)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """The columns needed, in order, and how each is read."""
        return {source.name: source.kind for source in self.sources}

    @cached_property
    def source(self) -> Mapping[str, Source]:
        return {source.name: source for source in self.sources}

    def encode(
        self, table: Table, dtype: DTypeLike = np.float64, *, rows: NDArray[np.intp] | None = None
    ) -> Encoded:
        """Encode all rows, or those at the positions `rows`. Columns are matched by name."""
        if absent := [name for name in self.kinds if name not in table]:
            raise InputError(f"The model needs the column{'s' * (len(absent) > 1)} {listed(absent, 10)}.")
        if self.marks:
            table = table.select(self.kinds).without_marks(self.marks)
        expansion, warnings = self._expansion, list[str]()
        numbers = [_numbers(source, table, self.marks, warnings) for source in expansion.numeric]
        positions = [_positions(source, table) for source in expansion.categorical]
        n_rows = table.n_rows if rows is None else len(rows)
        values = np.empty((len(self.inputs), n_rows), dtype)
        codes = np.empty((len(self.codes), n_rows), np.int32)
        unusual: set[str] = set()
        long = n_rows >= LONG_BLOCK
        step = LONG_BLOCK if long else max(SHORTEST_BLOCK, BLOCK_CELLS // max(1, len(numbers)))
        for start in range(0, n_rows, step):
            block = slice(start, min(start + step, n_rows))
            picked = block if rows is None else rows[block]
            raw = [column[picked] for column in numbers], [column[picked] for column in positions]
            fill = expansion.fill_long if long else expansion.fill
            unusual |= fill(*raw, values[:, block], codes[:, block])
        for source, column in zip(
            expansion.numeric + expansion.categorical, numbers + positions, strict=True
        ):
            if source.name in unusual:
                warnings += _warnings(source, column, table, rows)
        return Encoded(values, codes, warnings)

    def encode_rows(self, rows: Sequence[Mapping[str, object]]) -> Encoded:
        """The same as `encode(Table.from_rows(rows))`, and much quicker for a few ordinary rows."""
        if 0 < len(rows) <= FEW_ROWS and (encoded := self._encode_ordinary(rows)):
            return encoded
        table = Table.from_rows(rows, only=self.kinds)  # other keys may hold anything
        if not (rows and self.sources):
            return Encoded(
                np.empty((len(self.inputs), len(rows))), np.empty((len(self.codes), len(rows)), np.int32), []
            )
        return self.encode(table)

    def _encode_ordinary(self, rows: Sequence[Mapping[str, Any]]) -> Encoded | None:
        """None if the rows call for a message, which is left to the general path."""
        expansion, n_rows = self._expansion, len(rows)
        try:
            numbers = [
                cell if type(cell := row[source.name]) is float else source.number_of(cell)
                for source in expansion.numeric
                for row in rows
            ]
            positions = [
                source.position_of(row[source.name]) for source in expansion.categorical for row in rows
            ]
        except (LookupError, TypeError, ValueError):
            return None
        if not self._no_ordinary_numbers.isdisjoint(numbers):
            return None
        values = np.empty((len(self.inputs), n_rows))
        codes = np.empty((len(self.codes), n_rows), np.int32)
        unusual = expansion.fill(numbers, positions, values, codes)
        return None if unusual else Encoded(values, codes, [])

    @cached_property
    def _no_ordinary_numbers(self) -> set[float | None]:
        return {None, *marked_numbers(self.marks, "numeric"), *marked_numbers(self.marks, "date")}

    @cached_property
    def _expansion(self) -> Expansion:
        return Expansion(self.sources, self.inputs, self.codes)


def _notes(column: Column, plan: Plan | None) -> Iterator[str]:
    if plan is None:
        yield left_out(column.name, LEFT_OUT[column.kind])
    elif not plan.inputs:
        yield left_out(column.name, "it is empty" if column.gaps().all() else "it is constant")
    if plan and plan.note:
        yield plan.note


def _numbers(source: Source, table: Table, marks: Sequence[str], warnings: list[str]) -> NDArray[Any]:
    column = table[source.name]
    if source.kind == "date":
        values, unreadable = column.read_days(source.day_first)
    elif column.cells is None and column.data.dtype.kind != "M":
        return column.data
    else:
        values, unreadable = column.read_numbers(source.grouping)
    if len(unreadable):
        what = "dates such as 2024-01-31" if source.kind == "date" else "numbers"
        message = f"Column {source.name!r} should hold {what}, but has {cells_at(column, unreadable)}."
        if not source.had_words:
            raise InputError(message)
        warnings.append(f"{message} These count as missing.")
    if marks:  # in any other spelling, such as -999,0
        return np.where(np.isin(values, marked_numbers(marks, source.kind)), np.nan, values)
    return values


def _positions(source: Source, table: Table) -> NDArray[np.int32]:
    column = table[source.name].as_cells()
    return column.per_row(map(source.position_of, column.cells or ()), GAP, np.int32)


def _warnings(source: Source, read: NDArray[Any], table: Table, rows: NDArray[np.intp] | None) -> list[str]:
    name, read = source.name, read if rows is None else read[rows]
    if source.kind == "categorical":
        gaps, odd = read == GAP, read == UNSEEN
        oddity = "Column {!r} has levels that training never saw: {}. They get a neutral value."
    else:
        low, high = source.plausible
        gaps, odd = np.isnan(read), (read < np.float64(low)) | (read > np.float64(high))
        oddity = "Column {!r} has values far outside the range seen in training: {}."
    at = np.flatnonzero(odd) if rows is None else rows[odd]
    warnings = [oddity.format(name, cells_at(table[name], at))] if len(at) else []
    if gaps.any() and not source.had_gaps:
        warnings.append(
            f"Column {name!r} has blanks, which it never had in training. They get a neutral value."
        )
    elif len(gaps) > 1 and gaps.all():
        warnings.append(f"Column {name!r} is blank throughout. It counts as missing in every row.")
    return warnings
