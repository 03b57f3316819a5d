import gzip
import json

import httpx2
import pytest

from tests.app.processes import served
from tests.app.samples import as_csv, customers, refusal, send_file, sqlite_only, stored_model

pytestmark = sqlite_only

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("limit", "value"),
    [("max_upload_bytes", 2000), ("max_decompressed_bytes", 9000), ("max_rows", 299), ("max_columns", 5)],
)
def test_a_table_over_a_limit_is_refused_with_that_limit(start_service, limit, value):
    client = start_service(**{limit: value})
    assert f"{value:,}" in refusal(
        send_file(client, "/api/v1/datasets", gzip.compress(as_csv(customers()))), 413
    )
    assert client.get("/api/v1/datasets").json()["items"] == []


def test_only_tables_get_the_upload_limit(start_service):
    client = start_service(max_json_bytes="1kB")
    table = as_csv(customers())
    assert send_file(client, "/api/v1/datasets", table).status_code == 201
    for path in ("/api/v1/jobs", "/api/v1/models"):
        assert "ONTONET_MAX_JSON_BYTES" in refusal(send_file(client, path, table), 413)


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(settings):
    with served(settings.model_copy(update={"max_json_bytes": 1000})) as url:
        reply = httpx2.post(
            f"{url}/api/v1/jobs", content=iter([b" " * 600] * 2), headers=JSON, trust_env=False, timeout=60
        )
    assert "1,000 bytes" in refusal(reply, 413)


def test_deep_nesting_is_refused_but_brackets_in_text_are_not(client):
    predict = f"/api/v1/models/{stored_model(client)}/predict"
    for path in ("/api/v1/jobs", predict):
        assert "32 levels" in refusal(client.post(path, content="[" * 100_000, headers=JSON), 413)
    assert "32 levels" in refusal(send_file(client, "/api/v1/models", "[" * 100_000), 413)
    rows = [row | {"a": "\\", "b": '"' + "[{" * 50} for row in customers(50)]
    assert client.post(predict, content=json.dumps({"rows": rows}), headers=JSON).status_code == 200


def test_the_row_limit_holds_for_predictions_too(start_service):
    client = start_service(max_rows=3)
    predict = f"/api/v1/models/{stored_model(client)}/predict"
    assert "ONTONET_MAX_ROWS" in refusal(client.post(predict, json={"rows": customers(4)}), 413)
    refusal(send_file(client, predict, as_csv(customers(4))), 413)
