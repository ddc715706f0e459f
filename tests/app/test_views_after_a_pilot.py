"""Explore, Plan and Experiment in both browsers. One tab, with one pilot's analysis, serves each browser's tests."""

import io
import json
import re
import zipfile

import pytest
from app.driving import downloaded, finish, opened, shows, start, unfold
from browser import each_browser  # noqa: F401
from experiment.lab import make_clip
from scipy.stats import norm

import mcgurk

QUICK = {"parameter": "fusion", "test": "raw-rate", "studies": 200, "curves": "people"}
DISPARITIES = {"AbaVga_1": 0.2, "AbaVga_2": 0.5, "AbaVga_3": 0.9, "talker": 1.2}
PILOT = mcgurk.simulate(mcgurk.Population(DISPARITIES), people=8, trials=6, seed=2)
CONSENT = "I have read <b>this</b>.\n\n同意します。"


@pytest.fixture(scope="module")
def fit():
    return mcgurk.fit(PILOT.data)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    make_clip(folder / "AbaVga_3.avi")
    make_clip(first := folder / "AbaVba.mp4")
    for name in DISPARITIES:
        (folder / f"{name}.mp4").write_bytes(first.read_bytes())
    (folder / "syllables.csv").write_text("stimulus,auditory,visual\ntalker.mp4,ba,ga\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def page(each_browser, server, tmp_path_factory):  # noqa: F811
    with opened(each_browser, server) as tab:
        analyse(tab, PILOT, tmp_path_factory.mktemp("pilot"))
        yield tab


def analyse(page, study, folder):
    study.counts.to_csv(path := folder / "pilot.csv", index=False)
    page.click("#view >> text=Analyse")
    page.set_input_files("#upload_files", path)
    shows(page, ".figures", f"{len(study.data.participant_ids)} participants")
    start(page)
    finish(page)


def retype(page, name, text):
    """By keys, since Firefox's driver fills a number's box without emptying it."""
    page.press(f"#{name}", "ControlOrMeta+a")
    page.keyboard.type(text)


def holds(page, **values):
    for pair in values.items():
        page.wait_for_function(
            "([name, value]) => document.getElementById(name).value == value", arg=list(pair)
        )


def plan_quickly(page):
    page.click("#view >> text=Plan")
    unfold(page, "Test and precision")
    page.select_option("#plan_test", "raw-rate")


def draw(page, expected):
    page.click("text=Draw the power curve")
    shows(page, "#plan:not(.is-stale) #curve .answer", expected.answer)


def test_explore_names_a_person_only_while_the_sliders_hold_their_values(page, fit):
    def chance(threshold, noise, disparity):
        return f"{norm.cdf((threshold - disparity) / noise):.0%}"

    page.click("#view >> text=Explore")
    shows(page, "#chance", chance(0.9, 0.3, 0.7))
    before = page.get_attribute("#pictures img", "src")
    page.select_option("#person", "p3")
    page.select_option("#item", "talker")
    shows(page, "#chance", "participant p3 fuses stimulus talker")
    values = [float(page.input_value(f"#value_{name}")) for name in ("threshold", "noise", "disparity")]
    assert values == pytest.approx(
        [fit.threshold[2], fit.noise[2], fit.disparity[3]], abs=fit.noise.min() / 100
    )
    threshold, noise, disparity = values
    fitted = f"participant p3 fuses stimulus talker on {chance(*values)}"
    shows(page, "#chance", fitted)

    page.press("#slider_threshold", "ArrowRight")
    threshold = round(round(threshold, 2) + 0.01, 2)
    holds(page, value_threshold=threshold, slider_threshold=threshold)
    shows(page, "#chance", f"This person fuses stimulus talker on {chance(threshold, noise, disparity)}")
    shows(page, "#person option:checked", "Your own values", state="attached")
    retype(page, "value_disparity", "0.4")
    retype(page, "value_noise", "0")
    shows(page, ".problem[data-about=noise]", "“Sensory noise” must be a number above 0")
    retype(page, "value_noise", "0.625")
    shows(page, "#chance", f"This person fuses this stimulus on {chance(threshold, 0.625, 0.4)}")
    holds(page, slider_disparity=0.4)

    page.click("text=Back to p3")
    shows(page, "#chance", "participant p3 fuses this stimulus")
    page.select_option("#item", "talker")
    shows(page, "#chance", fitted)
    assert page.get_attribute("#pictures img", "src") != before


def test_plan_for_group_by_visit_finds_the_least_effect_both_ways(page):
    plan_quickly(page)
    page.select_option("#plan_source", "2024")
    holds(page, plan_stimuli=15, plan_trials=10)
    page.select_option("#plan_question", "effect")
    page.select_option("#plan_conditions", "visits")
    retype(page, "plan_dropout", "20")
    retype(page, "plan_power", "100")
    page.click("text=Draw the power curve")
    shows(
        page,
        ".problem[data-about=power]",
        "“Power wanted (%)” must be a number above 5 and below 100, not 100.",
    )
    retype(page, "plan_power", "80")
    visits = {"conditions": {"visit": ["pre", "post"]}, "term": "group:visit", "dropout": 0.2}
    draw(page, mcgurk.power("2024", people=80, **visits, **QUICK))
    shows(page, "#curve .answer", re.compile("group:visit needs an increase .* or a decrease"))


def test_plan_follows_the_last_analysis(page, fit):
    plan_quickly(page)
    page.select_option("#plan_question", "people")
    page.select_option("#plan_conditions", "")
    page.select_option("#plan_source", "own")
    holds(page, plan_stimuli=4, plan_trials=6)
    expected = mcgurk.power(fit, effect=15, trials=6, **QUICK)
    draw(page, expected)
    shows(page, "#curve", re.compile(r"your last analysis \(.*8 participants, 4 stimuli"))
    assert downloaded(page, "plan")["curves.csv"] == expected.files()["curves.csv"]


def is_unsaved(page):
    return page.evaluate("() => unsavedViews().some((view) => view.id === 'experiment')")


def test_an_experiment_from_clips_to_downloads(page, clips, fit):
    def add(*names):
        page.set_input_files("#build_upload_files", [clips / name for name in names])
        shows(page, "#build_clips", names[0])

    def is_refused(field, text):
        page.click("text=Build the study")
        shows(page, f"#experiment .problem[data-about={field}]", text)

    page.click("#view >> text=Experiment")
    is_refused("clips", "There are no clips yet")
    assert not is_unsaved(page)
    add("AbaVga_1.mp4", "AbaVga_2.mp4", "AbaVga_3.avi", "AbaVba.mp4", "talker.mp4")
    is_refused("clips", 'ffmpeg -i "AbaVga_3.avi"')
    add("AbaVga_3.mp4")
    is_refused("stimuli", re.compile("'talker' are not known.*“Table of syllables”"))
    add("syllables.csv")

    page.select_option("#build_calibration", "analysis")
    page.select_option("#build_language", "ja")
    page.select_option("#build_answers", "buttons")
    page.fill("#build_consent", CONSENT)
    page.dispatch_event(
        "#build_consent", "change"
    )  # as leaving a typed box does, which Firefox's driver omits
    page.click("text=Build the study")
    shows(page, "#study .answer", re.compile(r"28 McGurk, 20 congruent .* about \d+ minutes"))
    shows(page, "#study .note", "'AbaVga_3.avi'")
    shows(page, "#study code", "mcgurk collect study")
    assert is_unsaved(page)
    files = downloaded(page, "experiment")
    assert not is_unsaved(page)

    study = json.loads(files["study/study.json"])
    assert (study["language"], study["procedure"]["buttons"]) == ("ja", ["ba", "da", "ga", "other"])
    assert json.loads(files["study/texts.json"])["consent"] == CONSENT
    rows = [row.split("\t") for row in page.locator("#study tbody tr").all_inner_texts()]
    short_test = mcgurk.schedule(fit, syllables=["ba", "ga"]).repetitions
    assert {name: int(trials) for name, kind, *_, trials in rows if kind == "McGurk"} == short_test
    with page.expect_download() as download:
        page.click("#study a >> text=JATOS archive")
    assert download.value.path().read_bytes() == files["study/jatos.jzip"]
    assert zipfile.ZipFile(io.BytesIO(files["study/jatos.jzip"])).testzip() is None

    page.get_by_label("Remove AbaVba.mp4").click()
    shows(page, "#study .outdated", "have changed")
    assert is_unsaved(page)


def test_a_study_of_one_stimulus_is_no_dead_end(page, tmp_path):
    """It replaces the pilot, so it comes last."""
    study = mcgurk.simulate(people=12, stimuli=1, trials=9)
    analyse(page, study, tmp_path)
    page.click("#view >> text=Explore")
    shows(page, "#why_unfitted", "one stimulus cannot tell")
    shows(page, "#chance", "This person fuses this stimulus")
    plan_quickly(page)
    page.select_option("#plan_question", "power")
    page.select_option("#plan_conditions", "")
    page.select_option("#plan_source", "own")
    holds(page, plan_stimuli=1, plan_trials=9)
    draw(page, mcgurk.power(study.data, effect=15, people=80, trials=9, **QUICK))
    shows(page, "#curve .note", "The source has one stimulus")
