from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ontonet.tables import Kind
from ontonet_service.datasets.uploads import ReadQuery


class UploadQuery(ReadQuery):
    name: str | None = Field(None, max_length=255, description="The file's name unless given.")


class DatasetSummary(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    created_at: datetime | None = Field(description="Null for a bundled example.")
    n_rows: int
    n_columns: int
    n_bytes: int = Field(description="The space that it takes in the database.")


class DatasetColumn(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str
    kind: Kind
    n_missing: int
    used: bool = Field(description="Whether training takes it as an input by default.")
    note: str | None = None
    profile: dict[str, Any]


class Dataset(DatasetSummary):
    columns: list[DatasetColumn] = Field(description="Every column of the file, in its order.")
    format: dict[str, Any] = Field(description="How the file was read. An upload can override each guess.")
    preview: list[Any] = Field(description="The first rows.")
    warnings: list[str]
