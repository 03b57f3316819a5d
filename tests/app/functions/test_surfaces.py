import numpy as np
import pytest

from ontonet import transfer_functions
from ontonet.errors import InputError
from ontonet_service.functions.surfaces import get_surface


def test_a_surface_is_the_functions_own_formula():
    surface = get_surface("gaussian", 7, (1.0, -2.0, 0.5))
    x1, x2 = np.meshgrid(*[np.linspace(-surface.extent, surface.extent, 7)] * 2)
    np.testing.assert_allclose(surface.values, np.exp(-0.25 * ((x1 - 1) ** 2 + (x2 + 2) ** 2)), atol=1e-4)


@pytest.mark.parametrize("name", transfer_functions())
def test_a_function_starts_with_a_shape_and_stays_finite_at_its_sliders_ends(name):
    start = get_surface(name, 9)
    assert np.ptp(start.values) > 0.1
    for end in ("low", "value", "high"):
        moved = get_surface(name, 9, tuple(getattr(slider, end) for slider in start.parameters))
        assert np.isfinite(moved.values).all()


@pytest.mark.parametrize("values", [(1.0,), (0.0, 0.0, 1e9), (0.0, float("nan"), 1.0)])
def test_values_that_no_slider_offers_are_refused(values):
    with pytest.raises(InputError, match=r"^value: "):
        get_surface("gaussian", 9, values)
