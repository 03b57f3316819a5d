"""Which rows are held out together. Each scheme gives folds, and a share to set aside for a test.

scikit-learn's splitters spend about as long on checking their arguments as a small fit may take for
everything but training, so rows are dealt here.
"""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ontonet.arrays import Flags, Floats, Integers
from ontonet.errors import InputError
from ontonet.evaluation.targets import Target
from ontonet.options import TrainingOptions
from ontonet.tables.column import Column
from ontonet.tables.table import Table, rows_named
from ontonet.training.problem import Fold

N_STRATA = 16  # ranges of a numeric target that every part gets its share of


@dataclass(frozen=True, eq=False)
class Shuffled:
    """Rows, or whole groups of them, dealt like cards from a pack that is sorted by the target."""

    strata: Integers  # [rows]
    seed: int
    groups: Integers | None = None  # [rows] numbered from 0, with none left out
    column: str | None = None

    @property
    def n_units(self) -> int:
        return len(self.strata) if self.groups is None else int(self.groups.max()) + 1

    @property
    def n_independent(self) -> int:
        """How many separate observations there are, which says how many folds a steady score needs."""
        return self.n_units

    def folds(self, n_parts: int, n_held: int) -> list[Fold]:
        n_parts = min(n_parts, self.n_units)
        order, _ = self._pack()
        parts = np.empty(len(order), np.intp)
        parts[order] = np.arange(len(order)) % n_parts
        parts = self._by_row(parts)
        held = [parts == part for part in range(min(n_held, n_parts))]
        return [Fold((~rows).nonzero()[0], rows.nonzero()[0]) for rows in held]

    def set_aside(self, share: float) -> Flags:
        order, strata = self._pack()
        dealt = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
        if self.groups is None:  # every class keeps a row to train on
            dealt[_first_of_each(strata) & (np.bincount(strata, ~dealt) == 0)[strata]] = False
        aside = np.empty_like(dealt)
        aside[order] = dealt
        return self._by_row(aside)

    def take(self, rows: Integers) -> Self:
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        return type(self)(self.strata[rows], self.seed, groups, self.column)

    def describe(self) -> str:
        return "stratified by the target" if self.groups is None else f"in whole groups of {self.column!r}"

    def _pack(self) -> tuple[Integers, Integers]:
        """The units in dealing order, and their strata."""
        order = np.random.default_rng(self.seed).permutation(self.n_units)
        strata = self.strata
        if self.groups is not None:
            strata = np.empty(len(order), self.strata.dtype)
            strata[self.groups] = self.strata  # any one of a group's rows stands for it
        order = order[np.argsort(strata[order], kind="stable")]
        return order, strata[order]

    def _by_row(self, per_unit: np.ndarray) -> np.ndarray:
        return per_unit if self.groups is None else per_unit[self.groups]


@dataclass(frozen=True, eq=False)
class InTimeOrder:
    """The latest blocks of rows, each held out from a fit on the earlier ones. Equal times stay together."""

    times: Floats  # [rows]
    column: str | None = None

    @property
    def n_units(self) -> int:
        return len(np.unique(self.times))

    @property
    def n_independent(self) -> int:
        return len(self.times)

    def folds(self, n_parts: int, n_held: int) -> list[Fold]:
        n_parts = max(n_parts, 2 * n_held)  # so that even the first fold trains on half of the rows
        starts = np.unique(self._starts(np.arange(n_parts - n_held, n_parts) / n_parts))
        return [
            Fold(
                np.flatnonzero(self.times < start), np.flatnonzero((self.times >= start) & (self.times < end))
            )
            for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
        ]

    def set_aside(self, share: float) -> Flags:
        aside: Flags = self.times >= self._starts(np.array([1 - share]))[0]
        return aside

    def take(self, rows: Integers) -> Self:
        return type(self)(self.times[rows], self.column)

    def describe(self) -> str:
        order = "the rows' order" if self.column is None else repr(self.column)
        return f"the latest by {order}, predicted from earlier rows"

    def _starts(self, shares: Floats) -> Floats:
        """The time at which each share of the rows has passed, but never the very first time."""
        ordered = np.sort(self.times)
        second = np.searchsorted(ordered, ordered[0], "right")
        starts: Floats = ordered.take(
            np.maximum(np.rint(shares * len(ordered)).astype(int), second), mode="clip"
        )
        return starts


Scheme: TypeAlias = Shuffled | InTimeOrder


def choose_scheme(table: Table, target: Target, options: TrainingOptions, notes: list[str]) -> Scheme:
    """The scheme that the options ask for, over the target's rows."""
    if options.time_column is not None:
        return InTimeOrder(_times(table[options.time_column], target.rows), options.time_column)
    if options.validation == "time":
        return InTimeOrder(target.rows.astype(float))
    groups = None
    if options.group_column is not None:
        groups = _groups(table[options.group_column], target.rows, notes)
    return Shuffled(_strata(target), options.random_state or 0, groups, options.group_column)


def _strata(target: Target) -> Integers:
    if target.labels:
        return target.values.astype(np.uint16)  # numpy sorts 16-bit integers in linear time
    sample = np.sort(target.values[:: 1 + len(target) // 2000])
    step = max(len(sample) // N_STRATA + 1, 10)
    strata = np.zeros(len(target), np.uint8)
    for edge in sample[step::step]:
        strata += target.values >= edge
    return strata


def _groups(column: Column, rows: NDArray[np.intp], notes: list[str]) -> Integers:
    codes = column.labels()[0][rows]
    gaps = codes < 0
    if n_gaps := np.count_nonzero(gaps):
        notes.append(f"Rows with no group in {column.name!r} count as a group each: {n_gaps:,}.")
        codes[gaps] = -1 - np.arange(n_gaps)
    return np.unique(codes, return_inverse=True)[1]


def _times(column: Column, rows: NDArray[np.intp]) -> Floats:
    if column.cells is not None and column.kind not in ("numeric", "date"):
        raise InputError(f"The time_column {column.name!r} must hold dates or numbers.")
    times = column.numbers()[rows]
    if len(faulty := rows[~np.isfinite(times)]):
        raise InputError(f"The time_column {column.name!r} has no time in {rows_named(faulty)}.")
    return times


def _first_of_each(ordered: Integers) -> Flags:
    return np.concatenate([[True], ordered[1:] != ordered[:-1]])
