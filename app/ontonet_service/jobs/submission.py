"""Accepts a job: checks it against its data and the limits, then stores and queues it in one transaction."""

import hashlib
import json
import math
import secrets
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from ontonet.errors import InputError
from ontonet.evaluation.comparison import Comparison, Trial, plan
from ontonet.fitting import check
from ontonet_service.datasets.store import load_table
from ontonet_service.errors import TooManyRequests
from ontonet_service.jobs import lifecycle
from ontonet_service.jobs.queue import FIRST_PRIORITY, PRIORITY_PER_SECOND
from ontonet_service.jobs.records import JobRecord, RunRecord
from ontonet_service.jobs.spec import JobSpec
from ontonet_service.models.store import load_model
from ontonet_service.service import Service
from ontonet_service.settings import Settings

ROWS_PER_SECOND = 20_000  # roughly, in a default fit; it only steers batching and the order of the queue
FEWEST_TICKETS = 16  # keeps several workers busy to the end of a comparison
MOST_TICKETS = 500  # keeps the transaction that queues them short


def submit(service: Service, spec: JobSpec, idempotency_key: str | None) -> JobRecord:
    request = json.dumps(spec.model_dump(mode="json"), sort_keys=True)
    request_hash = hashlib.sha256(request.encode()).hexdigest()
    if job := _submitted_before(service, idempotency_key, request_hash):
        return job
    _refuse_too_many_nodes(spec, service.settings)
    with service.database.transaction() as session:
        _refuse_if_queue_is_full(session, service.settings)
        table = load_table(session, spec.dataset_id)
        validation = load_table(session, spec.validation_dataset_id) if spec.validation_dataset_id else None
        start = load_model(session, spec.start_model_id) if spec.start_model_id else None

    settled: dict[str, Any] = {
        "task": check(table, spec.target, spec.options(), validation_table=validation, start=start),
        # With a seed, every attempt at the job gives the same model.
        "random_state": secrets.randbits(31) if spec.random_state is None else spec.random_state,
    }
    spec = spec.model_copy(update=settled)
    trials = []
    if spec.kind == "compare":
        trials = plan(table, spec.target, spec.options(), spec.comparison or Comparison())
    if len(trials) >= service.settings.max_runs_per_job:
        raise InputError(
            f"This comparison takes {len(trials) + 1:,} runs, but a job may have "
            f"{service.settings.max_runs_per_job:,}. Compare fewer settings, or use fewer folds."
        )

    job = JobRecord(
        spec=spec.model_dump(mode="json", exclude_unset=True),
        dataset_id=spec.dataset_id,
        idempotency_key=idempotency_key,
        request_hash=request_hash,
        n_runs=len(trials) + 1,
    )
    try:
        _store(service, job, trials, table.n_rows)
    except IntegrityError:
        if twin := _submitted_before(service, idempotency_key, request_hash):
            return twin
        raise
    return job


def _store(service: Service, job: JobRecord, trials: list[Trial], n_rows: int) -> None:
    plans = [trial.model_dump(mode="json", exclude_defaults=True) for trial in trials]
    with service.database.transaction() as session:
        session.add(job)
        session.flush()
        runs = [RunRecord(job_id=job.id, number=n, trial=trial) for n, trial in enumerate([*plans, None])]
        ready = runs[:-1] or runs  # a refit is queued when its trials have ended
        # A ticket costs as much as a small fit, so small trials share one, up to a second's work.
        size = min(ROWS_PER_SECOND // n_rows, len(ready) // FEWEST_TICKETS)
        size = max(size, math.ceil(len(ready) / MOST_TICKETS))
        work = math.ceil(PRIORITY_PER_SECOND * size * n_rows / ROWS_PER_SECOND)
        for place, first in enumerate(range(0, len(ready), size)):
            service.queue.put(session, job.id, ready[first : first + size], FIRST_PRIORITY + place * work)
        session.add_all(runs)
        lifecycle.move(session, job, "queued")


def _submitted_before(service: Service, idempotency_key: str | None, request_hash: str) -> JobRecord | None:
    if idempotency_key is None:
        return None
    with service.database.transaction() as session:
        job = session.scalar(select(JobRecord).filter_by(idempotency_key=idempotency_key))
    if job and job.request_hash != request_hash:
        raise InputError(f"This Idempotency-Key was used for job {job.id}, which asked for something else.")
    return job


def _refuse_too_many_nodes(spec: JobSpec, settings: Settings) -> None:
    sizes = (spec.comparison and spec.comparison.sizes) or []
    asked = {
        "max_nodes": spec.max_nodes or 0,
        "node_counts": sum((spec.node_counts or {}).values()),
        "comparison.sizes": max(filter(None, sizes), default=0),
    }
    for name, n_nodes in asked.items():
        if n_nodes > settings.max_nodes:
            raise InputError(f"{name} asks for {n_nodes:,} nodes, but the limit is {settings.max_nodes:,}.")


def _refuse_if_queue_is_full(session: Session, settings: Settings) -> None:
    n_queued = session.scalars(select(func.count()).where(JobRecord.state == "queued")).one()
    if n_queued >= settings.max_queued_jobs:
        raise TooManyRequests(
            f"{n_queued:,} jobs are waiting already, which is the limit. Try again when some have started."
        )
