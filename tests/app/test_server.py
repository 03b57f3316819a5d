import json
import os
import re
import subprocess
from contextlib import contextmanager

import httpx2
import pytest

from ontonet.errors import InputError
from ontonet_service.server import listen
from tests.app.processes import COMMAND, run_command
from tests.app.samples import sqlite_only


@contextmanager
def serve(database_url, log, *options):
    """The address of a real `ontonet serve`, and its output."""
    environment = os.environ | {"ONTONET_DATABASE_URL": database_url, "ONTONET_PORT": "0"}
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [*COMMAND, "serve", *options], env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as server,
    ):
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0], server.stdout
        finally:
            server.terminate()


@sqlite_only
@pytest.mark.drill
def test_the_demo_trains_once_and_its_model_outlives_a_restart(database_url, tmp_path):
    def predictions(url):
        with httpx2.Client(base_url=f"{url}/api/v1", trust_env=False, timeout=60) as api:
            (job,) = api.get("/jobs").json()["items"]
            rows = api.get(f"/datasets/{job['dataset_id']}").json()["preview"]
            return (
                api.post(f"/models/{job['model_id']}/predict", json={"rows": rows}).raise_for_status().json()
            )

    with serve(database_url, tmp_path / "log", "--demo") as (url, output):
        said = ""
        while not re.search("Still serving|The demo", said) and (line := output.readline()):
            said += line
        assert "round  1" in said
        assert float(re.search(r"accuracy of the network +([\d.]+)%", said)[1]) > 95
        before = predictions(url)
    with serve(database_url, tmp_path / "log", "--demo") as (url, output):
        assert predictions(url) == before


@sqlite_only
def test_the_server_takes_its_options_from_the_environment_and_logs_json(database_url, tmp_path):
    with serve(database_url, tmp_path / "log", "--slots", "0") as (url, _):
        reply = httpx2.get(f"{url}/healthz", trust_env=False, timeout=60).raise_for_status()
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert reply.headers["X-Request-ID"] in [line.get("request_id") for line in lines]


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"127.0.0.1:{port}: Address already in use"):
            listen("127.0.0.1", port)


@sqlite_only
def test_a_bad_setting_is_named_but_not_quoted(database_url):
    result = run_command(
        "serve", "--database-url", database_url, env=os.environ | {"ONTONET_API_KEY": "hunter2"}
    )
    assert result.returncode == 1
    assert re.fullmatch(r"error: ONTONET_API_KEY: .*16.*\n", result.stderr)
    assert "hunter2" not in result.stderr
