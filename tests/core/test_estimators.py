import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from ontonet import (
    InputError,
    InputWarning,
    OntoClassifier,
    OntoRegressor,
    TrainingOptions,
    as_estimator,
    load,
)
from tests.core.samples import classes, numbers

REPEATS = "Repeats of a row fall into different folds, while a weighted row stays in one."


def out_of_reach(estimator):
    return {f"check_sample_weight_equivalence_on_{kind}_data": REPEATS for kind in ("dense", "sparse")}


def split(frame):
    return frame.drop(columns="y"), frame.y


@pytest.mark.filterwarnings("ignore::ontonet.errors.InputWarning")
@parametrize_with_checks([OntoClassifier(), OntoRegressor()], expected_failed_checks=out_of_reach)
def test_scikit_learn_contract_holds(estimator, check):
    check(estimator)


def test_parameters_are_exactly_the_training_options():
    parameters = OntoClassifier().get_params() | OntoRegressor().get_params()
    assert parameters == TrainingOptions().model_dump(exclude={"task"})


@pytest.mark.parametrize(
    "labels", [(False, True), (2, 4), (0.5, 1.5), ("1", "2"), ("hId", "hid"), (" <=50K", " >50K")]
)
def test_labels_come_back_as_given_also_after_saving(labels, tmp_path):
    X, y = split(classes(labels=labels))
    estimator = OntoClassifier(random_state=0).fit(X, y)
    estimator.save(tmp_path / "model.json")
    for model in (estimator, load(tmp_path / "model.json")):
        assert [(type(label), label) for label in model.classes_.tolist()] == [(type(a), a) for a in labels]
        assert (model.predict(X) == y).mean() > 0.85


def test_pandas_and_polars_give_the_same_model():
    X, y = split(numbers())
    from_pandas = OntoRegressor(random_state=0).fit(X, y)
    from_polars = OntoRegressor(random_state=0).fit(pl.from_pandas(X), pl.from_pandas(y))
    assert from_polars.export("json") == from_pandas.export("json")
    assert from_polars.feature_names_in_.tolist() == list(X)


def test_arrays_and_frames_meet_by_position_when_one_has_no_names():
    X, y = split(numbers().drop(columns="colour"))
    on_frame = OntoRegressor(random_state=0).fit(X, y)
    on_array = OntoRegressor(random_state=0).fit(X.to_numpy(), y)
    np.testing.assert_array_equal(on_frame.predict(X.to_numpy()), on_frame.predict(X))
    np.testing.assert_array_equal(on_array.predict(X), on_frame.predict(X))


def test_a_loaded_model_becomes_an_estimator_that_predicts_and_refits(tmp_path):
    X, y = split(classes())
    original = OntoClassifier(random_state=3, max_nodes=4).fit(X, y, np.ones(len(y)))
    original.save(tmp_path / "model.json")
    estimator = as_estimator(load(tmp_path / "model.json"))
    assert estimator.get_params() == original.get_params()
    np.testing.assert_array_equal(estimator.predict_proba(X), original.predict_proba(X))
    assert clone(estimator).fit(X, y).score(X, y) > 0.8


def test_scores_do_not_follow_later_changes_to_the_callers_arrays():
    X, y = (part.to_numpy(copy=True) for part in split(numbers().drop(columns="colour")))
    expected = OntoRegressor(random_state=0).fit(X, y).export("json")
    estimator = OntoRegressor(random_state=0).fit(X, y)
    X[:], y[:] = 0, 0
    assert estimator.export("json") == expected


def test_a_pickle_does_not_grow_with_the_rows():
    sizes = [len(pickle.dumps(OntoRegressor(max_nodes=0).fit(*split(numbers(n))))) for n in (2_000, 20_000)]
    assert sizes[1] < 1.2 * sizes[0]


def test_notes_about_the_data_are_raised_as_warnings():
    X, y = split(numbers())
    with pytest.warns(InputWarning, match="'same' is left out"):
        OntoRegressor().fit(X.assign(same=1), y)


def test_groups_and_validation_rows_can_be_passed_to_fit():
    X, y = split(numbers())
    grouped = OntoRegressor().fit(X, y, groups=np.arange(len(y)) // 10)
    assert "whole groups" in grouped.metrics_["method"]
    X_val, y_val = split(numbers(70, seed=1))
    assert "70 rows of a separate" in OntoRegressor().fit(X, y, X_val=X_val, y_val=y_val).metrics_["method"]


def test_a_target_of_another_length_is_refused():
    X, y = split(numbers())
    with pytest.raises(InputError, match="y has 299 values"):
        OntoRegressor().fit(X, y[1:])


def test_grid_search_takes_numpy_values():
    search = GridSearchCV(OntoRegressor(random_state=np.int64(0)), {"max_nodes": np.array([0, 6])}, cv=2)
    assert search.fit(*split(numbers())).best_params_ == {"max_nodes": 6}
