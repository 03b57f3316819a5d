import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from ontonet_service.logs import JsonFormatter
from ontonet_service.worker.slots import Slot
from tests.app.jobs.caller import until
from tests.app.samples import refusal, sqlite_only


@sqlite_only
def test_each_request_is_logged_as_json_under_the_id_in_its_reply(client, caplog):
    caplog.set_level(logging.INFO, "ontonet_service.requests")
    caplog.handler.setFormatter(JsonFormatter())
    made = client.get("/api/v1/datasets/a%0Ab", headers={"X-Request-ID": "not an id"})
    given = client.get("/healthz", headers={"X-Request-ID": "proxy-17"})
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    assert [(line["request_id"], line["path"], line["status"]) for line in lines] == [
        (made.headers["X-Request-ID"], "/api/v1/datasets/a\nb", 404),
        ("proxy-17", "/healthz", 200),
    ]
    assert made.headers["X-Request-ID"] != "not an id"
    assert given.headers["X-Request-ID"] == "proxy-17"


def test_metrics_count_requests_by_operation_and_not_by_path(client):
    for id in "abc":
        client.get(f"/api/v1/datasets/{id}")
    counts = [
        (sample.labels, sample.value)
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
        if sample.name == "ontonet_http_request_seconds_count"
    ]
    assert counts == [({"operation": "get_dataset", "status": "404"}, 3)]


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_the_service_is_unready_while_postgres_is_down_and_recovers_by_itself(client, postgres):
    client.get("/healthz").raise_for_status()
    with postgres.down():
        assert "database" in refusal(client.get("/healthz"), 503)
        refusal(client.get("/api/v1/datasets"), 503)
    assert client.get("/healthz").json() == {"status": "ready"}


@sqlite_only
def test_a_server_whose_slots_cannot_start_is_unready(start_service, monkeypatch):
    def fail(_):
        raise OSError("Cannot allocate memory")

    monkeypatch.setattr(Slot, "_fork", fail)
    client = start_service(slots=1)

    until(lambda: not client.get("/healthz").is_success, timeout=60)
    assert "takes no more jobs" in refusal(client.get("/healthz"), 503)
