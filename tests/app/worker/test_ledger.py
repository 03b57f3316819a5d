"""Late and repeated writes, played out step by step with no processes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from ontonet_service.jobs.lifecycle import lock_job
from ontonet_service.jobs.records import RunRecord
from ontonet_service.settings import Settings
from ontonet_service.worker.ledger import MAX_CRASHES, Ledger, Superseded
from ontonet_service.worker.messages import Failed, Succeeded
from ontonet_service.worker.worker import connect_worker
from tests.app.jobs.caller import Caller, until


@pytest.fixture
def api(client):
    return Caller(client)


@pytest.fixture
def ledger(database):
    return Ledger(database, "worker")


@pytest.fixture
def begin(database, ledger):
    def begin(job_id, run=0):
        with database.transaction() as session:
            ticket = session.get(RunRecord, (job_id, run)).ticket
        return ledger.begin(job_id, ticket, None)

    return begin


def test_only_the_latest_attempt_may_write_and_no_round_is_published_twice(api, ledger, begin):
    job = api.submit(api.upload(50))
    late = begin(job)
    ledger.report(late, [{"round": 0}], b"state")
    ledger.report(late, [{"round": 1}], None)
    latest = begin(job)

    assert latest.checkpoint == b"state"
    with pytest.raises(Superseded):
        ledger.report(late, [], b"stale")
    with pytest.raises(Superseded):
        ledger.hand_back(late, 1)
    with pytest.raises(Superseded):
        ledger.finish(late, [], Failed("late"))
    ledger.finish(latest, [{"round": 1}, {"round": 2}], Failed("latest"))
    with pytest.raises(Superseded):
        ledger.finish(latest, [], Failed("repeated"))
    assert api.job(job)["error"] == "latest"
    assert [each["round"] for each in api.events(job) if each["type"] == "round"] == [0, 1, 2]


def test_crashes_end_a_job_only_if_it_makes_no_progress_between_them(api, ledger, begin):
    job = api.submit(api.upload(50))
    for _ in range(2 * MAX_CRASHES):
        ledger.report(begin(job), [], b"progress")
    attempts = [begin(job) for _ in range(MAX_CRASHES)]

    assert [attempt is None for attempt in attempts] == [False] * (MAX_CRASHES - 1) + [True]
    assert "its worker stopped answering" in api.job(job)["error"]


def test_a_comparison_fails_only_if_every_setting_does(api, ledger, begin):
    dataset, spec = api.upload(50), {"kind": "compare", "comparison": {"sizes": [1, 2], "folds": 2}}
    partly, wholly = api.submit(dataset, **spec), api.submit(dataset, **spec)
    for run in range(4):
        ledger.finish(begin(partly, run), [], Succeeded({"run": run}) if run else Failed("no memory"))
        ledger.finish(begin(wholly, run), [], Failed("no memory"))

    refit = ledger.inputs(begin(partly, 4), set())
    assert [result["run"] for result in refit.trial_results] == [2, 3]
    assert api.job(wholly)["error"] == "Every setting failed. The first failure: no memory"


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_write_to_a_full_disk_waits_for_room(api, database, ledger, begin, caplog):
    job = api.submit(api.upload(50))
    attempt, pages = begin(job), 1  # SQLite then refuses to grow, as it does on a full disk
    event.listen(
        database.engine, "checkout", lambda file, *_: file.execute(f"PRAGMA max_page_count = {pages}")
    )

    with ThreadPoolExecutor() as thread:
        written = thread.submit(ledger.report, attempt, [], bytes(10**6))
        try:
            until(lambda: "disk is full" in caplog.text, timeout=10)
        finally:
            pages = 10**6
        written.result()
    assert begin(job).checkpoint == bytes(10**6)


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_a_worker_that_freezes_in_a_transaction_loses_its_lock(api, database_url):
    job = api.submit(api.upload(50))
    frozen = connect_worker(Settings(database_url=database_url, worker_timeout=1))

    with closing(frozen), Session(frozen.engine) as session:
        lock_job(session, job)
        assert api.post(f"jobs/{job}/cancel")["state"] == "cancelled"
        with pytest.raises(DBAPIError) as waking:
            session.commit()
    assert waking.value.connection_invalidated
