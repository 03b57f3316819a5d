import numpy as np
import pytest

from ontonet.errors import InputError
from ontonet.explain import borders
from tests.core.handmade import mixed_rows, random_model

ROWS = mixed_rows(100)
NODES = ["tanh", "bicentral", "gaussian"]


@pytest.mark.parametrize(("x", "y"), [("age", "income"), ("joined", "town")])
@pytest.mark.parametrize(("labels", "threshold"), [((), None), ("ab", 0.3), ("abc", None)])
def test_each_point_is_what_the_model_predicts_for_that_row(x, y, labels, threshold):
    model = random_model(ROWS, NODES, labels, threshold=threshold, cascade=True)
    plane = borders(model, x, y, at=ROWS[0])
    rows = [ROWS[0] | {x: a, y: b} for b in plane["y"]["values"][::5] for a in plane["x"]["values"][::7]]
    mapped, predicted = np.array(plane["predictions"])[::5, ::7].ravel(), model.answer(rows).predictions
    if labels:
        assert [plane["classes"][position] for position in mapped] == predicted.tolist()
    else:
        np.testing.assert_allclose(mapped, predicted, atol=1e-9)


@pytest.mark.parametrize(
    ("x", "at", "message"),
    [("height", {}, "'height'"), ("income", {"shoe": 1}, "'shoe'"), ("age", {}, "different")],
)
def test_a_wrong_column_is_named(x, at, message):
    with pytest.raises(InputError, match=message):
        borders(random_model(ROWS, NODES), x, "age", at)
