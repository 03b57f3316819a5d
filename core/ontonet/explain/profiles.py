"""Each column's distribution in a few numbers: enough for a typical row, and to simulate rows."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from ontonet.arrays import Floats
from ontonet.explain.wording import rounded, roundest
from ontonet.tables import Column, Source, Table
from ontonet.tables.dates import SECONDS_A_DAY, iso_of
from ontonet.untrusted import Strict

QUANTILES = (0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.995)  # fine in the tails
MOST_LEVELS = 32

Share = Annotated[float, Field(ge=0, le=1)]


class Profile(Strict):
    """A number's quantiles or its few values, or the shares of a column's commonest levels."""

    gaps: Share = 0.0
    whole: bool = False  # every value is an integer
    values: list[float] = Field(default=[])  # rising. Without shares, they are the QUANTILES.
    shares: list[Share] = Field(
        default=[]
    )  # of the values, or of the source's first levels, among the rows with no gap

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.values and len(self.values) != len(self.shares or QUANTILES):
            raise ValueError("it has the wrong number of values")
        return self

    @classmethod
    def of(cls, source: Source, column: Column) -> Self:
        if source.kind == "categorical":
            cells = column.as_cells()
            counts = Counter(cells.per_row(map(source.position_of, cells.cells or ()), -1, np.int32).tolist())
            present = len(column) - counts[-1]
            shares = [rounded(counts[i] / max(present, 1)) for i in range(len(source.levels[:MOST_LEVELS]))]
            return cls(gaps=rounded(1 - present / len(column)), shares=shares)
        read = (
            column.read_days(source.day_first)
            if source.kind == "date"
            else column.read_numbers(source.grouping)
        )
        numbers = np.sort(read.values[~np.isnan(read.values)]).clip(source.low, source.high)
        gaps = rounded(1 - len(numbers) / len(column))
        distinct, repeats = np.unique(numbers, return_counts=True)
        whole = bool((distinct == distinct.round()).all())
        if len(distinct) <= len(QUANTILES):
            shares = [rounded(n / len(numbers)) for n in repeats]
            return cls(gaps=gaps, whole=whole, values=distinct.tolist(), shares=shares)
        quantiles = numbers[(np.array(QUANTILES) * len(numbers)).astype(int)].tolist()
        slack = (quantiles[-4] - quantiles[3]) / 1_000
        values = sorted(
            roundest(x, max(x - slack, source.low), min(x + slack, source.high)) for x in quantiles
        )
        return cls(gaps=gaps, whole=whole, values=values)

    def numbers_at(self, source: Source, ranks: Floats) -> Floats:
        """The values below which these shares of the rows lie."""
        if not self.values:
            return np.full(len(ranks), source.low)
        if self.shares:
            return np.take(self.values, np.searchsorted(np.cumsum(self.shares), ranks), mode="clip")
        numbers = np.interp(ranks, QUANTILES, self.values)
        return numbers.round() if self.whole else numbers

    def typical(self, source: Source) -> Any:
        """The median, or the commonest level, as a cell."""
        if self.gaps > 0.5:
            return None
        if source.kind == "categorical":
            return source.levels[0] if source.levels else None
        return cell_of(source, float(self.numbers_at(source, np.array([0.5]))[0]))

    def draw(self, source: Source, n_rows: int, random: np.random.Generator) -> Column:
        ranks = random.permutation((np.arange(n_rows) + 0.5) / n_rows)
        gaps = random.random(n_rows) < self.gaps
        if source.kind != "categorical":
            numbers = np.where(gaps, np.nan, self.numbers_at(source, ranks))
            if source.kind == "date":
                return Column(source.name, (numbers * SECONDS_A_DAY).round().astype("datetime64[s]"))
            return Column(source.name, numbers)
        n_rare = max(len(source.levels) - len(self.shares), 0)  # they split the remaining share evenly
        shares = [*self.shares, *[max(1 - sum(self.shares), 0) / max(n_rare, 1)] * n_rare]
        positions = np.searchsorted(np.cumsum(shares), ranks).clip(max=len(source.levels) - 1)
        return Column(source.name, np.where(gaps, -1, positions).astype(np.int32), source.levels)


def cell_of(source: Source, number: float) -> float | str:
    return iso_of(number) if source.kind == "date" else number


def typical_row(sources: Sequence[Source], profiles: Sequence[Profile]) -> dict[str, Any]:
    return {source.name: profile.typical(source) for source, profile in zip(sources, profiles, strict=True)}


def simulated(sources: Sequence[Source], profiles: Sequence[Profile], n_rows: int) -> Table:
    """Rows whose columns each have the right distribution, but are independent of each other."""
    random = np.random.default_rng(0)
    return Table(tuple(p.draw(source, n_rows, random) for source, p in zip(sources, profiles, strict=True)))
