import re

import numpy as np
import pytest
from browser import browser, visit  # noqa: F401
from scipy.stats import norm

# The text width of an A4 page with the report's margins, in CSS pixels.
A4 = {"width": 665, "height": 990}

CLIPPED = """() => [document.documentElement, ...document.querySelectorAll("details[open] .scroll, pre")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.innerText.slice(0, 60))"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
    .filter((each) => each.innerText).map((each) => parseFloat(getComputedStyle(each).fontSize)))"""


@pytest.fixture
def seen(browser, report, folder):  # noqa: F811
    with visit(browser, (folder / "report.html").as_uri()) as seen:
        yield seen
    assert seen.errors == []
    assert seen.requests == [(folder / "report.html").as_uri()]


def column(page, table, position):
    return page.locator(f"#table-{table} td:nth-child({position})").all_text_contents()


def test_findings_come_first_and_every_link_and_picture_works(seen, report):
    page = seen.page
    first = page.locator("main section").first.text_content()
    assert all(sentence in first for sentence in (*report.findings, *report.notes))
    assert page.evaluate("[...document.links].every((link) => document.querySelector(link.hash))")
    widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
    assert len(widths) == sum(name.endswith(".png") for name in report.files)
    assert min(widths) > 0


def test_ids_stay_text(seen, report):
    page, data = seen.page, report.data
    assert tuple(column(page, "least-squares-participants", 1)) == data.participant_ids
    assert tuple(column(page, "hierarchical-stimuli", 1)) == data.stimulus_ids
    assert tuple(page.locator(".card > b").all_text_contents()) == data.participant_ids
    assert page.locator("script").count() == 1
    assert page.locator("u, td b, td i").count() == 0
    assert page.title().startswith("McGurk effect")


def test_tables_sort_by_value_with_unmeasured_last(seen, report):
    page, fit = seen.page, report.fit
    values = [f"{value:.3f}" for value in np.sort(fit.noise[fit.noise_measured])]
    rest = ["not measured"] * (len(fit.noise) - len(values))
    assert len(values) > 1
    assert rest
    for expected in (values, values[::-1]):
        page.locator("#table-least-squares-participants th", has_text="Noise").click()
        assert column(page, "least-squares-participants", 3) == expected + rest


def test_bracketed_estimates_sort_among_the_rest(seen, report):
    fit = report.hierarchical
    assert not fit.noise_measured.all()
    seen.page.locator("#table-hierarchical-people th", has_text="Noise").click()
    shown = column(seen.page, "hierarchical-people", 6)
    assert [float(text.strip("()")) for text in shown] == pytest.approx(np.sort(fit.noise), abs=0.001)
    assert sum("(" in text for text in shown) == (~fit.noise_measured).sum()


def test_each_curve_is_that_persons(seen, report):
    fit = report.hierarchical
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
        assert ("(" in card.text_content()) == (not fit.noise_measured[row] & fit.threshold_measured[row])


def test_it_is_legible_at_laptop_width(seen):
    seen.page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert seen.page.evaluate(CLIPPED) == []
    assert seen.page.evaluate(SMALLEST_TEXT) >= 11


def test_it_is_legible_in_print(seen):
    page = seen.page
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    assert page.evaluate(CLIPPED) == []
    assert page.evaluate(SMALLEST_TEXT) >= 9
    assert page.locator("nav").is_hidden()
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every((s) => s.scrollHeight <= s.clientHeight + 1)"
    )
    assert 5 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 22
