"""The manual, followed as it is written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ontonet import load
from ontonet_service.client.client import DEFAULT_URL
from ontonet_service.settings import Settings
from tests.app.processes import served

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"]
RENT = pytest.approx(1034, rel=0.1)  # of the quick start's flat, by the formula that made the table


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Runs a page's Python and shell blocks in turn, all but `make`, and gives what each printed."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(page, url=DEFAULT_URL):
        monkeypatch.setenv("ONTONET_URL", url)
        text, names = (ROOT / page).read_text("utf-8").replace(DEFAULT_URL, url), {}
        for language, code in re.findall(r"^```(python|sh)\n(?!make )(.*?)^```", text, re.M | re.S):
            if language == "python":
                exec(code, names)
                yield capsys.readouterr().out
            else:
                yield subprocess.check_output(["sh", "-ec", code], text=True)

    return run


def test_the_readme_describes_and_exports_a_model(follow):
    (printed,) = follow("README.md")
    assert printed.startswith("A regressor of rent")
    assert "SELECT" in printed


def test_the_quick_start_prices_a_flat_in_every_way(follow, curl_and_jq):
    with served(Settings(database_url=f"sqlite:///{Path.cwd()}/ontonet.db", slots=1)) as url:
        terminal, exported, python, _, reply = follow("docs/quick-start.md", url)
    assert "linear baseline" in terminal
    assert Path("predictions.csv").read_text().startswith("prediction,lower,upper\n")
    assert float(exported) == RENT
    assert load("model.json").describe() in python
    assert json.loads(reply)["predictions"] == [RENT]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))
