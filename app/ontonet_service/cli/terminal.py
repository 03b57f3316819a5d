"""Results go to standard output, and all else to standard error. No text can steer the terminal."""

import json
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import typer

COLOURS = {"error": "red", "warning": "yellow"}
WIDEST_CELL = 48


def show(text: str = "", **style: Any) -> None:
    typer.secho(safe(text), **style)


def show_note(text: str) -> None:
    """Small print, which a terminal gets broken between words."""
    for line in textwrap.wrap(text, shutil.get_terminal_size().columns) if sys.stdout.isatty() else [text]:
        show(line, dim=True)


def show_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False))


def show_table(rows: Sequence[Sequence[str]], numbers: Collection[int] = ()) -> None:
    """The first row is the header. The columns at the positions `numbers` are aligned to the right."""
    from rich.cells import cell_len

    cells = [[safe(cell) for cell in row] for row in rows]
    widths = [min(max(map(cell_len, column)), WIDEST_CELL) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            gap + cell if place in numbers else cell + gap
            for place, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        typer.secho("  ".join(padded).rstrip(), bold=row is cells[0] or None)


def say(text: str, label: str | None = None) -> None:
    typer.echo((typer.style(f"{label}: ", COLOURS[label]) if label else "") + safe(text), err=True)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        say(note, "warning")


def safe(text: str) -> str:
    if text.isprintable():
        return text
    from ontonet.explain.wording import printable

    return printable(text)
