"""The Plan and Explore views, in both browsers."""

import re

import pytest
from app.driving import downloaded, finish, opened, shows, start, unfold
from browser import each_browser  # noqa: F401
from scipy.stats import norm

import mcgurk

QUICK = {"test": "raw-rate", "studies": 200, "curves": "people"}


@pytest.fixture
def page(each_browser, server):  # noqa: F811
    with opened(each_browser, server) as tab:
        yield tab


def analyse(page, table, folder):
    table.to_csv(path := folder / "pilot.csv", index=False)
    page.click("#view >> text=Analyse")
    page.set_input_files("#upload_files", path)
    shows(page, ".figures", f"{table.participant.nunique()} participants")
    start(page)
    finish(page)
    return mcgurk.read(path)


def holds(page, name, value):
    page.wait_for_function(
        "([name, value]) => document.getElementById(name).value === value", arg=[name, value]
    )


def draw(page, expected):
    page.click("text=Draw the power curve")
    shows(page, "#plan:not(.is-stale) #curve .answer", expected.answer)


def test_a_pilot_is_explored_and_planned_from(page, tmp_path):
    data = analyse(page, mcgurk.simulate(people=8, stimuli=4, trials=6, seed=2).counts, tmp_path)
    fit = mcgurk.fit(data)

    page.click("#view >> text=Explore")
    shows(page, "#chance", f"{norm.cdf((0.9 - 0.7) / 0.3):.0%}")
    before = page.get_attribute("#pictures img", "src")
    page.select_option("#person", "p3")
    page.select_option("#item", "s2")
    threshold, noise, disparity = (
        round(each, 2) for each in (fit.threshold[2], fit.noise[2], fit.disparity[1])
    )
    fitted = f"participant p3 fuses stimulus s2 on {norm.cdf((threshold - disparity) / noise):.0%}"
    shows(page, "#chance", fitted)
    assert float(page.input_value("#value_noise")) == noise

    page.press("#slider_threshold", "ArrowRight")
    shows(
        page,
        "#chance",
        f"This person fuses stimulus s2 on {norm.cdf((threshold + 0.01 - disparity) / noise):.0%}",
    )
    shows(page, "#person option:checked", "Your own values", state="attached")
    page.fill("#value_disparity", "1.2")
    page.fill("#value_noise", "0")
    shows(page, ".problem[data-about=noise]", "“Sensory noise” must be a number above 0")
    page.fill("#value_noise", "0.625")
    shows(page, "#chance", f"this stimulus on {norm.cdf((threshold + 0.01 - 1.2) / 0.625):.0%}")
    assert page.input_value("#slider_disparity") == "1.2"
    page.click("text=Back to p3")
    shows(page, "#chance", "participant p3 fuses this stimulus")
    page.select_option("#item", "s2")
    shows(page, "#chance", fitted)
    assert page.get_attribute("#pictures img", "src") != before

    page.click("#view >> text=Plan")
    unfold(page, "Test and precision")
    page.select_option("#plan_test", "raw-rate")
    page.select_option("#plan_question", "people")
    page.select_option("#plan_source", "own")
    holds(page, "plan_stimuli", "4"), holds(page, "plan_trials", "6")
    expected = mcgurk.power(fit, parameter="fusion", effect=15, trials=6, **QUICK)
    draw(page, expected)
    shows(page, "#curve", re.compile(r"your last analysis \(.*8 participants, 4 stimuli"))
    assert downloaded(page, "plan")["curves.csv"] == expected.files()["curves.csv"]

    data = analyse(page, mcgurk.simulate(people=12, stimuli=1, trials=9).counts, tmp_path)
    page.click("#view >> text=Explore")
    shows(page, "#why_unfitted", "one stimulus cannot tell")
    page.click("#view >> text=Plan")
    shows(page, "#plan .outdated", "have changed")
    holds(page, "plan_stimuli", "1"), holds(page, "plan_trials", "9")
    draw(page, mcgurk.power(data, parameter="fusion", effect=15, trials=9, **QUICK))
    shows(page, "#curve .note", "The source has one stimulus")

    page.select_option("#plan_source", "2024")
    holds(page, "plan_stimuli", "15")
    page.select_option("#plan_question", "effect")
    page.select_option("#plan_conditions", "visits")
    page.fill("#plan_dropout", "20")
    page.fill("#plan_power", "100")
    page.click("text=Draw the power curve")
    shows(
        page,
        ".problem[data-about=power]",
        "“Power wanted (%)” must be a number above 5 and below 100, not 100.",
    )
    page.fill("#plan_power", "90")
    visits = {"conditions": {"visit": ["pre", "post"]}, "term": "group:visit", "dropout": 0.2}
    draw(page, mcgurk.power("2024", parameter="fusion", people=80, power=0.9, **visits, **QUICK))
    shows(page, "#curve .answer", re.compile("group:visit needs an increase .* or a decrease"))
