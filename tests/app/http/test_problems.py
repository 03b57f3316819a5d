import errno

import pytest
from sqlalchemy import event

from ontonet_service.http import multipart
from tests.app.samples import as_csv, customers, refusal, send_file, sqlite_only, stored_dataset


@sqlite_only
def test_bad_requests_name_the_field_at_fault(client):
    reply = client.get("/api/v1/datasets", params={"limit": 0})
    assert refusal(reply, 422).startswith("limit: ")
    assert [fault["field"] for fault in reply.json()["errors"]] == ["limit"]
    malformed = client.put("/api/v1/names/a", content="{", headers={"Content-Type": "application/json"})
    assert "Invalid JSON" in refusal(malformed, 422)
    assert "Content-Type" in refusal(client.put("/api/v1/names/a", content='{"model_id": "a"}'), 422)
    refusal(client.get("/nowhere"), 404)
    refusal(client.patch("/api/v1/datasets"), 405)


def test_text_that_a_database_cannot_hold_is_simply_not_found(client):
    refusal(client.get("/api/v1/datasets/%00"), 404)
    lone_surrogate = rb'{"model_id": "\ud800"}'
    reply = client.put(
        "/api/v1/names/a", content=lone_surrogate, headers={"Content-Type": "application/json"}
    )
    assert reply.status_code in (404, 422)


@sqlite_only
def test_a_full_database_gives_a_clear_error_and_loses_nothing(client):
    kept = stored_dataset(client)
    engine = client.app.state.service.database.engine

    def forbid_growth(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    event.listen(engine, "checkout", forbid_growth)
    assert "disk is full" in refusal(send_file(client, "/api/v1/datasets", as_csv(customers(5000))), 507)
    event.remove(engine, "checkout", forbid_growth)
    engine.dispose()

    assert [item["id"] for item in client.get("/api/v1/datasets").json()["items"]] == [kept]
    stored_dataset(client, customers(5000))
    with engine.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


@sqlite_only
@pytest.mark.parametrize(("code", "status"), [(errno.ENOSPC, 507), (errno.EIO, 500)])
def test_a_failure_while_spooling_is_answered_without_its_details(client, monkeypatch, code, status):
    def fail(*_):
        raise OSError(code, "a detail for the log")

    monkeypatch.setattr(multipart._Receiver, "_write", fail)
    reply = send_file(client, "/api/v1/datasets", as_csv(customers()))
    assert "a detail" not in refusal(reply, status)
    assert reply.headers["X-Request-ID"]
