import csv
import re
import runpy
import subprocess
from pathlib import Path

import pytest

from ontonet_service.settings import Settings
from tests.app.processes import served

EXAMPLES = Path(__file__).parents[2] / "examples"
KEY = "a key for the examples"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    database_url = f"sqlite:///{tmp_path_factory.mktemp('examples')}/ontonet.db"
    with served(Settings(database_url=database_url, slots=1, api_key=KEY)) as url:
        yield url


@pytest.fixture
def server(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"ONTONET_URL": url, "ONTONET_API_KEY": KEY, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)


def curl_script(target):
    command = ["sh", EXAMPLES / "curl.sh", EXAMPLES / "flats.csv", target]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_the_curl_script_gets_predictions_and_code_that_agree(server, curl_and_jq):
    result = curl_script("rent")
    assert (result.returncode, result.stderr) == (0, "")
    assert "round 1: " in result.stdout
    flats, predicted = (
        list(csv.DictReader(path.read_text().splitlines()))
        for path in (EXAMPLES / "flats.csv", Path("predictions.csv"))
    )
    exported = list(map(runpy.run_path("model.py")["predict"], flats))
    assert [float(row["prediction"]) for row in predicted] == pytest.approx(exported)


def test_the_curl_script_stops_with_the_servers_reason(server, curl_and_jq):
    result = curl_script("rnet")
    assert (result.returncode, "Did you mean 'rent'?" in result.stderr) == (1, True)


def test_the_client_script_predicts_alike_on_the_server_and_at_home(server, capsys):
    runpy.run_path(str(EXAMPLES / "client.py"))
    there, here = re.findall(r"^On .*: ([\d.]+)$", capsys.readouterr().out, re.M)
    assert there == here
    assert float(here) == pytest.approx(1034, rel=0.1)  # by the formula that made the table


def test_the_pipeline_learns(capsys):
    runpy.run_path(str(EXAMPLES / "pipeline.py"))
    assert float(re.search(r"test rows: ([\d.]+)%", capsys.readouterr().out)[1]) > 85
