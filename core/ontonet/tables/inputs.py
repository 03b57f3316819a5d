"""What a network's inputs are made of, as plain data that exports and explanations can follow."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias
from unicodedata import normalize

from ontonet.tables.cells import YES_AND_NO, Grouping, is_gap_among_numbers, level_of, number_of, plain_cell
from ontonet.tables.dates import day_of
from ontonet.tables.scaling import Scaling
from ontonet.transfer.primitives import Value, sin

GAP, UNSEEN = -1, -2  # in place of a level's position
PERIODS = {"year": 365.2425, "week": 7.0, "day": 1.0}  # in days


@dataclass(frozen=True)
class Source:
    """A column that the model reads. A date is read as days since 1970-01-01."""

    name: str
    kind: Literal["numeric", "categorical", "date"]
    levels: tuple[str, ...] = ()  # as `level_of` names them, the most frequent first
    low: float = 0.0  # the range in training
    high: float = 0.0
    had_gaps: bool = False
    had_words: bool = False  # then a word is a gap at prediction too, and not an error
    grouping: Grouping = ","
    day_first: bool | None = None

    @cached_property
    def positions(self) -> Mapping[str, int]:
        """From what `level_of` gives to a position in `levels`. A yes-or-no column takes 1 and true alike."""
        positions = {level: position for position, level in enumerate(self.levels)}
        for position, level in enumerate(self.levels):
            if not level.isascii():  # macOS stores an accent apart from its letter
                positions.setdefault(normalize("NFC", level), position)
                positions.setdefault(normalize("NFD", level), position)
        for word, digit in YES_AND_NO:
            if word in positions and positions.keys() <= {"true", "false", "1", "0"}:
                positions.setdefault(digit, positions[word])
            if digit in positions and positions.keys() <= {"true", "false", "1", "0"}:
                positions.setdefault(word, positions[digit])
        return positions

    @cached_property
    def numeric_levels(self) -> bool:
        """Whether the levels are numbers, among which NA is a gap."""
        return all(level.lstrip("-").replace(".", "", 1).isdigit() for level in self.levels)

    @property
    def plausible(self) -> tuple[float, float]:
        """Beyond these bounds, one whole range from either end, a value draws a warning."""
        return 2 * self.low - self.high, 2 * self.high - self.low

    def number_of(self, cell: object) -> float | None:
        """A raw cell's number or day: NaN for a gap, None if it cannot be read."""
        return day_of(cell, self.day_first) if self.kind == "date" else number_of(cell, self.grouping)

    def position_of(self, cell: object) -> int:
        """A raw cell's position in `levels`, or GAP, or UNSEEN."""
        if isinstance(cell, str) and (position := self.positions.get(cell)) is not None:
            return position
        level = level_of(plain_cell(self.name, cell))
        if level is None:
            return GAP
        position = self.positions.get(level, UNSEEN)
        return GAP if position == UNSEEN and self.numeric_levels and is_gap_among_numbers(level) else position


@dataclass(frozen=True)
class Number:
    """`scaling.apply(x)`, where x is the column's number or day, and `fill` in a gap."""

    column: str
    scaling: Scaling
    fill: float

    @property
    def name(self) -> str:
        return self.column


@dataclass(frozen=True)
class Cycle:
    """Where a date lies in its year, week or day: `apply(days)`, and 0 in a gap."""

    column: str
    period: Literal["year", "week", "day"]
    wave: Literal["sin", "cos"]

    @property
    def name(self) -> str:
        return f"{self.column} ({self.wave} of {self.period})"

    def apply(self, days: Value) -> Value:
        return sin(days * (math.tau / PERIODS[self.period]) + (math.tau / 4 if self.wave == "cos" else 0.0))


@dataclass(frozen=True)
class Missing:
    """1 in a gap, otherwise 0. An unseen level is not a gap."""

    column: str

    @property
    def name(self) -> str:
        return f"{self.column} is missing"


@dataclass(frozen=True)
class Indicator:
    """1 where the column has this level, otherwise 0."""

    column: str
    level: str

    @property
    def name(self) -> str:
        return f"{self.column} = {self.level}"


@dataclass(frozen=True)
class Codes:
    """One row of codes: level i of the column has code i + 1 if i < n_levels; everything else has 0."""

    column: str
    n_levels: int

    @property
    def n_codes(self) -> int:
        return self.n_levels + 1


Input: TypeAlias = Number | Cycle | Missing | Indicator
INPUT_TYPES: dict[str, type[Input]] = {
    "number": Number,
    "cycle": Cycle,
    "missing": Missing,
    "indicator": Indicator,
}
