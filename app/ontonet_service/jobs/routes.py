import logging
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from sqlalchemy import select
from sqlalchemy.orm import Session

from ontonet.model import SizePath
from ontonet_service.database.paging import Page
from ontonet_service.errors import Conflict, NotFound
from ontonet_service.jobs import events, lifecycle
from ontonet_service.jobs.records import UNFINISHED, EventRecord, JobRecord, RunRecord
from ontonet_service.jobs.schemas import Job, JobQuery, JobSummary, Run
from ontonet_service.jobs.spec import JobSpec
from ontonet_service.jobs.submission import submit
from ontonet_service.models.schemas import ModelSummary
from ontonet_service.models.store import load_model, store_model
from ontonet_service.service import CurrentService

router = APIRouter(prefix="/jobs", tags=["jobs"])

log = logging.getLogger(__name__)


@router.post("", status_code=202)
async def submit_job(
    spec: JobSpec,
    service: CurrentService,
    response: Response,
    idempotency_key: Annotated[
        str | None,
        Header(min_length=1, max_length=255, description="Sending the same key again returns the same job."),
    ] = None,
) -> JobSummary:
    """Train a model, or compare settings. The spec is checked against the dataset before it is accepted."""
    job = await service.compute(lambda: submit(service, spec, idempotency_key))
    log.info("job accepted", extra={"job_id": job.id})
    response.headers["Location"] = f"jobs/{job.id}"
    return JobSummary.of(job)


@router.get("")
def list_jobs(query: Annotated[JobQuery, Query()], service: CurrentService) -> Page[JobSummary]:
    filters = query.model_dump(include={"state", "dataset_id"}, exclude_none=True)
    conditions = [getattr(JobRecord, name) == value for name, value in filters.items()]
    with service.database.transaction() as session:
        return query.fetch(session, JobRecord, JobSummary.of, *conditions)


@router.get("/{job_id}")
def get_job(job_id: str, service: CurrentService) -> Job:
    with service.database.transaction() as session:
        return _present(JobRecord.find(session, job_id))


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: str, service: CurrentService) -> None:
    """Delete a finished job with its runs and events. Its model stays."""
    with service.database.transaction() as session:
        job = lifecycle.lock_job(session, job_id)
        if job.state in UNFINISHED:
            raise Conflict(f"The job is {job.state}. Cancel it first, or wait for it to end.")
        session.delete(job)


@router.post("/{job_id}/cancel")
def cancel_job(job_id: str, service: CurrentService) -> Job:
    """End the job with no model. A job that has ended already is left as it is."""
    with service.database.transaction() as session:
        job = lifecycle.lock_job(session, job_id)
        tickets, reply = lifecycle.cancel(session, job), _present(job)
    service.queue.withdraw(tickets)
    return reply


@router.post("/{job_id}/stop")
def stop_job(job_id: str, service: CurrentService) -> Job:
    """Stop growing and keep the best network so far. A comparison ranks the settings that it has finished."""
    with service.database.transaction() as session:
        job = lifecycle.lock_job(session, job_id)
        tickets, reply = lifecycle.stop_early(session, service.queue, job), _present(job)
    service.queue.withdraw(tickets)
    return reply


@router.get("/{job_id}/runs")
def list_runs(job_id: str, service: CurrentService) -> Page[Run]:
    """All of the job's runs: any trials of a comparison, then the fit that makes the model."""
    with service.database.transaction() as session:
        records = session.scalars(select(RunRecord).filter_by(job_id=job_id).order_by(RunRecord.number))
        runs = [Run.model_validate(record) for record in records]
        job = JobRecord.find(session, job_id)
        runs[-1].history = _history(session, job)
    return Page(items=runs, next_cursor=None)


def _last_event_seen(
    job_id: str, service: CurrentService, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0
) -> int:
    """Runs before the stream opens, while the reply can still be a refusal."""
    with service.database.transaction() as session:
        job = JobRecord.find(session, job_id)
    if job.state not in UNFINISHED and last_event_id >= job.n_events:
        raise HTTPException(204)  # the one reply that keeps a browser from reconnecting for ever
    return last_event_id


@router.get(
    "/{job_id}/events",
    response_class=EventSourceResponse,
    responses={204: {"description": "The job has ended, and there is nothing after Last-Event-ID"}},
)
async def follow_job(
    job_id: str, service: CurrentService, seen: Annotated[int, Depends(_last_event_seen)]
) -> AsyncIterator[ServerSentEvent]:
    """Events of the types `state`, `round`, `run` and `retry`, from the first until the job ends."""
    async for event in events.follow(service.database, job_id, seen):
        yield event


@router.post("/{job_id}/sizes/{index}/model", status_code=201)
def take_size(job_id: str, index: Annotated[int, Path(ge=0)], service: CurrentService) -> ModelSummary:
    """Make a new model of the network at this index of the job's `sizes`."""
    with service.database.transaction() as session:
        job = JobRecord.find(session, job_id)
        if job.state != "succeeded":
            raise Conflict(f"The job is {job.state}; only one that has succeeded has sizes.")
        if job.model_id is None:
            raise Conflict("The job's model has been deleted, and its smaller networks need its encoding.")
        n_sizes = len(_present(job).sizes) if job.size_path else 0
        if job.size_path is None or index >= n_sizes:
            raise NotFound(f"The job has {n_sizes} sizes to take, so there is none at index {index}.")
        model = SizePath.from_json(job.size_path).take(load_model(session, job.model_id), index)
        record = store_model(session, model, job_id=job.id, dataset_id=job.dataset_id)
    return ModelSummary.of(record)


def _present(job: JobRecord) -> Job:
    return Job.of(job, **(job.report or {} if job.state == "succeeded" else {}))


def _history(session: Session, job: JobRecord) -> list[dict[str, object]]:
    rounds = select(EventRecord.data).filter_by(job_id=job.id, kind="round").order_by(EventRecord.number)
    return _present(job).history or list(session.scalars(rounds))
