"""A whole model as a straight run of named steps. Every format is printed from this."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import prod
from typing import Literal, TypeAlias

from ontonet.export.expression import Expression, Term
from ontonet.tables import Label, Source

Section: TypeAlias = Literal["columns", "inputs", "nodes", "scores", "answer"]
StandIns: TypeAlias = Mapping[str, Callable[[Expression], Expression]]

LONGEST_NAME = 40  # with its suffixes, within the 63 characters of Postgres and C99
NUMERAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")  # a level that may be written with more zeros


@dataclass(frozen=True, eq=False)
class Field:
    """A raw column. It is read as a number (days since 1970 for a date) or as the code of its level."""

    source: Source
    codes: Mapping[str, int]  # by the level's name, which is "" for a gap; any other level has code 0
    any_case: bool = False  # the names in `codes` match in any letter case
    marks: tuple[str, ...] = ()  # further values that mean a gap in a column of numbers or dates

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def has_levels(self) -> bool:
        return self.source.kind == "categorical"


@dataclass(frozen=True, eq=False)
class Step:
    name: str  # a lower-case identifier, with a prefix that keeps it from being a keyword
    value: Term
    section: Section
    note: str  # may hold any text of the user's
    reads: tuple["Step", ...]


@dataclass(frozen=True)
class Program:
    title: str
    fields: list[Field]
    steps: list[Step]
    outputs: list[Step]  # the number, or each class's probability
    labels: tuple[Label, ...]
    threshold: float | None  # the second of two classes wins above this; without it the likeliest wins

    @property
    def decision(self) -> str:
        if not self.labels:
            return "The last line is the prediction."
        if self.threshold is None:
            return "The prediction is the most probable class."
        first, second = self.labels
        return (
            f"The prediction is {second} if its probability is above {self.threshold!r}, otherwise {first}."
        )


class Recorder:
    """Names expressions, in the order in which they must be computed."""

    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._steps: list[Step] = []
        self._names: set[str] = set()

    def define(self, name: str, value: Term, section: Section, note: str = "") -> Expression:
        """Record a step, after any parts that it needs twice, and return the leaf that stands for it."""
        name, uses = _identifier(name), self._count_uses(value)
        parts: dict[Expression, Expression] = {}
        notes = [note]  # it heads the first of the steps

        def record(name: str, value: Term) -> Expression:
            reads = tuple(dict.fromkeys(leaf.data for leaf in walk(value) if leaf.operation == "step"))
            self._steps.append(Step(self._unused(name), value, section, notes.pop() if notes else "", reads))
            return Expression("step", data=self._steps[-1])

        def tidy(term: Term) -> Term:
            if not isinstance(term, Expression):
                return float(term)
            if not term.terms:
                return term
            if term in parts:
                return parts[term]
            if term.operation in ("sum", "product"):
                tidied = _gathered(term.operation, [tidy(each) for each in _chain(term, uses)])
            else:
                tidied = Expression(term.operation, *map(tidy, term.terms), data=term.data)
            if uses[term] > 1 and not _is_short(tidied):
                tidied = parts[term] = record(f"{name}_part", tidied)
            return tidied

        return record(name, tidy(value))

    def steps_for(self, outputs: list[Step]) -> list[Step]:
        """The steps that these depend on."""
        needed = set(outputs)
        for step in reversed(self._steps):
            if step in needed:
                needed.update(step.reads)
        return [step for step in self._steps if step in needed]

    def _count_uses(self, root: Term) -> Counter[Expression]:
        """Also puts stand-ins in place of the operations that the format lacks."""
        uses: Counter[Expression] = Counter()
        pending = [root]
        while pending:
            term = pending.pop()
            if isinstance(term, Expression) and term.terms:
                uses[term] += 1
                if uses[term] == 1:
                    if term.operation in self._stand_ins:
                        other = self._stand_ins[term.operation](term.terms[0])  # type: ignore[arg-type]
                        term.operation, term.terms = other.operation, other.terms
                    pending += term.terms
        return uses

    def _unused(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self._names:
            number += 1 if number < 9 else len(self._names)  # many names may share one spelling
            name = f"{wanted}_{number}"
        self._names.add(name)
        return name


def walk(root: Term) -> Iterator[Expression]:
    """Every expression in a tree, without following steps."""
    pending = [root]
    while pending:
        term = pending.pop()
        if isinstance(term, Expression):
            yield term
            pending += term.terms


def _chain(root: Expression, uses: Counter[Expression]) -> Iterator[Term]:
    """The operands of a + b + c, which Python nests as deeply as the sum is long."""
    pending = list(reversed(root.terms))
    while pending:
        term = pending.pop()
        if isinstance(term, Expression) and term.operation == root.operation and uses[term] == 1:
            pending += reversed(term.terms)
        else:
            yield term


def _gathered(operation: str, terms: list[Term]) -> Term:
    """A sum or a product with at most one constant. It comes first in a product, and in 1 + a or 1 − a."""
    constants = [term for term in terms if isinstance(term, float)]
    rest = [term for term in terms if not isinstance(term, float)]
    if constants:
        leads = operation == "product" or isinstance(terms[0], float)
        rest.insert(0 if leads else len(rest), (sum if operation == "sum" else prod)(constants))  # type: ignore
    return Expression(operation, *rest)


def _is_short(term: Term) -> bool:
    """Whether writing it out twice reads better than naming it."""
    return sum(each.operation != "step" for each in walk(term)) <= 2 and sum(1 for _ in walk(term)) <= 4


def _identifier(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub("[^a-z0-9]+", "_", plain)[:LONGEST_NAME].strip("_")
