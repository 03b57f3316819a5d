"""Prints expressions in infix notation. A format gives a template for each operation."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import ClassVar, TypeVar

from ontonet.export.expression import Expression, Term
from ontonet.export.program import Field, Step

T = TypeVar("T")

WIDTH = 88  # of an expression, before it is indented
LONGEST_CHAIN = 64  # operands without brackets: parsers nest as deeply as a chain is long, and have limits

# How tightly an operation binds. An operand in a tighter place gets brackets.
LOOSE, COMPARISON, SUM, PRODUCT, ATOM = range(5)
_BINDING = {
    "where": LOOSE,
    "less": COMPARISON,
    "equal": COMPARISON,
    "sum": SUM,
    "negate": SUM,
    "product": PRODUCT,
    "divide": PRODUCT,
}
_LAST_ARGUMENT = re.compile(r"\n, (.*?)(\)+)$")  # after one that takes several lines

HEADINGS = {
    "columns": "The raw columns",
    "inputs": "The inputs: gaps filled, numbers scaled, levels as 0 or 1",
    "nodes": "The linear path and the nodes",
    "scores": "Their weighted sum",
    "answer": "The answer",
}


class Printer:
    templates: ClassVar[dict[str, str]] = {
        "less": "{0} < {1}",
        "equal": "{0} == {1}",
        "divide": "{0} / {1}",
    }  # any other operation prints as a call of its name
    binding: ClassVar[dict[str, int]] = _BINDING
    times = "*"
    brackets = "()"

    def steps(self, steps: Sequence[Step]) -> str:
        """As statements, under a comment for each section."""
        sections = []
        for section, members in groupby(steps, lambda step: step.section):
            lines = [self.comment(HEADINGS[section])]
            for step in members:
                lines += ["", self.comment(step.note)] if step.note else []
                lines.append(self.statement(step, self.show(step.value)))
            sections.append("\n".join(lines))
        return "\n\n".join(sections)

    def show(self, term: Term, place: int = LOOSE) -> str:
        if not isinstance(term, Expression):
            return self.bracket(self.number(term)) if term < 0 and place > SUM else self.number(term)
        if term.operation == "step":
            return self.step(term.data)
        text = self.operation(term)
        return self.bracket(text) if self.binding.get(term.operation, ATOM) < place else text

    def operation(self, term: Expression) -> str:
        match term.operation:
            case "read":
                return self.read(term.data)
            case "lookup":
                return self.lookup(term.terms[0], term.data)
            case "sum":
                return self.chain([self._signed(each) for each in term.terms])
            case "product":
                return self.product(term.terms)
            case "negate":
                return "-" + self.show(term.terms[0], ATOM)
            case "largest":
                return self.largest([self.show(each) for each in term.terms])
            case "equal":
                return self.templates["equal"].format(self.show(term.terms[0]), self._exactly(term.terms[1]))
        name = term.operation
        template = self.templates.get(name) or f"{name}({', '.join(['{}'] * len(term.terms))})"
        if name == "divide":
            return template.format(self.show(term.terms[0], PRODUCT), self.show(term.terms[1], ATOM))
        if (binding := self.binding.get(name, ATOM)) < ATOM:
            return template.format(*(self.show(each, binding + 1) for each in term.terms))
        call = template.format(*(nested(self.show(each)) for each in term.terms))
        return _LAST_ARGUMENT.sub(r",\n    \1\n\2", call)

    def product(self, factors: Sequence[Term]) -> str:
        first = self.number(factors[0]) if isinstance(factors[0], float) else self.show(factors[0], PRODUCT)
        return self.chain([(self.times, first), *((self.times, self.show(f, ATOM)) for f in factors[1:])])

    def chain(self, operands: list[tuple[str, str]]) -> str:
        """Operands, each after its operator."""
        if len(operands) > LONGEST_CHAIN:
            joint = self.times if operands[0][0] == self.times else "+"
            return self.chain(
                [(joint, self.bracket(self.chain(run))) for run in runs(operands, LONGEST_CHAIN)]
            )
        (sign, first), *rest = operands
        first = "-" + first if sign == "-" else first
        return filled([first, *(f"{operator} {operand}" for operator, operand in rest)])

    def largest(self, operands: list[str]) -> str:
        if len(operands) > LONGEST_CHAIN:
            operands = [self.largest(run) for run in runs(operands, LONGEST_CHAIN)]
        return operands[0] if len(operands) == 1 else self.templates["largest"].format(listed(operands))

    def bracket(self, text: str) -> str:
        return self.brackets[0] + nested(text) + self.brackets[1]

    def number(self, value: float) -> str:
        return repr(value)

    def step(self, step: Step) -> str:
        return step.name

    def read(self, field: Field) -> str:
        raise NotImplementedError

    def lookup(self, code: Term, values: Sequence[float]) -> str:
        raise NotImplementedError

    def statement(self, step: Step, value: str) -> str:
        raise NotImplementedError

    def comment(self, text: str) -> str:
        raise NotImplementedError

    def _exactly(self, value: Term) -> str:
        """A level's code is compared with an integer."""
        return (
            f"{value:.0f}"
            if isinstance(value, float) and value.is_integer() and abs(value) < 2**31
            else self.show(value)
        )

    def _signed(self, term: Term) -> tuple[str, str]:
        if isinstance(term, Expression) and term.operation == "negate":
            return "-", self.show(term.terms[0], PRODUCT)
        # A minus sign in front of a number or a product applies to all of it.
        text = self.show(term, SUM if isinstance(term, float) else PRODUCT)
        return ("-", text[1:]) if text[0] == "-" else ("+", text)


def filled(pieces: Sequence[str]) -> str:
    """Pieces on as few lines as fit. One that has several lines keeps them to itself."""
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) < WIDTH:
            lines[-1] += " " + piece
        else:
            lines.append(piece)
    return "\n".join(lines)


def listed(items: Sequence[str]) -> str:
    """Items with commas, to go between brackets."""
    return nested(filled([f"{item}," for item in items]).removesuffix(",")) if items else ""


def nested(text: str) -> str:
    """Text to go between brackets: as it is if it is one line, or else indented on lines of its own."""
    return f"\n{indented(text)}\n" if "\n" in text else text


def breaks_outside_brackets(text: str) -> bool:
    return any(not line.startswith((" ", ")")) for line in text.split("\n")[1:])


def indented(text: str) -> str:
    return ("    " + text.replace("\n", "\n    ")).replace("\n    \n", "\n\n")


def runs(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]
