"""A worker inside this process, whose fit processes really die."""

import json
import logging
import os
from contextlib import suppress

import psutil
from sqlalchemy import delete

from ontonet_service.datasets.records import DatasetRecord
from ontonet_service.logs import JsonFormatter
from ontonet_service.worker.ledger import MAX_CRASHES
from tests.app.jobs.caller import ENDLESS, ENDLESS_ROWS, RIPPLE, service, until
from tests.app.samples import sqlite_only
from tests.app.worker.cluster import fit_processes


def kill_fits():
    for process in fit_processes(os.getpid()):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_a_killed_fit_resumes_from_its_checkpoint_and_gives_the_same_model(database_url):
    with service(database_url, turn_seconds=0.01) as api:
        dataset, spec = api.upload(ENDLESS_ROWS), {**RIPPLE, "max_nodes": 250, "random_state": 0}
        undisturbed = api.success(api.submit(dataset, **spec))
        job = api.growing(api.submit(dataset, **spec))
        kill_fits()
        resumed = api.success(job)

        retries = [event for event in api.events(job) if event["type"] == "retry"]
        assert [(retry["cause"], retry["from_checkpoint"]) for retry in retries] == [
            ("its process died (SIGKILL)", True)
        ]
        assert api.network(resumed) == api.network(undisturbed)
        assert resumed["history"] == undisturbed["history"]


@sqlite_only
def test_a_job_that_keeps_killing_its_process_fails_and_the_queue_moves_on(database_url, caplog):
    caplog.set_level(logging.INFO)
    caplog.handler.setFormatter(JsonFormatter())
    with service(database_url, turn_seconds=3600) as api:
        dataset = api.upload(ENDLESS_ROWS)
        poison, innocent = api.submit(dataset, **ENDLESS), api.submit(api.upload(100))
        for attempt in range(1, MAX_CRASHES + 1):
            until(lambda attempt=attempt: api.runs(poison)[0]["attempt"] == attempt)
            kill_fits()

        assert (
            f"{MAX_CRASHES} times in a row; the last time, its process died" in api.outcome(poison)["error"]
        )
        api.success(innocent)
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert {line["job_id"] for line in lines if "cut off" in line["message"]} == {poison}


@sqlite_only
def test_a_fit_past_the_memory_limit_fails_at_once_and_names_the_setting(database_url):
    with service(database_url, max_fit_bytes="1MB") as api:
        job = api.outcome(api.submit(api.upload(ENDLESS_ROWS), **ENDLESS))

        assert "ONTONET_MAX_FIT_BYTES" in job["error"]
        assert api.runs(job["id"])[0]["attempt"] == 1


@sqlite_only
def test_a_job_whose_dataset_has_vanished_says_so(database_url, database):
    with service(database_url, slots=0) as api:
        job = api.submit(api.upload(100))
    with database.transaction() as session:
        session.execute(delete(DatasetRecord))

    with service(database_url) as api:
        assert "deleted before the job could use it" in api.outcome(job)["error"]


def test_a_job_that_a_stopping_server_hands_over_goes_on_after_the_restart(database_url):
    with service(database_url, turn_seconds=0.01) as api:
        job = api.growing(api.submit(api.upload(ENDLESS_ROWS), **ENDLESS))
    assert fit_processes(os.getpid()) == []

    with service(database_url) as api:
        api.growing(job, n_rounds=len(api.runs(job)[0]["history"]) + 1)
        api.post(f"jobs/{job}/cancel")
        assert "retry" not in [event["type"] for event in api.events(job)]
