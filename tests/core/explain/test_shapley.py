import json
import math
from itertools import permutations

import numpy as np
import pytest

from ontonet.errors import InputError
from ontonet.explain import contributions, shapley
from ontonet.transfer import transfer_functions
from tests.core.explain import known
from tests.core.handmade import mixed_rows, random_model

ROWS = mixed_rows(100)


def effects(row):
    return {each["column"]: each["effect"] for each in row["columns"]}


@pytest.mark.parametrize("labels", [(), ("no", "yes"), ("a", "b", "c")])
def test_nodes_and_columns_both_add_up_to_the_score(labels):
    model = random_model(ROWS, transfer_functions(), labels, cascade=True)
    rows = [*ROWS[:3], dict.fromkeys(ROWS[0]), ROWS[0] | {"income": math.inf, "town": "nowhere"}]
    explained = json.loads(json.dumps(contributions(model, rows), allow_nan=False))
    answer = model.answer(rows)
    scores = model.scores(rows).T
    if len(labels) > 2:
        scores = np.log(answer.probabilities) - np.log(answer.probabilities).mean(axis=1, keepdims=True)
    assert [row["prediction"] for row in explained["rows"]] == answer.predictions.tolist()
    assert explained["warnings"] == answer.warnings
    for row, score in zip(explained["rows"], scores, strict=True):
        assert row["score"] == pytest.approx(score)
        for parts in (row["nodes"], row["columns"]):
            assert np.sum([explained["base"], *(part["effect"] for part in parts)], axis=0) == pytest.approx(
                score
            )


@pytest.mark.parametrize("compiled_terms", [0, math.inf], ids=["compiled", "plain"])
def test_columns_get_their_shapley_values(monkeypatch, compiled_terms):
    monkeypatch.setattr(shapley, "COMPILED_TERMS", compiled_terms)
    rows = [{name: row[name] for name in ("age", "income", "colour", "town")} for row in ROWS]
    model = random_model(rows, ["tanh", "gaussian", "bicentral"] * 2, fan_in=20)
    explained = contributions(model, rows[:1], reference=rows[7])
    gains = dict.fromkeys(rows[0], 0.0)
    for order in permutations(rows[0]):
        scores = model.scores(
            [rows[7] | {name: rows[0][name] for name in order[:size]} for size in range(5)]
        )[0]
        for name, gain in zip(order, np.diff(scores), strict=True):
            gains[name] += gain / 24
    assert explained["rows"][0]["exact"]
    assert effects(explained["rows"][0]) == {name: [pytest.approx(gain)] for name, gain in gains.items()}


def test_the_reference_is_the_typical_row_and_a_rule_shares_its_effect():
    model = known.model([known.rule(("weight", ">", 85), ("smoker = yes", ">", 0.5))], [6])
    explained = contributions(model, [known.ROWS[0] | {"weight": 99, "smoker": "yes"}])
    assert explained["reference"]["smoker"] == "no"
    assert explained["reference"]["weight"] == pytest.approx(70, abs=1)
    (row,) = explained["rows"]
    assert row["nodes"][0] == {"node": 1, "text": "weight > 85 and smoker is yes", "effect": [6]}
    assert {name: effect for name, (effect,) in effects(row).items() if effect} == {"weight": 3, "smoker": 3}


def test_sampled_values_are_marked_and_close_to_the_exact_ones(monkeypatch):
    rows = [
        {f"c{j}": x for j, x in enumerate(row)}
        for row in np.random.default_rng(0).normal(size=(50, 14)).tolist()
    ]
    model = random_model(rows, ["tanh", "ramp", "bicentral_two_slope"] * 5, fan_in=6)
    (sampled,) = contributions(model, rows[:1])["rows"]
    monkeypatch.setattr(shapley, "EXACT_COLUMNS", 14)
    (exact,) = contributions(model, rows[:1])["rows"]
    assert (sampled["exact"], exact["exact"]) == (False, True)
    largest = abs(exact["columns"][0]["effect"][0])
    assert effects(sampled) == {
        name: pytest.approx(e, abs=0.05 * largest) for name, e in effects(exact).items()
    }
    assert np.sum(list(effects(sampled).values())) == pytest.approx(np.sum(list(effects(exact).values())))


def test_a_reference_with_an_unknown_column_is_refused():
    with pytest.raises(InputError, match="'agee'"):
        contributions(random_model(ROWS, ["tanh"]), ROWS[:1], reference={"agee": 3})
