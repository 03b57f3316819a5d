"""The named transfer functions, and the names by which a pool is chosen."""

import difflib
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from types import MappingProxyType, SimpleNamespace

from ontonet.errors import InputError
from ontonet.transfer.activations import ACTIVATIONS, Activation
from ontonet.transfer.outputs import OUTPUTS, Output
from ontonet.transfer.parameters import Parameter
from ontonet.transfer.primitives import Value


@dataclass(frozen=True, eq=False)
class TransferFunction:
    """A node of this function has `per_node` settings, and `per_input` weights for each of its inputs."""

    name: str
    family: str
    activation: Activation
    output: Output
    equation: int | None = None  # its number in Duch and Jankowski (2001)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.formula}>"

    def __reduce__(self) -> tuple[Callable[[str], "TransferFunction"], tuple[str]]:
        return find_function, (self.name,)

    @property
    def per_input(self) -> tuple[Parameter, ...]:
        return self.activation.per_input

    @cached_property
    def per_node(self) -> tuple[Parameter, ...]:
        return self.activation.per_node + self.output.shape

    @property
    def formula(self) -> str:
        if self.output.name == "identity":
            return self.activation.formula
        return f"{self.output.formula}, a = {self.activation.formula}"

    @property
    def local(self) -> bool:
        """Whether it can fall to 0 in every direction."""
        return self.activation.product or (self.activation.radial and self.output.decays)

    @property
    def parameter_count(self) -> str:
        """For N inputs, such as `2N + 1`."""
        each = f"{len(self.per_input)}N".removeprefix("1")
        return f"{each} + {len(self.per_node)}" if self.per_node else each

    def terms(
        self, x: Value, following: Value, weights: Iterable[Value], settings: Iterable[Value]
    ) -> tuple[Value, ...]:
        """What one input adds to, or multiplies into, each of the activation's totals."""
        named = _named(self.per_input, weights) | _named(self.activation.per_node, settings)
        return self.activation.terms(x, SimpleNamespace(next=following, **named))

    def finish(self, totals: Iterable[Value], settings: Sequence[Value]) -> Value:
        """The node's value, from the totals of its terms."""
        own = self.activation.per_node
        a = self.activation.combine(SimpleNamespace(**_named(own, settings)), *totals)
        return self.output.apply(a, *settings[len(own) :])

    def value(
        self, xs: Sequence[Value], weights: Iterable[Iterable[Value]], settings: Sequence[Value]
    ) -> Value:
        """One node's value from its inputs xs, with a row of weights for each."""
        following = [*xs[1:], xs[0] if self.activation.rotation == "wrapped" else 0.0]
        terms = [self.terms(*each, settings) for each in zip(xs, following, weights, strict=True)]
        gather = operator.mul if self.activation.product else operator.add
        return self.finish([reduce(gather, column) for column in zip(*terms, strict=True)], settings)


def _named(parameters: Sequence[Parameter], values: Iterable[Value]) -> dict[str, Value]:
    return {parameter.name: value for parameter, value in zip(parameters, values, strict=False)}


