import pytest

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet.tables.reading import read_table
from tests.app.jobs.caller import ENDLESS, ENDLESS_ROWS, make_csv, until

INPUTS = {"include": ["a", "b", "c"]}


@pytest.fixture(scope="module")
def dataset(api):
    return api.upload()


@pytest.fixture(scope="module")
def large(api):
    return api.upload(ENDLESS_ROWS)


@pytest.fixture(scope="module")
def trained(api, dataset):
    return api.success(api.submit(dataset, **INPUTS))


def test_a_job_gives_the_model_that_python_gives_with_its_seed(api, trained, tmp_path):
    (tmp_path / "table.csv").write_bytes(make_csv())
    options = TrainingOptions(random_state=trained["spec"]["random_state"], **INPUTS)
    model = fit_table(read_table(tmp_path / "table.csv"), "y", options)

    assert api.network(trained) == model.network.to_dict()
    assert trained["metrics"] == model.metrics
    assert trained["metrics"]["model"]["rmse"] < trained["metrics"]["linear_baseline"]["rmse"]
    assert (trained["history"], trained["stop_reason"]) == (model.history_, model.stop_reason)
    assert api.runs(trained["id"])[0]["history"] == model.history_


def test_events_tell_the_whole_story_and_resume_after_any_id(api, trained):
    events = api.events(trained["id"])

    assert [event["id"] for event in events] == list(range(1, len(events) + 1))
    assert [event["state"] for event in events if event["type"] == "state"] == [
        "queued",
        "running",
        "succeeded",
    ]
    assert [event["round"] for event in events if event["type"] == "round"] == [
        round["round"] for round in trained["history"]
    ]
    assert events[-1]["model_id"] == trained["model_id"]
    assert api.events(trained["id"], after=3) == events[3:]
    last = {"Last-Event-ID": str(len(events))}
    assert api.send("GET", f"jobs/{trained['id']}/events", headers=last).status_code == 204


def test_a_stream_follows_a_job_to_its_end(api, dataset):
    assert api.events(api.submit(dataset, effort="fast"))[-1]["state"] == "succeeded"


def test_a_finished_job_ignores_cancel_and_stop(api, trained):
    assert api.post(f"jobs/{trained['id']}/cancel") == api.post(f"jobs/{trained['id']}/stop") == trained


def test_a_smaller_network_becomes_a_model_of_its_own(api, trained):
    size = trained["sizes"][1]
    taken = api.post(f"jobs/{trained['id']}/sizes/1/model")
    reply = api.post(f"models/{taken['id']}/predict", json={"rows": [{"a": 1, "b": 0, "c": 0}]})

    assert 0 < taken["n_nodes"] == size["n_nodes"] < trained["n_nodes"]
    assert len(reply["predictions"]) == 1
    assert api.send("POST", f"jobs/{trained['id']}/sizes/{len(trained['sizes'])}/model").status_code == 404


def test_a_stored_model_grows_further_into_a_new_one(api, dataset):
    small = api.success(api.submit(dataset, max_nodes=2, **INPUTS))
    grown = api.success(api.submit(api.upload(seed=1), start_model_id=small["model_id"]))

    assert grown["history"][0]["n_nodes"] == small["n_nodes"] < grown["n_nodes"]
    assert api.get(f"models/{small['model_id']}")["n_nodes"] == small["n_nodes"]


def test_scores_can_come_from_a_separate_dataset(api, dataset, trained):
    job = api.success(api.submit(dataset, validation_dataset_id=api.upload(seed=2), **INPUTS))

    assert job["metrics"]["method"] != trained["metrics"]["method"]
    assert job["metrics"]["constant_baseline"] != trained["metrics"]["constant_baseline"]


def test_a_model_outlives_its_job_and_its_dataset(api):
    dataset = api.upload(100, seed=3)
    job = api.success(api.submit(dataset, **INPUTS))

    assert api.send("DELETE", f"datasets/{dataset}").status_code == 204
    assert api.send("DELETE", f"jobs/{job['id']}").status_code == 204
    assert api.post(f"models/{job['model_id']}/predict", json={"rows": [{"a": 1, "b": 0, "c": 0}]})


def test_a_job_outlives_its_model(api, dataset):
    job = api.success(api.submit(dataset, effort="fast"))

    assert api.send("DELETE", f"models/{job['model_id']}").status_code == 204
    assert api.job(job["id"]) == {**job, "model_id": None}
    assert api.send("POST", f"jobs/{job['id']}/sizes/0/model").status_code == 409


def test_cancelling_frees_the_slot_and_leaves_no_model(api, dataset, large):
    job = api.growing(api.submit(large, **ENDLESS))
    assert [worker["job_ids"] for worker in api.workers()] == [[job]]

    assert api.post(f"jobs/{job}/cancel")["state"] == "cancelled"
    api.success(api.submit(dataset, effort="fast"))
    assert (api.job(job)["model_id"], api.runs(job)[0]["state"]) == (None, "cancelled")
    assert api.events(job)[-1]["state"] == "cancelled"


def test_a_long_job_gives_way_to_a_short_one_and_can_be_stopped_early(api, dataset, large):
    long = api.growing(api.submit(large, **ENDLESS))
    api.success(api.submit(dataset, effort="fast"))
    assert api.job(long)["state"] == "running"

    api.post(f"jobs/{long}/stop")
    job = api.success(long)
    assert (job["stop_reason"], api.runs(long)[0]["attempt"]) == ("stopped", 2)
    assert job["n_nodes"] > 0


def test_a_comparison_ranks_its_settings_and_refits_the_winner(api, dataset):
    comparison = {"pools": [["tanh"], ["gaussian"]], "sizes": [1, 8], "folds": 2}
    job = api.success(api.submit(dataset, kind="compare", comparison=comparison, effort="fast", **INPUTS))
    *trials, refit = api.runs(job["id"])

    assert len(job["leaderboard"]["entries"]) == 4
    assert [(run["state"], run["attempt"]) for run in trials] == [("succeeded", 1)] * 8
    assert refit["history"] == job["history"]
    assert job["leaderboard"]["winner"]["options"]["max_nodes"] == 8
    assert 1 < job["n_nodes"] <= 8


def test_a_large_comparison_gives_way_and_can_be_stopped_early(api, dataset):
    comparison = {"sizes": list(range(1, 51)), "folds": 10}
    long = api.submit(api.upload(1000), kind="compare", comparison=comparison, effort="fast")
    until(lambda: api.job(long)["n_finished_runs"] >= 10)
    api.success(api.submit(dataset, effort="fast"))

    api.post(f"jobs/{long}/stop")
    job = api.success(long)
    states = [run["state"] for run in api.runs(long)[:-1]]
    assert 1 <= len(job["leaderboard"]["entries"]) == states.count("succeeded") // 10 < 25
    assert set(states) == {"succeeded", "cancelled"}
    assert "of 500 trials" in job["warnings"][0]
