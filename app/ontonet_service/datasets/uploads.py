"""Reads an uploaded table, for storing or for predicting."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from ontonet.tables import KINDS, Kind, Table
from ontonet.tables.reading import Limits, ReadOptions, read_table
from ontonet_service.http.multipart import Upload
from ontonet_service.settings import Settings


class ReadQuery(ReadOptions):
    """The reader's overrides, as a query string."""

    kinds: list[Annotated[str, Field(pattern=f":({'|'.join(KINDS)})$")]] = Field(  # type: ignore[assignment]
        [], description="`COLUMN:KIND`, once for each column whose guessed kind is wrong."
    )

    def read_options(self) -> ReadOptions:
        given = self.model_dump(include=set(ReadOptions.model_fields), exclude_unset=True)
        kinds = dict(pair.rsplit(":", 1) for pair in self.kinds)
        return ReadOptions.model_validate(given | {"kinds": kinds})


def read_upload(
    file: Upload, query: ReadQuery, settings: Settings, expected: Mapping[str, Kind] | None = None
) -> Table:
    limits = Limits(settings.max_rows, settings.max_columns, settings.max_decompressed_bytes)
    return read_table(file.path, query.read_options(), limits, expected=expected)
