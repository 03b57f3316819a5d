"""A job's events, replayed from the database and then followed live, whichever machine publishes them."""

from collections.abc import AsyncIterator, Sequence

import anyio
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import ServerSentEvent
from sqlalchemy import select

from ontonet_service.database import Database
from ontonet_service.jobs.records import UNFINISHED, EventRecord, JobRecord

PAGE = 500
# A stream looks again soon after news, and less often while a job is quiet.
SHORTEST_PAUSE, LONGEST_PAUSE = 0.02, 0.25


async def follow(database: Database, job_id: str, seen: int) -> AsyncIterator[ServerSentEvent]:
    """The events after number `seen`, until the job has ended."""
    pause = SHORTEST_PAUSE
    while (events := await run_in_threadpool(_events_after, database, job_id, seen)) is not None:
        for event in events:
            yield ServerSentEvent(id=str(event.number), event=event.kind, data=event.data)
            seen = event.number
        pause = SHORTEST_PAUSE if events else min(1.3 * pause, LONGEST_PAUSE)
        await anyio.sleep(pause)


def _events_after(database: Database, job_id: str, seen: int) -> Sequence[EventRecord] | None:
    """The next events, or None if there will be no more."""
    with database.transaction() as session:
        job = session.execute(select(JobRecord.state, JobRecord.n_events).filter_by(id=job_id)).first()
        if job is None:
            return None
        if job.n_events <= seen:
            return [] if job.state in UNFINISHED else None
        newer = select(EventRecord).where(EventRecord.job_id == job_id, EventRecord.number > seen)
        return session.scalars(newer.order_by(EventRecord.number).limit(PAGE)).all()
