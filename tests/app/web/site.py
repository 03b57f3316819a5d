"""A real server for the browser, and short ways to look at its pages."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from ontonet_service.settings import Settings
from ontonet_service.worker.worker import Worker
from tests.app.jobs.caller import Caller
from tests.app.processes import served

PATIENCE_MS = 120_000  # the first fit after installing compiles the kernels


@dataclass
class Site:
    url: str
    settings: Settings
    api: Caller

    def worker(self, **changes):
        given = self.settings.model_dump(exclude_unset=True)
        return Worker(Settings(**given | {"slots": 1, "drain_seconds": 0} | changes)).working()

    def store(self, model):
        return self.api.post("models", files={"file": ("model.json", model.to_json())})["id"]


@contextmanager
def running_site(settings):
    with served(settings) as url, httpx2.Client(base_url=url, trust_env=False, timeout=None) as client:
        yield Site(url, settings, Caller(client))


def card(page, title):
    found = page.get_by_role("region", name=title, exact=True)
    found.scroll_into_view_if_needed()
    return found


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def unfold(within, title):
    within.locator("summary", has_text=title).click()


def expect_heading(page, text):
    expect(page.locator("h1")).to_have_text(text)


def choose_file(within, name, content):
    within.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )


def downloaded(page, action):
    with page.expect_download() as download:
        action()
    return Path(download.value.path()).read_bytes()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
