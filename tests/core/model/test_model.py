import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from ontonet import InputError, InputWarning, Model
from ontonet.model import SizePath
from ontonet.tables.reading import read_table
from tests.core.samples import classes, fit, numbers


@pytest.fixture(scope="module")
def regressor():
    return fit(numbers(600))


@pytest.fixture(scope="module")
def classifier():
    return fit(classes(600, labels=("low", "mid", "top")))


def test_json_csv_and_frame_give_the_same_predictions(classifier, tmp_path):
    frame = classes(50, seed=1)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    expected = classifier.predict_proba(frame)
    for data in (rows, read_table(tmp_path / "rows.csv"), frame.iloc[:, ::-1]):
        np.testing.assert_allclose(classifier.predict_proba(data), expected, rtol=0, atol=1e-12)
    alone = np.vstack([classifier.answer([row]).probabilities for row in rows])
    np.testing.assert_allclose(alone, expected, rtol=0, atol=1e-12)


def test_a_large_batch_gives_what_its_rows_give_alone(regressor, monkeypatch):
    monkeypatch.setattr("ontonet.model.model.MOST_CELLS", 150_000)
    frame = numbers(70_000, seed=1)
    frame.loc[[30_001, 69_001], "colour"] = "mauve"
    answer = regressor.answer(frame)
    np.testing.assert_allclose(answer.predictions[::700], regressor.predict(frame[::700]), rtol=0, atol=1e-11)
    assert len(answer.warnings) == 1
    assert "row 30002" in answer.warnings[0]


def test_an_answer_holds_the_likeliest_class_of_probabilities_that_add_up(classifier):
    reply = classifier.answer(classes(20, seed=1)).to_dict()
    assert reply["classes"] == ["low", "mid", "top"]
    np.testing.assert_allclose(np.sum(reply["probabilities"], axis=1), 1)
    assert reply["predictions"] == [reply["classes"][np.argmax(row)] for row in reply["probabilities"]]


def test_no_rows_get_no_predictions(classifier):
    for nothing in ([], classes()[:0]):
        assert classifier.predict_proba(nothing).shape == (0, 3)


def test_an_extreme_row_gets_a_finite_count_and_a_warning():
    frame = numbers()
    counts = np.random.default_rng(0).poisson(np.exp(frame.b))
    model = fit(frame.assign(y=counts), loss="poisson", clip_inputs=False)
    with pytest.warns(InputWarning, match="'b'"):
        assert np.isfinite(model.predict(frame[:2].assign(b=[1e300, -1e300]))).all()


def test_a_saved_model_predicts_without_scikit_learn_or_numba(classifier, tmp_path):
    classifier.save(tmp_path / "model.json")
    row = {"a": 0.5, "b": -1.0, "gappy": 0.0, "colour": "red"}
    script = f"""
import sys, ontonet
model = ontonet.load(sys.argv[1])
model.save(sys.argv[1])
model.export("python")
print(model.predict_proba([{row}]).tolist(), model.n_parameters_, len(model.history_))
assert not {{"sklearn", "numba", "scipy", "pandas"}} & set(sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.json"], text=True)
    expected = classifier.predict_proba([row]).tolist(), classifier.n_parameters_, len(classifier.history_)
    assert printed.strip() == " ".join(map(str, expected))


def test_scoring_another_table_gives_the_error_of_its_predictions(regressor):
    frame = numbers(seed=1)
    frame.loc[:9, "y"] = np.nan
    evaluation = regressor.evaluate(frame)
    assert evaluation["n_rows"] == 290
    rmse = ((regressor.predict(frame) - frame.y) ** 2).mean() ** 0.5
    assert evaluation["metrics"]["model"]["rmse"] == pytest.approx(rmse)


def test_a_class_that_the_model_never_saw_counts_as_an_error(classifier):
    known = classes(100, seed=1, labels=("low", "mid", "top"))
    evaluation = classifier.evaluate(pd.concat([known, known.assign(y="other")]))
    accuracy = (classifier.predict(known) == known.y).mean()
    assert evaluation["metrics"]["model"]["accuracy"] == pytest.approx(accuracy / 2)
    assert "'other'" in evaluation["warnings"][0]


def test_labels_match_in_another_spelling_but_foreign_ones_are_refused():
    frame = classes(labels=(False, True))
    model = fit(frame)
    for spelled in (frame.y * 1.0, frame.y.astype(str).str.upper()):
        assert model.evaluate(frame.assign(y=spelled)) == model.evaluate(frame)
    with pytest.raises(InputError, match="the model has False, True"):
        model.evaluate(classes())


def test_the_size_path_ends_at_the_model_and_starts_at_the_linear_baseline(regressor):
    sizes, metrics = regressor.report.sizes, regressor.metrics
    assert sizes[-1]["n_parameters"] == regressor.n_parameters_
    assert sizes[-1]["error"] == pytest.approx(metrics["model"]["rmse"])
    assert sizes[0]["error"] == pytest.approx(metrics["linear_baseline"]["rmse"])


def test_a_smaller_network_comes_from_a_stored_path_with_its_own_scores(regressor):
    stored, path = Model.from_json(regressor.to_json()), SizePath.from_json(regressor.path.to_json())
    assert stored.path is None
    fresh = numbers(2_000, seed=1)
    for index, size in enumerate(stored.report.sizes):
        smaller = Model.from_json(path.take(stored, index).to_json())
        assert (smaller.n_nodes_, smaller.n_parameters_) == (size["n_nodes"], size["n_parameters"])
        assert smaller.metrics["model"]["rmse"] == pytest.approx(size["error"])
    linear = path.take(stored, 0)
    assert linear.evaluate(fresh)["metrics"]["model"]["rmse"] == pytest.approx(
        stored.report.sizes[0]["error"], rel=0.2
    )
    with pytest.raises(InputError, match="no size"):
        path.take(stored, len(stored.report.sizes))
