import re

import pytest
from playwright.sync_api import expect

from ontonet_service.settings import Settings
from tests.app.web.site import PATIENCE_MS, running_site
from tests.browser import chromium, find_chromium
from tests.tools import lacking


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        lacking("Chromium is not installed: chromium was not found on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser, browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """A server with no worker of its own, shared by these tests."""
    url = f"sqlite:///{tmp_path_factory.mktemp('web')}/ontonet.db"
    with running_site(Settings(database_url=url, slots=0)) as site:
        yield site


@pytest.fixture
def refusals():
    """The statuses that a test provokes, which Chromium itself writes to the console."""
    return set()


@pytest.fixture
def page(browser, refusals):
    """It fails its test on any console error or dialog, and on a request to another origin."""
    faults, origins = [], set()

    def on_console(message):
        status = re.match(r"Failed to load resource: .* status of (\d+)", message.text)
        if message.type == "error" and not (status and int(status[1]) in refusals):
            faults.append(message.text)

    with browser.new_page() as page:
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: origins.update(re.findall(r"^\w+://[^/]*", request.url)))
        yield page
    assert faults == []
    assert len(origins) == 1, origins
