"""Figures for Prometheus. They are read from the database, so any server reports all the workers' work."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from ontonet_service.database import Database, utcnow
from ontonet_service.jobs.records import JobRecord, RunRecord, State
from ontonet_service.worker.records import live_workers


class JobCollector(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        oldest = select(JobRecord.created_at).filter_by(state="queued").order_by(JobRecord.id).limit(1)
        with self._database.transaction() as session:
            counts = dict(
                session.execute(select(JobRecord.state, func.count()).group_by(JobRecord.state)).all()
            )
            queued_since = session.scalar(oldest)
            n_running = session.scalars(select(func.count()).where(RunRecord.state == "running")).one()
            workers = live_workers(session)

        jobs = GaugeMetricFamily("ontonet_jobs", "Stored jobs.", labels=["state"])
        for state in get_args(State):
            jobs.add_metric([state], counts.get(state, 0))
        yield jobs
        wait = (utcnow() - queued_since).total_seconds() if queued_since else 0
        yield GaugeMetricFamily("ontonet_queue_wait_seconds", "The age of the oldest queued job.", wait)
        yield GaugeMetricFamily("ontonet_running_runs", "Fits in progress.", n_running)
        yield GaugeMetricFamily("ontonet_workers", "Live workers.", len(workers))
        yield GaugeMetricFamily("ontonet_slots", "Their slots.", sum(worker.slots for worker in workers))
