"""Receives a table as a multipart `file`, for storing or for predicting."""

import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Request
from pydantic import Field
from starlette.datastructures import UploadFile

from ontonet.errors import InputError
from ontonet.tables import KINDS, Kind, Table
from ontonet.tables.reading import Limits, ReadOptions, read_table
from ontonet_service.settings import Settings

COPY_BYTES = 1024**2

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


class ReadQuery(ReadOptions):
    """The reader's overrides, as a query string."""

    kinds: list[Annotated[str, Field(pattern=f":({'|'.join(KINDS)})$")]] = Field(  # type: ignore[assignment]
        [], description="`COLUMN:KIND`, once for each column whose guessed kind is wrong."
    )

    def read_options(self) -> ReadOptions:
        given = self.model_dump(include=set(ReadOptions.model_fields), exclude_unset=True)
        kinds = dict(pair.rsplit(":", 1) for pair in self.kinds)
        return ReadOptions.model_validate(given | {"kinds": kinds})


@asynccontextmanager
async def uploaded_file(request: Request) -> AsyncIterator[UploadFile]:
    """The file, spooled to disk as it arrives."""
    async with request.form(max_files=1, max_fields=20) as form:
        if stray := next((name for name in form if name != "file"), None):
            raise InputError(f"{stray}: the form has only the field `file`. Options go in the query string.")
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise InputError("file: send the file as this multipart field, as `curl -F file=@NAME` does.")
        yield file


def read_upload(
    file: UploadFile, query: ReadQuery, settings: Settings, expected: Mapping[str, Kind] | None = None
) -> Table:
    limits = Limits(settings.max_rows, settings.max_columns, settings.max_decompressed_bytes)
    with TemporaryDirectory(prefix="ontonet-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy, COPY_BYTES)
        return read_table(path, query.read_options(), limits, expected=expected)
