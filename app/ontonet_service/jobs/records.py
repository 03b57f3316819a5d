from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from ontonet_service.database import Base, Entity
from ontonet_service.database.records import StorableText
from ontonet_service.models.records import ModelRecord

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[State, ...] = ("queued", "running")


class JobRecord(Entity):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "id"),)

    state: Mapped[State] = mapped_column(StorableText, default="queued")
    spec: Mapped[dict[str, Any]]  # as submitted, with the task and the seed filled in
    dataset_id: Mapped[str] = mapped_column(index=True)  # no foreign key: a job's record outlives its dataset
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    request_hash: Mapped[str]  # tells a repeated request from a reused key
    n_runs: Mapped[int]
    n_finished_runs: Mapped[int] = mapped_column(default=0)
    n_events: Mapped[int] = mapped_column(default=0)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    error: Mapped[str | None]
    model_id: Mapped[str | None] = mapped_column(ForeignKey(ModelRecord.id, ondelete="SET NULL"), index=True)
    result: Mapped[dict[str, Any] | None]  # what a listing shows: scores, size, why growth stopped
    report: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)  # history, size path, leaderboard
    size_path: Mapped[bytes | None] = mapped_column(deferred=True)  # the networks of that path


class RunRecord(Base):
    """One fit. A job's last run makes its model; any before it are the trials of a comparison."""

    __tablename__ = "runs"
    __table_args__ = (Index(None, "state", "priority"),)

    job_id: Mapped[str] = mapped_column(ForeignKey(JobRecord.id, ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    trial: Mapped[dict[str, Any] | None]
    state: Mapped[State] = mapped_column(StorableText, default="queued")
    stop_requested: Mapped[bool] = mapped_column(default=False)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    error: Mapped[str | None]
    result: Mapped[dict[str, Any] | None]

    ticket: Mapped[str | None] = mapped_column(index=True)  # the queue entry that is to carry out this run
    priority: Mapped[int | None]  # that entry's; the lowest goes first
    worker_id: Mapped[str | None]
    attempt: Mapped[int] = mapped_column(default=0)  # only the latest attempt may write
    n_crashes: Mapped[int] = mapped_column(default=0)  # attempts lost since the last checkpoint
    n_rounds: Mapped[int] = mapped_column(default=0)  # rounds that have been published as events
    checkpoint: Mapped[bytes | None] = mapped_column(deferred=True)


class EventRecord(Base):
    __tablename__ = "job_events"

    job_id: Mapped[str] = mapped_column(ForeignKey(JobRecord.id, ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # 1, 2, 3, ... in the order of their commits
    kind: Mapped[str]
    data: Mapped[dict[str, Any]]
