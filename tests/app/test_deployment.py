"""What docs/deployment.md and docker-compose.yml tell an operator to do, done."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.app.jobs.caller import service
from tests.app.worker.cluster import Cluster
from tests.tools import lacking

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "ONTONET_API_KEY": "a-key-for-this-test-only"}
ROW = {"rows": [{"a": 1, "b": 0, "c": 0}]}


def follow_manual(heading, folder, **environment):
    """Run the shell block that begins with this comment."""
    manual = (ROOT / "docs/deployment.md").read_text()
    (script,) = re.findall(rf"```sh\n(# {heading}.*?)```", manual, re.DOTALL)
    path = os.pathsep.join(
        [environment.pop("PATH", ""), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    subprocess.run(["sh", "-ec", script], cwd=folder, env={**environment, "PATH": path}, check=True)


def test_a_restored_backup_has_the_models_and_finishes_the_queued_jobs(database_url, tmp_path, request):
    with service(database_url) as api:
        dataset = api.upload(100)
        model_id = api.success(api.submit(dataset, include=["a", "b", "c"]))["model_id"]
        predicted = api.post(f"models/{model_id}/predict", json=ROW)

    kind, restored_url, environment = "SQLite", database_url, {}
    if database_url.startswith("postgres"):
        postgres = request.getfixturevalue("postgres")
        kind, restored_url = "Postgres", postgres.create_database()
        environment = {"PATH": str(postgres.binaries)}
    with service(database_url, slots=0) as api:
        queued = api.submit(dataset)
        follow_manual(f"Back up {kind}", tmp_path, ONTONET_DATABASE_URL=database_url, **environment)
        api.send("DELETE", f"models/{model_id}").raise_for_status()
    follow_manual(f"Restore {kind}", tmp_path, ONTONET_DATABASE_URL=restored_url, **environment)

    with service(restored_url) as api:
        assert api.post(f"models/{model_id}/predict", json=ROW) == predicted
        api.success(queued)


@pytest.fixture(scope="module")
def compose_config(tmp_path_factory):
    for compose in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(compose[0]) and not subprocess.run([*compose, "version"]).returncode:
            break
    else:
        lacking("Docker Compose is not installed")
    (no_secrets := tmp_path_factory.mktemp("compose") / ".env").touch()
    command = [*compose, "--env-file", no_secrets, "config"]
    return lambda secrets: subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"], **secrets}, capture_output=True, text=True
    )


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_for_a_secret(compose_config, missing):
    result = compose_config({name: value for name, value in SECRETS.items() if name != missing})

    assert result.returncode != 0
    assert f"Set {missing}" in result.stderr


@pytest.mark.drill
def test_composes_commands_and_health_checks_work_as_plain_processes(compose_config, postgres, tmp_path):
    services = yaml.safe_load(compose_config(SECRETS).stdout)["services"]
    database_url = postgres.create_database()
    server_check = re.search(r'^ +CMD (\["python.*)', (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1]
    checks = [json.loads(server_check)[1:], services["worker"]["healthcheck"]["test"][2:]]

    with Cluster(database_url, tmp_path) as cluster:

        def start(name):
            environment = services[name]["environment"] | {"ONTONET_DATABASE_URL": database_url}
            return cluster.start(*services[name]["command"], **environment)

        def health():
            environment = os.environ | {
                "ONTONET_DATABASE_URL": database_url,
                "ONTONET_PORT": str(cluster.port),
            }
            return [subprocess.call([sys.executable, *check], env=environment) == 0 for check in checks]

        server, *workers = start("api"), start("worker"), start("worker")  # all at once, on an empty database
        cluster.serving(server)
        assert cluster.api.send("GET", "jobs").status_code == 401
        cluster.api.client.headers["Authorization"] = f"Bearer {SECRETS['ONTONET_API_KEY']}"
        for worker in workers:
            cluster.working(worker)
        cluster.api.success(cluster.api.submit(cluster.api.upload()))
        assert health() == [True, True]

        for process in (server, *workers):
            process.terminate()
            process.wait(20)
        assert health() == [False, False]
