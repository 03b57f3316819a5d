"""Separate processes on one Postgres: each kind of failure on its own."""

import json
import signal

import psutil
import pytest

from tests.app.jobs.caller import ENDLESS, ENDLESS_ROWS, parse_events, until
from tests.app.worker.cluster import Cluster, fit_processes

pytestmark = pytest.mark.drill


@pytest.fixture
def cluster(postgres, tmp_path):
    with Cluster(postgres.create_database(), tmp_path, worker_timeout=3, turn_seconds=0.5) as cluster:
        cluster.start_server()
        yield cluster


@pytest.fixture
def endless(cluster):
    return lambda: cluster.api.growing(cluster.api.submit(cluster.api.upload(ENDLESS_ROWS), **ENDLESS), 4)


def stop_and_count_retries(api, job):
    """Check that the job is still growing, end it, and see that it made one model."""
    api.growing(job, len(api.runs(job)[0]["history"]) + 1)
    api.post(f"jobs/{job}/stop")
    model_id = api.success(job)["model_id"]
    assert [model["id"] for model in api.get("models")["items"] if model["job_id"] == job] == [model_id]
    return sum(event["type"] == "retry" for event in api.events(job))


def test_a_killed_workers_job_resumes_elsewhere_and_its_children_exit(cluster, endless):
    cluster.start_workers(2)
    job = endless()
    victim = cluster.holder(job)
    children = psutil.Process(victim.pid).children(recursive=True)
    victim.kill()

    until(lambda: cluster.holder(job) is not victim)
    assert stop_and_count_retries(cluster.api, job) == 1
    until(lambda: all(not child.is_running() or child.status() == "zombie" for child in children))


def test_a_frozen_worker_that_wakes_late_changes_nothing_and_rejoins(cluster, endless):
    cluster.start_workers(2)
    job = endless()
    sleeper = cluster.holder(job)
    sleeper.send_signal(signal.SIGSTOP)
    until(lambda: cluster.holder(job) is not sleeper)
    sleeper.send_signal(signal.SIGCONT)

    cluster.working(sleeper)
    cluster.api.success(cluster.api.submit(cluster.api.upload()))
    assert stop_and_count_retries(cluster.api, job) == 1


def test_a_restart_of_postgres_does_not_even_interrupt_a_fit(cluster, endless, postgres):
    cluster.start_workers(1)
    job = endless()
    with postgres.down():
        assert cluster.api.send("GET", f"jobs/{job}").status_code == 503
        until(lambda: "waiting for the database" in cluster.log.read_text())

    assert stop_and_count_retries(cluster.api, job) == 0
    cluster.api.success(cluster.api.submit(cluster.api.upload()))


def test_sigterm_hands_a_long_fit_over(cluster, endless):
    cluster.start_workers(2)
    job = endless()
    leaver = cluster.holder(job)
    leaver.terminate()

    assert leaver.wait(20) == 0
    assert len(cluster.api.workers()) == 1
    assert stop_and_count_retries(cluster.api, job) == 0
    lines = cluster.log.read_text().splitlines()
    assert job in [json.loads(line)["job_id"] for line in lines if "handed back" in line]


def test_sigterm_lets_a_short_fit_finish(cluster):
    worker = cluster.working(cluster.start("worker", ONTONET_TURN_SECONDS="3600", ONTONET_DRAIN_SECONDS="60"))
    (fit,) = fit_processes(worker.pid)
    fit.suspend()
    job = cluster.api.submit(cluster.api.upload())
    cluster.holder(job).terminate()
    until(lambda: "is leaving" in cluster.log.read_text())
    fit.resume()

    assert worker.wait(60) == 0
    assert cluster.api.job(job)["state"] == "succeeded"


def test_each_worker_fills_its_own_number_of_slots(cluster):
    workers = [*cluster.start_workers(1, slots=3), *cluster.start_workers(1, slots=1)]
    for worker in workers:
        for fit in fit_processes(worker.pid):
            fit.suspend()
    dataset = cluster.api.upload()
    for _ in range(6):
        cluster.api.submit(dataset)

    until(lambda: [len(worker["job_ids"]) for worker in cluster.api.workers()] == [3, 1])
    assert len(cluster.api.get("jobs", state="queued")["items"]) == 2


def test_rounds_arrive_while_the_fit_is_still_running(cluster):
    cluster.start_workers(1)
    job = cluster.api.submit(cluster.api.upload(ENDLESS_ROWS), **ENDLESS)
    with cluster.api.client.stream("GET", f"/api/v1/jobs/{job}/events") as reply:
        events = parse_events(reply.iter_lines())
        next(event for event in events if event["type"] == "round")
        assert cluster.api.post(f"jobs/{job}/cancel")["state"] == "cancelled"
        assert list(events)[-1]["state"] == "cancelled"
