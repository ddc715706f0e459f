"""Slips and changes of mind, in Chromium and in Firefox. A tab is slow to open, so each test is a tour."""

import io

import docx
import numpy as np
import pandas as pd
import pytest
from app.driving import downloaded, finish, opened, retype, settle, shows, start, unfold
from app.studies import assert_the_command_repeats, small_study, table_of
from browser import each_browser  # noqa: F401
from PIL import Image
from support import REAL_DATA, needs_real_data

PHONE = {"width": 340, "height": 640}
DOCUMENTS = ["manuscript.docx", "scores.csv", "results.xlsx"]
DROP = """(target) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(["a,b"], "stray.csv"));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
WOULD_ASK = "() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))"


@pytest.fixture
def page(each_browser, server):  # noqa: F811
    with opened(each_browser, server) as tab:
        yield tab


def upload(page, path):
    page.set_input_files("#upload_files", path)
    shows(page, "#data_files", path.name)


def written(table, path):
    table.to_csv(path, index=False)
    return path


def design(page):
    """Found and read in one step, since the table may be replaced at any moment."""
    rows = page.evaluate("[...document.querySelectorAll('.design tbody tr')].map((row) => row.innerText)")
    return [row.split("\t") for row in rows]


def saved(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_bytes()


def test_slips_with_files_and_choices(page, tmp_path):
    trials = small_study().drop(columns=["age", "gender", "english"])
    trials["cohort"] = trials.group.map({"A": 20240101, "B": 20240102})
    assert not page.evaluate(WOULD_ASK)

    Image.new("RGB", (4, 4)).save(picture := tmp_path / "photo.png")
    upload(page, picture)
    shows(page, "[data-option=files] .problem", "is a picture")
    assert page.locator("#encoding").is_hidden()
    unfold(page, "Letters look wrong")
    page.select_option("#encoding", "utf-16")
    upload(page, written(trials, tmp_path / "trials.csv"))
    shows(page, ".figures", "8 participants")
    assert page.input_value("#encoding") == ""

    people = pd.DataFrame({"participant": trials.participant.unique(), "site": list("xxxxyyyy")})
    upload(page, written(people, tmp_path / "participants.csv"))
    page.wait_for_selector("#by [value=site]", state="attached")
    assert page.inner_text("#data_files strong") == "trials.csv"
    page.locator("#rule").evaluate(DROP)
    shows(page, "#notice", "Nothing was added")

    for typed, refusal in [("", "Type a number from 0 to 100"), ("0.9", "For 90%, type 90")]:
        retype(page.locator("#min_accuracy"), typed)
        shows(page, ".problem[data-about=min_accuracy]", refusal)
    retype(page.locator("#min_accuracy"), "90")

    page.select_option("#condition", "group")
    shows(page, ".compared", "Compares 'group' between people")
    page.select_option("#condition", "")
    page.select_option("#by", "cohort")
    page.select_option("#by_reference", label="20240102")
    page.select_option("#by2", "site")
    shows(page, ".problem[data-about=by]", "Each group needs 3 participants")
    assert page.locator("#analyse .start").is_disabled()
    page.select_option("#by2", "")
    shows(page, ".design", "20240102")

    unfold(page, "Review")
    page.get_by_label("Meaning of パ", exact=True).focus()
    page.get_by_label("Meaning of パ", exact=True).select_option("other")
    shows(page, "summary", "1 reclassified")
    upload(page, written(people[["participant"]].assign(s1=0.9, s2=0.5, s3=0.1), tmp_path / "matrix.csv"))
    shows(page, "#by option:checked", "cohort (not in these data)", state="attached")
    page.select_option("#by", "site")
    shows(page, ".compared", "'site'")
    assert design(page) == [["x", "4", "50.0%"], ["y", "4", "50.0%"]]
    shows(page, ".untested", "the numbers of trials are not known")
    assert page.locator(".problem").count() == 0

    page.set_viewport_size(PHONE)
    for tab in page.locator("#view .nav-link").all():
        tab.click()
        box = tab.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    # The field changes while the run is on its way to a refusal.
    page.click("#view >> text=Plan")
    retype(page.locator("#plan_trials"), "0")
    page.locator("#plan .start").focus()
    page.evaluate("send('plan_start'), setTimeout(() => Shiny.setInputValue('plan_stimuli', 5))")
    shows(page, ".problem[data-about=trials]", "You have changed your choices since")
    page.wait_for_function("""() => {
      const { top, bottom } = document.querySelector("#plan .problem").getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    }""")


def write_one_stimulus(path):
    """As SPSS keeps a study: codes with value labels. Returns the fusions in 20 trials of each person."""
    pyreadstat = pytest.importorskip("pyreadstat")
    people = pd.DataFrame({"id": range(1, 17), "group": np.repeat([1, 2], 8), "site": np.tile([1, 2], 8)})
    people["fused"] = np.random.default_rng(1).binomial(20, np.where(people.group == 1, 0.3, 0.7))
    trials = people.merge(pd.DataFrame({"trial": range(20)}), how="cross")
    trials = trials.assign(stimulus="AbaVga", response=np.where(trials.trial < trials.fused, 2, 1))
    labels = {"group": {1: "NH", 2: "CI"}, "site": {1: "north", 2: "south"}, "response": {1: "ba", 2: "da"}}
    pyreadstat.write_sav(trials.drop(columns="fused"), str(path), variable_value_labels=labels)
    return people.replace({name: labels[name] for name in ("group", "site")})


def test_one_stimulus_from_spss_to_starting_over(page, tmp_path):
    people = write_one_stimulus(path := tmp_path / "study.sav")
    upload(page, path)
    page.select_option("#by", "group")
    page.select_option("#by2", "site")
    page.select_option("#by2_reference", label="south")
    unfold(page, "Names for")
    retype(page.get_by_label("Name for group:CI"), "Implant users")
    shows(page, ".compared", "Compares 'group' and 'site' between people")
    means = people.groupby(["group", "site"]).fused.mean() / 20
    assert [(row[0], row[1]) for row in design(page)] == [(" · ".join(cell), "4") for cell in means.index]
    assert [float(row[2].rstrip("%")) for row in design(page)] == pytest.approx(100 * means, abs=0.051)
    shows(page, ".untested", "Noise is held equal and not tested")
    assert page.evaluate(WOULD_ASK)

    settle(page)
    button = page.locator("#analyse .start").bounding_box()
    start(page)
    cancel = page.locator("#analyse .cancel")
    assert cancel.bounding_box()["y"] >= button["y"] + button["height"]
    cancel.click()
    shows(page, "#analyse .cancelled", "Cancelled")
    start(page)
    finish(page)

    questions = []
    page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    page.click("text=Start over")
    files = downloaded(page)
    assert "have not downloaded" in questions[0]
    assert not page.evaluate(WOULD_ASK)
    assert table_of(files, "tables/counts.csv").fused.tolist() == people.fused.tolist()
    manuscript = docx.Document(io.BytesIO(files["manuscript.docx"]))
    assert any("Implant users" in paragraph.text for paragraph in manuscript.paragraphs)
    for name in DOCUMENTS[:2]:
        assert saved(page, page.locator(f"#report a[download='{name}']")) == files[name]

    with page.context.expect_page() as opening:
        page.click("text=Open in a new tab")
    own = opening.value
    for tab, report in [(page, page.frame_locator("#report iframe")), (own, own)]:
        tab.bring_to_front()
        for name in DOCUMENTS:
            assert saved(tab, report.locator(f"a[href='{name}']").first) == files[name]
        for name in ("papers.html", "report.html"):
            report.locator(f"a[href='{name}']").first.click()
        report.locator("a[href='papers.html']").first.wait_for()
        assert report.locator("body").evaluate("() => origin") == "null"

    page.bring_to_front()
    page.click("text=Start over")
    page.wait_for_selector("#analyse:not(.is-loaded)")
    own.reload()
    shows(own, "h1", "no longer in the app")
    words = " ".join(assert_the_command_repeats(files, tmp_path))
    assert "--by group --by site --reference site=south --label group:CI=Implant users" in words


@needs_real_data
def test_lindborg_by_menus_alone(page):
    upload(page, REAL_DATA / "lindborg-2021" / "answers.csv")
    shows(page, ".caution", "8 of 16 people are excluded")
    retype(page.locator("#min_accuracy"), "0")
    page.select_option("#condition", "timing")
    page.select_option("#condition2", "clarity")
    shows(page, ".compared", "Compares 'timing' and 'clarity' within people")
    shows(page, ".figures", "16 participants")
    assert [row[1] for row in design(page)] == ["16"] * 10
    start(page)
    finish(page)
    # The paired test of the share of visual answers.
    shows(page.frame_locator("#report iframe"), "li", "t(15) = −7.10")
