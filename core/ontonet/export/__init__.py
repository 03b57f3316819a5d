"""A model as code or formulas that take raw column values and need nothing of this library.

The model's own formulas are traced once into a program (`tracing`), which each of `formats` prints.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from ontonet.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ontonet.model import Model


class Format(NamedTuple):
    extension: str
    media_type: str


FORMATS = {
    "python": Format("py", "text/x-python"),
    "c": Format("c", "text/x-c"),
    "sql": Format("sql", "application/sql"),
    "onnx": Format("onnx", "application/octet-stream"),
    "latex": Format("tex", "application/x-latex"),
    "text": Format("txt", "text/plain"),
}
DIALECTS = ("sqlite", "postgres", "duckdb")


def export(
    model: "Model", format: str, dialect: str | None = None, *, keep: "Sequence[str]" = ()
) -> str | bytes:
    """The model in one of `FORMATS`: bytes for ONNX, otherwise text.

    SQL takes one of `DIALECTS`, by default SQLite's, and the columns to `keep` beside each prediction.
    """
    if format not in FORMATS:
        raise InputError(f"There is no export format {format!r}. Choose from {', '.join(FORMATS)}.")
    if format != "sql" and (dialect or keep):
        raise InputError(f"A dialect and columns to keep apply to the format 'sql', not {format!r}.")
    if dialect and dialect not in DIALECTS:
        raise InputError(f"There is no SQL dialect {dialect!r}. Choose from {', '.join(DIALECTS)}.")
    options = {"dialect": dialect or DIALECTS[0], "keep": keep} if format == "sql" else {}
    written: str | bytes = import_module(f"ontonet.export.formats.{format}").write(model, **options)
    return written
