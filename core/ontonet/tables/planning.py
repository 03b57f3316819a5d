"""Which inputs a column gives."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.tables.column import Column
from ontonet.tables.faults import LARGEST, ambiguous_dates, stray_words, too_large
from ontonet.tables.inputs import PERIODS, Codes, Cycle, Indicator, Input, Missing, Number, Source
from ontonet.tables.scaling import Scaling, sample_of

MOST_INDICATORS = 32  # each one is an input to every dense node; a column with more levels also gets codes
RAREST_INDICATOR = 0.01  # among so many levels, one with a smaller share of the rows is left to its code
MOST_LEVELS = 20_000  # bounds the size of a model file; rarer levels count as unseen


class Plan(NamedTuple):
    source: Source
    inputs: list[Input]
    codes: Codes | None = None
    note: str | None = None
    sample: Floats | None = None  # of numbers that vary, and so need a scaling


def plan_columns(columns: Iterable[Column], clip: bool, rows: NDArray[np.intp] | None) -> list[Plan]:
    """From all rows or those given. A constant column gives no inputs."""
    plans = [_plan(column, rows) for column in columns]
    scalings = iter(Scaling.fit([plan.sample for plan in plans if plan.sample is not None], clip))
    for plan in plans:
        if plan.sample is not None:
            scaling = next(scalings)
            plan.inputs.insert(0, Number(plan.source.name, scaling, scaling.centre))
    return plans


def _plan(column: Column, rows: NDArray[np.intp] | None) -> Plan:
    if column.kind in ("numeric", "date") or (column.kind == "id" and column.cells is None):
        return _plan_numbers(column, rows)
    return _plan_levels((column if rows is None else column.take(rows)).as_cells())


def _plan_numbers(column: Column, rows: NDArray[np.intp] | None) -> Plan:
    name, is_date, note = column.name, column.kind == "date", None
    if column.cells is None and not is_date:
        values = np.ascontiguousarray(column.data, np.float64)  # unlike `numbers`, keeps no copy alive
    else:
        values = column.numbers()
        if message := ambiguous_dates(column):
            raise InputError(message)
        note = stray_words(column)
    if rows is not None:
        values = values[rows]
    low, high = values.item(values.argmin()), values.item(values.argmax())  # both NaN if there is a gap
    had_gaps = low != low
    if had_gaps:
        values = values[values == values]
        if not len(values):
            return Plan(Source(name, "numeric"), [])
        low, high = float(values.min()), float(values.max())
    if max(-low, high) > LARGEST:
        raise InputError(too_large(column))
    inputs: list[Input] = []
    if is_date and low < high:
        inputs += [Cycle(name, p, wave) for p in _periods(values, high - low) for wave in ("sin", "cos")]
    if had_gaps:
        inputs.append(Missing(name))
    source = Source(
        name,
        "date" if is_date else "numeric",
        low=low,
        high=high,
        had_gaps=had_gaps,
        had_words=note is not None,
        grouping="," if column.own_grouping is None else column.own_grouping,
        day_first=column.own_day_first if is_date else None,
    )
    return Plan(source, inputs, note=note, sample=sample_of(values) if low < high else None)


def _periods(days: NDArray[np.float64], span: float) -> list[Literal["year", "week", "day"]]:
    """The cycles that the dates vary within and nearly cover. Part of a cycle would only repeat the trend."""
    sample = days[:: 1 + len(days) // 4_096]
    periods: list[Literal["year", "week", "day"]] = []
    for name in ("year", "week", "day"):
        coherence = abs(np.exp(2j * np.pi / PERIODS[name] * sample).mean())  # 1 if all share one phase
        if span >= 0.85 * PERIODS[name] and coherence < 0.999:
            periods.append(name)
    return periods


def _plan_levels(column: Column) -> Plan:
    name = column.name
    counts = column.level_counts()
    # Ties go by name, so that the order of rows or of categories does not change the model.
    levels = tuple(sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:MOST_LEVELS])
    had_gaps = sum(counts.values()) < len(column)
    codes = None
    if len(levels) <= 2:
        shown = levels[1:]  # the rarer one, so that a gap or an unseen level counts as the commoner
    elif len(levels) <= MOST_INDICATORS:
        shown = levels
    else:
        fewest = max(2, RAREST_INDICATOR * len(column))
        shown = tuple(level for level in levels[:MOST_INDICATORS] if counts[level] >= fewest) or levels[:1]
        codes = Codes(name, max(1, sum(counts[level] > 1 for level in levels)))
    inputs: list[Input] = [Indicator(name, level) for level in shown]
    if had_gaps and levels:
        inputs.append(Missing(name))
    return Plan(Source(name, "categorical", levels, had_gaps=had_gaps), inputs, codes)
