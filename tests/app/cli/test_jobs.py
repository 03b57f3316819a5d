import json

import pytest

from ontonet import load
from ontonet_service.client import Client
from ontonet_service.settings import Settings
from tests.app.jobs.caller import ENDLESS_ROWS, make_csv, until
from tests.app.processes import served
from tests.postgres import free_port

KEY = "a key for these tests"
SMALL = "customers.csv -t spend --exclude churn --effort fast --random-state 0"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    database_url = f"sqlite:///{tmp_path_factory.mktemp('cli')}/ontonet.db"
    with served(Settings(database_url=database_url, slots=1, api_key=KEY)) as url:
        yield url


@pytest.fixture(autouse=True)
def environment(url, monkeypatch):
    monkeypatch.setenv("ONTONET_URL", url)
    monkeypatch.setenv("ONTONET_API_KEY", KEY)


def test_a_job_is_submitted_followed_and_listed(ontonet):
    (job_id,) = ontonet(f"submit {SMALL} --max-nodes 3 --kinds income=text").out.split()
    status, out, err = ontonet(f"follow {job_id} --out m.json")
    model = load("m.json")
    assert (status, err.count("round ")) == (0, len(model.history))
    assert f"A regressor of spend, with {model.n_nodes_} node" in out
    assert (model.options["max_nodes"], list(model.encoder.kinds)) == (3, ["age", "city"])
    assert ontonet("jobs").out.splitlines()[1].split()[3:7] == ["train", "succeeded", "spend", "rmse"]
    assert [job["id"] for job in ontonet("jobs --state succeeded --limit 1 --json").json()] == [job_id]


def test_an_option_of_comparisons_makes_the_job_one(ontonet):
    status, out, err = ontonet(f"submit {SMALL} --sizes 0,3 --folds 2 --follow")
    assert (status, out.splitlines()[1].split()[:4]) == (0, ["*", "default", "grow", "3"])
    assert "fit 4 of 4" in err


def test_a_stopped_job_has_a_model_and_following_a_cancelled_one_fails(ontonet, folder):
    (folder / "long.csv").write_bytes(make_csv(ENDLESS_ROWS))
    endless = "-t ripple --exclude y --validation none --max-nodes 20000 --json"
    first = ontonet(f"submit long.csv {endless}").json()
    second = ontonet(f"submit --dataset-id {first['dataset_id']} {endless}").json()["id"]
    assert ontonet(f"cancel {second}").out == f"Job {second}: cancelled\n"
    assert f"Job {second} was cancelled." in ontonet(f"follow {second} --out m.json").error()
    status, out, _ = ontonet(f"follow {second} --json")
    assert (status, json.loads(out)["state"]) == (1, "cancelled")
    assert not (folder / "m.json").exists()

    with Client() as client:
        until(lambda: client.job(first["id"]).state == "running")
    assert ontonet(f"stop {first['id']}").status == 0
    assert ontonet(f"follow {first['id']} --json").json()["stop_reason"] == "stopped"


def test_the_servers_reason_is_the_error(ontonet, monkeypatch):
    message = ontonet("submit customers.csv -t chrun").error()
    assert "Did you mean 'churn'?" in message
    assert "--dataset-id" in message
    assert "either a FILE or --dataset-id" in ontonet("submit -t churn").error(2)
    monkeypatch.delenv("ONTONET_API_KEY")
    assert "ONTONET_API_KEY" in ontonet("jobs").error()


def test_a_server_that_is_not_there_gives_exit_code_3(ontonet):
    url = f"http://127.0.0.1:{free_port()}"
    assert f"The server at {url} does not answer" in ontonet(f"jobs --url {url}").error(3)
