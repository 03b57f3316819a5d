"""A worker's dealings with the database.

A run may be attempted many times, even by two workers at once if one was taken for dead. Each attempt gets
a higher number, and every write first checks that its number is still the latest. That is why a job
commits exactly one result.
"""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from sqlalchemy import Select, exists, select
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from ontonet.model import Model
from ontonet_service.database import Database, utcnow
from ontonet_service.datasets.store import load_parquet
from ontonet_service.errors import NotFound
from ontonet_service.jobs import lifecycle
from ontonet_service.jobs.queue import RunQueue
from ontonet_service.jobs.records import JobRecord, RunRecord
from ontonet_service.jobs.spec import JobSpec
from ontonet_service.models.store import load_document, store_model
from ontonet_service.worker.messages import Failed, Inputs, Succeeded

MAX_CRASHES = 4  # in a row, with no checkpoint between them
RETRY_SECONDS = 0.5

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Superseded(Exception):
    """The run was cancelled or has passed to a later attempt, so this one must leave it alone."""


@dataclass(frozen=True)
class Attempt:
    job_id: str
    run: int
    number: int
    priority: int
    spec: JobSpec
    trial: dict[str, Any] | None
    checkpoint: bytes | None
    stop_requested: bool


def patient(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Wait out a database that is down, locked or full. The method must be safe to repeat."""

    @wraps(method)
    def retrying(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        while True:
            try:
                return method(*args, **kwargs)
            except (DBAPIError, PoolTimeoutError) as error:
                if isinstance(error, DBAPIError) and not _is_passing(error):
                    raise
                log.warning("waiting for the database: %s", getattr(error, "orig", error))
                time.sleep(RETRY_SECONDS)

    return retrying


class Ledger:
    def __init__(self, database: Database, worker_id: str) -> None:
        self._transaction = database.transaction
        self._queue = RunQueue(database)
        self._worker_id = worker_id

    @patient
    def begin(self, job_id: str, ticket: str, last_crash: str | None) -> Attempt | None:
        """Start an attempt at the ticket's next run, if it has one left."""
        with self._transaction() as session:
            job = _lock_if_there(session, job_id)
            while job and (run := session.scalar(_runs_of(ticket).limit(1))):
                if run.state == "running" and not self._survives_crash(session, job, run, last_crash):
                    continue
                run.state, run.worker_id, run.attempt = "running", self._worker_id, run.attempt + 1
                run.started_at = run.started_at or utcnow()
                if job.state == "queued":
                    lifecycle.move(session, job, "running")
                spec = JobSpec.model_validate(job.spec)
                return Attempt(
                    job_id,
                    run.number,
                    run.attempt,
                    run.priority or 0,
                    spec,
                    run.trial,
                    run.checkpoint,
                    run.stop_requested,
                )
            return None

    @patient
    def inputs(self, attempt: Attempt, held: set[str]) -> Inputs:
        """What the run needs, but for the datasets that its process holds already."""
        spec = attempt.spec
        with self._transaction() as session:
            trials = [] if attempt.trial else lifecycle.comparable_trials(session, attempt.job_id)
            return Inputs(
                datasets={id: load_parquet(session, id) for id in spec.dataset_ids - held},
                start_model=load_document(session, spec.start_model_id) if spec.start_model_id else None,
                trial_results=[{"trial": run.trial, **(run.result or {})} for run in trials],
                n_trials=attempt.run,  # the last run's number is the count of those before it
            )

    @patient
    def report(self, attempt: Attempt, rounds: Sequence[dict[str, Any]], checkpoint: bytes | None) -> bool:
        """Store the attempt's progress. Returns whether it has been asked to stop early."""
        with self._transaction() as session:
            if not rounds and not checkpoint:
                return _own_run(session, attempt).stop_requested
            _, run = _record_rounds(session, attempt, rounds)
            if checkpoint:
                run.checkpoint, run.n_crashes = checkpoint, 0
            return run.stop_requested

    @patient
    def finish(self, attempt: Attempt, rounds: Sequence[dict[str, Any]], ending: Succeeded | Failed) -> None:
        product = ending.product if isinstance(ending, Succeeded) else None
        model = product and Model.from_json(product.document)  # before the lock, as it may be large
        with self._transaction() as session:
            job, run = _record_rounds(session, attempt, rounds)
            if isinstance(ending, Failed):
                run.error = ending.reason
                lifecycle.end_run(session, self._queue, job, run, "failed")
                return
            run.result = ending.result
            if product and model:
                job.model_id = store_model(session, model, job_id=job.id, dataset_id=job.dataset_id).id
                job.result, job.report, job.size_path = ending.result, product.report, product.size_path
            lifecycle.end_run(session, self._queue, job, run, "succeeded")

    @patient
    def is_anyone_owed_a_turn(self, job_id: str, priority: int) -> bool:
        """Whether another job waits that would go before this one, were it queued at this priority."""
        waiting = (RunRecord.state == "queued", RunRecord.priority < priority, RunRecord.job_id != job_id)
        with self._transaction() as session:
            return bool(session.scalar(select(exists().where(*waiting))))

    @patient
    def hand_back(self, attempt: Attempt, priority: int) -> None:
        """Queue the run, and the rest of its ticket, anew. It will resume from its checkpoint."""
        with self._transaction() as session:
            job, run = _record_rounds(session, attempt, [])
            run.state, run.worker_id = "queued", None
            self._queue.put(session, job.id, session.scalars(_runs_of(run.ticket)).all(), priority)

    @patient
    def give_up(self, job_id: str, ticket: str, reason: str) -> None:
        """Fail whatever the ticket has left."""
        with self._transaction() as session:
            job = _lock_if_there(session, job_id)
            while job and (run := session.scalar(_runs_of(ticket).limit(1))):
                run.error = reason
                lifecycle.end_run(session, self._queue, job, run, "failed")

    def _survives_crash(self, session: Session, job: JobRecord, run: RunRecord, cause: str | None) -> bool:
        cause = cause or "its worker stopped answering"
        run.n_crashes += 1
        if run.n_crashes < MAX_CRASHES:
            retry = {"run": run.number, "cause": cause, "from_checkpoint": run.checkpoint is not None}
            lifecycle.publish(session, job, "retry", retry)
            return True
        run.error = (
            f"The fit was cut off {MAX_CRASHES} times in a row; the last time, {cause}. The usual cause is a "
            "machine that runs out of memory: use fewer rows, columns or nodes, or a worker with fewer slots."
        )
        log.error("run %d failed: %s", run.number, run.error)
        lifecycle.end_run(session, self._queue, job, run, "failed")
        return False


def _is_passing(error: DBAPIError) -> bool:
    return isinstance(error, OperationalError) or error.connection_invalidated


def _runs_of(ticket: str | None) -> Select[RunRecord]:
    return select(RunRecord).filter_by(ticket=ticket).order_by(RunRecord.number)


def _lock_if_there(session: Session, job_id: str) -> JobRecord | None:
    try:
        return lifecycle.lock_job(session, job_id)
    except NotFound:  # cancelled, then deleted
        return None


def _own_run(session: Session, attempt: Attempt) -> RunRecord:
    run = session.get(RunRecord, (attempt.job_id, attempt.run))
    if run is None or run.state != "running" or run.attempt != attempt.number:
        raise Superseded
    return run


def _record_rounds(
    session: Session, attempt: Attempt, rounds: Sequence[dict[str, Any]]
) -> tuple[JobRecord, RunRecord]:
    """Lock the job, make sure of the run, and publish those rounds that no earlier attempt did."""
    job = _lock_if_there(session, attempt.job_id)
    if job is None:
        raise Superseded
    run = _own_run(session, attempt)
    for round in rounds:
        if round["round"] >= run.n_rounds:
            run.n_rounds = round["round"] + 1
            lifecycle.publish(session, job, "round", round)
    return job, run
