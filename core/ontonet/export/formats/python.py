"""A Python module that needs only the standard library."""

import ast
import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ontonet.explain.wording import printable
from ontonet.export.expression import Term
from ontonet.export.printer import Printer, breaks_outside_brackets, indented, listed
from ontonet.export.program import Field, Program, Step
from ontonet.export.tracing import trace
from ontonet.tables import cells, dates

if TYPE_CHECKING:
    from ontonet.model import Model

REGRESSOR = '''
def predict(row):
    """The number for one row."""
    return _outputs(row)[0]
'''
CLASSIFIER = '''
CLASSES = [{labels}]


def predict(row):
    """The class of one row."""
    probabilities = predict_proba(row)
    return CLASSES[{choice}]


def predict_proba(row):
    """The probability of each of CLASSES."""
    return _outputs(row)
'''
HELPERS = """
def square(a):
    return a * a


def logistic(a):
    return 0.5 + 0.5 * math.tanh(0.5 * a)


def fill(number, substitute):
    return substitute if math.isnan(number) else number


def read_number(row, name, grouping=",", words_are_gaps=False, marks=()):
    return _checked(number_of(row[name], grouping), row, name, words_are_gaps, marks)


def read_date(row, name, day_first=None, words_are_gaps=False, marks=()):
    return _checked(day_of(row[name], day_first), row, name, words_are_gaps, marks)


def _checked(number, row, name, words_are_gaps, marks):
    if number is None and not words_are_gaps and level_of(row[name]) not in marks:
        raise ValueError(f"Column {name!r} cannot hold {row[name]!r}.")
    return math.nan if number is None else number


def read_level(row, name, any_case=False):
    level = level_of(row[name]) or ""
    return CODES[name].get(level.lower() if any_case else level, 0)
"""


class _Python(Printer):
    templates = Printer.templates | {
        **{name: f"math.{name}({{0}})" for name in ("exp", "log", "sqrt", "sin", "tanh", "erf")},
        "arctan": "math.atan({0})",
        "absolute": "abs({0})",
        "at_least": "max({0}, {1})",
        "at_most": "min({0}, {1})",
        "largest": "max({0})",
        "missing": "math.isnan({0})",
        "flag": "float({0})",
        "where": "{1} if {0} else {2}",
    }

    def __init__(self) -> None:
        self.tables: list[str] = []

    def read(self, field: Field) -> str:
        source = field.source
        options = {
            "grouping": (source.grouping, ","),
            "day_first": (source.day_first, None),
            "words_are_gaps": (source.had_words, False),
            "marks": (tuple(map(cells.level_of, field.marks)), ()),
            "any_case": (field.any_case, False),
        }
        unusual = "".join(f", {name}={value!r}" for name, (value, usual) in options.items() if value != usual)
        kind = {"numeric": "number", "date": "date", "categorical": "level"}[source.kind]
        return f"read_{kind}(row, {field.name!r}{unusual})"

    def lookup(self, code: Term, values: Sequence[float]) -> str:
        self.tables.append(f"TABLE_{len(self.tables) + 1} = [{listed(list(map(repr, values)))}]")
        return f"TABLE_{len(self.tables)}[{self.show(code)}]"

    def statement(self, step: Step, value: str) -> str:
        return f"{step.name} = {self.bracket(value) if breaks_outside_brackets(value) else value}"

    def comment(self, text: str) -> str:
        return f"# {printable(text)}"


def write(model: "Model") -> str:
    program, printer = trace(model), _Python()
    body = printer.steps(program.steps) + f"\nreturn [{listed([step.name for step in program.outputs])}]"
    code = f"{_interface(program)}\n\ndef _outputs(row):\n{indented(body)}\n"
    imports, helpers = _needed_by(body)
    codes = [
        f"{f.name!r}: {{{listed([f'{k!r}: {v}' for k, v in f.codes.items()])}}},"
        for f in program.fields
        if f.has_levels
    ]
    constants = ["CODES = {\n" + indented("\n".join(codes)) + "\n}"] if codes else []
    head = (
        f'"""A model exported by Ontonet. A row is a dict of raw column values, with None for a gap."""\n'
        f"\n# {printable(program.title)}\n\n{imports}\n"
    )
    return head + "\n\n\n".join([code.rstrip(), *constants, *printer.tables, *helpers]) + "\n"


def _interface(program: Program) -> str:
    if not program.labels:
        return "\n" + REGRESSOR
    likeliest = "probabilities.index(max(probabilities))"
    choice = likeliest if program.threshold is None else f"probabilities[1] > {program.threshold!r}"
    return CLASSIFIER.format(labels=listed(list(map(repr, program.labels))), choice=choice)


def _needed_by(body: str) -> tuple[str, list[str]]:
    """The imports and definitions behind the calls in the body. Cells are read by the library's own code."""
    helpers = _statements(HELPERS)
    statements = _statements(inspect.getsource(cells)) + _statements(inspect.getsource(dates)) + helpers
    wanted = {name for names, _, _ in helpers for name in names if f"{name}(" in body}
    while more := {used for names, uses, _ in statements if names & wanted for used in uses} - wanted:
        wanted |= more
    chosen = dict.fromkeys(text for names, _, text in statements if names & (wanted | {"math"}))
    imports = [text for text in chosen if text.startswith(("import ", "from "))]
    standard = sorted((text for text in imports if "ontonet" not in text), key=lambda t: (t[0] == "f", t))
    return "\n".join(standard), [text for text in chosen if text not in imports]


def _statements(source: str) -> list[tuple[set[str], set[str], str]]:
    """For each statement at the top of a module: the names that it defines, those it uses, and its text."""
    lines, found = source.split("\n"), []
    for statement in ast.parse(source).body:
        uses = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        match statement:
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                names = {alias.asname or alias.name for alias in aliases}
            case (
                ast.FunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
            ):
                names = {name}
            case _:
                continue
        found.append((names, uses, "\n".join(lines[statement.lineno - 1 : statement.end_lineno])))
    return found
