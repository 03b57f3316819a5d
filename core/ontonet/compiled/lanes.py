"""The primitives on vector registers, for use inside a numba intrinsic.

numba does not vectorise calls to the maths library, so each elementary function is a polynomial here,
accurate to about the rounding of its type.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partialmethod
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.polynomial import Chebyshev, chebyshev

from ontonet.transfer import primitives as p

# Not "arcp": true division is quicker than refining an estimate.
FAST = ("nnan", "nsz", "contract", "reassoc")


@dataclass(frozen=True)
class Lanes:
    """One value for each of several rows, or a scalar. Arithmetic on it writes instructions."""

    builder: Any
    value: Any

    @property
    def single(self) -> bool:
        return isinstance(getattr(self.value.type, "element", self.value.type), ir.FloatType)

    def shaped(self, scalar: Any) -> Any:
        """The type with as many lanes as this, each of this scalar type."""
        kind = self.value.type
        return ir.VectorType(scalar, kind.count) if isinstance(kind, ir.VectorType) else scalar

    def like(self, other: Any) -> "Lanes":
        if isinstance(other, Lanes):
            return other
        return Lanes(self.builder, self.value.type(float(other)))

    def _apply(self, instruction: str, other: Any, reflected: bool = False) -> Any:
        if not isinstance(other, Lanes | int | float):
            return NotImplemented
        operands = (self.value, self.like(other).value)[:: -1 if reflected else 1]
        return Lanes(self.builder, getattr(self.builder, instruction)(*operands, flags=FAST))

    def _compare(self, relation: str, other: Any) -> "Mask":
        return Mask(self, self.builder.fcmp_ordered(relation, self.value, self.like(other).value, flags=FAST))

    __add__ = __radd__ = partialmethod(_apply, "fadd")
    __mul__ = __rmul__ = partialmethod(_apply, "fmul")
    __sub__ = partialmethod(_apply, "fsub")
    __rsub__ = partialmethod(_apply, "fsub", reflected=True)
    __truediv__ = partialmethod(_apply, "fdiv")
    __rtruediv__ = partialmethod(_apply, "fdiv", reflected=True)
    __lt__ = partialmethod(_compare, "<")
    __gt__ = partialmethod(_compare, ">")

    def __neg__(self) -> "Lanes":
        return Lanes(self.builder, self.builder.fneg(self.value, flags=FAST))

    def call(self, name: str) -> "Lanes":
        return Lanes(self.builder, self._intrinsic(name, self.value.type, self.value))

    def total(self) -> Any:
        """The sum of the lanes, as a scalar."""
        scalar = self.value.type.element
        return self._intrinsic("vector.reduce.fadd", scalar, scalar(-0.0), self.value)

    def _intrinsic(self, name: str, result: Any, *arguments: Any) -> Any:
        lanes = f"v{self.value.type.count}" if isinstance(self.value.type, ir.VectorType) else ""
        full_name = f"llvm.{name}.{lanes}f{32 if self.single else 64}"
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, full_name)
        return self.builder.call(function, arguments, fastmath=FAST)

    def as_integers(self) -> tuple[Any, Callable[[int], Any], int, int]:
        """Its bits, a maker of constants of their type, the mantissa's length and the exponent's bias."""
        size, mantissa, bias = (32, 23, 127) if self.single else (64, 52, 1023)
        kind = self.shaped(ir.IntType(size))
        return self.builder.bitcast(self.value, kind), kind, mantissa, bias


@dataclass(frozen=True)
class Mask:
    origin: Lanes
    value: Any


def broadcast(builder: Any, scalar: Any, count: int) -> Lanes:
    empty = ir.VectorType(scalar.type, count)(ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return Lanes(builder, builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), count)(None)))


@cache
def _coefficients(function: Callable[..., Any], reach: float, single: bool) -> list[float]:
    series = Chebyshev.interpolate(function, 40, (-reach, reach)).coef
    degree = int(np.flatnonzero(np.abs(series) > (3e-6 if single else 4e-15)).max())
    return (chebyshev.cheb2poly(series[: degree + 1]) / reach ** np.arange(degree + 1)).tolist()  # type: ignore[no-any-return]


def _polynomial(function: Callable[..., Any], reach: float, x: Lanes) -> Lanes:
    """The function on [−reach, reach], by the shortest Chebyshev series that is accurate enough."""
    *lower, top = _coefficients(function, reach, x.single)
    value = x.like(top)
    for coefficient in reversed(lower):
        value = value * x + coefficient
    return value


@p.where.register
def _(condition: Mask, yes: Any, no: Any) -> Lanes:
    like, builder = condition.origin.like, condition.origin.builder
    return Lanes(builder, builder.select(condition.value, like(yes).value, like(no).value, flags=FAST))


@p.exp.register
def _(a: Lanes) -> Lanes:
    # In float32 the floor keeps later products clear of denormal numbers, which are slow.
    reach = 36.0 if a.single else 1000.0
    twos = p.at_most(p.at_least(a * math.log2(math.e), -reach), reach)
    whole = twos.call("rint")
    fraction = _polynomial(np.exp2, 0.5, twos - whole)
    bits, constant, mantissa, _ = fraction.as_integers()
    b = a.builder
    exponent = b.fptosi(whole.value, a.shaped(ir.IntType(32)))
    shifted = b.shl(exponent if a.single else b.sext(exponent, bits.type), constant(mantissa))
    return Lanes(b, b.bitcast(b.add(bits, shifted), a.value.type))


def _log_mantissa(u: Any) -> Any:
    return np.log(1.5 + u)


@p.log.register
def _(a: Lanes) -> Any:
    b = a.builder
    bits, constant, mantissa, bias = a.as_integers()
    exponent = Lanes(b, b.sitofp(b.lshr(bits, constant(mantissa)), a.value.type)) - bias
    rest = b.or_(b.and_(bits, constant((1 << mantissa) - 1)), constant(bias << mantissa))
    return exponent * math.log(2) + _polynomial(
        _log_mantissa, 0.5, Lanes(b, b.bitcast(rest, a.value.type)) - 1.5
    )


@p.sin.register
def _(a: Lanes) -> Lanes:
    return _polynomial(np.sin, math.pi, a - (a * (0.5 / math.pi)).call("rint") * (2 * math.pi))


@p.arctan.register
def _(a: Lanes) -> Any:
    size = p.absolute(a)
    angle = math.pi / 4 + _polynomial(np.arctan, 1.0, (size - 1.0) / (size + 1.0))
    return p.where(a < 0, -angle, angle)


def _shifted_erf(u: Any) -> Any:
    return p.erf(3 + 3 * u)


@p.erf.register
def _(a: Lanes) -> Any:
    size = _polynomial(_shifted_erf, 1.0, p.at_most(p.absolute(a), 6.0) * (1 / 3) - 1.0)
    return p.where(a < 0, -size, size)


p.sqrt.register(Lanes, lambda a: a.call("sqrt"))
p.absolute.register(Lanes, lambda a: a.call("fabs"))
p.at_least.register(Lanes, lambda a, bound: p.where(a > bound, a, bound))
p.at_most.register(Lanes, lambda a, bound: p.where(a < bound, a, bound))
p.logistic.register(Lanes, lambda a: 1.0 / (1.0 + p.exp(-a)))
p.tanh.register(Lanes, lambda a: 2.0 * p.logistic(2.0 * a) - 1.0)
