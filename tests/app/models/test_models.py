import json
import pickle
import runpy

import numpy as np
import pytest

from ontonet.export import FORMATS
from tests.app.samples import customers, fitted, refusal, send_file, sqlite_only, stored_dataset, stored_model

MODELS = "/api/v1/models"


def test_an_uploaded_model_is_listed_described_and_given_back(client):
    id, model = stored_model(client), fitted("churn")
    (listed,) = client.get(MODELS).json()["items"]
    assert (listed["id"], listed["n_nodes"], listed["metrics"]) == (id, model.n_nodes_, model.metrics)
    assert client.get(f"{MODELS}/{id}").json().items() > listed.items()
    assert client.get(f"{MODELS}/{id}/export", params={"format": "json"}).json() == json.loads(
        model.to_json()
    )


def test_every_server_stops_serving_a_model_the_moment_it_is_deleted(start_service):
    one, other = start_service(), start_service()
    url = f"{MODELS}/{stored_model(one)}"
    other.post(f"{url}/predict", json={"rows": customers(1)}).raise_for_status()
    assert one.delete(url).status_code == 204
    refusal(other.post(f"{url}/predict", json={"rows": customers(1)}), 404)
    refusal(other.delete(url), 404)


@sqlite_only
def test_files_that_are_not_whole_models_are_refused(client):
    text = fitted("churn").to_json()
    for content in (
        b"",
        b"{}",
        text[:-20],
        pickle.dumps({"a": 1}),
        json.dumps(json.loads(text) | {"network": {}}),
    ):
        refusal(send_file(client, MODELS, content), 422)
    assert client.get(MODELS).json()["items"] == []


@sqlite_only
def test_a_model_over_the_node_limit_is_refused(start_service):
    model = fitted("spend")
    assert model.n_nodes_ > 1
    client = start_service(max_nodes=model.n_nodes_ - 1)
    assert "ONTONET_MAX_NODES" in refusal(send_file(client, MODELS, model.to_json()), 413)


def test_a_model_is_scored_on_another_dataset(client):
    rows = customers(seed=1)
    url = f"{MODELS}/{stored_model(client, 'spend')}/evaluate"
    errors = fitted("spend").answer(rows).predictions - [row["spend"] for row in rows]
    scores = client.post(url, json={"dataset_id": stored_dataset(client, rows)}).json()
    assert scores["metrics"]["model"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    refusal(client.post(url, json={"dataset_id": "iris"}), 422)


@sqlite_only
def test_each_export_is_a_download_and_the_python_one_predicts(client, tmp_path):
    url = f"{MODELS}/{stored_model(client, 'spend')}/export"
    for format in FORMATS:
        reply = client.get(url, params={"format": format}).raise_for_status()
        assert reply.headers["Content-Disposition"].startswith("attachment;")
        (tmp_path / format).write_bytes(reply.content)
    (row,) = customers(1)
    expected = fitted("spend").answer([row]).predictions[0]
    assert runpy.run_path(tmp_path / "python")["predict"](row) == pytest.approx(expected)
    postgres = client.get(url, params={"format": "sql", "dialect": "postgres"})
    assert postgres.text == fitted("spend").export("sql", "postgres")
    assert "cobol" in refusal(client.get(url, params={"format": "cobol"}), 422)


@sqlite_only
def test_explanations_find_the_column_that_matters_and_add_up(client):
    url = f"{MODELS}/{stored_model(client, 'spend')}"
    elsewhere = {"dataset_id": stored_dataset(client, customers(seed=1))}
    for query in ({}, elsewhere):
        assert client.get(f"{url}/importances", params=query).json()["columns"][0]["column"] == "age"
    assert "age" in client.get(f"{url}/description").json()["nodes"][0]["columns"]

    curve = client.get(f"{url}/partial-dependence", params={"column": "age"}).json()
    assert 40 < curve["values"][np.argmax(curve["predictions"])] < 60
    assert "'height'" in refusal(client.get(f"{url}/partial-dependence", params={"column": "height"}), 422)

    explanation = client.post(f"{url}/explain", json={"rows": customers(1)}).json()
    (row,) = explanation["rows"]
    total = explanation["base"][0] + sum(column["effect"][0] for column in row["columns"])
    assert total == pytest.approx(fitted("spend").answer(customers(1)).predictions[0])
    assert "20" in refusal(client.post(f"{url}/explain", json={"rows": customers(21)}), 422)
