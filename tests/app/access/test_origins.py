from tests.app.samples import refusal, sqlite_only

pytestmark = sqlite_only

KEY = "a-key-from-the-environment"


def status_for(client, host):
    return client.get("/api/v1/datasets", headers={"Host": host}).status_code


def test_on_loopback_only_loopback_host_names_are_served(client):
    for host in ("localhost", "LOCALHOST:8000", "127.0.0.1:9", "[::1]:8000"):
        assert status_for(client, host) == 200
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example:8000", "[", ""):
        assert status_for(client, host) == 403
    assert "ONTONET_ALLOWED_HOSTS" in refusal(client.get("/docs", headers={"Host": "site.example"}), 403)


def test_a_proxys_host_name_is_served_once_it_is_allowed(start_service):
    client = start_service(allowed_hosts="Models.example, other.example")
    assert [status_for(client, host) for host in ("models.example:443", "localhost", "site.example")] == [
        200,
        200,
        403,
    ]


def test_off_loopback_any_host_name_is_served_unless_some_are_listed(start_service):
    open_to_all = start_service(host="0.0.0.0", api_key=KEY)
    listed = start_service(host="0.0.0.0", api_key=KEY, allowed_hosts="models.example")
    assert (status_for(open_to_all, "api:8000"), status_for(listed, "api:8000")) == (401, 403)


def test_writes_from_another_origin_are_refused(client):
    for headers in (
        {"Origin": "http://site.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert "Origin" in refusal(client.post("/api/v1/session", headers=headers), 403)
        assert "access-control-allow-origin" not in client.get("/api/v1/session", headers=headers).headers


def test_writes_from_the_services_own_pages_and_from_scripts_are_served(client):
    behind_proxy = {"Origin": "https://models.example", "Sec-Fetch-Site": "same-origin"}
    for headers in ({}, {"Origin": "http://127.0.0.1"}, behind_proxy):
        assert client.post("/api/v1/session", headers=headers).status_code == 200
