"""Output functions: what a node makes of its activation a. Equations are Duch and Jankowski's (2001)."""

from collections.abc import Callable
from dataclasses import dataclass

from ontonet.transfer.parameters import Parameter
from ontonet.transfer.primitives import (
    Value,
    absolute,
    arctan,
    at_least,
    at_most,
    erf,
    exp,
    log,
    logistic,
    power,
    sin,
    sqrt,
    square,
    step,
    tanh,
    where,
)


@dataclass(frozen=True)
class Output:
    name: str
    formula: str
    apply: Callable[..., Value]  # takes a, then the shape parameters
    shape: tuple[Parameter, ...] = ()
    width: float = 1.0  # the change of a over which it does most of its changing, with tanh's as 1
    decays: bool = False  # it falls to 0 as |a| grows


def _multistep(a: Value, lower: Value, upper: Value, drop: Value, rise: Value) -> Value:
    return 1.0 - step(-a) - drop * step(lower - a) + rise * (1.0 - step(upper - a))


def _quadratic_spline(a: Value) -> Value:
    r = absolute(a)
    return where(r < 0.5, 0.75 - r * r, 0.5 * square(at_least(1.5 - r, 0.0)))


def _cubic_spline(a: Value) -> Value:
    r = absolute(a)
    rest = at_least(2.0 - r, 0.0)
    return where(r < 1.0, 4.0 + r * r * (3.0 * r - 6.0), rest * rest * rest) / 6.0


STEPS = (
    Parameter("lower", start=-1.0),
    Parameter("upper", start=1.0),
    Parameter("drop", start=1.0),
    Parameter("rise", start=1.0),
)
STEEPNESS = (Parameter("k", start=1.0, low=0.05),)

_ROWS = (
    Output("identity", "a", lambda a: a),
    Output("square", "a²", square),
    Output("cube", "a³", lambda a: a * a * a),
    Output("step", "[a > 0]", step),  # Eq. 2
    Output("multistep", "[a ≥ 0] − drop·[a < lower] + rise·[a ≥ upper]", _multistep, STEPS),  # Eq. 3
    Output("semilinear", "min(max(a, 0), 1)", lambda a: at_most(at_least(a, 0.0), 1.0), width=0.5),  # Eq. 4
    Output("inside", "[|a| < 1]", lambda a: step(1.0 - absolute(a)), decays=True),
    Output("logistic", "σ(a)", logistic, width=2.0),  # Eq. 5
    Output("tanh", "tanh(a)", tanh),
    Output("arctan", "arctan(a)", arctan),
    Output("erf", "erf(a)", erf),
    Output("s1", "a / (|a| + k)", lambda a, k: a / (absolute(a) + k), STEEPNESS),
    Output(
        "s2", "ka / (1 + √(1 + k²a²))", lambda a, k: k * a / (1.0 + sqrt(1.0 + square(k * a))), STEEPNESS, 2.0
    ),
    Output("s3", "ka / (1 + |ka|)", lambda a, k: k * a / (1.0 + absolute(k * a)), STEEPNESS),  # Eq. 7
    Output("s4", "ka / √(1 + k²a²)", lambda a, k: k * a / sqrt(1.0 + square(k * a)), STEEPNESS),
    Output("sine", "sin(a)", sin),
    Output("ramp", "(a + √(a² + ¼)) / 2", lambda a: 0.5 * (a + sqrt(a * a + 0.25))),
    Output(  # Eq. 9
        "multiquadratic",
        "(b² + a²)^−k",
        lambda a, b, k: power(b * b + a * a, -k),
        (Parameter("b", start=1.0, low=0.05), Parameter("k", start=-0.5, low=-1.5, high=3.0)),
    ),
    Output("thin_plate", "a² ln|a|", lambda a: 0.5 * a * a * log(at_least(a * a, 1e-30))),  # Eq. 10
    Output("gaussian", "exp(−a²)", lambda a: exp(-square(a)), decays=True),  # Eq. 11
    Output("gaussian_logistic", "2 − 2σ(a²)", lambda a: 2.0 * logistic(-square(a)), decays=True),  # Eq. 12
    Output("gaussian_tanh", "1 − tanh(a²)", lambda a: 1.0 - tanh(square(a)), decays=True),
    Output(
        "inverse_power",
        "1 / (1 + |a|^2n)",
        lambda a, n: logistic(-n * log(at_least(a * a, 1e-30))),
        (Parameter("n", start=2.0, low=0.5, high=20.0),),
        decays=True,
    ),
    Output("quadratic_spline", "¾ − a² to |a| = ½, ½(3/2 − |a|)² to 3/2", _quadratic_spline, decays=True),
    Output("cubic_spline", "(4 − 6a² + 3|a|³)/6 to |a| = 1, (2 − |a|)³/6 to 2", _cubic_spline, decays=True),
    Output("sigmoid_bell", "1 − σ(a²)", lambda a: logistic(-square(a)), decays=True),  # Eq. 14
    Output("lorentzian", "1 / (1 + a²)", lambda a: 1.0 / (1.0 + a * a), decays=True),  # Eq. 19
    # The cap keeps predictions finite far from the data.
    Output("exponential", "exp(min(a, 10))", lambda a: exp(at_most(a, 10.0))),
)

OUTPUTS = {output.name: output for output in _ROWS}
