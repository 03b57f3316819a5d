"""From a file to a table. The format is told from the content, since names often lie."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ontonet.errors import InputError
from ontonet.tables.column import Column
from ontonet.tables.kinds import Kind
from ontonet.tables.reading.delimited import read_delimited
from ontonet.tables.reading.options import Limits, ReadOptions, Request
from ontonet.tables.reading.records import read_arff, read_json
from ontonet.tables.reading.settling import without_marks
from ontonet.tables.reading.sheets import is_workbook, read_workbook
from ontonet.tables.table import Table

_PACKINGS: dict[str, tuple[bytes, Callable[[io.BytesIO], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9]1AY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "zip": (rb"PK\x03\x04", lambda packed: _only_member(zipfile.ZipFile(packed))),
}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_JSON = re.compile(rb'\s*(?:(?:```|//).*\s+)?(?:\{\s*["}]|\[\s*[\[{\]])')
_ARFF = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.I)
_NOT_A_TABLE = re.compile(rb"\s*(?:%PDF|<!doctype html|<html|<\?xml)", re.I)
_FORMATS = "CSV or other delimited text, xlsx, Parquet, ARFF, JSON or JSON Lines"


def read_table(
    path: str | Path,
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    expected: Mapping[str, Kind] | None = None,
) -> Table:
    """Read a file, or raise an InputError that names the line or column at fault.

    To predict, pass the model's columns as `expected` (`encoder.kinds`). Then no kind is guessed, and every
    other column keeps its text.
    """
    request = Request(options or ReadOptions(), limits or Limits(), expected)
    try:
        request.limits.check_bytes(Path(path).stat().st_size)
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        columns = _columns(data, request)
    except _DAMAGE as error:
        raise InputError(f"The file is damaged or cut short: {error}.") from None
    if not columns or not len(columns[0]):
        raise InputError("The file has no rows of data.")
    request.limits.check_shape(len(columns[0]), len(columns))
    columns = [without_marks(column, request.options.missing) for column in columns]
    if request.options.day_first is not None:
        columns = [replace(column, day_first=request.options.day_first) for column in columns]
    if expected:
        columns = _with_expected_names(columns, expected)
    return Table(tuple(columns), request.format, tuple(request.notes)).with_kinds(request.options.kinds)


def _columns(data: bytes, request: Request) -> list[Column]:
    if not is_workbook(data):
        data = _unpacked(data, request)
    if is_workbook(data):
        return read_workbook(data, request)
    if data.startswith(b"PAR1") and b"\0" in data[:1_000]:
        from ontonet.tables.reading.parquet import read_parquet

        return read_parquet(data, request)
    data = _as_utf8(data, request)
    if not data or data.isspace():
        raise InputError("The file is empty.")
    if _NOT_A_TABLE.match(data) or (
        b"\0" in data[:4_096] and re.search(rb"[\x01-\x08]|(\0.){8}", data[:4_096])
    ):
        raise InputError(f"The file is not a table, or needs its encoding set. It can be {_FORMATS}.")
    if _JSON.match(data):
        return read_json(data.decode(), request)
    if _ARFF.match(data):
        return read_arff(data.decode(), request)
    return read_delimited(data.replace(b"\0", b""), request)


def _unpacked(data: bytes, request: Request) -> bytes:
    for name, (signature, unpack) in _PACKINGS.items():
        if re.match(signature, data):
            request.format["compression"] = name
            unpacked = io.BytesIO()
            with unpack(io.BytesIO(data)) as stream:
                while block := stream.read(1 << 20):
                    unpacked.write(block)
                    request.limits.check_bytes(unpacked.tell())
            return unpacked.getvalue()
    return data


def _only_member(archive: zipfile.ZipFile) -> Any:
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX/" not in name]
    if len(names) != 1:
        raise InputError(f"A zip archive must hold one table, but this holds {len(names)} files.")
    return archive.open(names[0])


def _as_utf8(data: bytes, request: Request) -> bytes:
    encoding = request.options.encoding
    if encoding is None and data.isascii():
        request.format["encoding"] = "utf-8"
        return data
    if encoding is None:
        from charset_normalizer import from_bytes

        # Given every code page to choose from, it takes Windows-1252 for its neighbours.
        match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
        if match is None:
            raise InputError(f"The file's encoding is unknown; set encoding. The file can be {_FORMATS}.")
        encoding = match.encoding.replace("_", "-")
    request.format["encoding"] = encoding
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"The file cannot be read with the encoding {encoding!r}: {error}.") from None


def _with_expected_names(columns: list[Column], expected: Mapping[str, Kind]) -> list[Column]:
    """Saving a file again can change the case, padding or accents of a name."""

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).strip().casefold()

    names = {column.name for column in columns}
    absent = {folded(name): name for name in expected if name not in names}
    return [
        replace(column, name=absent.pop(folded(column.name), column.name))
        if column.name not in expected
        else column
        for column in columns
    ]
