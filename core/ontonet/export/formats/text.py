"""The description, then the exact formulas, as plain text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ontonet.explain import describe
from ontonet.explain.wording import printable
from ontonet.export.expression import Term
from ontonet.export.printer import Printer, indented, listed
from ontonet.export.program import Field, Step
from ontonet.export.tracing import trace

if TYPE_CHECKING:
    from ontonet.model import Model

LEGEND = """\
EXACT FORMULAS

logistic(a) = 1 / (1 + exp(-a)); square(a) = a * a; [c] is 1 if c holds, otherwise 0;
fill(a, b) is b in a gap, otherwise a; a table's entries are counted from 0."""


class _Text(Printer):
    templates = Printer.templates | {
        "equal": "{0} = {1}",
        "log": "ln({0})",
        "absolute": "abs({0})",
        "at_least": "max({0}, {1})",
        "at_most": "min({0}, {1})",
        "largest": "max({0})",
        "flag": "[{0}]",
        "where": "if {0} then {1} else {2}",
    }

    def read(self, field: Field) -> str:
        if not field.has_levels:
            return f"column {field.name!r}" + ", in days since 1970-01-01" * (field.source.kind == "date")
        codes = [f"{repr(level) if level else 'a gap'}: {code}" for level, code in field.codes.items()]
        return f"the code of column {field.name!r} ({listed([*codes, 'anything else: 0'])})"

    def lookup(self, code: Term, values: Sequence[float]) -> str:
        return f"entry {self.show(code)} of ({listed(list(map(repr, values)))})"

    def statement(self, step: Step, value: str) -> str:
        return f"{step.name} =\n{indented(value)}" if "\n" in value else f"{step.name} = {value}"

    def comment(self, text: str) -> str:
        return f"# {printable(text)}"


def write(model: "Model") -> str:
    program = trace(model)
    formulas = _Text().steps(program.steps)
    return f"{describe(model, max_nodes=None)}\n\n{LEGEND}\n\n{formulas}\n\n{printable(program.decision)}\n"
