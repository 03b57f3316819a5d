import numpy as np
import pandas as pd
import pytest

from tests.core.samples import classes, fit, noted, numbers


def with_gaps(values):
    return values.where(np.arange(len(values)) % 7 > 0)


@pytest.mark.parametrize(
    ("frame", "copy"),
    [
        (numbers(), lambda y: y),
        (numbers(), lambda y: 32 - 1.8 * y),
        (numbers(), lambda y: with_gaps(np.exp(y)).round(2)),
        (numbers().round(), lambda y: 10 * y),
        (classes(), lambda y: y),
        (classes(), lambda y: with_gaps(y.map({"no": 7, "yes": 3}))),
        (classes(labels=(0, 1, 2)), lambda y: y.map({0: "x", 1: "z", 2: "y"})),
        (classes(2_000).assign(y=np.arange(2_000) % 100 == 1), lambda y: ~y),
    ],
)
def test_a_copy_of_the_target_is_named_and_no_other_column(frame, copy):
    task = "regression" if frame.y.dtype.kind == "f" else "classification"
    model = fit(frame.assign(leak=copy(frame.y)), max_nodes=0, task=task)
    assert [warning.split()[1] for warning in model.warnings if "copies" in warning] == ["'leak'"]


def test_a_strong_predictor_or_a_rare_flag_is_no_copy():
    frame = numbers()
    close = frame.y + np.random.default_rng(0).normal(scale=0.1, size=len(frame))
    assert not fit(frame.assign(close=close, rare=frame.index < 3), max_nodes=0).warnings
    assert not fit(classes().assign(close=close, rare=frame.index < 3), max_nodes=0).warnings


def test_duplicates_across_folds_are_pointed_out_unless_they_share_a_group():
    frame = numbers().assign(customer=np.arange(300))
    twice = pd.concat([frame, frame])
    assert noted(fit(twice, max_nodes=0, exclude=["customer"]), "duplicates")
    assert not noted(fit(twice, max_nodes=0, group_column="customer"), "duplicates")


def test_rows_that_must_repeat_are_not_called_duplicates():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(500, 4)), columns=list("abcy"))
    assert not fit(frame, max_nodes=0).warnings
