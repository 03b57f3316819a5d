import numpy as np
import pytest

from ontonet.compiled.gram import STRETCH, gram


@pytest.mark.parametrize("n_signals", [5, 144, 203])
@pytest.mark.parametrize("n_rows", [1, STRETCH, 2 * STRETCH + 77])
def test_products_are_close_for_signals_of_any_scale_and_shape(n_signals, n_rows):
    random = np.random.default_rng(0)
    signals = random.standard_t(2, (n_signals, n_rows)) * 10 ** random.uniform(-6, 6, (n_signals, 1))
    signals[:4] = [[0], [1], [0], [0]]
    signals[2:4, -1] = -7  # all of its length in one entry, which is nearest to overflow
    lengths = np.linalg.norm(signals, axis=1)

    products = gram(signals.astype(np.float32))
    assert (np.abs(products - signals @ signals.T) <= 1e-3 * np.outer(lengths, lengths)).all()
    assert (products == products.T).all()


def test_rounding_adds_to_a_singular_matrix_less_than_float32_can_hold():
    random = np.random.default_rng(0)
    signals = random.normal(size=(150, 10)) @ random.normal(size=(10, 4 * STRETCH))
    sizes = np.linalg.eigvalsh(gram(signals.astype(np.float32)).astype(float))
    assert np.abs(sizes[:-10]).max() < 2e-6 * sizes.mean()
