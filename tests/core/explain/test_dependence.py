import numpy as np
import pytest

from ontonet.errors import InputError
from ontonet.explain import partial_dependence
from ontonet.tables import Table
from tests.core.explain.known import model, rule, share
from tests.core.handmade import mixed_rows, random_model

ROWS = mixed_rows(150)
MODEL = random_model(ROWS, ["tanh", "gaussian", "bicentral_rotated"] * 3, "abc", fan_in=12, cascade=True)


@pytest.mark.parametrize(
    ("column", "kind"), [("age", "number"), ("town", "level"), ("joined", "date"), ("colour", "level")]
)
def test_it_is_the_mean_prediction_with_the_column_set(column, kind):
    curve = partial_dependence(MODEL, column, ROWS)
    means = [
        MODEL.answer([row | {column: v} for row in ROWS]).probabilities.mean(axis=0) for v in curve["values"]
    ]
    assert (curve["kind"], curve["outputs"]) == (kind, ["a", "b", "c"])
    assert len(means) > 3
    np.testing.assert_allclose(curve["predictions"], means, atol=1e-12)


def test_without_data_it_finds_a_rules_step():
    stepped = model([rule(("weight", ">", 75.123), ("smoker = yes", ">", 0.5))], [6])
    curve = partial_dependence(stepped, "weight")
    step = 6 * share(lambda row: row["smoker"] == "yes")
    assert np.ravel(curve["predictions"]) == pytest.approx(
        [step * (x > 75.123) - 1 for x in curve["values"]], abs=0.02
    )
    assert "simulated" in curve["measured_on"]


@pytest.mark.parametrize(
    ("column", "data", "message"),
    [
        ("agee", None, "does not read a column 'agee'"),
        ("age", [{"age": 1}], "needs the columns"),
        ("age", Table.from_rows(ROWS).take(slice(0)), "no rows"),
    ],
)
def test_bad_arguments_are_named(column, data, message):
    with pytest.raises(InputError, match=message):
        partial_dependence(MODEL, column, data)
