import gzip

from sqlalchemy import func, select

from ontonet_service.datasets import store
from ontonet_service.datasets.records import DatasetChunk
from tests.app.samples import as_csv, customers, refusal, send_file, sqlite_only, stored_dataset

DATASETS = "/api/v1/datasets"


def kinds(dataset):
    return {column["name"]: column["kind"] for column in dataset["columns"]}


def test_an_upload_is_described_and_can_be_fetched_again(client):
    reply = send_file(client, DATASETS, gzip.compress(as_csv(customers(), delimiter=";")))
    dataset = reply.json()
    assert (reply.status_code, dataset["name"], dataset["n_rows"]) == (201, "customers.csv", 300)
    assert [(column["name"], column["kind"], column["n_missing"]) for column in dataset["columns"]] == [
        ("account", "id", 0),
        ("age", "numeric", 0),
        ("income", "numeric", 18),
        ("city", "categorical", 0),
        ("churn", "categorical", 0),
        ("spend", "numeric", 0),
    ]
    assert dataset["format"]["separator"] == ";"
    assert dataset["preview"][0] == customers()[0]
    assert client.get(reply.headers["Location"]).json() == dataset


def test_a_table_comes_back_whole_from_many_chunks_which_go_with_it(client, database, monkeypatch):
    monkeypatch.setattr(store, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(store, "_tables", store.SizedCache(0))
    id = stored_dataset(client)
    count_chunks = select(func.count()).select_from(DatasetChunk)
    with database.transaction() as session:
        assert session.scalar(count_chunks) > 3
        assert store.load_table(session, id).to_rows() == customers()
    assert client.delete(f"{DATASETS}/{id}").status_code == 204
    assert id in refusal(client.get(f"{DATASETS}/{id}"), 404)
    with database.transaction() as session:
        assert session.scalar(count_chunks) == 0


def test_equal_uploads_are_decoded_once(client, database):
    first, second = stored_dataset(client), stored_dataset(client)
    with database.transaction() as session:
        assert store.load_table(session, first) is store.load_table(session, second)


def test_pages_list_every_dataset_once_and_newest_first(client):
    ids = [stored_dataset(client, customers(5)) for _ in range(5)]
    first = client.get(DATASETS, params={"limit": 3}).json()
    stored_dataset(client, customers(5))
    second = client.get(DATASETS, params={"limit": 2, "cursor": first["next_cursor"]}).json()
    assert [item["id"] for item in first["items"] + second["items"]] == ids[::-1]
    assert second["next_cursor"] is None


def test_a_dataset_that_a_job_needs_cannot_be_deleted(client):
    id = stored_dataset(client)
    job = client.post("/api/v1/jobs", json={"dataset_id": id, "target": "churn"}).json()
    assert job["id"] in refusal(client.delete(f"{DATASETS}/{id}"), 409)
    client.post(f"/api/v1/jobs/{job['id']}/cancel").raise_for_status()
    assert client.delete(f"{DATASETS}/{id}").status_code == 204


@sqlite_only
def test_the_query_overrides_the_readers_guesses(client, database):
    overrides = {
        "separator": "|",
        "decimal": ",",
        "missing": ["-9"],
        "kinds": ["a:b:categorical"],
        "name": "mine",
    }
    dataset = send_file(client, DATASETS, "a:b|size\n1|1,250\n2|-9\n2|3,500\n", params=overrides).json()
    assert (dataset["name"], kinds(dataset)) == ("mine", {"a:b": "categorical", "size": "numeric"})
    with database.transaction() as session:
        table = store.load_table(session, dataset["id"])
    assert (table["a:b"].kind, table["size"].numbers()[[0, 2]].tolist()) == ("categorical", [1.25, 3.5])
    assert table["size"].gaps().tolist() == [False, True, False]


@sqlite_only
def test_unusable_uploads_are_refused_with_their_cause(client):
    table = as_csv(customers(5))
    for cause, reply in {
        "empty": send_file(client, DATASETS, b""),
        "can be csv": send_file(client, DATASETS, bytes(range(256)) * 9),
        "line 3": send_file(client, DATASETS, "a,b\n1,2\n1,2,3\n4,5\n6,7\n"),
        "file:": client.post(DATASETS, content=table),
        "query string": send_file(client, DATASETS, table, data={"separator": ";"}),
        "seperator": send_file(client, DATASETS, table, params={"seperator": ";"}),
        "categorical": send_file(client, DATASETS, table, params={"kinds": "age:colour"}),
        "'agee'": send_file(client, DATASETS, table, params={"kinds": "agee:numeric"}),
    }.items():
        assert cause in refusal(reply, 422).lower()
    assert client.get(DATASETS).json()["items"] == []


@sqlite_only
def test_every_bundled_example_is_a_dataset_with_its_target(client):
    examples = client.get("/api/v1/examples").json()["items"]
    assert len(examples) == 5
    for example in examples:
        assert example["target"] in kinds(client.get(f"{DATASETS}/{example['id']}").json())
    refusal(client.delete(f"{DATASETS}/iris"), 409)
