"""`ontonet export`."""

import sys
from typing import Annotated

import typer

from ontonet.export import DIALECTS, FORMATS
from ontonet_service.cli.exits import MISUSED, Failure
from ontonet_service.cli.files import STANDARD, ModelFile, Out, check_outputs, load, write

NAMES = [*FORMATS, "json"]


def export(
    model_file: ModelFile,
    format: Annotated[str, typer.Option("--format", "-f", metavar="CHOICE", help=f"[{' | '.join(NAMES)}]")],
    out: Out = STANDARD,
    dialect: Annotated[
        str | None, typer.Option(metavar="CHOICE", help=f"For SQL. [{' | '.join(DIALECTS)}]")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="For SQL: yield this column too. Repeat it for more."),
    ] = None,
) -> None:
    """Exported code takes raw column values, and needs nothing of Ontonet."""
    if format not in NAMES:
        raise Failure(f"--format: there is no {format!r}. Choose from {', '.join(NAMES)}.", MISUSED)
    if format == "onnx" and out == STANDARD and sys.stdout.isatty():
        raise Failure("ONNX is binary, and not for a terminal. Give --out FILE.", MISUSED)
    check_outputs(out, inputs=[model_file])
    content = load(model_file).export(format, dialect, keep=keep or ())
    write(out, content.removesuffix("\n") + "\n" if isinstance(content, str) else content)
