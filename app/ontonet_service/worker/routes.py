from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select

from ontonet_service.database.paging import Page
from ontonet_service.jobs.records import RunRecord
from ontonet_service.service import CurrentService
from ontonet_service.worker.records import live_workers

router = APIRouter(prefix="/workers", tags=["jobs"])


class Worker(BaseModel):
    id: str
    host: str
    pid: int
    slots: int
    created_at: datetime
    job_ids: list[str] = Field(description="The job in each busy slot.")


@router.get("")
def list_workers(service: CurrentService) -> Page[Worker]:
    """The workers that are alive and ready for jobs."""
    with service.database.transaction() as session:
        running = session.execute(
            select(RunRecord.worker_id, RunRecord.job_id).filter_by(state="running")
        ).all()
        workers = [
            Worker(
                id=worker.id,
                host=worker.host,
                pid=worker.pid,
                slots=worker.slots,
                created_at=worker.created_at,
                job_ids=[run.job_id for run in running if run.worker_id == worker.id],
            )
            for worker in live_workers(session)
        ]
    return Page(items=workers, next_cursor=None)
