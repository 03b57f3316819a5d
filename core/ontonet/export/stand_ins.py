"""Functions that some targets lack in double precision, built from ones that they have. Good to 1e-13."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ontonet.arrays import Floats
from ontonet.transfer.primitives import Value, absolute, exp, sqrt, square, where

DEGREE = 18
ERF_MIDDLE = 3.0  # the |a| that maps to the middle of the polynomial's range


def erf(a: Value) -> Value:
    size = absolute(a)
    tail = exp(-square(a)) * _polynomial(_scaled_tail, (size - ERF_MIDDLE) / (size + ERF_MIDDLE))
    return where(a < 0.0, -1.0, 1.0) * (1.0 - tail)


def arctan(a: Value) -> Value:
    half = a / (1.0 + sqrt(1.0 + square(a)))  # the tangent of half the angle, which lies within ±1
    return _polynomial(_angle_over_half, 2.0 * square(half) - 1.0) * half


def _scaled_tail(t: Floats) -> Value:
    from scipy.special import erfcx

    return erfcx(ERF_MIDDLE * (1 + t) / (1 - t))


def _angle_over_half(t: Floats) -> Value:
    half = np.sqrt((t + 1) / 2)
    return 2 * np.arctan(half) / half


def _polynomial(function: Callable[[Value], Value], t: Value) -> Value:
    total, *rest = _coefficients(function)
    for coefficient in rest:
        total = total * t + coefficient
    return total


@cache
def _coefficients(function: Callable[[Value], Value]) -> list[float]:
    """Of the Chebyshev interpolant on [−1, 1], highest power first."""
    chebyshev = np.polynomial.chebyshev
    return [float(each) for each in chebyshev.cheb2poly(chebyshev.chebinterpolate(function, DEGREE))[::-1]]
