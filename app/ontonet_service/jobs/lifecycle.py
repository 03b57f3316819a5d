"""Every change of a job's state. Each is made under the job's lock and publishes an event."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ontonet_service.database import utcnow
from ontonet_service.errors import Conflict
from ontonet_service.jobs.queue import FIRST_PRIORITY, RunQueue
from ontonet_service.jobs.records import UNFINISHED, EventRecord, JobRecord, RunRecord, State


def lock_job(session: Session, job_id: str) -> JobRecord:
    """The job, which nobody else can change until the transaction ends."""
    # SQLite has no SELECT FOR UPDATE, but an update that changes nothing locks on both databases.
    touch = update(JobRecord).where(JobRecord.id == job_id).values(n_events=JobRecord.n_events)
    return session.scalar(touch.returning(JobRecord)) or JobRecord.find(session, job_id)


def publish(session: Session, job: JobRecord, kind: str, data: dict[str, Any]) -> None:
    job.n_events += 1
    session.add(EventRecord(job_id=job.id, number=job.n_events, kind=kind, data=data))


def move(session: Session, job: JobRecord, state: State) -> None:
    job.state = state
    if state == "running":
        job.started_at = utcnow()
    elif state not in UNFINISHED:
        job.finished_at = utcnow()
    publish(session, job, "state", {"state": state, "model_id": job.model_id, "error": job.error})


def end_run(session: Session, queue: RunQueue, job: JobRecord, run: RunRecord, state: State) -> None:
    """Record how a run ended, and take the job's next step."""
    _close(job, run, state)
    progress = {"n_finished_runs": job.n_finished_runs, "n_runs": job.n_runs}
    publish(session, job, "run", {"run": run.number, "state": state, "error": run.error, **progress})
    if run.trial is None:
        job.error = run.error
        move(session, job, state)
    elif job.n_finished_runs == job.n_runs - 1:
        _refit_winner(session, queue, job)


def cancel(session: Session, job: JobRecord) -> set[str]:
    """End the job with no model. Returns the tickets that need not be served any more."""
    if job.state not in UNFINISHED:
        return set()
    tickets = _cancel_runs(job, _unfinished_runs(session, job))
    move(session, job, "cancelled")
    return tickets


def stop_early(session: Session, queue: RunQueue, job: JobRecord) -> set[str]:
    """End the job with its best model so far. Returns the tickets that need not be served any more."""
    if job.state not in UNFINISHED:
        return set()
    *trials, last = _unfinished_runs(session, job)
    if not trials:
        if last.state == "queued" and not last.stop_requested:
            queue.put(session, job.id, [last], FIRST_PRIORITY)  # with so little left to do, it need not wait
        last.stop_requested = True
        return set()
    tickets = _cancel_runs(job, trials)
    if not comparable_trials(session, job.id):
        raise Conflict("No setting has finished all of its folds yet. Wait for one, or cancel the job.")
    _refit_winner(session, queue, job)
    return tickets


def comparable_trials(session: Session, job_id: str) -> list[RunRecord]:
    """The trials of every setting that succeeded on all of its folds."""
    runs = session.scalars(select(RunRecord).filter_by(job_id=job_id).order_by(RunRecord.number)).all()
    incomplete = {run.trial["setting"] for run in runs if run.trial and run.state != "succeeded"}
    return [run for run in runs if run.trial and run.trial["setting"] not in incomplete]


def _refit_winner(session: Session, queue: RunQueue, job: JobRecord) -> None:
    last = session.get_one(RunRecord, (job.id, job.n_runs - 1))
    if comparable_trials(session, job.id):
        queue.put(session, job.id, [last], FIRST_PRIORITY)
        return
    errors = select(RunRecord.error).filter_by(job_id=job.id, state="failed").order_by(RunRecord.number)
    last.error = f"Every setting failed. The first failure: {session.scalar(errors.limit(1))}"
    end_run(session, queue, job, last, "failed")


def _unfinished_runs(session: Session, job: JobRecord) -> Sequence[RunRecord]:
    unfinished = select(RunRecord).where(RunRecord.job_id == job.id, RunRecord.state.in_(UNFINISHED))
    return session.scalars(unfinished.order_by(RunRecord.number)).all()


def _cancel_runs(job: JobRecord, runs: Sequence[RunRecord]) -> set[str]:
    in_hand = {run.ticket for run in runs if run.state == "running"}
    waiting = {run.ticket for run in runs if run.ticket and run.ticket not in in_hand}
    for run in runs:
        _close(job, run, "cancelled")
    return waiting


def _close(job: JobRecord, run: RunRecord, state: State) -> None:
    run.state, run.finished_at = state, utcnow()
    run.ticket = run.priority = run.checkpoint = None
    job.n_finished_runs += 1
