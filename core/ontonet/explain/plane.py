"""Decision borders: the predictions over a plane of two columns, while the others hold still."""

from collections.abc import Mapping
from math import isqrt
from typing import TYPE_CHECKING, Any

import numpy as np

from ontonet.arrays import Floats
from ontonet.errors import InputError
from ontonet.explain.insights import known
from ontonet.explain.profiles import Profile, cell_of, typical_row
from ontonet.explain.sample import Sample
from ontonet.model.prediction import decide, expected
from ontonet.tables import Source, Table
from ontonet.tables.table import listed

if TYPE_CHECKING:
    from ontonet.model import Model

TERM_BUDGET = 5_000_000  # terms times points: few enough to follow a form as it is filled in
FEWEST_STEPS, MOST_STEPS = 24, 96  # along each axis
MOST_LEVELS = 12


def borders(model: "Model", x: str, y: str, at: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """`predictions[j][i]` is for `x["values"][i]` and `y["values"][j]`: a number, or a position in `classes`.

    A class's margin is its lead in probability, which falls to 0 at a border. The other columns take their
    values from `at`, or else from the typical row.
    """
    encoder, network, profiles = model.encoder, model.network, known(model).profiles
    if unknown := [name for name in (x, y, *(at or ())) if name not in encoder.source]:
        raise InputError(
            f"The model does not read {listed(unknown)}. It reads {listed(list(encoder.kinds))}."
        )
    if x == y:
        raise InputError(f"Borders need two different columns, but x and y are both {x!r}.")
    row = typical_row(encoder.sources, profiles) | dict(at or {})
    cost = network.n_inputs + network.n_outputs + network.n_terms
    n_steps = min(max(isqrt(TERM_BUDGET // cost), FEWEST_STEPS), MOST_STEPS)
    profile_of = dict(zip(encoder.kinds, profiles, strict=True))
    values = {name: _steps(encoder.source[name], profile_of[name], n_steps) for name in (x, y)}
    across, up = (Sample(model, Table.from_rows([row | {n: value} for value in values[n]])) for n in (x, y))
    j, i = np.indices((up.n_rows, across.n_rows))
    means = expected(up.scores_with(x, j.ravel(), across, i.ravel()), model.link)
    predictions = decide(means, model.threshold) if model.labels else means
    return {
        "x": {"column": x, "kind": encoder.kinds[x], "values": values[x]},
        "y": {"column": y, "kind": encoder.kinds[y], "values": values[y]},
        "classes": list(model.labels) or None,
        "predictions": predictions.reshape(j.shape).tolist(),
        "margins": _margins(means, model.threshold).reshape(j.shape).tolist() if model.labels else None,
    }


def _steps(source: Source, profile: Profile, n_steps: int) -> list[Any]:
    """Even steps over the middle 99% of the training rows, or the commonest levels."""
    if source.kind == "categorical":
        return [*source.levels[:MOST_LEVELS], *[None] * source.had_gaps]
    low, high = (profile.values[0], profile.values[-1]) if profile.values else (source.low, source.high)
    if low == high:
        low, high = (source.low, source.high) if source.low < source.high else (low - 1, high + 1)
    return [cell_of(source, number) for number in np.linspace(low, high, n_steps).tolist()]


def _margins(probabilities: Floats, threshold: float | None) -> Floats:
    if threshold is None:
        second, first = np.sort(probabilities, axis=1)[:, -2:].T
        lead: Floats = first - second
    else:
        lead = np.abs(probabilities[:, 1] - threshold) / max(threshold, 1 - threshold)
    return lead.round(4)
