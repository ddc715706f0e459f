import re
from contextlib import contextmanager

import numpy as np
import pytest
from browser import each_browser, visit  # noqa: F401
from scipy.stats import norm

# The text width of an A4 page with the report's margins, in CSS pixels.
A4 = {"width": 665, "height": 990}

CLIPPED = """() => [document.documentElement, ...document.querySelectorAll("details[open] .scroll, pre")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.innerText.slice(0, 60))"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
    .filter((each) => each.innerText).map((each) => parseFloat(getComputedStyle(each).fontSize)))"""


PHONE = {"width": 390, "height": 800}


@contextmanager
def opened(browser, file):
    with visit(browser, file.as_uri()) as seen:
        yield seen
    assert seen.errors == []
    assert set(seen.requests) <= {file.as_uri()}


@pytest.fixture
def seen(each_browser, report, folder):  # noqa: F811
    with opened(each_browser, folder / "report.html") as seen:
        yield seen


@pytest.fixture
def papers(each_browser, report, folder):  # noqa: F811
    with opened(each_browser, folder / "papers.html") as seen:
        yield seen


def column(page, table, position):
    return page.locator(f"#table-{table} td:nth-child({position})").all_text_contents()


def test_findings_come_first_and_every_link_and_picture_works(seen, papers, report):
    first = seen.page.locator("main section").first.text_content()
    assert all(sentence in first for sentence in (*report.findings, *report.notes))
    widths = []
    for page in (seen.page, papers.page):
        widths += page.evaluate("[...document.images].map((image) => image.naturalWidth)")
        for link in page.evaluate("[...document.links].map((link) => link.getAttribute('href'))"):
            assert page.locator(link).count() == 1 if link.startswith("#") else link in report.files
        assert set(page.locator(".file").all_text_contents()) <= set(report.files)
    assert len(widths) == sum(name.endswith(".png") for name in report.files)
    assert min(widths) > 0


def test_ids_stay_text(seen, report):
    page, data = seen.page, report.data
    assert tuple(column(page, "scores", 1)) == data.participant_ids
    assert tuple(column(page, "stimuli", 1)) == data.stimulus_ids
    assert tuple(page.locator(".card > b").all_text_contents()) == data.participant_ids
    assert page.locator("script").count() == 1
    assert page.locator("u, td b, td i").count() == 0
    assert page.title().startswith("The McGurk effect")


def test_tables_sort_by_value_with_unmeasured_last(papers, report):
    page, fit = papers.page, report.fit
    values = [f"{value:.3f}" for value in np.sort(fit.noise[fit.noise_measured])]
    rest = ["not measured"] * (len(fit.noise) - len(values))
    assert len(values) > 1
    assert rest
    for expected in (values, values[::-1]):
        page.locator("#table-least-squares-participants th", has_text="Noise").click()
        assert column(page, "least-squares-participants", 3) == expected + rest


def test_bracketed_estimates_sort_among_the_rest(seen, report):
    fit = report.scores.fit
    assert not fit.noise_measured.all()
    seen.page.locator("#table-scores th", has_text="Noise").click()
    shown = column(seen.page, "scores", 5)
    assert [float(text.split()[0].strip("()")) for text in shown] == pytest.approx(
        np.sort(fit.noise), abs=0.005
    )
    assert sum("(" in text for text in shown) == (~fit.noise_measured).sum()


def test_each_curve_is_that_persons(seen, report):
    fit = report.scores.fit
    for row, card in enumerate(seen.page.locator(".card").all()):
        curve, dots = (
            np.array(re.findall(r"(\d+) (\d+)", path.get_attribute("d")), float)
            for path in card.locator("path").all()
        )
        assert 1 - dots[:, 1] / 200 == pytest.approx(fit.data.rates[row])
        slope, intercept = np.polyfit(dots[:, 0], fit.disparity, 1)
        assert slope < 0
        # Points are rounded to whole units of the drawing.
        low, high = (
            norm.cdf(fit.threshold[row], intercept + slope * (curve[:, 0] + shift), fit.noise[row])
            for shift in (-1.5, 1.5)
        )
        assert ((low - 0.005 <= 1 - curve[:, 1] / 200) & (1 - curve[:, 1] / 200 <= high + 0.005)).all()
        assert card.locator("span").text_content() == report.scores.participants["flags"][row]


def test_it_is_legible_at_laptop_width(seen):
    seen.page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert seen.page.evaluate(CLIPPED) == []
    assert seen.page.evaluate(SMALLEST_TEXT) >= 11


def test_a_phone_has_the_contents_and_ids_on_one_line(seen):
    page = seen.page
    page.set_viewport_size(PHONE)
    assert page.locator("nav a").first.is_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    lines = """(cells) => cells.map((cell) => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return new Set([...text.getClientRects()].map((box) => Math.round(box.bottom / 8))).size;
    })"""
    assert set(page.locator("#table-scores td:first-child:not(.long)").evaluate_all(lines)) == {1}


def test_it_prints_legibly_with_the_main_estimates(seen):
    page = seen.page
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be told to lay out for print")
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate(SMALLEST_TEXT) >= 9
    assert page.locator("nav").is_hidden()
    assert all(
        page.locator(f"#table-{name}").is_visible() for name in ("publication-contrasts", "scores", "stimuli")
    )
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every((s) => s.scrollHeight <= s.clientHeight + 1)"
    )
    assert 3 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 9