# name, family, activation, output, equation
_ROWS = (
    ("heaviside", "step", "inner", "step", 2),
    ("multistep", "step", "inner", "multistep", 3),
    ("semilinear", "step", "inner", "semilinear", 4),
    ("radial_step", "step", "radius", "inside", None),
    ("logistic", "sigmoidal", "inner", "logistic", 5),
    ("tanh", "sigmoidal", "inner", "tanh", None),
    ("arctan", "sigmoidal", "inner", "arctan", None),
    ("erf", "sigmoidal", "inner", "erf", None),
    ("s1", "sigmoidal", "inner", "s1", None),
    ("s2", "sigmoidal", "inner", "s2", 6),
    ("s3", "sigmoidal", "inner", "s3", 7),
    ("s4", "sigmoidal", "inner", "s4", None),
    ("sine", "periodic", "inner", "sine", None),
    ("ramp", "ramp", "inner", "ramp", None),
    ("radial_coordinate", "radial", "distance", "identity", 8),
    ("multiquadratic", "radial", "distance", "multiquadratic", 9),
    ("thin_plate", "radial", "radius", "thin_plate", 10),
    ("gaussian", "radial", "radius", "gaussian", 11),
    ("gaussian_logistic", "radial", "radius", "gaussian_logistic", 12),
    ("gaussian_tanh", "radial", "radius", "gaussian_tanh", 12),
    ("inverse_power", "radial", "radius", "inverse_power", 12),
    ("quadratic_spline", "radial", "radius", "quadratic_spline", None),
    ("cubic_spline", "radial", "radius", "cubic_spline", None),
    ("multivariate_gaussian", "multivariate", "ellipsoid", "gaussian", 13),
    ("multivariate_sigmoid", "multivariate", "ellipsoid", "sigmoid_bell", 14),
    ("lorentzian_product", "multivariate", "lorentzians", "identity", 15),
    ("lorentzian_ellipsoid", "multivariate", "ellipsoid", "lorentzian", 16),
    ("gaussian_bar", "multivariate", "gaussian_sum", "identity", 17),
    ("sigmoidal_bar", "multivariate", "sigmoid_sum", "identity", 18),
    ("lorentzian", "multivariate", "inner", "lorentzian", 19),
    ("window", "multivariate", "inner", "gaussian", 20),
    ("ridella", "universal", "circular", "logistic", 21),
    ("conic", "universal", "cone", "logistic", 22),
    ("gauss_lorentz_1", "universal", "inner_plus_distance", "lorentzian", 23),
    ("gauss_lorentz_2", "universal", "hypotenuse", "lorentzian", 24),
    ("exp_quadratic", "universal", "quadratic", "exponential", None),
    ("bicentral", "universal", "intervals", "identity", 25),
    ("bicentral_rotated", "universal", "rotated_intervals", "identity", 26),
    ("minkowski_sigmoid", "universal", "minkowski", "logistic", None),
    ("general_conic", "generalised", "elliptic_cone", "logistic", 27),
    ("general_ridella", "generalised", "rotated_circular", "logistic", 28),
    ("bicentral_two_slope", "generalised", "edges", "identity", 29),
    ("bicentral_rotated_two_slope", "generalised", "rotated_edges", "identity", 30),
)
_CATALOGUE = {
    name: TransferFunction(name, family, ACTIVATIONS[activation], OUTPUTS[output], equation)
    for name, family, activation, output, equation in _ROWS
}
ALIASES = {"hardlim": "heaviside", "sigmoid": "logistic"}
DEFAULT_POOL = (
    "tanh",
    "window",
    "ramp",
    "gaussian",
    "multivariate_gaussian",
    "ridella",
    "conic",
    "bicentral_two_slope",
)


def transfer_functions() -> Mapping[str, TransferFunction]:
    """The catalogue, by name."""
    return MappingProxyType(_CATALOGUE)


def register_output(name: str, apply: Callable[..., Value], *shape: Parameter, formula: str = "") -> None:
    """Add an output function, written with `primitives`, for pools such as `["inner:NAME"]`.

    `apply` takes the activation, then the shape parameters. Derivatives, kernels and exports follow from it.
    """
    if name in OUTPUTS or not name.isidentifier():
        raise InputError(f"{name!r} cannot name a new output function: it is taken, or not a plain word")
    OUTPUTS[name] = Output(name, formula or f"{name}(a)", apply, shape)


@cache
def find_function(name: str) -> TransferFunction:
    """A function by its name, by an alias, or as a pair `activation:output`."""
    if ":" not in name:
        return _CATALOGUE[_known(ALIASES.get(name, name), _CATALOGUE, "transfer function")]
    first, _, second = name.partition(":")
    activation = ACTIVATIONS[_known(first, ACTIVATIONS, "activation")]
    output = OUTPUTS[_known(second, OUTPUTS, "output function")]
    if second == "step" and activation.radial:
        raise InputError(f"activation {first!r} is never negative, so output 'step' would be constant")
    if second in ("step", "inside") and activation.product:
        raise InputError(f"activation {first!r} stays within 0 to 1, so output {second!r} would be constant")
    if (first, second) == ("inner", "identity"):
        raise InputError("activation 'inner' with output 'identity' adds nothing to the linear path")
    named = (f for f in _CATALOGUE.values() if f.activation is activation and f.output is output)
    return next(named, TransferFunction(name, "pair", activation, output))


def resolve_pool(names: Iterable[str] | None) -> tuple[TransferFunction, ...]:
    """The functions that these names, families and pairs stand for, each once. None is the default pool."""
    pool: list[TransferFunction] = []
    for name in DEFAULT_POOL if names is None else names:
        pool += [f for f in _CATALOGUE.values() if f.family == name] or [find_function(name)]
    if not pool:
        raise InputError("the pool is empty: name at least one transfer function")
    return tuple(dict.fromkeys(pool))


def _known(name: str, known: Mapping[str, object], kind: str) -> str:
    if name not in known:
        near = difflib.get_close_matches(name, known) or known
        raise InputError(f"unknown {kind} {name!r}; choose from {', '.join(near)}")
    return name
