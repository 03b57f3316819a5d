from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from ontonet_service.database.paging import PageRequest
from ontonet_service.jobs.records import JobRecord, State
from ontonet_service.jobs.spec import Kind


class JobSummary(BaseModel):
    id: str
    kind: Kind
    state: State
    dataset_id: str
    target: str
    spec: dict[str, Any] = Field(description="As submitted, with the task and the seed filled in.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    n_runs: int
    n_finished_runs: int
    error: str | None = Field(description="Why the job failed.")
    model_id: str | None = Field(description="Null until the job succeeds, and once its model is deleted.")
    metrics: dict[str, Any] | None = None
    n_nodes: int | None = None
    n_parameters: int | None = None
    stop_reason: str | None = Field(None, description="Why growth stopped.")
    warnings: list[str] = []

    @classmethod
    def of(cls, job: JobRecord, **more: Any) -> Self:
        stored = {name: getattr(job, name) for name in cls.model_fields if hasattr(JobRecord, name)}
        asked = {"kind": job.spec.get("kind", "train"), "target": job.spec["target"]}
        return cls.model_validate({**stored, **asked, **(job.result or {}), **more})


class Job(JobSummary):
    history: list[dict[str, Any]] = Field([], description="The rounds of growth, once the job has succeeded.")
    sizes: list[dict[str, Any]] = Field([], description="The path of size against held-out error.")
    leaderboard: dict[str, Any] | None = Field(None, description="The outcome of a comparison.")


class JobQuery(PageRequest):
    state: State | None = None
    dataset_id: str | None = None


class Run(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    number: int
    state: State
    trial: dict[str, Any] | None = Field(
        description="A setting and a fold; null for the run that makes the model."
    )
    attempt: int = Field(description="How often it was started, after crashes or after giving way to others.")
    worker_id: str | None
    started_at: datetime | None
    finished_at: datetime | None
    error: str | None
    result: dict[str, Any] | None = Field(description="Its scores and size.")
    history: list[dict[str, Any]] = Field(
        [], description="The rounds so far of the run that makes the model."
    )
