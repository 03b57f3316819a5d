"""From a file to a model, with real workers."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.app.jobs.caller import ENDLESS, ENDLESS_ROWS
from tests.app.samples import as_csv, customers
from tests.app.web.site import button, card, choose_file, downloaded, expect_heading, unfold

DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "customers.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def shown_id(page):
    return page.url.rpartition("/")[2]


def test_a_job_that_fails_says_why(site, page):
    page.goto(f"{site.url}/#/jobs/{site.api.submit(site.api.upload(ENDLESS_ROWS), **ENDLESS)}")
    expect(page.get_by_text("No worker is ready")).to_be_visible()
    with site.worker(max_fit_bytes=1_000_000):
        expect(page.get_by_role("alert")).to_contain_text("memory that one fit may use")
    expect(page.locator(".page-head .badge")).to_have_text("Failed")
    page.get_by_role("link", name="Back to the dataset").click()
    expect_heading(page, "table.csv")


class TestWithAWorker:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def worker(cls, site):
        with site.worker():
            yield

    def test_a_dropped_file_becomes_an_export_that_predicts_as_the_page_does(self, site, page):
        rows = customers()
        page.goto(site.url)
        page.locator(".drop").evaluate(DROP, as_csv(rows).decode())
        expect_heading(page, "customers.csv")
        expect(card(page, "Columns").get_by_role("row").filter(has_text="city")).to_contain_text(
            "categorical"
        )
        page.get_by_label("Column to predict").select_option("churn")
        page.get_by_label("Use spend").uncheck()
        unfold(page, "Options")
        page.get_by_label("Effort").select_option("fast")
        page.get_by_label("Random state").fill("0")
        button(page, "Train").click()

        expect_heading(page, "churn")
        job = site.api.success(shown_id(page))
        expect(card(page, "Contests").locator(".won").first).to_be_visible()
        expect(card(page, "Contests").locator(".beaten").first).to_be_visible()
        assert {"effort": "fast", "random_state": 0, "exclude": ["spend"]}.items() <= job["spec"].items()
        expect(page.locator(".nodes span")).to_have_count(job["history"][-1]["n_nodes"])
        page.get_by_role("link", name="Open the model").click()

        expect(card(page, "Scores")).to_contain_text(f"{job['metrics']['model']['accuracy']:.1%}")
        exported = {}
        exec(downloaded(page, button(page, "Download Python").click), exported)
        page.get_by_label("A column to keep").fill("account")
        scored = downloaded(page, lambda: choose_file(page, "new.csv", as_csv(rows[:40]))).decode("utf-8-sig")
        # A spreadsheet must not run the label "=yes", so the table quotes it.
        assert [
            (row["account"], row["prediction"].lstrip("'")) for row in csv.DictReader(io.StringIO(scored))
        ] == [(row["account"], exported["predict"](row)) for row in rows[:40]]

        page.get_by_label("A smaller network").select_option("0")
        button(page, "Make a model").click()
        expect(page.locator(".tiles")).to_contain_text("It is linear")
        expect(page.get_by_role("group", name="Linear path")).to_be_visible()

    def test_a_running_job_is_seen_to_grow_and_can_be_cancelled(self, site, page):
        job_id = site.api.submit(site.api.upload(ENDLESS_ROWS), **ENDLESS)
        page.goto(f"{site.url}/#/jobs/{job_id}")
        expect(page.locator(".nodes span").first).to_be_visible()
        expect(page.locator(".page-head .badge")).to_have_text("Running")
        button(page, "Cancel").click()
        expect(page.get_by_text("The job was cancelled")).to_be_visible()
        assert site.api.job(job_id)["state"] == "cancelled"
        page.get_by_role("link", name="Jobs").click()
        expect(page.locator("tbody tr").first).to_contain_text("Cancelled")

    def test_a_comparison_ends_in_a_leaderboard_with_a_curve_for_each_function(self, site, page):
        page.goto(site.url)
        page.get_by_role("link", name="Iris").click()
        unfold(page, "Compare settings")
        for name in ("tanh", "sine", "elm", "no linear path"):
            page.locator(".chip").get_by_text(name, exact=True).click()
        page.get_by_label("Sizes").fill("2 8")
        page.get_by_label("Folds").fill("2")
        page.keyboard.press("Enter")
        expect_heading(page, "species")
        job = site.api.success(shown_id(page))
        expect(card(page, "Leaderboard").locator("tbody tr")).to_have_count(4)
        winner = job["leaderboard"]["winner"]
        assert job["spec"]["linear_path"] is False
        expect(page.locator("tr.winner")).to_contain_text(
            f"{winner['pool'][0]}Winnerelm{winner['max_nodes']}"
        )
        expect(card(page, "Accuracy against nodes").locator(".plot polyline")).to_have_count(2)
