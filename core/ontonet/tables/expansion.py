"""An encoder's inputs computed for all columns at once, so that one row costs only a few numpy calls."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontonet.tables.inputs import GAP, UNSEEN, Codes, Cycle, Indicator, Input, Missing, Number, Source
from ontonet.tables.scaling import Scaling


class Expansion:
    def __init__(self, sources: Sequence[Source], inputs: Sequence[Input], codes: Sequence[Codes]) -> None:
        by_name = {source.name: source for source in sources}
        numbers = [each for each in inputs if isinstance(each, Number)]
        scaled = {number.column for number in numbers}
        # The scaled columns come first, in their inputs' order, so that they are scaled as one slice.
        self.numeric = [by_name[number.column] for number in numbers]
        self.numeric += [each for each in sources if each.kind != "categorical" and each.name not in scaled]
        self.categorical = [source for source in sources if source.kind == "categorical"]
        row = {source.name: i for group in (self.numeric, self.categorical) for i, source in enumerate(group)}

        self._inputs, self._by_name, self._row = inputs, by_name, row
        self._n_numbers = len(numbers)
        self._scaling = _stacked([number.scaling for number in numbers])
        self._fills = _upright([number.fill for number in numbers], np.float64)
        self._lows = _upright([source.plausible[0] for source in self.numeric], np.float64)
        self._highs = _upright([source.plausible[1] for source in self.numeric], np.float64)
        self._cycles = [
            (i, row[each.column], each) for i, each in enumerate(inputs) if isinstance(each, Cycle)
        ]

        flags = [(i, by_name[each.column]) for i, each in enumerate(inputs) if isinstance(each, Missing)]
        self._flags = slice(flags[0][0], flags[-1][0] + 1) if flags else None
        self._number_flags = _pairs([(i, row[s.name]) for i, s in flags if s.kind != "categorical"])
        self._level_flags = _pairs([(i, row[s.name]) for i, s in flags if s.kind == "categorical"])

        indicators = [each for each in inputs if isinstance(each, Indicator)]
        self._indicators = slice(len(inputs) - len(indicators), None)
        self._indicator_rows = np.array([row[each.column] for each in indicators], np.intp)
        self._levels = _upright([by_name[each.column].positions[each.level] for each in indicators], np.int32)
        self._coded = [(row[each.column], each.n_levels) for each in codes]

    def fill(
        self, numbers: Sequence[Any], positions: Sequence[Any], values: NDArray[Any], codes: NDArray[np.int32]
    ) -> set[str]:
        """Fill values[d, n] and codes[t, n] from n numbers for each of `numeric`, and n level positions for
        each of `categorical`. Returns the names of the columns that may call for a warning.
        """
        n_rows = values.shape[1]
        unusual: set[str] = set()
        if self._flags:
            values[self._flags] = 0.0
        if self.numeric:
            self._fill_numbers(np.array(numbers, np.float64).reshape(-1, n_rows), values, unusual)
        if self.categorical:
            self._fill_levels(np.array(positions, np.int32).reshape(-1, n_rows), values, codes, unusual)
        return unusual

    def fill_long(
        self,
        numbers: Sequence[NDArray[Any]],
        positions: Sequence[NDArray[np.int32]],
        values: NDArray[Any],
        codes: NDArray[np.int32],
    ) -> set[str]:
        """The same as `fill` to within rounding, a column at a time through compiled loops."""
        from ontonet.tables import kernels

        columns = dict(zip(self._row, [*numbers, *positions], strict=True))
        unusual = set()
        for each, out in zip(self._inputs, values, strict=True):
            source, column = self._by_name[each.column], columns[each.column]
            if isinstance(each, Indicator):
                kernels.indicate(column, source.positions[each.level], out)
            elif isinstance(each, Number):
                n_gaps, n_far = kernels.scale(column, out, source.plausible, each.fill, each.scaling)
                if n_far or n_gaps >= (len(out) if source.had_gaps else 1):
                    unusual.add(source.name)
            elif isinstance(each, Cycle):
                out[:] = np.nan_to_num(each.apply(column), copy=False)
            else:
                out[:] = column == GAP if source.kind == "categorical" else np.isnan(column)
        for i, (row, n_levels) in enumerate(self._coded):
            codes[i] = _codes(positions[row], n_levels)
        unusual.update(source.name for source in self.numeric[self._n_numbers :])
        return unusual | {source.name for source in self.categorical if columns[source.name].min() < 0}

    def _fill_numbers(self, numbers: NDArray[np.float64], values: NDArray[Any], unusual: set[str]) -> None:
        plausible = (numbers >= self._lows) & (numbers <= self._highs)
        ordinary = np.count_nonzero(plausible) == plausible.size
        scaled = numbers[: self._n_numbers]
        for i, row, cycle in self._cycles:
            values[i] = cycle.apply(numbers[row])
        if not ordinary:
            gaps = np.isnan(numbers)
            np.copyto(scaled, self._fills, where=gaps[: self._n_numbers])
            values[self._number_flags[0]] = gaps[self._number_flags[1]]
            for i, row, _ in self._cycles:
                values[i, gaps[row]] = 0.0
            unusual |= _unusual(self.numeric, gaps, ~(plausible | gaps))
        if self._scaling:
            values[: self._n_numbers] = self._scaling.apply(scaled)

    def _fill_levels(
        self, positions: NDArray[np.int32], values: NDArray[Any], codes: NDArray[np.int32], unusual: set[str]
    ) -> None:
        values[self._indicators] = positions.take(self._indicator_rows, axis=0) == self._levels
        for i, (row, n_levels) in enumerate(self._coded):
            codes[i] = _codes(positions[row], n_levels)
        if np.count_nonzero(positions < 0):
            gaps = positions == GAP
            values[self._level_flags[0]] = gaps[self._level_flags[1]]
            unusual |= _unusual(self.categorical, gaps, positions == UNSEEN)


def _codes(positions: NDArray[np.int32], n_levels: int) -> NDArray[np.int32]:
    return (positions + 1) * ((positions >= 0) & (positions < n_levels))


def _unusual(sources: Sequence[Source], gaps: NDArray[np.bool_], odd: NDArray[np.bool_]) -> set[str]:
    facts = zip(sources, *np.array([gaps.any(1), gaps.all(1), odd.any(1)]).tolist(), strict=True)
    return {
        source.name
        for source, any_gap, only_gaps, any_odd in facts
        if any_odd or (only_gaps and gaps.shape[1] > 1) or (any_gap and not source.had_gaps)
    }


def _upright(values: Sequence[float], dtype: type[np.generic]) -> NDArray[Any]:
    return np.array(values, dtype).reshape(-1, 1)


def _pairs(pairs: Sequence[tuple[int, int]]) -> NDArray[np.intp]:
    return np.array(pairs, np.intp).reshape(-1, 2).T


def _stacked(scalings: Sequence[Scaling]) -> Scaling | None:
    """One scaling whose numbers are [columns, 1] arrays. Its switches are the same for every column."""
    if not scalings:
        return None
    settings: dict[str, Any] = {}
    for field in fields(Scaling):
        each = [getattr(scaling, field.name) for scaling in scalings]
        settings[field.name] = each[0] if isinstance(each[0], bool) else _upright(each, np.float64)
    return Scaling(**settings)
