from playwright.sync_api import expect

from ontonet import transfer_functions
from tests.app.web.site import button

OPACITY_AT_THE_CENTRE = "c => c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data[3] / 255"


def test_every_function_is_listed_and_a_slider_moves_its_contours(site, page):
    def opacity_after(action):
        with page.expect_response("**/surface?size=141*"):
            action()
        expect(page.locator("[aria-busy]")).to_have_count(0)
        return page.locator("canvas").evaluate(OPACITY_AT_THE_CENTRE)

    page.goto(f"{site.url}/#/functions")
    expect(page.locator(".thumbnail")).to_have_text(list(transfer_functions()))
    assert opacity_after(page.locator("a[href$='/gaussian']").click) > 0.8
    assert opacity_after(lambda: page.get_by_label("t₁").press("End")) < 0.3
    assert opacity_after(button(page, "Reset").click) > 0.8


def test_each_family_has_a_colour_of_its_own(site, page):
    page.goto(f"{site.url}/#/jobs")
    families = sorted({function.family for function in transfer_functions().values()})
    colours = page.evaluate(
        "all => all.map(f => getComputedStyle(document.body).getPropertyValue(`--${f}`))", families
    )
    assert len(set(colours) - {""}) == len(families)
