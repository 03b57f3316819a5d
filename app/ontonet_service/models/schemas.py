from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from ontonet.options import Task
from ontonet_service.datasets.uploads import ReadQuery
from ontonet_service.models.records import ModelRecord

MOST_EXPLAINED_ROWS = 20  # Shapley values can take half a second a row

Label = bool | int | float | str
# The library checks cells, and its message names the column.
Cell = Annotated[Any, WithJsonSchema({"type": ["number", "string", "boolean", "null"]})]
EXAMPLE_ROWS: list[Any] = [{"sepal_length": 6.1, "sepal_width": 2.8, "petal_length": 4.7, "petal_width": 1.2}]


class ModelSummary(BaseModel):
    id: str
    created_at: datetime
    job_id: str | None = Field(description="Null for an uploaded model.")
    dataset_id: str | None
    target: str
    task: Task
    n_nodes: int
    n_parameters: int
    metrics: dict[str, Any]

    @classmethod
    def of(cls, record: ModelRecord, **details: Any) -> Self:
        origin = {name: getattr(record, name) for name in ("id", "created_at", "job_id", "dataset_id")}
        return cls.model_validate(details | record.overview | origin)


class ModelDetail(ModelSummary):
    """Also the model's columns, classes, options, growth history and warnings."""

    model_config = ConfigDict(extra="allow")


class Rows(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"rows": EXAMPLE_ROWS}]})

    rows: list[dict[str, Cell]] = Field(min_length=1, description="Columns are matched by name.")


class RowsToExplain(Rows):
    rows: list[dict[str, Cell]] = Field(min_length=1, max_length=MOST_EXPLAINED_ROWS)


class PredictionQuery(ReadQuery):
    keep: list[str] = Field([], description="A column to carry into the reply. Repeat it for more.")
    coverage: float | None = Field(
        None, gt=0, lt=1, description="For regression: add intervals that hold this share of true values."
    )


class Predictions(BaseModel):
    predictions: list[Label]
    classes: list[Label] | None = Field(description="Null for regression.")
    probabilities: list[list[float]] | None = Field(description="For each row, one for each of `classes`.")
    warnings: list[str]
    lower: list[float] | None = Field(None, description="With `coverage`.")
    upper: list[float] | None = Field(None, description="With `coverage`.")
    kept: dict[str, list[Cell]] | None = Field(None, description="With `keep`.")


class Scoring(BaseModel):
    model_config = ConfigDict(extra="forbid")

    dataset_id: str = Field(examples=["iris"], description="It must have the model's target column.")
