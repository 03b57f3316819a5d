"""Streams a request's multipart field `file` to a named file.

Starlette's forms spool to a file with no name, which would have to be copied before it could be read.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from ontonet.errors import InputError

WRITE_BYTES = 1024**2  # gathered before each turn on a thread
HOW_TO_SEND = "file: send one file as this multipart field, as `curl -F file=@NAME` does."

# For the OpenAPI document of a route that calls `uploaded_file`.
FILE_CONTENT: dict[str, Any] = {
    "multipart/form-data": {
        "schema": {
            "type": "object",
            "properties": {"file": {"type": "string", "format": "binary"}},
            "required": ["file"],
            "additionalProperties": False,
        }
    }
}


class Upload(NamedTuple):
    path: Path
    name: str  # as the caller gave it; it is never part of a path


@asynccontextmanager
async def uploaded_file(request: Request) -> AsyncIterator[Upload]:
    """The file, which is removed when the block ends."""
    folder = TemporaryDirectory(prefix="ontonet-")
    try:
        path = Path(folder.name, "upload")
        with path.open("wb") as file:
            try:
                name = await _Receiver(file).receive(request)
            except FormParserError as error:
                raise InputError(f"The body is not valid multipart data: {error}") from None
        yield Upload(path, name)
    finally:
        # Removing a large file takes a while, which neither this reply nor other requests need wait for.
        asyncio.get_running_loop().run_in_executor(None, folder.cleanup)


class _Receiver:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._header_values = bytearray()
        self._name: str | None = None
        self._is_whole = False

    async def receive(self, request: Request) -> str:
        boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
        if not boundary:
            raise InputError(HOW_TO_SEND)
        parser = MultipartParser(
            boundary,
            {
                "on_header_value": lambda data, start, end: self._header_values.extend(data[start:end]),
                "on_header_end": lambda: self._header_values.extend(b"\n"),
                "on_headers_finished": self._begin_part,
                "on_part_data": self._write,
                "on_end": self._end,
            },
        )
        await _feed(parser, request.stream())
        if self._name is None:
            raise InputError(HOW_TO_SEND)
        if not self._is_whole:
            raise InputError("file: the body ends before the file does.")
        return self._name

    def _begin_part(self) -> None:
        headers = dict(map(parse_options_header, bytes(self._header_values).splitlines()))
        disposition = headers.get(b"form-data", {})
        self._header_values.clear()
        if (field := disposition.get(b"name", b"").decode(errors="replace")) != "file":
            raise InputError(f"The form takes only `file`, not {field!r}. Options go in the query string.")
        if self._name is not None or b"filename" not in disposition:
            raise InputError(HOW_TO_SEND)
        self._name = disposition[b"filename"].decode(errors="replace")

    def _write(self, data: bytes, start: int, end: int) -> None:
        self._file.write(memoryview(data)[start:end])

    def _end(self) -> None:
        self._is_whole = True


async def _feed(parser: MultipartParser, stream: AsyncIterator[bytes]) -> None:
    """A thread parses and writes one batch of chunks while the next arrives."""
    batch, size = list[bytes](), 0
    writing = asyncio.ensure_future(asyncio.sleep(0))
    try:
        async for chunk in stream:
            batch.append(chunk)
            size += len(chunk)
            if size >= WRITE_BYTES or not chunk:  # the stream ends with an empty chunk
                await writing
                writing = asyncio.ensure_future(run_in_threadpool(_parse, parser, batch))
                batch, size = [], 0
    finally:
        await writing


def _parse(parser: MultipartParser, chunks: list[bytes]) -> None:
    for chunk in chunks:
        parser.write(chunk)
