"""The model page, served and as a report."""

import pytest
from playwright.sync_api import expect

from ontonet.explain import borders
from ontonet.fitting import fit_table
from ontonet.model import Model
from ontonet.options import TrainingOptions
from ontonet.tables import Table
from ontonet_service.web.report import report_html
from tests.app.samples import as_csv, customers, fitted
from tests.app.web.site import button, card, downloaded, expect_heading, overflows, unfold
from tests.core.handmade import mixed_rows, random_model

COLUMN, LEVEL, TARGET = "<script>", "<img src=x onerror=alert(1)>", "</script></title><b>y"
# The colour of the map at shares of its width and height, counted from the bottom left.
COLOURS = """(canvas, places) => places.map(([u, v]) => canvas.getContext("2d")
    .getImageData(u * canvas.width, (1 - v) * canvas.height, 1, 1).data.slice(0, 3).reduce((a, b, k) => a + (k - 1) * b, 0))"""  # noqa: E501


@pytest.fixture(scope="module")
def marked_up():
    """Rows with markup in a column's name, in a level, in the target's name and in a class."""
    return [
        {
            COLUMN: row["age"],
            "__proto__": LEVEL if row["city"] == "Oslo" else "plain",
            TARGET: f"<i>{row['churn']}",
        }
        for row in customers()
    ]


@pytest.fixture(scope="module")
def marked_up_model(marked_up):
    return fit_table(Table.from_rows(marked_up), TARGET, TrainingOptions(effort="fast", random_state=0))


def expect_only_text(page):
    expect_heading(page, TARGET)
    for title in ("Network", "Rules and formula", "Importance", "Dependence", "Decision borders"):
        expect(card(page, title)).to_contain_text(COLUMN)
    expect(card(page, "Decision borders").locator("figcaption")).to_contain_text("<i>no")
    unfold(page, "The exact formula")
    expect(page.locator("pre")).to_contain_text(f"column '{COLUMN}'")
    expect(page.locator("main :is(script, img, i)")).to_have_count(0)
    assert page.title().count(TARGET) == 1


def test_a_column_named_script_is_shown_as_text(site, page, marked_up, marked_up_model):
    dataset = site.api.post("datasets", files={"file": (f"{LEVEL}.csv", as_csv(marked_up))})
    page.goto(f"{site.url}/#/datasets/{dataset['id']}")
    expect_heading(page, f"{LEVEL}.csv")
    expect(card(page, "Columns").get_by_text(COLUMN, exact=True)).to_be_visible()
    expect(card(page, "First rows").get_by_text(LEVEL).first).to_be_visible()
    expect(page.locator("main :is(script, img, i)")).to_have_count(0)

    page.goto(f"{site.url}/#/models/{site.store(marked_up_model)}")
    expect_only_text(page)
    card(page, "Try a row").get_by_label("__proto__").fill(LEVEL)
    card(page, "Try a row").get_by_label(COLUMN).fill("21")
    page.keyboard.press("Enter")
    expect(card(page, "Try a row")).to_contain_text(f"{COLUMN} = 21")


def test_a_report_is_the_same_page_in_one_file_that_loads_nothing(page, tmp_path, marked_up_model):
    path, requests = tmp_path / "report.html", []
    path.write_text(report_html(marked_up_model), "utf-8")
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect_only_text(page)
    expect(card(page, "Scores")).to_contain_text(f"{marked_up_model.metrics['model']['accuracy']:.1%}")
    page.get_by_label("Across", exact=True).select_option("__proto__")
    expect(page.get_by_role("img", name=f"over __proto__ and {COLUMN}")).to_be_visible()
    saved = downloaded(page, button(page, "Download Model file").click)
    assert Model.from_json(saved).to_json() == marked_up_model.to_json()
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [path.as_uri()]


def test_the_map_shows_the_librarys_classes_and_a_click_tries_that_row(site, page):
    rows = [
        {"a": i / 19, "b": j / 19, "y": "in" if i > 13 and j < 10 else "out"}
        for i in range(20)
        for j in range(20)
    ]
    model = fit_table(Table.from_rows(rows), "y", TrainingOptions(effort="fast", random_state=0))
    page.goto(f"{site.url}/#/models/{site.store(model)}")
    card(page, "Decision borders").get_by_label("Across", exact=True).select_option("a")
    expect(page.get_by_role("img", name="over a and b")).to_be_visible()
    corners, grid = [(0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9)], borders(model, "a", "b")["predictions"]
    classes = [grid[int(v * len(grid))][int(u * len(grid))] for u, v in corners]
    is_blue = [blue_less_red > 0 for blue_less_red in page.locator("canvas").evaluate(COLOURS, corners)]
    assert is_blue == [each == 0 for each in classes] == [False, True, False, False]

    expect(page.locator("output")).to_have_text("out")
    box = page.locator("canvas").bounding_box()
    page.locator("canvas").click(position={"x": 0.9 * box["width"], "y": 0.9 * box["height"]})
    expect(page.locator("output")).to_have_text("in")


def test_a_regressor_shows_residuals_and_answers_a_row_as_the_library_does(site, page, refusals):
    model, row = fitted("spend"), {"age": 61, "income": None, "city": "Zürich"}
    page.goto(f"{site.url}/#/models/{site.store(model)}")
    expect(card(page, "Residuals").locator(".band")).to_be_visible()
    form = card(page, "Try a row")
    for name, value in row.items():
        form.get_by_label(name).fill(str(value or ""))
        page.keyboard.press("Enter")
    expect(form.locator("output")).to_have_text(f"{model.answer([row]).predictions[0]:.4g}")
    expect(form).to_contain_text("90% interval")

    page.get_by_label("SQL dialect").select_option("postgres")
    assert downloaded(page, button(page, "Download SQL").click).decode() == model.export("sql", "postgres")
    assert b"<title>Model of spend" in downloaded(page, button(page, "Download Report").click)

    refusals.add(422)
    form.get_by_label("age").fill("old")
    page.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_contain_text("'age'")


def test_a_large_cascade_with_every_kind_of_column_fits_a_narrow_window(site, page):
    model = random_model(mixed_rows(60), ["tanh", "bicentral", "gaussian"] * 40, labels="abcd", cascade=True)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site.url}/#/models/{site.store(model)}")
    expect(card(page, "Network")).to_contain_text("most important of 120 nodes")
    for across, up in (("joined", "town"), ("colour", "age")):
        card(page, "Decision borders").get_by_label("Across", exact=True).select_option(across)
        page.get_by_label("Up", exact=True).select_option(up)
        expect(page.get_by_role("img", name=f"over {across} and {up}")).to_be_visible()
        card(page, "Dependence").get_by_label("Column").select_option(across)
        expect(page.get_by_role("img", name=f"prediction against {across}")).to_be_visible()
    assert not overflows(page)
    for address, heading in (
        ("models", "Models"),
        ("functions/conic", "conic"),
        ("datasets/digits", "digits"),
    ):
        page.goto(f"{site.url}/#/{address}")
        expect(page.locator("h1")).to_contain_text(heading)
        assert not overflows(page), address
