"""The files that commands read and write. An output appears whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from ontonet_service.cli.exits import MISUSED, Failure

if TYPE_CHECKING:
    from ontonet.model import Model
    from ontonet.tables import Kind, Table
    from ontonet.tables.reading import ReadOptions

STANDARD = Path("-")
TABLE_HELP = "CSV or other delimited text, xlsx, Parquet, ARFF or JSON; - is standard input."

TableFile = Annotated[Path, typer.Argument(metavar="FILE", help=TABLE_HELP)]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, as train writes it.")]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="FILE", show_default="standard output")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def source(path: Path) -> Path:
    return Path("/dev/stdin") if path == STANDARD else path


def read(path: Path, options: "ReadOptions", expected: "Mapping[str, Kind] | None" = None) -> "Table":
    from ontonet.tables.reading import read_table

    return read_table(source(path), options, expected=expected)


def load(path: Path) -> "Model":
    from ontonet.errors import InputError
    from ontonet.model import load

    try:
        return load(source(path))
    except InputError as error:
        raise Failure(f"{path}: {error}") from None


def check_outputs(*outputs: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses, before any work is done, an output that cannot be written or would destroy an input."""
    taken = [path for path in inputs if path]
    for path in filter(None, outputs):
        if _is_stream(path):
            continue
        if any(os.path.realpath(path) == os.path.realpath(source(other)) for other in taken):
            raise Failure(f"This command already uses {path}. Write to another file.", MISUSED)
        with _draft_of(path):
            taken.append(path)


def write(path: Path, content: str | bytes | Iterable[str]) -> None:
    chunks = [content] if isinstance(content, str | bytes) else content
    with _opened(path) as file:
        file.writelines(chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
        file.flush()


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    if path == STANDARD:
        yield typer.get_binary_stream("stdout")
    elif _is_stream(path):
        with path.open("ab") as stream:
            yield stream
    else:
        with _draft_of(path) as (draft, final):
            with draft.open("wb") as file:
                yield file
                os.fsync(file.fileno())
            draft.replace(final)


@contextmanager
def _draft_of(path: Path) -> Iterator[tuple[Path, Path]]:
    """An empty file beside the one that `path` leads to, with the same permissions, and that file."""
    final = Path(os.path.realpath(path))
    draft = final.with_name(f".ontonet-{os.urandom(6).hex()}.part")
    try:
        draft.touch(exist_ok=False)
        try:
            if final.exists():
                final.open("ab").close()  # a folder or a protected file is refused, as by any other program
                shutil.copymode(final, draft)
            yield draft, final
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None


def _is_stream(path: Path) -> bool:
    """Such as /dev/null or a pipe, which must not be replaced."""
    named = str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/"))
    return path == STANDARD or named or path.is_char_device() or path.is_fifo()
