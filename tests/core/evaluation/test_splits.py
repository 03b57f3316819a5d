import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ontonet.evaluation.splits import InTimeOrder, Shuffled

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
small_numbers = st.lists(st.integers(0, 6), min_size=2, max_size=60).map(np.array)


@quick
@given(small_numbers, st.integers(2, 8))
def test_stratified_folds_hold_each_row_once_and_each_class_evenly(strata, n_parts):
    folds = Shuffled(strata, seed=0).folds(n_parts, n_parts)
    assert sorted(np.concatenate([fold.held for fold in folds])) == list(range(len(strata)))
    assert all(sorted([*train, *held]) == list(range(len(strata))) and len(held) for train, held in folds)
    counts = np.array([np.bincount(strata[fold.held], minlength=7) for fold in folds])
    assert np.ptp(counts, axis=0).max() <= 1


@quick
@given(small_numbers, st.integers(2, 8))
def test_no_group_is_on_both_sides(names, n_parts):
    groups = np.unique(names, return_inverse=True)[1]
    assume(groups.max() > 0)
    scheme = Shuffled(np.arange(len(groups)) % 2, 0, groups)
    aside = scheme.set_aside(0.4)
    assert set(groups[aside]).isdisjoint(groups[~aside])
    for train, held in scheme.folds(n_parts, n_parts):
        assert len(train) > 0 < len(held)
        assert set(groups[train]).isdisjoint(groups[held])


@quick
@given(small_numbers, st.integers(2, 8), st.integers(1, 5))
def test_held_rows_are_later_than_all_their_training_rows(times, n_parts, n_held):
    assume(np.ptp(times) > 0)
    scheme = InTimeOrder(times.astype(float))
    aside = scheme.set_aside(0.3)
    assert times[~aside].max() < times[aside].min()
    assert all(times[train].max() < times[held].min() for train, held in scheme.folds(n_parts, n_held))


def test_a_test_share_has_its_size_and_leaves_every_class_a_row():
    strata = np.concatenate([np.zeros(190, int), np.arange(1, 11)])
    aside = Shuffled(strata, seed=0).set_aside(0.5)
    assert (aside[:190].sum(), aside[190:].sum()) == (95, 0)
