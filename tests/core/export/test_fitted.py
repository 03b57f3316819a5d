"""Networks as each strategy really leaves them."""

from functools import cache
from typing import get_args

import numpy as np
import pytest

from ontonet.fitting import fit_table
from ontonet.model import Model
from ontonet.options import TrainingOptions
from ontonet.tables import Table
from tests.core.export.runners import disagreement
from tests.core.export.test_agreement import ROWS
from tests.core.handmade import mixed_rows

STRATEGIES = get_args(TrainingOptions.model_fields["strategy"].annotation)
SETTINGS = [
    pytest.param((("strategy", strategy),), id=strategy, marks=[pytest.mark.drill] * (strategy != "grow"))
    for strategy in STRATEGIES
] + [
    pytest.param((setting,), id=setting[0], marks=pytest.mark.drill)
    for setting in (("functional_links", True), ("renormalise", 2.0), ("effort", "best"))
]


@cache
def fitted(settings):
    rows, random = mixed_rows(300), np.random.default_rng(0)
    for row in rows:
        jump = 2 * (row["income"] > 25_000 and row["colour"] == "red")
        row["y"] = jump + np.sin((row["age"] or 40) / 9) + row["balance"] ** 2 + random.normal(0, 0.1)
    options = TrainingOptions.parse({"max_nodes": 24, "random_state": 0, **dict(settings)})
    return Model.from_json(fit_table(Table.from_rows(rows), "y", options).to_json())


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_fitted_and_reloaded_model_agrees(run, settings):
    model = fitted(settings)
    assert model.network.nodes
    assert bool(model.network.n_links) == (settings[0][0] in ("functional_links", "renormalise"))
    assert disagreement(run, model, ROWS) < 1e-6
