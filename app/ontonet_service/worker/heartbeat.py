"""Workers vouch for themselves, and requeue the tickets of those who have stopped doing so."""

import logging
import os
import socket
import time
from datetime import timedelta

from dbos import DBOS
from sqlalchemy import delete

from ontonet_service.database import Database, utcnow
from ontonet_service.settings import Settings
from ontonet_service.worker.records import WorkerRecord, database_time, live_workers

BEATS_PER_TIMEOUT = 5
KEEP_SPENT_TICKETS = timedelta(hours=1)

log = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, settings: Settings, database: Database, worker_id: str) -> None:
        self._settings, self._database, self._worker_id = settings, database, worker_id
        self.interval = settings.worker_timeout / BEATS_PER_TIMEOUT
        self._judge_from = 0.0

    def beat(self, extra_seconds: float = 0) -> None:
        lease = timedelta(seconds=self._settings.worker_timeout + extra_seconds)
        with self._database.transaction() as session:
            session.merge(
                WorkerRecord(
                    id=self._worker_id,
                    host=socket.gethostname(),
                    pid=os.getpid(),
                    slots=self._settings.slots,
                    expires_at=database_time(session) + lease,
                )
            )

    def beat_and_recover(self) -> None:
        began = time.monotonic()
        try:
            self.beat()
            is_database_well = time.monotonic() - began < self.interval
            if is_database_well and began >= self._judge_from:
                self._recover_orphans()
                _forget_spent_tickets()
        except Exception as error:
            log.warning("heartbeat failed: %s", getattr(error, "orig", error))
            is_database_well = False
        if not is_database_well:
            # The others could not report either. Give them time to, before taking them for dead.
            self._judge_from = time.monotonic() + 2 * self.interval

    def sign_off(self) -> None:
        with self._database.transaction() as session:
            session.execute(delete(WorkerRecord).filter_by(id=self._worker_id))

    def _recover_orphans(self) -> None:
        # Holders are read before the living, so a worker that joins between the two is not taken for dead.
        held = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        with self._database.transaction() as session:
            living = {worker.id for worker in live_workers(session)}
            session.execute(delete(WorkerRecord).where(WorkerRecord.expires_at < database_time(session)))
        if dead := {ticket.executor_id for ticket in held if ticket.executor_id} - living:
            log.warning("requeueing the runs of workers that stopped answering: %s", ", ".join(dead))
            DBOS.recover_workflows(list(dead))


def _forget_spent_tickets() -> None:
    spent = DBOS.list_workflows(
        status=["SUCCESS", "ERROR", "CANCELLED"],
        end_time=(utcnow() - KEEP_SPENT_TICKETS).isoformat(),
        limit=500,
        load_input=False,
        load_output=False,
    )
    if spent:
        DBOS.delete_workflows([ticket.workflow_id for ticket in spent])
