import io

import numpy as np
import pytest
from matplotlib.figure import Figure

from ontonet import InputError, as_estimator
from tests.core.handmade import mixed_rows, random_model
from tests.core.samples import classes, fit, numbers


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize("validation", ["auto", "none"])
def test_growth_shows_each_rounds_losses(ax, validation):
    model = fit(numbers(), max_nodes=3, effort="fast", validation=validation)
    *curves, size = as_estimator(model).plot_growth(ax=ax).lines
    names = ["train_loss", "held_out_loss"][: 1 + (validation == "auto")]
    expected = [[[round["n_nodes"], round[name]] for round in model.history] for name in names]
    assert [curve.get_xydata().tolist() for curve in curves] == expected
    assert size.get_xdata()[0] == model.n_nodes_


def test_borders_show_the_class_predicted_at_each_place_under_the_rows(ax):
    frame = classes()
    model, held = fit(frame, max_nodes=3, effort="fast"), {"colour": "red", "gappy": 0.0}
    as_estimator(model).plot_borders(data=frame.drop(columns="y"), target=frame.y, at=held, ax=ax)
    (mesh, points), names = ax.collections, (ax.get_xlabel(), ax.get_ylabel())
    assert sorted(names) == ["a", "b"]
    corners = np.asarray(mesh.get_coordinates())
    centres = (corners[1:, 1:] + corners[:-1, :-1]).reshape(-1, 2) / 2
    predicted = model.answer([held | dict(zip(names, centre, strict=True)) for centre in centres.tolist()])
    assert model.classes_[mesh.get_array().ravel()].tolist() == predicted.predictions.tolist()
    drawn = zip(*points.get_offsets().T.tolist(), model.classes_[points.get_array().astype(int)], strict=True)
    assert set(drawn) == set(frame[[*names, "y"]].itertuples(index=False, name=None))
    assert [*ax.get_xlim(), *ax.get_ylim()] == pytest.approx(corners[[0, -1], [0, -1]].T.ravel())


@pytest.mark.parametrize("labels", [(), (r"$\oops$", "_b", "c")])
def test_dates_levels_and_dollar_signs_are_drawn(ax, labels):
    rows = mixed_rows(60)
    model = random_model(rows, ["gaussian"], labels, target=r"$\cost$")
    model.plot_borders("joined", "colour", data=rows, ax=ax).figure.savefig(io.BytesIO(), format="svg")
    assert {tick.get_text() for tick in ax.get_yticklabels()} == {"red", "green", "dark blue", "(missing)"}
    assert any(tick.get_text().startswith("2021") for tick in ax.get_xticklabels())


def test_one_column_has_no_borders(ax):
    with pytest.raises(InputError, match="two columns"):
        random_model([{"a": 1.5}, {"a": 2.5}], []).plot_borders(ax=ax)
