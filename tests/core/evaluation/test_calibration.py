import numpy as np
import pytest
from scipy.special import softmax

from ontonet.evaluation.calibration import sharpness
from ontonet.evaluation.targets import Target


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("factor", [0.4, 1.0, 2.0])
def test_the_factor_that_made_the_classes_is_found(n_classes, factor):
    generator = np.random.default_rng(0)
    scores = generator.normal(scale=2, size=(n_classes - 1, 4_000))
    chances = softmax(factor * np.vstack([np.zeros(4_000), scores]), axis=0).T
    target = Target(
        np.arange(4_000), generator.multinomial(1, chances).argmax(axis=1), tuple(range(n_classes))
    )
    assert sharpness(scores, target) == pytest.approx(factor, rel=0.1)


def test_a_few_separable_rows_do_not_make_a_model_certain():
    classes = np.arange(20) % 2
    assert 1 < sharpness(4.0 * classes[None] - 2, Target(np.arange(20), classes, (0, 1))) < 1.3
