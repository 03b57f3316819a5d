"""Partial dependence: the mean prediction when every row is given the same value of one column."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ontonet.errors import InputError
from ontonet.explain.insights import FEWEST_ROWS, TERM_BUDGET, rows_for, some_of, thinned
from ontonet.explain.profiles import MOST_LEVELS, QUANTILES, Profile, cell_of, typical_row
from ontonet.explain.sample import Sample
from ontonet.explain.wording import per_output, roundest, units_of
from ontonet.model.prediction import expected
from ontonet.tables import Source, Table
from ontonet.tables.table import listed
from ontonet.training.threads import threads

if TYPE_CHECKING:
    from ontonet.model import Model

POINTS = 25  # at even shares of the rows, and as many again at even distances
BATCH_SIGNALS = 1_000_000  # enough to outweigh setting up a large network for each batch
KINDS = {"numeric": "number", "categorical": "level", "date": "date"}


@threads(1)
def partial_dependence(model: "Model", column: str, data: Any = None) -> dict[str, Any]:
    """For each of `values`: the mean `scores`, and the mean `predictions` (numbers or probabilities)."""
    encoder = model.encoder
    if column not in encoder.source:
        raise InputError(
            f"The model does not read a column {column!r}. It reads {listed(list(encoder.kinds), 10)}."
        )
    table, profiles, origin = rows_for(model, data)
    source = encoder.source[column]
    values = _grid(source, profiles[encoder.sources.index(source)])
    typical = typical_row(encoder.sources, profiles)
    grid = Sample(model, Table.from_rows([typical | {column: v} for v in values]))
    affordable = max(TERM_BUDGET // max(grid.cost_of(column) * len(values), 1), FEWEST_ROWS)
    sample = Sample(model, thinned(table, affordable))
    rows, at_once = np.arange(sample.n_rows), max(BATCH_SIGNALS // sample.signals.size, 1)
    scores = []
    for batch in np.split(np.arange(len(values)), range(at_once, len(values), at_once)):
        together = sample.scores_with(column, np.tile(rows, len(batch)), grid, batch.repeat(len(rows)))
        scores += np.hsplit(together, len(batch))
    predictions = np.array([expected(each, model.link).mean(axis=0) for each in scores]).reshape(
        len(values), -1
    )
    units = units_of(model)
    return {
        "column": column,
        "kind": KINDS[source.kind],
        "values": values,
        **units,
        "scores": per_output(np.mean(scores, axis=2)).tolist(),
        "predictions": predictions[:, -len(units["outputs"]) :].tolist(),
        "measured_on": some_of(len(rows), table, origin),
    }


def _grid(source: Source, profile: Profile) -> list[Any]:
    if source.kind == "categorical":
        return [*source.levels[:MOST_LEVELS], *[None] * source.had_gaps]
    if profile.shares or not profile.values:
        return [cell_of(source, value) for value in profile.values or [source.low]]
    by_rank = profile.numbers_at(source, np.linspace(QUANTILES[0], QUANTILES[-1], POINTS))
    numbers = np.unique([*by_rank, *np.linspace(by_rank[0], by_rank[-1], POINTS)])
    numbers = numbers.round() if profile.whole else numbers
    slack = (by_rank[-4] - by_rank[3]) / 200
    return [
        cell_of(source, value)
        for value in sorted({roundest(x, x - slack, x + slack) for x in numbers.tolist()})
    ]
