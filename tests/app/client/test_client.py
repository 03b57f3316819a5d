import datetime
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ontonet import InputWarning, OntoClassifier
from ontonet.tables import Table, describe
from ontonet_service.client import Client, ClientError, Refused, Round, StateChange
from ontonet_service.settings import Settings
from tests.app.processes import served
from tests.app.samples import as_csv, customers, fitted

QUICK = {"include": ["age", "income", "city"], "max_nodes": 3, "effort": "fast", "random_state": np.int64(0)}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    database_url = f"sqlite:///{tmp_path_factory.mktemp('client')}/ontonet.db"
    with served(Settings(database_url=database_url, slots=1)) as url, Client(url) as client:
        yield client


def test_a_frame_becomes_the_estimator_that_a_local_fit_gives(client):
    frame = pd.DataFrame(customers())
    job = client.train(client.upload(frame), "churn", **QUICK)
    events = list(client.events(job))
    estimator = client.download(job)
    assert isinstance(estimator, OntoClassifier)
    assert estimator.predict_proba(frame) == pytest.approx(fitted("churn").predict_proba(frame))
    assert [dict(event) for event in events if isinstance(event, Round)] == estimator.history_
    assert [each.state for each in events if isinstance(each, StateChange)] == [
        "queued",
        "running",
        "succeeded",
    ]
    assert client.wait(job, timeout=0).n_nodes == client.model(job).n_nodes == estimator.n_nodes_


def test_a_comparison_takes_the_arguments_of_the_librarys(client):
    job = client.wait(client.compare("iris", "species", sizes=[0, 1], folds=2, effort="fast"), timeout=120)
    assert (job.n_runs, {entry["max_nodes"] for entry in job.leaderboard["entries"]}) == (5, {0, 1})


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_arrives_with_its_values_and_kinds(client, library):
    frame = library.DataFrame(
        {
            "exact": [0.1 + 0.2, 1e-300, None, 1 / 3],
            "count": [1, 2, 2, 2**60],
            "zip": ["02134", None, "02134", "10001"],
            "a:b, c.d": ["NA", "=1+1", "NA", "ü\n"],
            "flag": [True, False, None, True],
            "day": [datetime.datetime(2024, 2, 1, 3), None, datetime.datetime(2020, 1, 2), None],
        }
    )
    if library is pd:
        frame = frame.assign(
            grade=pd.Categorical([1, 2, 2, None]), gappy=pd.array([1, None, 3, 3]), mixed=[1, "x", None, "x"]
        )
    expected, dataset = describe(Table.from_frame(frame)), client.upload(frame, name="awkward")
    assert (dataset.name, [dict(column) for column in dataset.columns]) == ("awkward", expected["columns"])
    assert [row | {"mixed": 0} for row in dataset.preview] == [
        row | {"mixed": 0} for row in expected["preview"]
    ]


def test_a_file_is_read_with_the_overrides(client, tmp_path):
    (path := tmp_path / "sizes.csv").write_text("1;2\n3;-999\n")
    dataset = client.upload(path, header=True, missing=["-999"], kinds={"1": "categorical"})
    assert (dataset.name, dataset.columns[0].kind, dataset.columns[1].n_missing) == (
        "sizes.csv",
        "categorical",
        1,
    )


def test_rows_frames_and_files_get_the_models_own_predictions(client, tmp_path):
    model, rows = fitted("spend"), customers(30, seed=1)
    stored = client.upload_model(model)
    (path := tmp_path / "new.csv").write_bytes(as_csv(rows))
    for data in (rows, pd.DataFrame(rows), pd.DataFrame(rows).to_dict("records"), pl.DataFrame(rows), path):
        answer = client.predict(stored, data, coverage=0.8, keep=["account"])
        assert answer.predictions == pytest.approx(model.predict(rows), rel=1e-12)
        assert answer.lower == pytest.approx(model.predict_interval(rows, 0.8)[:, 0])
        assert answer.kept == {"account": [row["account"] for row in rows]}
    with pytest.warns(InputWarning, match="'city'"):
        client.predict(stored, [rows[0] | {"city": "Atlantis"}])


def test_a_named_model_is_scored_explained_and_exported(client):
    model, rows = fitted("spend"), customers(30, seed=1)
    assert client.promote(client.upload_model(model), "shop").version == 1
    scores = client.evaluate("shop", client.upload(rows))["metrics"]["model"]
    assert scores == pytest.approx(model.evaluate(rows)["metrics"]["model"])
    assert client.explain("shop", rows[:1])["rows"][0]["prediction"] == pytest.approx(model.predict(rows)[0])
    assert client.export("shop", "sql", "postgres").decode() == model.export("sql", "postgres")


def test_a_listing_crosses_pages_and_loses_what_is_deleted(client, monkeypatch):
    monkeypatch.setattr("ontonet_service.client.client.PAGE", 2)
    before = [each.id for each in client.datasets()]
    first, second, third, fourth = (client.upload(customers(5)) for _ in range(4))
    client.delete(second)
    assert [each.id for each in client.datasets()] == [fourth.id, third.id, first.id, *before]


def test_a_refusal_carries_the_servers_message(client):
    with pytest.raises(Refused, match="Did you mean 'species'") as refusal:
        client.train("iris", "speices")
    assert (refusal.value.status, bool(refusal.value.request_id)) == (422, True)
    for call in (
        client.job,
        client.wait,
        lambda id: list(client.events(id)),
        partial(client.export, format="c"),
    ):
        with pytest.raises(Refused, match=r"no\?such"):
            call("no?such")


@pytest.mark.parametrize("id", ["", "..", "a/cancel"])
def test_an_id_cannot_address_another_call(client, id):
    with pytest.raises(ClientError, match="is not an id"):
        client.job(id)


def test_importing_the_client_imports_no_server_and_no_numerics():
    code = "import sys, ontonet_service.client; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"fastapi", "sqlalchemy", "dbos", "numpy"} & set(modules)
