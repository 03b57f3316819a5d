"""A worker: slots for fits, a DBOS executor that fills them, and a heartbeat."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy import event
from sqlalchemy.exc import DBAPIError

from ontonet.errors import InputError
from ontonet_service.database import Database, new_id
from ontonet_service.jobs.queue import APPLICATION, APPLICATION_VERSION, QUEUE, WORKFLOW
from ontonet_service.logs import log_context
from ontonet_service.settings import Settings
from ontonet_service.worker.heartbeat import Heartbeat
from ontonet_service.worker.ledger import Ledger, Superseded, patient
from ontonet_service.worker.slots import SlotPool
from ontonet_service.worker.turn import Shift, Turn

POLL_SECONDS = 0.05  # the longest that a job waits for an idle worker
HAND_OVER_SECONDS = 3  # allowed after draining, to put unfinished runs back

log = logging.getLogger(__name__)


def run_worker(settings: Settings) -> None:
    """Work until SIGTERM or Ctrl-C."""
    if settings.slots == 0:
        raise InputError("A worker needs at least one slot.")
    Database.open(settings.database_url).close()
    worker = Worker(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), worker.working():
        worker.leaving.wait()
        raise SystemExit(1)  # only a failure makes a worker leave unasked


class Worker:
    """There can be one in a process at a time, since DBOS's executor is global."""

    def __init__(self, settings: Settings) -> None:
        self.id = new_id()  # never reused, so a restarted worker's runs are recovered like any dead one's
        self.leaving = Event()
        self._settings = settings
        self._database = connect_worker(settings)
        self._ledger = Ledger(self._database, self.id)
        self._heartbeat = Heartbeat(settings, self._database, self.id)
        self._shift = Shift()
        self._is_warm = Event()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Work in the background. On leaving, let short fits finish and hand the others over."""
        thread = Thread(target=self._work, name="worker", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._shift.hand_over_at = time.monotonic() + self._settings.drain_seconds
            self.leaving.set()
            if self._is_warm.is_set():  # or else it holds nothing, and compiling is not worth waiting for
                thread.join(self._settings.drain_seconds + 2 * HAND_OVER_SECONDS)
            self._database.close()

    def _work(self) -> None:
        try:
            log.info("loading the training kernels; after installing, this takes about half a minute")
            self._slots = SlotPool(self._settings.slots)
            self._is_warm.set()
            try:
                self._take_tickets()
            finally:
                self._slots.close()
        except Exception:
            if not self.leaving.is_set():
                log.exception("the worker has failed, and takes no more jobs")
                self.leaving.set()

    def _take_tickets(self) -> None:
        if self.leaving.is_set():
            return
        try:
            self._launch_executor()
            log.info("worker %s is ready, with %d slots", self.id, self._settings.slots)
            while not self.leaving.is_set():
                self._heartbeat.beat_and_recover()
                self.leaving.wait(self._heartbeat.interval)
        finally:
            self._drain()

    @patient
    def _launch_executor(self) -> None:
        self._heartbeat.beat()
        DBOS.destroy(destroy_registry=True)  # of a launch that the database interrupted
        dbos = DBOS(
            config={
                "name": APPLICATION,
                "application_version": APPLICATION_VERSION,
                "executor_id": self.id,
                "system_database_url": self._database.url.render_as_string(),
                "system_database_engine": self._database.engine,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": 0.1,  # shutting down waits for this
                "log_level": "WARNING",
            }
        )
        # `register_queue` keeps one limit in the database for all workers, but each has its own number of
        # slots. Only a queue in memory can say so, and DBOS has no public way to make one.
        dbos._registry._register_internal_queue(
            QUEUE, worker_concurrency=self._settings.slots, polling_interval_sec=POLL_SECONDS
        )

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)  # the ledger counts crashes
        def carry_out(job_id: str) -> None:
            # A worker that wakes late may snatch a run from the ticket's new holder, who then takes it back.
            # DBOS ends the late one's loop, by refusing to record its step.
            while not DBOS.run_step(None, self._take_turn, job_id, str(DBOS.workflow_id)):
                pass

        DBOS.launch()

    def _take_turn(self, job_id: str, ticket: str) -> bool:
        """Returns whether the ticket is spent."""
        with log_context(job_id=job_id), self._slots.borrow() as slot:
            try:
                Turn(self._settings, self._ledger, slot, self._shift).take(job_id, ticket)
            except Superseded:
                log.info("the run was cancelled, or has passed to another worker")
                return False
            except Exception as error:
                log.exception("the run could not be carried out")
                reason = f"The worker met a fault ({type(error).__name__}). Its log has the details."
                self._ledger.give_up(job_id, ticket, reason)
        return True

    def _drain(self) -> None:
        wait = int(self._settings.drain_seconds + HAND_OVER_SECONDS) if self._slots.is_busy else 0
        log.info("worker %s is leaving", self.id)
        with suppress(DBAPIError):
            self._heartbeat.beat(extra_seconds=wait)
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=wait)
        with suppress(DBAPIError):  # then the record just expires
            self._heartbeat.sign_off()


def connect_worker(settings: Settings) -> Database:
    database = Database(settings.database_url)

    def limit_idle_transactions(connection: Any, _: object) -> None:
        # A worker that freezes in a transaction must lose its locks, or nobody could take over its job.
        connection.execute(f"SET idle_in_transaction_session_timeout = {1000 * settings.worker_timeout:.0f}")
        connection.commit()

    if database.engine.dialect.name == "postgresql":
        event.listen(database.engine, "connect", limit_idle_transactions)
    return database
