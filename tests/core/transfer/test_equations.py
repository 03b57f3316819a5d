"""Each function against its equation, typed from Duch and Jankowski (2001) in their own symbols."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from numpy import abs, exp, log, prod, sqrt, sum
from numpy.linalg import norm

from ontonet.transfer import find_function, transfer_functions
from tests.core.transfer.nodes import random_node, values


def sigma(a):
    return 1 / (1 + exp(-a))


def inner(x, p):
    return p.w @ x + p.theta


def distance(x, p):
    return norm(x - p.t)


def radius(x, p):
    return distance(x, p) / (1 / p.s)


def squares(x, p):
    return (x - p.t) ** 2 / (1 / p.s) ** 2


def bicentral(x, p, upper):
    return prod(sigma(p.s * (x - p.t + p.b)) * (1 - sigma(upper * (x - p.t - p.b))))


def multistep(i, p):
    return [-p.drop, 0, 1, 1 + p.rise][np.searchsorted([p.lower, 0, p.upper], i, side="right")]


def quadratic_spline(r):
    return 3 / 4 - r**2 if r < 1 / 2 else (3 / 2 - r) ** 2 / 2 if r < 3 / 2 else 0


def cubic_spline(r):
    return (4 - 6 * r**2 + 3 * r**3) / 6 if r < 1 else (2 - r) ** 3 / 6 if r < 2 else 0


def two_slopes(x, p):
    """An edge with a negative slope is Eq. 29's upper factor."""
    return prod(
        [
            sigma(s * (v - t)) if s > 0 else 1 - sigma(-s * (v - t))
            for v, t, s in zip(x, p.t, p.s, strict=True)
        ]
    )


EQUATIONS = {
    "heaviside": lambda x, p: 1 if inner(x, p) > 0 else 0,
    "multistep": lambda x, p: multistep(inner(x, p), p),
    "semilinear": lambda x, p: np.interp(inner(x, p), [0, 1], [0, 1]),
    "radial_step": lambda x, p: 1 if radius(x, p) < 1 else 0,
    "logistic": lambda x, p: sigma(inner(x, p)),
    "tanh": lambda x, p: math.tanh(inner(x, p)),
    "arctan": lambda x, p: math.atan(inner(x, p)),
    "erf": lambda x, p: math.erf(inner(x, p)),
    "s1": lambda x, p: i / (i + p.k) if (i := inner(x, p)) > 0 else -i / (i - p.k),
    "s2": lambda x, p: p.k * inner(x, p) / (1 + sqrt(1 + p.k**2 * inner(x, p) ** 2)),
    "s3": lambda x, p: p.k * inner(x, p) / (1 + abs(p.k * inner(x, p))),
    "s4": lambda x, p: p.k * inner(x, p) / sqrt(1 + p.k**2 * inner(x, p) ** 2),
    "sine": lambda x, p: math.sin(inner(x, p)),
    "ramp": lambda x, p: (inner(x, p) + sqrt(inner(x, p) ** 2 + 1 / 4)) / 2,
    "radial_coordinate": distance,
    "multiquadratic": lambda x, p: (p.b**2 + distance(x, p) ** 2) ** -p.k,
    "thin_plate": lambda x, p: (p.s * distance(x, p)) ** 2 * log(p.s * distance(x, p)),
    "gaussian": lambda x, p: exp(-(radius(x, p) ** 2)),
    "gaussian_logistic": lambda x, p: 2 - 2 * sigma(radius(x, p) ** 2),
    "gaussian_tanh": lambda x, p: 1 - math.tanh(radius(x, p) ** 2),
    "inverse_power": lambda x, p: 1 / (1 + radius(x, p) ** (2 * p.n)),
    "quadratic_spline": lambda x, p: quadratic_spline(radius(x, p)),
    "cubic_spline": lambda x, p: cubic_spline(radius(x, p)),
    "multivariate_gaussian": lambda x, p: prod(exp(-squares(x, p))),
    "multivariate_sigmoid": lambda x, p: 1 / (1 + exp(sum(squares(x, p)))),
    "lorentzian_product": lambda x, p: prod(1 / (1 + squares(x, p))),
    "lorentzian_ellipsoid": lambda x, p: 1 / (1 + sum(squares(x, p))),
    "gaussian_bar": lambda x, p: sum(p.v * exp(-squares(x, p))),
    "sigmoidal_bar": lambda x, p: sum(p.v / (1 + exp(-squares(x, p)))),
    "lorentzian": lambda x, p: 1 / (1 + inner(x, p) ** 2),
    "window": lambda x, p: exp(-(inner(x, p) ** 2)),
    "ridella": lambda x, p: sigma(inner(x, p) + p.omega * sum(x**2)),
    "conic": lambda x, p: sigma(p.w @ (x - p.t) + p.omega * distance(x, p)),
    "gauss_lorentz_1": lambda x, p: 1 / (1 + (inner(x, p) + p.beta * distance(x, p)) ** 2),
    "gauss_lorentz_2": lambda x, p: 1 / (1 + inner(x, p) ** 2 + p.beta**2 * distance(x, p) ** 2),
    "exp_quadratic": lambda x, p: exp(p.alpha * inner(x, p) ** 2 - p.beta**2 * distance(x, p) ** 2),
    "bicentral": lambda x, p: bicentral(x, p, p.s),
    "bicentral_rotated": lambda x, p: bicentral(x + p.r * np.append(x[1:], x[0]), p, p.s),
    "minkowski_sigmoid": lambda x, p: sigma(p.theta - norm(p.s * (x - p.t), p.alpha) ** p.beta),
    "general_conic": lambda x, p: sigma(p.w @ (x - p.t) + p.omega * sqrt(sum(squares(x, p)))),
    "general_ridella": lambda x, p: sigma(inner(x, p) + sum(p.s * (x + p.r * np.append(x[1:], x[0])) ** 2)),
    "bicentral_two_slope": two_slopes,
    "bicentral_rotated_two_slope": lambda x, p: bicentral(x + p.r * np.append(x[1:], 0), p, p.s_upper),
}
PAIRS = {
    "inner:square": lambda x, p: inner(x, p) ** 2,
    "inner:cube": lambda x, p: inner(x, p) ** 3,
    "ellipsoid:sine": lambda x, p: math.sin(sqrt(sum(squares(x, p)))),
    "pairs:identity": lambda x, p: p.theta + np.triu(np.outer(p.w * x, p.w * x), 1).sum(),
    "sphere:identity": lambda x, p: (
        p.theta + p.v * max(1 - p.kappa * sum(abs(p.s * x) ** p.alpha), 0) ** (1 / p.alpha)
    ),
}


def test_the_catalogue_is_these_43():
    assert list(transfer_functions()) == list(EQUATIONS)
    assert len(EQUATIONS) == 43


@pytest.mark.parametrize(("name", "equation"), (EQUATIONS | PAIRS).items())
def test_a_value_matches_its_equation(name, equation):
    function, rng = find_function(name), np.random.default_rng(1)
    node, x = random_node(function, rng), rng.normal(size=(3, 200))
    parameters = zip(
        (*function.per_input, *function.per_node), (*node.weights.T, *node.settings), strict=True
    )
    p = SimpleNamespace(**{parameter.name: value for parameter, value in parameters})
    expected = np.array([equation(row, p) for row in x.T], float)

    assert expected.std() > 0.01
    assert values(node, x) == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert function.value(list(x), node.weights, node.settings) == pytest.approx(
        expected, rel=1e-9, abs=1e-12
    )
