from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.app.jobs.caller import service


@pytest.fixture(scope="module")
def dataset(idle):
    return idle.upload(100)


def test_an_accepted_job_has_its_task_and_a_seed(idle, dataset):
    reply = idle.send("POST", "jobs", json={"dataset_id": dataset, "target": "label"})
    job = idle.client.get(reply.url.join(reply.headers["Location"])).json()

    assert (reply.status_code, job["id"], job["state"]) == (202, reply.json()["id"], "queued")
    assert job["spec"]["task"] == "classification"
    assert isinstance(job["spec"]["random_state"], int)
    assert idle.job(idle.submit(dataset, random_state=0))["spec"]["random_state"] == 0


@pytest.mark.parametrize(
    ("spec", "status", "words"),
    [
        ({"target": "price"}, 422, ["price"]),
        ({"dataset_id": "gone"}, 404, ["dataset", "gone"]),
        ({"validation_dataset_id": "gone"}, 404, ["dataset", "gone"]),
        ({"start_model_id": "gone"}, 404, ["model", "gone"]),
        ({"max_node": 3}, 422, ["max_node"]),
        ({"pool": ["sigmoidal-ish"]}, 422, ["pool", "sigmoidal-ish"]),
        ({"exclude": ["d"]}, 422, ["'d'"]),
        ({"task": "classification", "loss": "huber"}, 422, ["huber", "classification"]),
        ({"comparison": {"sizes": [1, 2]}}, 422, ["comparison", "train"]),
        ({"kind": "compare", "start_model_id": "any"}, 422, ["start_model_id", "compare"]),
        ({"max_nodes": 101}, 422, ["max_nodes", "101", "100"]),
        ({"strategy": "elm", "node_counts": {"tanh": 60, "gaussian": 60}}, 422, ["node_counts", "120"]),
        ({"kind": "compare", "comparison": {"sizes": [1, None, 500]}}, 422, ["sizes", "500"]),
        ({"kind": "compare", "comparison": {"sizes": [1, 2, 3, 4], "folds": 5}}, 422, ["21 runs", "20"]),
    ],
)
def test_a_job_that_cannot_work_is_refused_with_the_cause(idle, dataset, spec, status, words):
    before = idle.get("jobs")["items"]
    reply = idle.send("POST", "jobs", json={"dataset_id": dataset, "target": "y", **spec})

    assert reply.status_code == status
    assert [word for word in words if word not in reply.json()["detail"]] == []
    assert idle.get("jobs")["items"] == before


def test_one_key_gives_one_job_even_when_sent_at_once(idle, dataset):
    with ThreadPoolExecutor(6) as threads:
        ids = set(threads.map(lambda _: idle.submit(dataset, key="once"), range(6)))
    reuse = idle.send(
        "POST", "jobs", json={"dataset_id": dataset, "target": "label"}, headers={"Idempotency-Key": "once"}
    )

    assert len(ids) == 1
    assert reuse.status_code == 422
    assert ids.pop() in reuse.json()["detail"]


def test_a_full_queue_refuses_new_jobs_but_not_repeats(database_url):
    with service(database_url, slots=0, max_queued_jobs=2) as api:
        dataset = api.upload(100)
        first, _ = api.submit(dataset, key="first"), api.submit(dataset)

        assert api.send("POST", "jobs", json={"dataset_id": dataset, "target": "y"}).status_code == 429
        assert api.submit(dataset, key="first") == first
        api.post(f"jobs/{first}/cancel")
        assert api.job(api.submit(dataset))["state"] == "queued"


def test_jobs_are_listed_newest_first_in_pages_and_by_state(idle):
    dataset = idle.upload(100, seed=1)
    ids = [idle.submit(dataset) for _ in range(3)]
    idle.post(f"jobs/{ids[1]}/cancel")

    first = idle.get("jobs", dataset_id=dataset, limit=2)
    second = idle.get("jobs", dataset_id=dataset, limit=2, cursor=first["next_cursor"])
    cancelled = idle.get("jobs", dataset_id=dataset, state="cancelled")

    assert [job["id"] for job in first["items"] + second["items"]] == ids[::-1]
    assert second["next_cursor"] is None
    assert [job["id"] for job in cancelled["items"]] == [ids[1]]


def test_nothing_that_an_unfinished_job_uses_can_be_deleted(idle):
    training, validation = idle.upload(100, seed=2), idle.upload(100, seed=3)
    job = idle.submit(training, validation_dataset_id=validation)
    paths = [f"datasets/{training}", f"datasets/{validation}", f"jobs/{job}"]

    assert [idle.send("DELETE", path).status_code for path in paths] == [409] * 3
    idle.post(f"jobs/{job}/cancel")
    assert [idle.send("DELETE", path).status_code for path in paths] == [204] * 3
    for part in ("", "/runs", "/events"):
        assert idle.send("GET", f"jobs/{job}{part}").status_code == 404


def test_a_comparison_with_no_finished_setting_cannot_be_stopped_early(idle, dataset):
    job = idle.submit(dataset, kind="compare", comparison={"sizes": [1, 2], "folds": 2})

    assert idle.send("POST", f"jobs/{job}/stop").status_code == 409
    assert [run["state"] for run in idle.runs(job)] == ["queued"] * 5


def test_metrics_count_jobs_and_workers(idle, dataset):
    idle.submit(dataset)
    n_queued = len(idle.get("jobs", state="queued")["items"])
    lines = idle.client.get("/metrics").text.splitlines()

    assert f'ontonet_jobs{{state="queued"}} {n_queued}.0' in lines
    assert "ontonet_workers 0.0" in lines
