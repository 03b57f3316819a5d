"""How each database writes an expression, and what it must be kept from."""

import sys
from collections.abc import Sequence
from typing import ClassVar

from ontonet.errors import InputError
from ontonet.export import stand_ins
from ontonet.export.expression import Expression, Term
from ontonet.export.printer import ATOM, COMPARISON, LOOSE, SUM, Printer, filled, indented, listed, nested
from ontonet.export.program import NUMERAL, Field, StandIns, Step
from ontonet.tables import Label
from ontonet.tables.cells import PADDING, YES_AND_NO
from ontonet.transfer.primitives import logistic

_ZONED = "'.*:[0-9.]+ ?(Z|[-+][0-9:]+)'"  # a time that ends with its zone


class Dialect(Printer):
    title: ClassVar[str]
    most_columns: ClassVar[int]
    fence = ""  # ends a stage, so that the planner does not copy its expressions into the next
    cut = ""  # marks a stage that is to be planned apart from the later ones
    character = "chr"
    stand_ins: ClassVar[StandIns] = {"erf": stand_ins.erf, "logistic": logistic.dispatch(object)}
    binding = Printer.binding | {"where": ATOM, "missing": COMPARISON}
    templates = Printer.templates | {
        "equal": "{0} = {1}",
        "log": "ln({0})",
        "arctan": "atan({0})",
        "absolute": "abs({0})",
        "square": "power({0}, 2)",
        "at_least": "greatest({0}, {1})",
        "at_most": "least({0}, {1})",
        "largest": "greatest({0})",
        "missing": "{0} IS NULL",
        "fill": "coalesce({0}, {1})",
        "flag": "CAST({0} AS DOUBLE)",
        "where": "CASE WHEN {0} THEN {1} ELSE {2} END",
    }

    def __init__(self, n_parameters: int) -> None:
        self.n_parameters = n_parameters
        self.inlined: set[Step] = set()
        self.read_again: set[Step] = set()  # by a node

    def stored(self, step: Step) -> str:
        return self.show(step.value)

    def step(self, step: Step) -> str:
        return self.bracket(self.stored(step)) if step in self.inlined else step.name

    def read(self, field: Field) -> str:
        column = self.column(field.name)
        if not field.has_levels:
            return self.days(column) if field.source.kind == "date" else self.double(column)
        padding = " || ".join(f"{self.character}({ord(each)})" for each in PADDING)
        text = f"trim(coalesce(CAST({column} AS TEXT), ''), {padding})"
        codes = {level: code for level, code in self.codes(field).items() if "\0" not in level}
        cases = [f"WHEN {self.string(level)} THEN {code}" for level, code in codes.items()]
        if not cases:
            return "0"
        return f"CASE {self._level(text, field)}\n{indented(filled([*cases, 'ELSE 0']))}\nEND"

    def _level(self, text: str, field: Field) -> str:
        """`level_of`, as far as this column's levels need it."""
        cases = []
        if numerals := [self.string(level) for level in field.codes if NUMERAL.fullmatch(level)]:
            short = f"rtrim(rtrim({text}, '0'), '.')"
            cases.append(
                f"WHEN {text} LIKE '%.%0'\n    AND {text} NOT LIKE '%.%.%'\n"
                f"    AND {short} IN ({listed(numerals)})\n    THEN {short}"
            )
        if field.codes.keys() & {"true", "false"}:
            cases.append(f"WHEN lower({text}) IN ('true', 'false')\n    THEN lower({text})")
        otherwise = f"lower({text})" if field.any_case else text
        return self.bracket("\n".join(["CASE", *cases, f"ELSE {otherwise}", "END"])) if cases else otherwise

    def codes(self, field: Field) -> dict[str, int]:
        return dict(field.codes)

    def lookup(self, code: Term, values: Sequence[float]) -> str:
        """By bisection, since a database tries the branches of a CASE one by one."""
        name = self.show(code)

        def between(low: int, high: int) -> str:
            if high - low <= 16:
                cases = [f"WHEN {i} THEN {self.number(values[i])}" for i in range(low, high)]
                return filled([f"CASE {name}", *cases, "END"])
            size = -(-(high - low) // 16)
            ends = [(start, min(start + size, high)) for start in range(low, high, size)]
            cases = [f"WHEN {name} < {end} THEN\n{indented(between(start, end))}" for start, end in ends]
            return "\n".join(["CASE", *cases, "END"])

        return between(0, len(values))

    def double(self, column: str) -> str:
        return f"nullif(CAST({column} AS DOUBLE PRECISION), 'NaN')"

    def days(self, column: str) -> str:
        """A time without a zone is in UTC, whatever the session's zone is."""
        text = f"nullif(CAST({column} AS TEXT), '')"
        zoned, plain = (
            f"extract(epoch FROM CAST({text} AS {kind}))" for kind in ("TIMESTAMPTZ", "TIMESTAMP")
        )
        seconds = f"CASE WHEN {text} ~ {_ZONED}\n    THEN {zoned}\n    ELSE {plain}\nEND"
        return f"CAST({nested(seconds)} AS DOUBLE PRECISION) / 86400"

    def column(self, name: str) -> str:
        """Qualified, because SQLite takes an unknown bare name in double quotes for a string."""
        if not name or "\0" in name:
            raise InputError(f"{self.title} cannot have a column named {name!r}.")
        return f"input.{self.identifier(name)}"

    def identifier(self, name: str) -> str:
        return '"' + self.verbatim(name.replace('"', '""')) + '"'

    def folded(self, name: str) -> bytes:
        """Two names are one to the database if these are equal."""
        return name.encode().lower()

    def string(self, text: str) -> str:
        return "'" + self.verbatim(text.replace("'", "''")) + "'"

    def verbatim(self, text: str) -> str:
        """Hides line breaks in the user's text from indentation, until `sql.write` brings them back."""
        return text.replace("\n", "\0")

    def label(self, label: Label) -> str:
        if isinstance(label, str):
            return self.string(label.replace("\0", "\ufffd"))
        return self.number(label) if isinstance(label, float) else str(label).upper()


class SQLite(Dialect):
    title = "SQLite"
    most_columns = 2_000
    fence = " LIMIT -1 OFFSET 0"
    character = "char"
    templates = Dialect.templates | {
        "at_least": "max({0}, {1})",
        "at_most": "min({0}, {1})",
        "largest": "max({0})",
        "flag": "CAST({0} AS REAL)",
    }
    MOST_PLAIN_NUMBERS = 10_000  # they take about half a second to prepare

    def number(self, value: float) -> str:
        """SQLite compares each constant with all before it, so a large model hides that they are constant."""
        if self.n_parameters <= self.MOST_PLAIN_NUMBERS:
            return repr(value)
        return "-" * (value < 0) + f"ifnull({abs(value)!r}, random())"

    def codes(self, field: Field) -> dict[str, int]:
        """SQLite stores true as 1."""
        digits = {digit: field.codes[word] for word, digit in YES_AND_NO if word in field.codes}
        return {
            **field.codes,
            **{digit: code for digit, code in digits.items() if digit not in field.source.positions},
        }

    def double(self, column: str) -> str:
        """A word or a blank would be cast to 0, so it is told from a number first."""
        return f"CASE WHEN CAST({column} AS NUMERIC) = {column} THEN CAST({column} AS REAL) END"

    def days(self, column: str) -> str:
        """Julian days are too large to hold a time exactly, so they are rounded to SQLite's milliseconds."""
        return f"round((julianday({column}) - 2440587.5) * 86400000) / 86400000"


class DuckDB(Dialect):
    title = "DuckDB"
    most_columns = sys.maxsize

    def number(self, value: float) -> str:
        """Without an exponent, it would be a DECIMAL."""
        return repr(value) if "e" in repr(value) else f"{value!r}e0"


class Postgres(Dialect):
    """Postgres raises an error where a result underflows, so tiny values are kept out of products."""

    title = "Postgres"
    most_columns = 1_664
    cut = "MATERIALIZED "
    # This is no limit, but the planner guesses that it keeps a tenth of the rows. The estimated cost then
    # stays too low to call in the JIT compiler, which would spend minutes on a large model to save seconds.
    fence = " LIMIT (SELECT NULL::bigint)"
    templates = Dialect.templates | {
        "exp": "exp(greatest({0}, -100))",
        "flag": "({0})::int::float8",
        "where": "CASE WHEN {0} THEN {1} ELSE {2} END::float8",
    }
    LONGEST_PRODUCT = 5  # factors of at least 1e-47, which leave room for a weight

    def stored(self, step: Step) -> str:
        if step.section == "inputs" or step in self.read_again:
            is_flag = isinstance(step.value, Expression) and step.value.operation == "flag"
            if not is_flag and isinstance(step.value, Expression):
                return self._flushed(self.show(step.value, SUM))
        return self.show(step.value, LOOSE) + "::float8" * isinstance(step.value, float)

    def product(self, factors: Sequence[Term]) -> str:
        if len(factors) <= self.LONGEST_PRODUCT:
            return super().product(factors)
        size = -(-len(factors) // self.LONGEST_PRODUCT)
        groups = (self.product(factors[i : i + size]) for i in range(0, len(factors), size))
        return self.chain([("*", self.bracket(self._flushed(group))) for group in groups])

    def double(self, column: str) -> str:
        return f"{super().double(column)} + 1e-200 - 1e-200"

    def folded(self, name: str) -> bytes:
        return name.encode()[:63]

    def string(self, text: str) -> str:
        """An E string reads a backslash the same way under every setting of the server."""
        return "E" + super().string(text.replace("\\", "\\\\")) if "\\" in text else super().string(text)

    def label(self, label: Label) -> str:
        return super().label(label) + "::float8" * isinstance(label, float)

    def _flushed(self, text: str) -> str:
        """Rounding turns anything under 1e-46 into 0, and leaves ordinary numbers as they are."""
        return f"{text} + 1e-30 - 1e-30"


DIALECTS: dict[str, type[Dialect]] = {"sqlite": SQLite, "postgres": Postgres, "duckdb": DuckDB}
