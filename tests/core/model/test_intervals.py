import numpy as np
import pytest

from ontonet import InputError
from ontonet.model.intervals import Intervals
from tests.core.samples import classes, fit, numbers


def skewed(n_rows, seed):
    """Predictions, and positive targets whose errors grow with them."""
    generator = np.random.default_rng(seed)
    predicted = generator.uniform(1, 100, n_rows)
    return predicted * generator.gamma(4, 1 / 4, n_rows), predicted


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_intervals_cover_their_share_among_small_and_large_predictions_alike(coverage):
    intervals = Intervals.fit(*skewed(20_000, 0), None)
    actual, predicted = skewed(50_000, 1)
    lower, upper = intervals.around(predicted, coverage)
    covered = (lower <= actual) & (actual <= upper)
    for part in (predicted < 50, predicted >= 50):
        assert covered[part].mean() == pytest.approx(coverage, abs=0.05 * (1 - coverage) + 0.005)
    assert lower.min() >= 0


def test_few_rows_give_their_coverage_on_average_and_refuse_more_than_they_can_show():
    generator, covered = np.random.default_rng(0), []
    for _ in range(400):
        intervals = Intervals.fit(generator.normal(size=19), np.zeros(19), None)
        (lower,), (upper,) = intervals.around(np.zeros(1), 0.9)
        fresh = generator.normal(size=200)
        covered.append(np.mean((lower <= fresh) & (fresh <= upper)))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.012)
    with pytest.raises(InputError, match=r"most that they support is 0\.9"):
        intervals.around(np.zeros(1), 0.95)


def test_heavy_rows_decide_the_width():
    errors = np.random.default_rng(0).normal(size=4_000) * np.tile([1, 10], 2_000)
    intervals = Intervals.fit(errors, np.zeros(4_000), np.tile([1_000.0, 1.0], 2_000))
    np.testing.assert_allclose(np.ravel(intervals.around(np.zeros(1), 0.9)), [-1.645, 1.645], rtol=0.15)


def test_a_fitted_models_intervals_cover_fresh_rows():
    fresh = numbers(5_000, seed=1, noise=0.5)
    lower, upper = fit(numbers(6_000, noise=0.5)).predict_interval(fresh, 0.9).T
    assert 0.86 < ((lower <= fresh.y) & (fresh.y <= upper)).mean() < 0.94


@pytest.mark.parametrize(
    ("frame", "options", "coverage", "named"),
    [
        (classes(), {}, 0.9, "classes"),
        (numbers(), {"validation": "none"}, 0.9, "none"),
        (numbers(), {}, 90, "0 and 1"),
    ],
)
def test_an_interval_that_cannot_be_given_is_refused(frame, options, coverage, named):
    with pytest.raises(InputError, match=named):
        fit(frame, max_nodes=2, **options).answer(frame, coverage)
