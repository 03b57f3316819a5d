"""The column to predict, as numbers or class numbers, with the rows' weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ontonet.arrays import Flags, Floats, Integers
from ontonet.errors import InputError
from ontonet.options import ClassWeight, Task
from ontonet.tables.cells import YES_AND_NO, Label, level_of
from ontonet.tables.column import Column
from ontonet.tables.faults import LARGEST, LEFT_OUT, cells_at
from ontonet.tables.table import Table, rows_named

FEW_VALUES = 10  # up to this many whole numbers are taken for classes
MOST_CLASSES = 1_000
LIGHTEST = 1e-15  # relative weight; sums of anything lighter could vanish in float32


@dataclass(frozen=True, eq=False)
class Target:
    """The rows of a table that have a target and some weight."""

    rows: NDArray[np.intp]  # [n] positions in the table
    values: NDArray[Any]  # [n] numbers, or positions in `labels`
    labels: tuple[Label, ...] = ()
    row_weights: Floats | None = None
    class_weight: ClassWeight | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def weights(self) -> Floats | None:
        """The rows' weights times their classes', with a mean of one."""
        weights = self.row_weights
        if self.class_weight == "balanced":
            weights = (1 if weights is None else weights) / np.bincount(self.classes, weights)[self.classes]
        elif self.class_weight:
            given = {level_of(label): factor for label, factor in self.class_weight.items()}
            factors = np.array([given.get(level_of(label), 1.0) for label in self.labels])
            weights = (1 if weights is None else weights) * factors[self.classes]
        return None if weights is None else np.maximum(weights / weights.mean(), LIGHTEST)

    @property
    def classes(self) -> Integers:
        return self.values.astype(np.intp, copy=False)

    def take(self, chosen: Integers) -> Self:
        row_weights = None if self.row_weights is None else self.row_weights[chosen]
        return replace(self, rows=self.rows[chosen], values=self.values[chosen], row_weights=row_weights)

    def followed_by(self, other: Self) -> Self:
        row_weights = None
        if self.row_weights is not None:
            more = (
                np.full(len(other), self.row_weights.mean())
                if other.row_weights is None
                else other.row_weights
            )
            row_weights = np.concatenate([self.row_weights, more])
        rows, values = np.concatenate([self.rows, other.rows]), np.concatenate([self.values, other.values])
        return replace(self, rows=rows, values=values, row_weights=row_weights)


def guess_task(column: Column, notes: list[str]) -> Task:
    """Words are classes. So are two numbers, or a few whole numbers that repeat."""
    if column.kind == "date":
        raise InputError(f"The target {column.name!r} holds dates. Predict a duration in days instead.")
    if column.cells is not None and column.kind in LEFT_OUT:
        raise InputError(f"Column {column.name!r} cannot be the target, because {LEFT_OUT[column.kind]}.")
    if column.cells is not None and column.kind != "numeric":
        return "classification"
    numbers = column.numbers()
    numbers = numbers[~np.isnan(numbers)]
    if len(np.unique(numbers[:200])) > FEW_VALUES:  # spares most regression targets a sort
        return "regression"
    distinct = np.unique(numbers)
    if len(distinct) <= 2:
        return "classification"
    if len(distinct) > min(FEW_VALUES, len(numbers) / 2) or (distinct != distinct.round()).any():
        return "regression"
    notes.append(
        f"The target {column.name!r} has only {len(distinct)} distinct numbers, taken as classes. "
        "Set task to 'regression' if they are quantities."
    )
    return "classification"


def read_target(
    table: Table,
    name: str,
    task: Task,
    notes: list[str],
    *,
    weight_column: str | None = None,
    class_weight: ClassWeight | None = None,
    known: tuple[Label, ...] = (),
) -> Target:
    """`known` labels keep their places, whether or not they occur, and any others follow them."""
    column = table[name]
    values: Floats | Integers
    if task == "classification":
        values, labels = _classes(column)
        usable = values >= 0
    else:
        values, labels = _numbers(column, "The target", notes), ()
        usable = ~np.isnan(values)
    if not usable.any():
        raise InputError(f"No row has a value of the target {name!r}.")
    if n_missing := len(usable) - np.count_nonzero(usable):
        notes.append(f"Rows with no value of the target {name!r} were left out: {n_missing:,}.")
    weights = None
    if weight_column is not None:
        weights = _weights(table[weight_column], usable)
        usable &= weights > 0
        weights = weights[usable]
    values = values[usable]
    if labels:
        values, labels = _renumbered(values.astype(np.intp), labels, known)
    return Target(np.flatnonzero(usable), values, labels, weights, class_weight)


def _classes(column: Column) -> tuple[Integers, tuple[Label, ...]]:
    if column.cells is None and column.data.dtype.kind == "f":
        _numbers(column, "The target", [])
    classes, labels = column.labels()
    if len(labels) > MOST_CLASSES:
        raise InputError(
            f"The target {column.name!r} has {len(labels):,} distinct values in {len(classes):,} rows, "
            f"but the most classes is {MOST_CLASSES:,}. If they are quantities, use regression."
        )
    return classes, labels


def _renumbered(
    classes: Integers, labels: tuple[Label, ...], known: tuple[Label, ...]
) -> tuple[Integers, tuple[Label, ...]]:
    """Labels match as levels do, so 1, 1.0, "1" and true are one class. Those that no row has are dropped."""
    places = {level_of(label): place for place, label in enumerate(known)}
    for word, digit in YES_AND_NO if len(known) == 2 else ():
        if places.keys() & {word, digit}:
            places = dict.fromkeys((word, digit), places.get(word, places.get(digit, 0))) | places
    kept, numbers = list(known), np.zeros(len(labels), np.intp)
    for old in np.flatnonzero(np.bincount(classes)).tolist():
        numbers[old] = places.get(level_of(labels[old]), len(kept))
        if numbers[old] == len(kept):
            kept.append(labels[old])
    return numbers[classes], tuple(kept)


def _numbers(column: Column, role: str, notes: list[str]) -> Floats:
    values, words = column.read_numbers()
    if len(words):
        if column.kind != "numeric":
            raise InputError(f"{role} {column.name!r} must hold numbers, but has {cells_at(column, words)}.")
        notes.append(f"{role} {column.name!r} has {cells_at(column, words)}. These count as missing.")
    if len(extreme := np.flatnonzero(np.abs(values) > LARGEST)):
        raise InputError(f"{role} {column.name!r} is infinite or too large in {rows_named(extreme)}.")
    return values


def _weights(column: Column, needed: Flags) -> Floats:
    weights = _numbers(column, "The weight", [])
    if len(faulty := np.flatnonzero(needed & ~(weights >= 0))):
        raise InputError(f"The weight {column.name!r} is missing or negative in {rows_named(faulty)}.")
    if not weights[needed].any():
        raise InputError(f"Every weight in {column.name!r} is zero.")
    return weights
