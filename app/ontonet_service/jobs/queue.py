"""Puts runs on the queue that DBOS keeps in the service's own database.

A queue entry, or *ticket*, carries only a job's id. The runs that it is to carry out point to it, and are
changed in the transaction that enqueues it, so no crash can part the two.
"""

import logging
from collections.abc import Collection, Iterable

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy.orm import Session

from ontonet_service.database import Database, new_id
from ontonet_service.jobs.records import RunRecord

APPLICATION = "ontonet"
# DBOS gives a ticket only to workers of its version, so this must not follow the package's releases.
APPLICATION_VERSION = "1"
QUEUE = "runs"
WORKFLOW = "carry_out"
# A ticket's priority is the work that its job has had before it, so new jobs go ahead of long ones.
FIRST_PRIORITY = 1
PRIORITY_PER_SECOND = 10

# Unless its logger has a handler, DBOS adds one that writes plain text, and bypasses the service's log.
logging.getLogger("dbos").addHandler(logging.NullHandler())


class RunQueue:
    def __init__(self, database: Database) -> None:
        DBOS.migrate(database.url.render_as_string(hide_password=False))
        self._client = DBOSClient(
            system_database_engine=database.engine,
            application_name=APPLICATION,
            serializer=DBOSPortableJSONSerializer(),  # the default is pickle
            retry_connection_errors=False,
        )

    def put(self, session: Session, job_id: str, runs: Iterable[RunRecord], priority: int) -> None:
        """Give the runs one new ticket, to be carried out one after another in one slot."""
        ticket = new_id()
        for run in runs:
            run.ticket, run.priority = ticket, priority
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_id": ticket,
                "workflow_name": WORKFLOW,
                "queue_name": QUEUE,
                "app_version": APPLICATION_VERSION,
                "priority": priority,
            },
            job_id,
        )

    def withdraw(self, tickets: Collection[str]) -> None:
        """Spare the workers some tickets that have no runs left. Leaving them would be harmless."""
        if tickets:
            self._client.cancel_workflows(list(tickets))
