from concurrent.futures import ThreadPoolExecutor

from tests.app.samples import customers, refusal, sqlite_only, stored_model

NAME = "/api/v1/names/shop"


def promote(client, model_id):
    return client.put(NAME, json={"model_id": model_id}).raise_for_status().json()["version"]


def model_at(client, address):
    reply = client.post(f"/api/v1/models/{address}/predict", json={"rows": customers(1)})
    return reply.raise_for_status().headers["X-Model-ID"]


def test_one_address_follows_promotions_and_rollbacks(client):
    first, second = stored_model(client), stored_model(client, "spend")
    assert (promote(client, first), model_at(client, "shop")) == (1, first)
    assert (promote(client, second), model_at(client, "shop"), model_at(client, "shop@1")) == (
        2,
        second,
        first,
    )
    assert promote(client, "latest") == 2

    assert (client.post(f"{NAME}/rollback").json()["version"], model_at(client, "shop")) == (1, first)
    assert "before 1" in refusal(client.post(f"{NAME}/rollback"), 409)
    assert client.post(f"{NAME}/rollback", json={"version": 2}).json()["model_id"] == second
    assert "version 7" in refusal(client.post(f"{NAME}/rollback", json={"version": 7}), 404)


def test_only_the_model_in_service_is_kept_from_deletion(client):
    first, second, third = (stored_model(client) for _ in range(3))
    promote(client, first)
    promote(client, second)
    client.post(f"{NAME}/rollback")
    assert "'shop'" in refusal(client.delete(f"/api/v1/models/{first}"), 409)
    client.delete(f"/api/v1/models/{second}").raise_for_status()
    promote(client, third)
    (listed,) = client.get("/api/v1/names").json()["items"]
    assert [each["version"] for each in listed["versions"]] == [1, 3]

    client.delete(NAME).raise_for_status()
    refusal(client.get("/api/v1/models/shop"), 404)
    client.delete(f"/api/v1/models/{third}").raise_for_status()


def test_promotions_at_the_same_moment_get_their_own_versions(client):
    first, *others = (stored_model(client) for _ in range(5))
    promote(client, first)
    with ThreadPoolExecutor(len(others)) as pool:
        assert sorted(pool.map(lambda id: promote(client, id), others)) == [2, 3, 4, 5]


@sqlite_only
def test_a_name_that_looks_like_another_address_is_refused(client):
    model_id = stored_model(client)
    for name in ("latest", model_id, "shop@1"):
        assert refusal(client.put(f"/api/v1/names/{name}", json={"model_id": model_id}), 422).startswith(
            "name:"
        )
