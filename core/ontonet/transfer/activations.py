"""Activations: what a node makes of its inputs. Equation numbers are Duch and Jankowski's (2001).

Each is a sum or a product of terms, one for each input, and then a formula of those totals. `p` holds the
parameters by name, and in a rotated form `p.next` is the node's next input. Widths are stored as s = 1/b.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ontonet.transfer.parameters import Parameter, Role
from ontonet.transfer.primitives import (
    Value,
    absolute,
    at_least,
    at_most,
    exp,
    log,
    logistic,
    power,
    sqrt,
    square,
)


@dataclass(frozen=True)
class Activation:
    name: str
    formula: str
    per_input: tuple[Parameter, ...]
    per_node: tuple[Parameter, ...]
    terms: Callable[[Value, Any], tuple[Value, ...]]
    combine: Callable[..., Value] = lambda p, total: total
    product: bool = False  # the terms are multiplied
    radial: bool = False  # it is 0 at a centre and grows in every direction
    rotation: Literal["wrapped", "open"] | None = None  # the last input's next is the first, or 0


W = Parameter("w", Role.DIRECTION)
THETA = Parameter("theta", Role.OFFSET)
T = Parameter("t", Role.CENTRE)
S = Parameter("s", Role.SCALE)
R = Parameter("r", Role.BEND)
V = Parameter("v", Role.BEND, start=1.0)
OMEGA = Parameter("omega", Role.BEND)
ALPHA = Parameter("alpha", Role.BEND)
BETA = Parameter("beta", Role.SCALE)
MIDDLE = Parameter("t", Role.THRESHOLD)
REACH = Parameter("b", Role.REACH)
SLOPE = Parameter("s", Role.SLOPE)
SLOPES = (SLOPE, Parameter("s_upper", Role.SLOPE))
EXPONENTS = (
    Parameter("alpha", start=2.0, low=0.5, high=6.0),
    Parameter("beta", start=2.0, low=0.5, high=4.0),
)


def _scaled_square(x: Value, p: Any) -> Value:
    return square(p.s * (x - p.t))


def _inner_and_distance(x: Value, p: Any) -> tuple[Value, Value]:
    return p.w * x, square(x - p.t)


def _between(x: Value, p: Any, upper_slope: Value) -> tuple[Value]:
    return (logistic(p.s * (x - p.t + p.b)) * logistic(upper_slope * (p.t + p.b - x)),)


def _capped_power(x: Value, p: Any) -> tuple[Value]:
    """|sx|^α, kept finite. So large a term is outside the sphere anyway."""
    return (exp(at_most(p.alpha * log(at_least(absolute(p.s * x), 1e-30)), 20.0)),)


_ROWS = (
    Activation("inner", "Σ wᵢxᵢ + θ", (W,), (THETA,), lambda x, p: (p.w * x,), lambda p, wx: wx + p.theta),
    Activation(
        "distance", "‖x − t‖", (T,), (), lambda x, p: (square(x - p.t),), lambda p, d2: sqrt(d2), radial=True
    ),
    Activation(
        "radius",
        "s‖x − t‖",
        (T,),
        (Parameter("s", Role.SCALE, low=1e-3),),
        lambda x, p: (square(x - p.t),),
        lambda p, d2: p.s * sqrt(d2),
        radial=True,
    ),
    Activation(
        "ellipsoid",
        "√Σ sᵢ²(xᵢ − tᵢ)²",
        (T, S),
        (),
        lambda x, p: (_scaled_square(x, p),),
        lambda p, d2: sqrt(d2),
        radial=True,
    ),
    Activation(
        "minkowski",
        "θ − (Σ |s(xᵢ − tᵢ)|^α)^(β/α)",
        (T,),
        (Parameter("theta", start=2.0), S, *EXPONENTS),
        lambda x, p: (power(absolute(p.s * (x - p.t)), p.alpha),),
        lambda p, total: p.theta - power(total, p.beta / p.alpha),
    ),
    Activation(  # Eq. 21
        "circular",
        "θ + Σ wᵢxᵢ + ω Σ xᵢ²",
        (W,),
        (THETA, OMEGA),
        lambda x, p: (p.w * x, square(x)),
        lambda p, wx, x2: p.theta + wx + p.omega * x2,
    ),
    Activation(  # Eq. 28
        "rotated_circular",
        "θ + Σ (wᵢxᵢ + sᵢ(xᵢ + rᵢxᵢ₊₁)²)",
        (W, Parameter("s", Role.BEND), R),
        (THETA,),
        lambda x, p: (p.w * x + p.s * square(x + p.r * p.next),),
        lambda p, total: p.theta + total,
        rotation="wrapped",
    ),
    Activation(  # Eq. 22
        "cone",
        "Σ wᵢ(xᵢ − tᵢ) + ω‖x − t‖",
        (W, T),
        (OMEGA,),
        lambda x, p: (p.w * (x - p.t), square(x - p.t)),
        lambda p, wx, d2: wx + p.omega * sqrt(d2),
    ),
    Activation(  # Eq. 27, with α inside w
        "elliptic_cone",
        "Σ wᵢ(xᵢ − tᵢ) + ω √Σ sᵢ²(xᵢ − tᵢ)²",
        (W, T, S),
        (OMEGA,),
        lambda x, p: (p.w * (x - p.t), _scaled_square(x, p)),
        lambda p, wx, d2: wx + p.omega * sqrt(d2),
    ),
    Activation(  # Eq. 23, with α inside w
        "inner_plus_distance",
        "Σ wᵢxᵢ + θ + β‖x − t‖",
        (W, T),
        (THETA, BETA),
        _inner_and_distance,
        lambda p, wx, d2: wx + p.theta + p.beta * sqrt(d2),
    ),
    Activation(  # Eq. 24, with √α inside w, and β for its √β
        "hypotenuse",
        "√((Σ wᵢxᵢ + θ)² + β²‖x − t‖²)",
        (W, T),
        (THETA, BETA),
        _inner_and_distance,
        lambda p, wx, d2: sqrt(square(wx + p.theta) + square(p.beta) * d2),
        radial=True,
    ),
    Activation(
        "quadratic",
        "α(Σ wᵢxᵢ + θ)² − β²‖x − t‖²",
        (W, T),
        (THETA, ALPHA, BETA),
        _inner_and_distance,
        lambda p, wx, d2: p.alpha * square(wx + p.theta) - square(p.beta) * d2,
    ),
    Activation(  # Eq. 17
        "gaussian_sum",
        "Σ vᵢ exp(−sᵢ²(xᵢ − tᵢ)²)",
        (T, S, V),
        (),
        lambda x, p: (p.v * exp(-_scaled_square(x, p)),),
    ),
    Activation(  # Eq. 18
        "sigmoid_sum",
        "Σ vᵢ σ(sᵢ²(xᵢ − tᵢ)²)",
        (T, S, V),
        (),
        lambda x, p: (p.v * logistic(_scaled_square(x, p)),),
    ),
    Activation(  # Eq. 15
        "lorentzians",
        "Π 1 / (1 + sᵢ²(xᵢ − tᵢ)²)",
        (T, S),
        (),
        lambda x, p: (1.0 / (1.0 + _scaled_square(x, p)),),
        product=True,
    ),
    Activation(  # Eq. 25
        "intervals",
        "Π σ(sᵢ(xᵢ − tᵢ + bᵢ)) (1 − σ(sᵢ(xᵢ − tᵢ − bᵢ)))",
        (MIDDLE, SLOPE, REACH),
        (),
        lambda x, p: _between(x, p, p.s),
        product=True,
    ),
    Activation(  # Eq. 26
        "rotated_intervals",
        "Π σ(sᵢ(yᵢ − tᵢ + bᵢ)) (1 − σ(sᵢ(yᵢ − tᵢ − bᵢ))), yᵢ = xᵢ + rᵢxᵢ₊₁",
        (MIDDLE, SLOPE, REACH, R),
        (),
        lambda x, p: _between(x + p.r * p.next, p, p.s),
        product=True,
        rotation="wrapped",
    ),
    Activation(  # Eq. 30
        "rotated_edges",
        "Π σ(sᵢ(yᵢ − tᵢ + bᵢ)) (1 − σ(s′ᵢ(yᵢ − tᵢ − bᵢ))), yᵢ = xᵢ + rᵢxᵢ₊₁",
        (MIDDLE, *SLOPES, REACH, R),
        (),
        lambda x, p: _between(x + p.r * p.next, p, p.s_upper),
        product=True,
        rotation="open",
    ),
    # Eq. 29, one factor at a time: an input is listed once for each edge that it has, an upper edge has a
    # negative slope, and an edge that lies beyond the data costs nothing.
    Activation(
        "edges",
        "Π σ(sᵢ(xᵢ − tᵢ))",
        (MIDDLE, SLOPE),
        (),
        lambda x, p: (logistic(p.s * (x - p.t)),),
        product=True,
    ),
    # The last two make enhanced inputs (§2): products, and the coordinate that puts inputs on a sphere.
    Activation(
        "pairs",
        "θ + Σᵢ<ⱼ wᵢxᵢ wⱼxⱼ",
        (W,),
        (THETA,),
        lambda x, p: (p.w * x, square(p.w * x)),
        lambda p, wx, squares: p.theta + 0.5 * (square(wx) - squares),
    ),
    Activation(
        "sphere",
        "θ + v max(1 − κ Σ |sᵢxᵢ|^α, 0)^(1/α)",
        (S,),
        (
            THETA,
            V,
            Parameter("kappa", start=0.3, low=0.0),
            Parameter("alpha", start=2.0, low=0.01, high=100.0),
        ),
        _capped_power,
        lambda p, total: p.theta + p.v * power(1.0 - p.kappa * total, 1.0 / p.alpha),
    ),
)

ACTIVATIONS = {activation.name: activation for activation in _ROWS}
