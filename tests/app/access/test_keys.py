import logging
import re

import pytest
from sqlalchemy import select, update

from ontonet.errors import InputError
from ontonet_service.access.keys import create_key, revoke_key
from ontonet_service.access.records import KeyRecord, SignInRecord
from ontonet_service.database import utcnow
from ontonet_service.database.leases import outlast_leases
from ontonet_service.errors import Conflict
from ontonet_service.logs import JsonFormatter
from tests.app.samples import customers, refusal, sqlite_only, stored_model

KEY = "a-key-from-the-environment"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def status(client, secret=None):
    return client.get("/api/v1/datasets", headers=bearer(secret) if secret else {}).status_code


def statuses_by_operation(client, headers):
    return {
        (method, path): client.request(method, re.sub(r"{\w+}", "1", path), headers=headers).status_code
        for path, methods in client.get("/openapi.json").json()["paths"].items()
        for method in methods
    }


def test_a_running_server_follows_the_keys_that_are_made_and_revoked(client, database):
    assert status(client) == 200
    secret = create_key(database, "analysts")
    assert (status(client), status(client, "wrong"), status(client, secret)) == (401, 401, 200)
    revoke_key(database, "analysts")
    assert (status(client), status(client, secret)) == (401, 401)


def test_a_name_is_free_again_once_its_key_is_revoked(client, database):
    old = create_key(database, "analysts")
    with pytest.raises(Conflict, match="analysts"):
        create_key(database, "analysts")
    revoke_key(database, "analysts")
    new = create_key(database, "analysts")
    assert (status(client, old), status(client, new)) == (401, 200)


@sqlite_only
def test_keys_guard_everything_but_health_checks_and_static_files(start_service):
    client = start_service(api_key=KEY)
    open_paths = {path for (_, path), code in statuses_by_operation(client, {}).items() if code != 401}
    assert open_paths == {"/healthz", "/v2/health/live", "/v2/health/ready"}
    assert client.get("/metrics").headers["WWW-Authenticate"] == "Bearer"
    assert client.get("/docs").status_code == client.get("/static/docs/swagger-ui.css").status_code == 200


@sqlite_only
def test_a_predict_only_key_can_predict_and_nothing_else(client, database):
    model_id = stored_model(client)
    headers = bearer(create_key(database, "shop", predict_only=True))
    client.post(
        f"/api/v1/models/{model_id}/predict", json={"rows": customers(1)}, headers=headers
    ).raise_for_status()
    allowed = {path for (_, path), code in statuses_by_operation(client, headers).items() if code != 403}
    assert {path for path in allowed if not path.startswith("/v2")} == {
        "/healthz",
        "/api/v1/session",
        "/api/v1/models/{id}/predict",
    }


def test_the_service_faces_a_network_only_with_a_key(start_service, database):
    with pytest.raises(InputError, match="ONTONET_API_KEY"):
        start_service(host="0.0.0.0")
    assert status(start_service(host="0.0.0.0", api_key=KEY), KEY) == 200
    revoke_key(database, "environment")
    with pytest.raises(InputError, match="not revoked"):
        start_service(host="0.0.0.0", api_key=KEY)


@sqlite_only
def test_a_new_key_in_the_environment_replaces_the_old_one(start_service):
    start_service(api_key=KEY)
    client = start_service(api_key=KEY.upper())
    assert (status(client, KEY), status(client, KEY.upper())) == (401, 200)


def test_a_browser_trades_its_key_for_a_cookie_that_ends_with_the_key(client, database):
    secret = create_key(database, "analysts")
    reply = client.post("/api/v1/session", headers=bearer(secret))
    assert reply.json() == {"key": "analysts", "predict_only": False}
    assert {"HttpOnly", "SameSite=strict"} <= set(reply.headers["set-cookie"].split("; "))
    assert secret not in reply.headers["set-cookie"]
    assert status(client) == 200
    revoke_key(database, "analysts")
    create_key(database, "analysts")
    assert "revoked" in refusal(client.get("/api/v1/datasets"), 401)


def test_a_cookie_ends_with_signing_out_or_with_its_lifetime(start_service, database):
    client = start_service(api_key=KEY)
    token = client.post("/api/v1/session", headers=bearer(KEY)).cookies["ontonet_session"]
    client.delete("/api/v1/session").raise_for_status()
    assert client.get("/api/v1/session", headers={"Cookie": f"ontonet_session={token}"}).status_code == 401

    client.post("/api/v1/session", headers=bearer(KEY))
    assert status(client) == 200
    with database.transaction() as session:
        session.execute(update(SignInRecord).values(expires_at=utcnow()))
    outlast_leases()
    assert status(client) == 401


@sqlite_only
def test_secrets_reach_neither_the_database_nor_the_log(start_service, database, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.handler.setFormatter(JsonFormatter())
    client = start_service(api_key=KEY)
    token = client.post("/api/v1/session", headers=bearer(KEY)).cookies["ontonet_session"]
    status(client)
    status(client, f"{KEY}-mistyped")
    with database.engine.connect() as connection:
        stored = str([connection.execute(select(table)).all() for table in (KeyRecord, SignInRecord)])
    assert '"key_name":"environment"' in caplog.text
    assert not [secret for secret in (KEY, token) if secret in stored + caplog.text]
