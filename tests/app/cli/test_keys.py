from tests.app.processes import run_command
from tests.app.samples import sqlite_only

pytestmark = sqlite_only


def test_a_key_is_created_listed_and_revoked(ontonet, client, database_url, monkeypatch):
    def keys(*arguments):
        result = ontonet("keys", *arguments)
        assert result.status == 0
        return result.out.split()

    monkeypatch.setenv("ONTONET_DATABASE_URL", database_url)
    (secret,) = keys("create", "shop", "--predict-only")
    client.headers["Authorization"] = f"Bearer {secret}"
    assert client.get("/api/v1/session").json() == {"key": "shop", "predict_only": True}
    keys("revoke", "shop")
    assert client.get("/api/v1/session").status_code == 401
    name, reach, _, state = keys("list")
    assert (name, reach, state) == ("shop", "predict-only", "revoked")


def test_a_mistake_gives_one_line_and_a_failing_exit_code(database_url):
    result = run_command("keys", "revoke", "shop", "--database-url", database_url)
    assert (result.returncode, result.stderr) == (1, "error: There is no key named 'shop'.\n")
