from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field


class Version(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    version: int
    model_id: str
    created_at: datetime


class Name(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str
    version: int = Field(description="The version in service.")
    model_id: str = Field(description="The model in service.")
    versions: list[Version]


class Promotion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model_id: str = Field(examples=["latest"])


class Rollback(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{}]})

    version: int | None = Field(None, description="Unless given, the one before the version in service.")
