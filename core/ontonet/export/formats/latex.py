"""The exact formulas as a LaTeX document that needs only amsmath and iftex."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from ontonet.explain.wording import printable
from ontonet.export.expression import Term
from ontonet.export.printer import ATOM, HEADINGS, Printer, filled
from ontonet.export.program import Field, Step
from ontonet.export.tracing import trace

if TYPE_CHECKING:
    from ontonet.model import Model

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,iftex}
% pdfTeX lacks most scripts, so it prints a character's code point in its place.
\ifPDFTeX \newcommand{\unicode}[2]{[U+#1]} \else \newcommand{\unicode}[2]{#2} \fi
\newcommand{\formula}[1]{\par\hangindent=2em\noindent$#1$\par\smallskip}
\begin{document}
\raggedright
"""
LEGEND = (
    r"Here $\sigma(a) = 1 / (1 + e^{-a})$; $[c]$ is 1 if $c$ holds, otherwise 0; "
    r"$\operatorname{fill}(a, b)$ is $b$ in a gap, otherwise $a$; "
    r"$\operatorname{if}(c, a, b)$ is $a$ if $c$ holds, otherwise $b$."
)
LETTERS = {"raw": "v", "code": "c", "x": "x", "node": "h", "link": "e", "linear": "l", "score": "s", "p": "p"}


class _Latex(Printer):
    """No \\left, \\right or \\frac: TeX cannot break a line inside them."""

    times = r"\cdot"
    templates = Printer.templates | {
        **{name: f"\\{name}({{0}})" for name in ("exp", "sin", "tanh", "arctan")},
        "equal": "{0} = {1}",
        "log": r"\ln({0})",
        "sqrt": "({0})^{{1/2}}",
        "square": "({0})^2",
        "logistic": r"\sigma({0})",
        "erf": r"\operatorname{{erf}}({0})",
        "absolute": r"\lvert {0} \rvert",
        "at_least": r"\max({0},\allowbreak {1})",
        "at_most": r"\min({0},\allowbreak {1})",
        "largest": r"\max({0})",
        "missing": r"{0} \text{{ is a gap}}",
        "fill": r"\operatorname{{fill}}({0}, {1})",
        "flag": "[{0}]",
        "where": r"\operatorname{{if}}({0},\allowbreak {1},\allowbreak {2})",
    }
    binding = Printer.binding | {"where": ATOM}

    def __init__(self, steps: list[Step]) -> None:
        self.symbols, counts = {}, Counter[str]()
        for step in steps:
            kind, _, rest = step.name.partition("_")
            letter = "a" if "_part" in step.name else LETTERS.get(kind, "y")
            counts[letter] += 1
            self.symbols[step] = f"{letter}_{{{rest if letter in 'he' else counts[letter]}}}"

    def number(self, value: float) -> str:
        digits, _, exponent = repr(value).partition("e")
        digits = digits.removesuffix(".0")
        return f"{digits} \\times 10^{{{int(exponent)}}}" if exponent else digits

    def step(self, step: Step) -> str:
        return self.symbols[step]

    def read(self, field: Field) -> str:
        name = f"\\texttt{{{_escaped(field.name)}}}"
        if not field.has_levels:
            return name + r"\text{, in days since 1970-01-01}" * (field.source.kind == "date")
        codes = [
            f"\\texttt{{{_escaped(level) or '(gap)'}}} \\mapsto {code},\\ "
            for level, code in field.codes.items()
        ]
        return "\n".join([name + r"\text{, coded as }", *codes, r"\text{anything else} \mapsto 0"])

    def lookup(self, code: Term, values: Sequence[float]) -> str:
        entries = [f"{position} \\mapsto {self.number(value)}," for position, value in enumerate(values)]
        return f"\\{{{filled(entries).removesuffix(',')}\\}}({self.show(code)})"


def write(model: "Model") -> str:
    program = trace(model)
    printer = _Latex(program.steps)
    lines = [PREAMBLE, _escaped(program.title) + ".", "", LEGEND]
    meanings = dict(zip(program.outputs, program.labels, strict=False))
    for section, steps in groupby(program.steps, lambda step: step.section):
        lines.append(f"\n\\subsection*{{{HEADINGS[section]}}}")
        for step in steps:
            symbol = printer.step(step)
            if step in meanings:
                symbol += f" = P(\\texttt{{{_escaped(str(meanings[step]))}}})"
            lines.append(f"\\formula{{{symbol} = {printer.show(step.value)}}}")
    return "\n".join([*lines, "", _escaped(program.decision), r"\end{document}", ""])


def _escaped(text: str) -> str:
    def character(each: str) -> str:
        if not each.isascii():
            return f"\\unicode{{{ord(each):04X}}}{{{each}}}"
        if each in "#$%&_":
            return f"\\{each}"
        return each if each.isalnum() or each in " .,:;()/+=*" else f"{{\\ttfamily\\symbol{{{ord(each)}}}}}"

    return "".join(map(character, printable(text)))
