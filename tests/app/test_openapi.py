import re
import subprocess
import sys
from pathlib import Path

import pytest

from ontonet.fitting import fit_table
from ontonet.options import TrainingOptions
from ontonet_service.datasets.examples import example_table
from tests.app.processes import served
from tests.app.samples import send_file, sqlite_only

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Random ids would get no further than a 404.
REACH_THE_MODEL = """
[[operations]]
include-path-regex = "/models/"
parameters = { "path.id" = "latest" }
"""


@pytest.fixture
def client(client):
    """A service in which the example job has made its model."""
    model = fit_table(example_table("iris"), "species", TrainingOptions(effort="fast", random_state=0))
    send_file(client, "/api/v1/models", model.to_json()).raise_for_status()
    return client


def example_of(schema, document):
    """The body that the docs page fills in."""
    if "$ref" in schema:
        return example_of(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if "anyOf" in schema:
        return example_of(schema["anyOf"][0], document)
    if "examples" in schema:
        return schema["examples"][0]
    return {name: example_of(field, document) for name, field in schema["properties"].items()}


@sqlite_only
def test_the_examples_on_the_docs_page_can_be_sent_as_they_stand(client):
    document, statuses = client.get("/openapi.json").json(), {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            required = [each for each in operation.get("parameters", []) if each["required"]]
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            needs_file = "requestBody" in operation and not body
            if needs_file or method == "delete" or not all("examples" in each for each in required):
                continue
            values = {each["name"]: next(iter(each["examples"].values()))["value"] for each in required}
            statuses[operation["operationId"]] = client.request(
                method,
                path.format(**values),
                params={each["name"]: values[each["name"]] for each in required if each["in"] == "query"},
                json=body and (body.get("example") or example_of(body["schema"], document)),
            ).status_code
    assert {"submit_job", "predict", "infer", "explain_rows", "export_model", "promote_model"} < set(statuses)
    # A name with one version has none to go back to.
    assert {name: status for name, status in statuses.items() if status >= 300} == {"roll_back": 409}


@sqlite_only
def test_the_docs_page_loads_everything_from_the_service_itself(client):
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert len(links) >= 2
    for link in links:
        assert link.startswith("/static/")
        client.get(link).raise_for_status()


def fuzz(settings, folder, *options):
    (folder / "schemathesis.toml").write_text(REACH_THE_MODEL)
    with served(settings) as url:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{url}/openapi.json",
            f"--checks={CHECKS}",
        ]
        # With no worker, a job's event stream would never end.
        fixed = ["--seed=0", "--generation-database=none", "--exclude-path-regex=/events$", "--no-color"]
        result = subprocess.run([*command, *fixed, *options], cwd=folder, capture_output=True, text=True)
    print(result.stdout)
    assert result.returncode == 0, result.stderr


@sqlite_only
def test_generated_requests_get_no_server_error_and_no_reply_outside_the_schema(client, settings, tmp_path):
    fuzz(settings, tmp_path, "--phases=examples,fuzzing", "--max-examples=3")


@pytest.mark.drill
def test_many_more_generated_requests_get_none_either(client, settings, tmp_path):
    fuzz(settings, tmp_path, "--phases=examples,coverage,fuzzing", "--max-examples=30")
