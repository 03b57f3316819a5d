"""The operations that formulas may use, beside + − × / and comparisons.

They act on numpy arrays. Any other kind of value (a dual number, a vector register, an exporter's
expression) runs every formula by registering itself here, as in `exp.register(Kind)`.
"""

from functools import singledispatch
from typing import Any

import numpy as np

Value = Any


@singledispatch
def exp(a: Value) -> Value:
    return np.exp(a)


@singledispatch
def log(a: Value) -> Value:
    return np.log(a)


@singledispatch
def sqrt(a: Value) -> Value:
    return np.sqrt(a)


@singledispatch
def sin(a: Value) -> Value:
    return np.sin(a)


@singledispatch
def arctan(a: Value) -> Value:
    return np.arctan(a)


@singledispatch
def tanh(a: Value) -> Value:
    return np.tanh(a)


@singledispatch
def logistic(a: Value) -> Value:
    """1 / (1 + exp(−a)), without overflow."""
    return 0.5 + 0.5 * tanh(0.5 * a)


@singledispatch
def erf(a: Value) -> Value:
    from scipy import special

    return special.erf(a)


@singledispatch
def absolute(a: Value) -> Value:
    return np.abs(a)


@singledispatch
def at_least(a: Value, bound: float) -> Value:
    return np.maximum(a, bound)


@singledispatch
def at_most(a: Value, bound: float) -> Value:
    return np.minimum(a, bound)


@singledispatch
def where(condition: Value, yes: Value, no: Value) -> Value:
    return np.where(condition, yes, no)


@singledispatch
def step(a: Value) -> Value:
    """1 where a > 0, otherwise 0. Unlike a bare `where`, it can be trained: see `derivatives`."""
    return where(a > 0, 1.0, 0.0)


def square(a: Value) -> Value:
    return a * a


def power(base: Value, exponent: Value) -> Value:
    """For a base that is not negative. The floor keeps the logarithm finite in float32."""
    return exp(exponent * log(at_least(base, 1e-30)))
