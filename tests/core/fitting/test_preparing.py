import numpy as np
import pytest

from ontonet import InputError, TrainingOptions
from ontonet.fitting import check
from ontonet.tables import Table
from tests.core.samples import classes, fit, noted, numbers


def checked(frame, **options):
    return check(Table.from_frame(frame), "y", TrainingOptions.parse(options))


def changed(frame, column, row, value):
    values = frame[column].astype(object).tolist()
    values[row] = value
    return frame.assign(**{column: values})


@pytest.mark.parametrize(
    ("values", "options", "task"),
    [
        (["a", "b", "c"], {}, "classification"),
        ([True, False], {}, "classification"),
        ([0.5, 1.5], {}, "classification"),
        ([3, 4, 5, 6], {}, "classification"),
        ([3, 4, 5, 6], {"task": "regression"}, "regression"),
        ([3, 4, 5, 6], {"loss": "poisson"}, "regression"),
        ([0.5, 1.0, 1.5], {}, "regression"),
        (range(30), {}, "regression"),
        ([f"${price:,}" for price in range(1_000, 1_050)], {}, "regression"),
    ],
)
def test_the_task_is_guessed_unless_the_options_say(values, options, task):
    assert checked(numbers().assign(y=np.resize(values, 300)), **options) == task


@pytest.mark.parametrize(
    ("frame", "options", "named"),
    [
        (numbers()[:0], {}, "no rows"),
        (numbers().rename(columns={"y": "yy"}), {}, "no column 'y'"),
        (numbers()[["y"]], {}, "no column to predict 'y'"),
        (numbers()[["y"]].assign(same=1), {}, "'same' is left out"),
        (numbers().assign(y=np.nan), {}, "No row has a value"),
        (numbers().assign(y="yes"), {}, "only one class, 'yes'"),
        (numbers().assign(y=[f"k{n}" for n in range(300)]), {}, "identifies rows"),
        (numbers(1_500), {"task": "classification"}, "1,500 distinct values"),
        (classes(), {"task": "regression"}, "'y' must hold numbers"),
        (changed(numbers(), "y", 4, np.inf), {}, "'y' is infinite or too large in row 5"),
        (changed(changed(numbers(), "y", 0, None), "a", 4, 1e308), {}, "'a' .* row 5"),
        (numbers(), {"loss": "poisson"}, "poisson.*negative in rows"),
        (numbers(), {"weight_column": "a"}, "'a' is missing or negative in rows"),
        (numbers(), {"exclude": ["color"]}, "exclude.*Did you mean 'colour'"),
        (numbers(), {"group_column": "y"}, "target.*group_column"),
        (numbers().assign(shop=1), {"group_column": "shop"}, "'shop' has only one value"),
        (numbers(), {"time_column": "colour"}, "dates or numbers"),
        (numbers(), {"time_column": "gappy"}, "no time in rows"),
        (numbers(), {"validation": "separate"}, "needs a validation table"),
        (numbers(), {"test_share": 0.0001}, "no row for the test"),
        (classes(labels=(0, 1, 2)), {"threshold_metric": "f1"}, "threshold_metric needs two classes"),
        (classes(labels=(0, 1, 2)), {"max_parameters": 1}, "max_parameters.*3 classes"),
        (classes(), {"class_weight": {"Yes": 2}}, "class_weight names 'Yes'"),
    ],
)
def test_what_cannot_be_fitted_is_refused_before_training(frame, options, named):
    with pytest.raises(InputError, match=named):
        checked(frame, **options)


def test_rows_with_no_target_or_no_weight_change_nothing():
    frame = numbers().assign(w=1.0)
    left_out = frame.index % 10 == 0
    expected = fit(frame[~left_out], weight_column="w").predict(frame)
    no_target = fit(frame.assign(y=frame.y.mask(left_out)), weight_column="w")
    assert noted(no_target, "left out: 30")
    np.testing.assert_array_equal(no_target.predict(frame), expected)
    np.testing.assert_array_equal(
        fit(frame.assign(w=1.0 - left_out), weight_column="w").predict(frame), expected
    )


def test_a_class_with_one_row_warns_and_keeps_its_column():
    model = fit(changed(classes(), "y", 0, "odd"))
    assert noted(model, "one row", "'odd'")
    assert model.labels == ("no", "odd", "yes")
    assert np.isfinite(model.predict_proba(classes())).all()


def test_only_the_chosen_columns_without_a_role_are_inputs():
    frame = numbers().assign(w=np.arange(300.0) + 1, shop=np.arange(300) % 9)
    roles = {"weight_column": "w", "group_column": "shop", "max_nodes": 0}
    assert list(fit(frame, exclude=["gappy"], **roles).encoder.kinds) == ["a", "b", "colour"]
    assert list(fit(frame, include=["b", "a"], **roles).encoder.kinds) == ["a", "b"]
