"""An immutable table of named columns."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontonet.errors import InputError
from ontonet.tables.cells import Label
from ontonet.tables.column import Column
from ontonet.tables.frames import columns_of_frame, columns_of_rows
from ontonet.tables.kinds import KINDS, Kind
from ontonet.tables.marks import without_marks


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    format: Mapping[str, Any] = field(default_factory=dict)  # how the file was read
    notes: tuple[str, ...] = ()  # what its owner should know about that

    def __post_init__(self) -> None:
        if len(self._by_name) < len(self.columns):
            repeated = [name for name, count in Counter(self.names).items() if count > 1]
            raise InputError(f"More than one column is named {listed(repeated)}. Give each its own name.")
        if len({len(column.data) for column in self.columns}) > 1:
            other = next(column for column in self.columns if len(column) != self.n_rows)
            raise InputError(
                f"Column {other.name!r} has {len(other)} rows, but {self.names[0]!r} has {self.n_rows}."
            )

    @staticmethod
    def from_frame(data: Any, names: Sequence[str] | None = None) -> "Table":
        """From a pandas, polars or Arrow frame, a mapping of columns, a list of rows or a 2-D array.

        The columns of an array are called `names`, or x0, x1, ... Numbers are not copied.
        """
        return data if isinstance(data, Table) else Table(tuple(columns_of_frame(data, names)))

    @staticmethod
    def from_rows(rows: Sequence[Mapping[str, object]], only: Container[str] | None = None) -> "Table":
        """From JSON records, with all their keys or `only` some. A key that a record lacks is a gap there."""
        return Table(tuple(columns_of_rows(rows, only)))

    @staticmethod
    def from_parquet(source: bytes | Path) -> "Table":
        """Load what `to_parquet` stored. A file from elsewhere goes through `read_table`."""
        from ontonet.tables.storage import load_parquet

        return load_parquet(source)

    def to_parquet(self) -> bytes:
        """The values, kinds, format and notes, without loss."""
        from ontonet.tables.storage import store_parquet

        return store_parquet(self)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def marks(self) -> tuple[str, ...]:
        """The values that its owner said mean a gap."""
        return tuple(self.format.get("missing", ()))

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self._by_name:
            close = get_close_matches(name, self.names, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {listed(self.names, 10)}."
            raise InputError(f"There is no column {name!r}. {hint}")
        return self._by_name[name]

    def take(self, rows: NDArray[Any] | slice) -> "Table":
        """The rows at these positions, or under this mask, with the kinds of the whole table."""
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def select(self, names: Iterable[str]) -> "Table":
        return replace(self, columns=tuple(self[name] for name in names))

    def with_column(self, name: str, values: Any) -> "Table":
        """With one more column at the end, from a series, an array or a list."""
        if not isinstance(values, list | np.ndarray) and hasattr(values, "to_frame"):
            column = replace(next(iter(columns_of_frame(values.to_frame(), None))), name=name)
        else:
            column = Column.from_values(name, values)
        return replace(self, columns=(*self.columns, column))

    def with_kinds(self, kinds: Mapping[str, Kind]) -> "Table":
        """With these kinds in place of the guessed ones."""
        changed = {name: _with_kind(self[name], kind) for name, kind in kinds.items()}
        return replace(self, columns=tuple(changed.get(column.name, column) for column in self.columns))

    def without_marks(self, marks: Sequence[str]) -> "Table":
        """With gaps in place of these values."""
        if not marks:
            return self
        return replace(self, columns=tuple(without_marks(column, marks) for column in self.columns))

    def to_rows(self) -> list[dict[str, Label | None]]:
        columns = [column.to_list() for column in self.columns]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def listed(items: Sequence[object], most: int = 5) -> str:
    """The first few items, for a message."""
    shown = ", ".join(text if len(text := repr(item)) <= 60 else f"{text[:57]}..." for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def rows_named(rows: NDArray[np.intp]) -> str:
    """Row positions for a message, counted from 1."""
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return f"row{'s' * (len(rows) > 1)} {listed((rows[:5] + 1).tolist())}{more}"


def _with_kind(column: Column, kind: Kind) -> Column:
    if kind not in KINDS:
        raise InputError(f"Column {column.name!r} cannot be of kind {kind!r}. Choose from {listed(KINDS)}.")
    changed = replace(column, declared=kind)
    if kind in ("numeric", "date"):
        values, unreadable = changed.read_days(True) if kind == "date" else changed.read_numbers()
        if len(unreadable) and np.isnan(values).all():
            raise InputError(f"Column {column.name!r} cannot be of kind {kind!r}: none of its values is.")
    return changed
