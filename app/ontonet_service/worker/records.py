from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select, type_coerce
from sqlalchemy.orm import Mapped, Session

from ontonet_service.database import Entity
from ontonet_service.database.records import UtcTime


class WorkerRecord(Entity):
    __tablename__ = "workers"

    host: Mapped[str]
    pid: Mapped[int]
    slots: Mapped[int]
    expires_at: Mapped[datetime]  # each heartbeat pushes it on


def database_time(session: Session) -> datetime:
    """The one clock that all machines agree on."""
    return session.scalars(select(type_coerce(func.now(), UtcTime))).one()


def live_workers(session: Session) -> Sequence[WorkerRecord]:
    alive = select(WorkerRecord).where(WorkerRecord.expires_at >= database_time(session))
    return session.scalars(alive.order_by(WorkerRecord.id)).all()
