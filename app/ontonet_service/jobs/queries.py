from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from ontonet_service.errors import Conflict
from ontonet_service.jobs.records import UNFINISHED, JobRecord


def refuse_if_in_use(session: Session, id: str) -> None:
    """Call before deleting a dataset or a model. A job that slips in meanwhile fails, and says why."""
    uses = or_(
        JobRecord.dataset_id == id,
        JobRecord.spec["validation_dataset_id"].as_string() == id,
        JobRecord.spec["start_model_id"].as_string() == id,
    )
    if user := session.scalar(select(JobRecord.id).where(JobRecord.state.in_(UNFINISHED), uses).limit(1)):
        raise Conflict(f"Job {user} is using it. Wait for that job, or cancel it.")
