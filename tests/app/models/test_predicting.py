import csv
import io
import json

import numpy as np

from ontonet.compiled.predicting import CompiledNetwork
from ontonet.model import Model
from ontonet_service.models import express
from tests.app.jobs.caller import until
from tests.app.samples import as_csv, customers, fitted, refusal, send_file, sqlite_only, stored_model

CSV = {"Accept": "text/csv"}


def address(client, target="churn"):
    return f"/api/v1/models/{stored_model(client, target)}/predict"


def records(reply):
    return list(csv.DictReader(io.StringIO(reply.raise_for_status().text)))


def test_json_files_and_single_rows_all_get_the_librarys_predictions(client):
    url, rows = address(client), customers(100, seed=1)
    expected = fitted("churn").answer(rows)
    for reply in (client.post(url, json={"rows": rows}), send_file(client, url, as_csv(rows, delimiter=";"))):
        assert reply.json()["predictions"] == expected.predictions.tolist()
        assert (reply.json()["classes"], reply.json()["warnings"]) == (["=yes", "no"], [])
        np.testing.assert_allclose(reply.json()["probabilities"], expected.probabilities, atol=1e-12)
    single = client.post(url, json={"rows": rows[:1]})
    np.testing.assert_allclose(single.json()["probabilities"], expected.probabilities[:1], atol=1e-12)
    assert single.headers["X-Model-ID"] in url


@sqlite_only
def test_a_csv_reply_keeps_columns_and_none_of_its_text_is_a_formula(client):
    url, rows = address(client), customers(40)
    expected = fitted("churn").answer(rows)
    asked = {"params": {"keep": ["account", "city"]}, "headers": CSV}
    for reply in (
        send_file(client, url, as_csv(rows), **asked),
        client.post(url, json={"rows": rows}, **asked),
    ):
        table = records(reply)
        assert list(table[0]) == ["account", "city", "prediction", "probability_=yes", "probability_no"]
        assert [row["account"] for row in table] == [row["account"] for row in rows]
        assert {row["city"] for row in table} == {"Oslo", "Zürich", "'=1+1", 'O"Hara, CA'}
        assert {row["prediction"] for row in table} == {"'=yes", "no"}
        np.testing.assert_allclose(
            [float(row["probability_no"]) for row in table], expected.probabilities[:, 1]
        )


@sqlite_only
def test_a_json_reply_keeps_columns_too(client):
    reply = send_file(client, address(client), as_csv(customers(2)), params={"keep": "account"})
    assert reply.json()["kept"] == {"account": ["00000", "00001"]}
    rows = [customers(1)[0] | {"account": 10**30}]
    reply = client.post(address(client), json={"rows": rows}, params={"keep": "account"})
    assert reply.json()["kept"] == {"account": [10**30]}


@sqlite_only
def test_intervals_are_the_librarys_for_the_coverage_asked(client):
    url, rows = address(client, "spend"), customers(100, seed=1)
    reply = client.post(url, json={"rows": rows}, params={"coverage": 0.8}).json()
    np.testing.assert_allclose(
        np.c_[reply["lower"], reply["upper"]], fitted("spend").predict_interval(rows, 0.8)
    )
    table = records(client.post(url, json={"rows": rows[:1]}, params={"coverage": 0.8}, headers=CSV))
    assert list(table[0]) == ["prediction", "lower", "upper"]


@sqlite_only
def test_warnings_name_the_column_in_json_and_in_a_csv_replys_header(client):
    url, body = address(client), {"rows": [customers(1)[0] | {"city": "東京\r\nX-Other: 1"}]}
    (warning,) = client.post(url, json=body).json()["warnings"]
    assert "'city'" in warning
    assert json.loads(client.post(url, json=body, headers=CSV).headers["X-Warnings"]) == [warning]


@sqlite_only
def test_unusable_rows_are_refused_with_their_cause(client):
    url, (row,) = address(client), customers(1)
    for cause, reply in {
        "'age'": client.post(url, json={"rows": [{"income": 1, "city": "Oslo"}]}),
        "'old'": client.post(url, json={"rows": [row | {"age": "old"}]}),
        "'city'": client.post(url, json={"rows": [row | {"city": ["Oslo"]}]}),
        "rows": client.post(url, json=row),
        "Invalid JSON": client.post(url, content=as_csv([row])),
        "'acount'": send_file(client, url, as_csv([row]), params={"keep": "acount"}),
        "predicts classes": client.post(url, json={"rows": [row]}, params={"coverage": 0.9}),
    }.items():
        assert cause in refusal(reply, 422)


@sqlite_only
def test_a_busy_model_moves_onto_compiled_kernels_and_answers_the_same(client, monkeypatch):
    monkeypatch.setattr(express, "BUSY_REQUESTS", 3)
    answer, networks = Model.answer, []
    monkeypatch.setattr(
        Model, "answer", lambda model, rows: networks.append(model.network) or answer(model, rows)
    )
    url, body = address(client), {"rows": [*customers(5, seed=1), customers(1)[0] | {"city": "Bern"}]}
    first = client.post(url, json=body).json()

    def compiled_reply():
        reply = client.post(url, json=body).json()
        return sum(isinstance(each, CompiledNetwork) for each in networks) > 2 and reply

    later = until(compiled_reply)
    assert not isinstance(networks[0], CompiledNetwork)
    np.testing.assert_allclose(later.pop("probabilities"), first.pop("probabilities"), atol=1e-12)
    assert later == first
