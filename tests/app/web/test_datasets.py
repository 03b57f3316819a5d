from playwright.sync_api import expect

from tests.app.web.site import button, card, choose_file, expect_heading, unfold

TABLE = b"zip,size,price\n" + b"".join(b"%d,%d,%d\n" % (1000 + n % 3, n * n % 17, n % 11) for n in range(30))


def test_a_wrong_guess_is_corrected_by_reading_the_file_again(site, page):
    page.goto(f"{site.url}/#/datasets")
    choose_file(page, "houses.csv", TABLE)
    kind = card(page, "Columns").get_by_role("row").filter(has_text="zip")
    expect(kind).to_contain_text("numeric")
    unfold(page, "Correct a guess")
    page.get_by_label("As the kind").select_option("categorical")
    button(page, "Read the file again").click()
    expect(kind).to_contain_text("categorical")

    dataset_id = page.url.rpartition("/")[2]
    button(page, "Delete").click()
    button(page, "Delete dataset").click()
    expect_heading(page, "Datasets")
    assert site.api.send("GET", f"datasets/{dataset_id}").status_code == 404


def test_refusals_are_shown_in_the_servers_words_where_they_happen(site, page, refusals):
    refusals.update({404, 422})
    page.goto(site.url)
    choose_file(page, "ragged.csv", TABLE + b"1,2,3,4,5\n" + TABLE[15:])
    expect(page.get_by_role("alert")).to_contain_text("32")

    page.get_by_role("link", name="Iris").click()
    unfold(page, "Options")
    page.get_by_label("Validation", exact=True).select_option("group")
    button(page, "Train").click()
    expect(page.get_by_role("alert")).to_contain_text("needs a group_column")

    page.goto(f"{site.url}/#/models/absent")
    expect_heading(page, "Not found")
    expect(page.locator("main")).to_contain_text("'absent'")


def test_a_job_can_be_started_with_the_keyboard_alone(site, page):
    def press(name):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(name):
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reached {name}")

    page.goto(site.url)
    expect(page.locator("h1")).to_be_visible()
    press("Wine")
    expect(page.get_by_role("heading", name="Wine cultivars")).to_be_focused()
    press("Train")
    expect_heading(page, "cultivar")
    press("Cancel")
    expect(page.get_by_text("The job was cancelled")).to_be_visible()
