"""From a file to a table. The format is told from the content, since names often lie."""

import bz2
import codecs
import gzip
import io
import lzma
import mmap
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
from ontonet.tables.reading.options import LARGE, Content, Limits, ReadOptions, Request
from ontonet.tables.reading.records import read_arff, read_json
from ontonet.tables.reading.sheets import is_workbook, read_workbook
from ontonet.tables.table import Table

_PACKINGS: dict[str, tuple[bytes, Callable[[io.BytesIO], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9]1AY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "zip": (rb"PK\x03\x04", lambda packed: _only_member(zipfile.ZipFile(packed))),
}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_JSON = re.compile(rb'\s*+(?:(?:```|//)[^\r\n]*+\s++)?(?:\{\s*+["}]|\[\s*+[\[{\]])')
_ARFF = re.compile(rb"(?:\s*+%[^\r\n]*+)*+\s*+@relation\s", re.I)
_NOT_A_TABLE = re.compile(rb"\s*(?:%PDF|<!doctype html|<html|<\?xml)", re.I)
_BINARY = re.compile(rb"[\x01-\x08]|(\0[^\0]){8}")
_ASCII_PAIR = re.compile(rb"(?:..)*?[\0-\x7f]{2}", re.S)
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
        data = _content(Path(path), request.limits)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        columns = _columns(data, request)
    except _DAMAGE as error:
        raise InputError(f"The file is damaged or cut short: {error}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"The file mixes encodings, or needs its encoding set: {error}.") from None
    if not columns or not len(columns[0]):
        raise InputError("The file has no rows of data.")
    request.limits.check_shape(len(columns[0]), len(columns))
    if request.options.missing:
        request.format["missing"] = list(request.options.missing)
    if request.options.day_first is not None:
        columns = [replace(column, day_first=request.options.day_first) for column in columns]
    if expected:
        columns = _with_expected_names(columns, expected)
    table = Table(tuple(columns), request.format, tuple(request.notes))
    return table.without_marks(table.marks).with_kinds(request.options.kinds)


def _content(path: Path, limits: Limits) -> Content:
    size = path.stat().st_size
    limits.check_bytes(size)
    with path.open("rb") as file:
        return file.read() if size < LARGE else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _columns(data: Content, request: Request) -> list[Column]:
    if not is_workbook(data):
        data = _unpacked(data, request)
    if is_workbook(data):
        return read_workbook(data[:], request)
    if data[:4] == b"PAR1" and b"\0" in data[:1_000]:
        from ontonet.tables.reading.parquet import read_parquet

        return read_parquet(data[:], request)
    data = _as_utf8(data, request)
    if not re.search(rb"\S", data):
        raise InputError("The file is empty.")
    if _NOT_A_TABLE.match(data) or (b"\0" in data[:4_096] and _BINARY.search(data[:4_096])):
        raise InputError(f"The file is not a table, or needs its encoding set. It can be {_FORMATS}.")
    if _JSON.match(data):
        return read_json(str(data, "utf-8"), request)
    if _ARFF.match(data):
        return read_arff(str(data, "utf-8"), request)
    # Fixed-width exports pad their text with NULs.
    return read_delimited(data if data.find(b"\0") < 0 else data[:].replace(b"\0", b""), request)


def _unpacked(data: Content, request: Request) -> Content:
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


def _as_utf8(data: Content, request: Request) -> Content:
    encoding = request.options.encoding or _encoding_of(_beyond_ascii(data))
    request.format["encoding"] = encoding
    if encoding == "utf-8":
        return data[3:] if data[:3] == codecs.BOM_UTF8 else data
    try:
        return str(data, encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"The file cannot be read with the encoding {encoding!r}: {error}.") from None


def _beyond_ascii(data: Content) -> bytes:
    """The first stretch of the file that says anything about its encoding, cut between characters."""
    for start in range(0, len(data), LARGE):
        if not data[start : start + LARGE].isascii():
            end = _ASCII_PAIR.match(data, min(len(data), start + LARGE))
            return data[start : end.end() if end else len(data)]
    return b""


def _encoding_of(sample: bytes) -> str:
    if not sample:
        return "utf-8"
    from charset_normalizer import from_bytes

    # Given every code page to choose from, it takes Windows-1252 for its neighbours.
    match = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise InputError(f"The file's encoding is unknown; set encoding. The file can be {_FORMATS}.")
    return match.encoding.replace("_", "-")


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
