"""What surrounds the pages: sign-in, the policy, the theme and the API's own page."""

import pytest
from playwright.sync_api import Error, expect

from ontonet_service.settings import Settings
from tests.app.web.site import button, expect_heading, running_site

KEY = "a-key-for-the-browser-tests"


def test_with_keys_on_only_a_good_key_opens_the_page_that_was_asked_for(page, tmp_path, refusals):
    refusals.add(401)
    with running_site(Settings(database_url=f"sqlite:///{tmp_path}/keys.db", slots=0, api_key=KEY)) as site:
        page.goto(f"{site.url}/#/models")
        expect(page.get_by_label("Key")).to_be_focused()
        page.keyboard.type("not the key\n")
        expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
        page.get_by_label("Key").fill(KEY)
        page.keyboard.press("Enter")
        expect(page.get_by_text("No models yet")).to_be_visible()

        page.reload()
        expect_heading(page, "Models")
        assert KEY not in str(page.context.storage_state())
        button(page, "Sign out").click()
        expect_heading(page, "Sign in")


def test_a_request_is_sent_from_the_docs_page(site, page):
    page.goto(site.url)
    page.get_by_role("link", name="API").click()
    operation = page.locator("#operations-jobs-submit_job")
    operation.locator(".opblock-summary-control").click()
    with page.expect_response("**/api/v1/jobs") as reply:
        button(operation, "Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("202")
    assert site.api.post(f"jobs/{reply.value.json()['id']}/cancel")["dataset_id"] == "iris"


def test_the_browser_refuses_to_turn_text_into_markup(site, browser):
    with browser.new_page() as page:
        policy = page.goto(f"{site.url}/#/jobs").headers["content-security-policy"]
        with pytest.raises(Error, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>bold</b>'")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_the_theme_follows_the_system_until_it_is_switched(site, page):
    def is_dark():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")) < 128

    page.emulate_media(color_scheme="dark")
    page.goto(f"{site.url}/#/jobs")
    assert is_dark()
    button(page, "Switch between light and dark").click()
    page.reload()
    assert not is_dark()
    button(page, "Switch between light and dark").click()
    assert is_dark()
