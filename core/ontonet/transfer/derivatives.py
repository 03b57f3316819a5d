"""Dual numbers: running a formula on them gives its exact derivatives, so none is written by hand."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from ontonet.transfer import primitives as p
from ontonet.transfer.primitives import Value

STAND_IN_SLOPE = 4.0  # a step trains as if it were σ(4a), whose slope at the jump is 1


@dataclass(frozen=True)
class Dual:
    """A value of any kind that the primitives accept, and its partial derivatives by name."""

    value: Value
    partials: dict[Hashable, Value]

    __array_ufunc__ = None  # makes numpy defer to the reflected operators below

    @staticmethod
    def of(other: Value) -> "Dual":
        return other if isinstance(other, Dual) else Dual(other, {})

    def chain(self, value: Value, rule: Callable[[Value], Value]) -> "Dual":
        return Dual(value, {name: rule(partial) for name, partial in self.partials.items()})

    def __add__(self, other: Value) -> "Dual":
        other = Dual.of(other)
        return _joined(self.value + other.value, self, other)

    def __mul__(self, other: Value) -> "Dual":
        other = Dual.of(other)
        by_self = self.chain(None, lambda d: d * other.value)
        return _joined(self.value * other.value, by_self, other.chain(None, lambda d: d * self.value))

    def __neg__(self) -> "Dual":
        return self.chain(-self.value, lambda d: -d)

    def __sub__(self, other: Value) -> "Dual":
        return self.__add__(-other)

    def __rsub__(self, other: Value) -> "Dual":
        return (-self).__add__(other)

    def __truediv__(self, other: Value) -> "Dual":
        return self.__mul__(1.0 / other)

    def __rtruediv__(self, other: Value) -> "Dual":
        inverse = 1.0 / self.value
        return self.chain(inverse, lambda d: -d * inverse * inverse).__mul__(other)

    def __lt__(self, other: Value) -> "Dual":
        return Dual(self.value < Dual.of(other).value, {})

    def __gt__(self, other: Value) -> "Dual":
        return Dual(self.value > Dual.of(other).value, {})

    __radd__ = __add__
    __rmul__ = __mul__


def _joined(value: Value, left: Dual, right: Dual) -> Dual:
    partials = dict(left.partials)
    for name, partial in right.partials.items():
        partials[name] = partials[name] + partial if name in partials else partial
    return Dual(value, partials)


def _stand_in(a: Value) -> Value:
    soft = p.logistic(STAND_IN_SLOPE * a)
    return STAND_IN_SLOPE * soft * (1.0 - soft)


def _differentiate(primitive: Value, rule: Callable[..., Value]) -> None:
    """The rule takes the argument a, the result h, a's partial d, and any constant arguments."""

    def on_dual(a: Dual, *constants: float) -> Dual:
        h = primitive(a.value, *constants)
        return a.chain(h, lambda d: rule(a.value, h, d, *constants))

    primitive.register(Dual, on_dual)


_differentiate(p.exp, lambda a, h, d: h * d)
_differentiate(p.log, lambda a, h, d: d / a)
_differentiate(p.sqrt, lambda a, h, d: d * (0.5 / p.at_least(h, 1e-6)))  # candidates start at a centre
_differentiate(p.sin, lambda a, h, d: p.sin(a + math.pi / 2) * d)
_differentiate(p.arctan, lambda a, h, d: d / (1.0 + a * a))
_differentiate(p.tanh, lambda a, h, d: (1.0 - h * h) * d)
_differentiate(p.logistic, lambda a, h, d: h * ((1.0 - h) * d))  # h apart: it cancels in a product
_differentiate(p.erf, lambda a, h, d: 2 / math.sqrt(math.pi) * p.exp(-a * a) * d)
_differentiate(p.absolute, lambda a, h, d: p.where(a < 0, -d, d))
_differentiate(p.at_least, lambda a, h, d, bound: p.where(a > bound, d, 0.0))
_differentiate(p.at_most, lambda a, h, d, bound: p.where(a < bound, d, 0.0))
_differentiate(p.step, lambda a, h, d: _stand_in(a) * d)


@p.where.register
def _(condition: Dual, yes: Value, no: Value) -> Dual:
    yes, no = Dual.of(yes), Dual.of(no)
    partials = {
        name: p.where(condition.value, yes.partials.get(name, 0.0), no.partials.get(name, 0.0))
        for name in yes.partials | no.partials
    }
    return Dual(p.where(condition.value, yes.value, no.value), partials)
