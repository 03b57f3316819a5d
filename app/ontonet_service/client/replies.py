"""The server's replies. Fields that are not named here are kept too, so a newer server loses nothing."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

State: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Label: TypeAlias = bool | int | float | str
UNFINISHED = ("queued", "running")


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)


class DatasetSummary(Reply):
    id: str
    name: str
    created_at: datetime | None
    n_rows: int
    n_columns: int


class DatasetColumn(Reply):
    name: str
    kind: str
    n_missing: int
    used: bool
    note: str | None
    profile: dict[str, Any] = Field(repr=False)


class Dataset(DatasetSummary):
    columns: list[DatasetColumn] = Field(repr=False)
    format: dict[str, Any]
    preview: list[dict[str, Any]] = Field(repr=False)
    warnings: list[str]


class Job(Reply):
    """A job as it was when it was fetched. A listing leaves out `history`, `sizes` and `leaderboard`."""

    id: str
    kind: Literal["train", "compare"]
    state: State
    dataset_id: str
    target: str
    spec: dict[str, Any] = Field(repr=False)
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    n_runs: int
    n_finished_runs: int
    error: str | None
    model_id: str | None
    metrics: dict[str, Any] | None = Field(repr=False)
    n_nodes: int | None
    n_parameters: int | None
    stop_reason: str | None
    warnings: list[str]
    history: list[dict[str, Any]] = Field([], repr=False)
    sizes: list[dict[str, Any]] = Field([], repr=False)
    leaderboard: dict[str, Any] | None = Field(None, repr=False)


class StoredModel(Reply):
    id: str
    created_at: datetime
    job_id: str | None
    dataset_id: str | None
    target: str
    task: Literal["classification", "regression"]
    n_nodes: int
    n_parameters: int
    metrics: dict[str, Any]


class Name(Reply):
    name: str
    version: int
    model_id: str


class Predictions(Reply):
    predictions: list[Label]
    classes: list[Label] | None
    probabilities: list[list[float]] | None
    warnings: list[str]
    lower: list[float] | None = None
    upper: list[float] | None = None
    kept: dict[str, list[Label | None]] | None = None


class StateChange(Reply):
    state: State
    model_id: str | None
    error: str | None


class Round(Reply):
    """A round of growth in the fit that makes the model."""

    round: int
    n_nodes: int
    n_parameters: int
    nodes: dict[str, int]
    contenders: list[dict[str, Any]] = Field(repr=False)
    train_loss: float
    held_out_loss: float | None


class RunEnded(Reply):
    run: int
    state: State
    error: str | None
    n_finished_runs: int
    n_runs: int


class Retry(Reply):
    """A fit was cut off, and starts again."""

    run: int
    cause: str
    from_checkpoint: bool


Event: TypeAlias = StateChange | Round | RunEnded | Retry
EVENTS: dict[str, type[Event]] = {"state": StateChange, "round": Round, "run": RunEnded, "retry": Retry}
