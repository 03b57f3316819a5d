"""A value that records the arithmetic done on it. Running a formula on it gives the formula as a tree."""

from functools import partial
from typing import Any, TypeAlias

from ontonet.transfer import primitives

Term: TypeAlias = "Expression | float"

FUNCTIONS = ("exp", "log", "sqrt", "sin", "arctan", "tanh", "logistic", "erf", "absolute")
BOUNDS = ("at_least", "at_most")


class Expression:
    """An operation on terms. `data` is what a leaf stands for, or the table of a lookup.

    Beside `FUNCTIONS` and `BOUNDS`, the operations are sum, product, divide, negate, square, less, equal,
    where, flag (a condition as 0 or 1), missing, fill, largest and lookup. The leaves are read (a column)
    and step (an earlier result).
    """

    __slots__ = ("data", "operation", "terms")
    __array_ufunc__ = None  # makes numpy defer to the reflected operators below

    def __init__(self, operation: str, *terms: Term, data: Any = None) -> None:
        self.operation = operation
        self.terms = terms
        self.data = data

    def __add__(self, other: Term) -> Term:
        return self if other == 0 else Expression("sum", self, other)

    def __mul__(self, other: Term) -> Term:
        if other is self:
            return Expression("square", self)
        return 0.0 if other == 0 else self if other == 1 else Expression("product", self, other)

    def __neg__(self) -> "Expression":
        return Expression("negate", self)

    def __sub__(self, other: Term) -> Term:
        return self + -other

    def __rsub__(self, other: float) -> Term:
        return Expression("sum", other, -self) if other else -self

    def __truediv__(self, other: Term) -> "Expression":
        return Expression("divide", self, other)

    def __rtruediv__(self, other: float) -> "Expression":
        return Expression("divide", other, self)

    def __lt__(self, other: Term) -> "Expression":
        return Expression("less", self, other)

    def __gt__(self, other: Term) -> "Expression":
        return Expression("less", other, self)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot branch on its input: use `where`")

    __radd__ = __add__
    __rmul__ = __mul__


for _name in (*FUNCTIONS, *BOUNDS, "where"):
    getattr(primitives, _name).register(Expression, partial(Expression, _name))
