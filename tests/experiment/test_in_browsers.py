"""Simulated participants take built studies in Chromium and Firefox."""

import json
import sys
import time
from itertools import pairwise

import pandas as pd
import pytest
from browser import each_browser, visit  # noqa: F401
from experiment.jatos_stand_in import jatos_server
from experiment.lab import PATIENCE, Person, collecting, counts_in, doomed, reach, wait_for
from support import run

import mcgurk

CONSENT = "<b>Ours</b> & <img src=x onerror=alert(1)>"
# What an input method sends for the Enter that confirms its kana: as most browsers do, and as Safari does.
CONFIRM_KANA = """() => {
  for (const sign of [{ isComposing: true }, { keyCode: 229 }]) {
    document.querySelector("#typed").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ...sign }));
  }
}"""


@pytest.fixture
def browser(each_browser):  # noqa: F811
    return each_browser


def rows_of(study, name):
    return pd.read_csv(study / "data" / f"participant-{name}.csv", dtype=str, keep_default_na=False)


def analysed(source, out):
    result = run("analyze", source, "--out", out, "--jobs", 1)
    assert result.exit_code == 0, result.output
    return counts_in(pd.read_csv(next(out.rglob("counts.csv")), dtype={"participant": str}))


def own_requests_only(seen, address):
    return all(asked.removeprefix("blob:").startswith(address) for asked in seen.requests)


def test_two_people_at_once_are_analysed_as_they_typed(browser, clips, tmp_path):
    study = tmp_path / "study"
    (tmp_path / "consent.txt").write_text(CONSENT)
    options = [
        "--repetitions",
        2,
        "--congruent",
        2,
        "--auditory-only",
        1,
        "--visual-only",
        1,
        "--practice",
        1,
    ]
    built = run(
        "experiment",
        clips,
        "--out",
        study,
        *options,
        "--language",
        "ja",
        "--consent",
        tmp_path / "consent.txt",
    )
    assert built.exit_code == 0, built.output
    seldom, often = Person("007", threshold=0.45), Person("参加者2", threshold=0.95)
    with (
        collecting(study) as server,
        visit(browser, server.address) as one,
        visit(browser, server.address) as two,
    ):
        seldom.arrive(one.page)
        often.arrive(two.page)
        assert one.page.inner_text("#screen-consent .prose") == CONSENT

        reach(one.page, "#screen-trial")
        loaded = len([asked for asked in one.requests if "/media/" in asked])
        seldom.watch(one.page)
        one.page.keyboard.press("Enter")
        assert "回答を入力" in one.page.inner_text("#hint")
        one.page.fill("#typed", "場")
        one.page.keyboard.press("Enter")
        assert "漢字" in one.page.inner_text("#hint")
        one.page.fill("#typed", "=1+1;ば")
        one.page.evaluate(CONFIRM_KANA)
        assert one.page.input_value("#typed") == "=1+1;ば" and not (study / "data").exists()
        one.page.keyboard.press("Enter")
        often.answer(two.page)
        for _ in range(10):
            seldom.answer(one.page)
            often.answer(two.page)
        for seen in (one, two):
            wait_for(seen.page, "#screen-finished")
            assert not seen.errors and own_requests_only(seen, server.address)
        assert loaded == len([asked for asked in one.requests if "/media/" in asked]) == 5

    assert rows_of(study, "007")["response"][0] == "'=1+1;ば"
    for person in (seldom, often):
        tested = rows_of(study, person.name)[1:]
        assert [each[:2] for each in person.given] == list(
            zip(tested["stimulus"], tested["modality"], strict=True)
        )
        assert all(first != second for first, second in pairwise(tested["stimulus"]))
    assert [each[:2] for each in seldom.given] != [each[:2] for each in often.given]
    assert analysed(study, tmp_path / "results") == seldom.counts() | often.counts()
    assert [sum(fused for fused, _ in each.counts().values()) for each in (seldom, often)] == [2, 4]
    assert mcgurk.read(study).unisensory["accuracy"].tolist() == [1, 1, 1, 1]


def test_crashes_lose_nothing_and_count_nothing_twice(browser, clips, tmp_path):
    study = mcgurk.build_experiment(clips, tmp_path / "study", repetitions=2, congruent=0, practice=0).folder
    person = Person("P01", threshold=0.95)
    with collecting(study) as server:
        with doomed(browser.browser_type) as other:
            page = other.new_page()
            page.goto(server.address)
            person.arrive(page)
            person.answer(page, 2)
            person.watch(page)

        with visit(browser, server.address) as seen:
            page = seen.page
            Person("p01", 0).arrive(page)
            assert "P01 has already begun" in page.inner_text("#screen-id_resume")
            reach(page, "#screen-trial")
            assert page.inner_text("#progress") == "3 of 6"
            server.kill()
            person.answer(page)
            wait_for(page, "#screen-save_failed")
            assert len(rows_of(study, "p01")) == 2
            server.start()
            page.click("#retry")
            person.watch(page)
            page.reload()
            person.answer(page, 3)
            wait_for(page, "#screen-finished")

            finished = (study / "data/participant-p01.csv").read_bytes()
            page.reload()
            person.arrive(page)
            assert "already finished" in page.inner_text("#hint:not(:empty)")
    assert (study / "data/participant-p01.csv").read_bytes() == finished
    assert counts_in(mcgurk.read(study).counts) == person.counts()
    assert {trials for _, trials in person.counts().values()} == {2}


def test_a_clip_that_fails_is_never_a_trial(browser, clips, tmp_path):
    study = mcgurk.build_experiment(clips, tmp_path / "study", repetitions=1, practice=0).folder
    clip = study / "media/001.mp4"
    whole = clip.read_bytes()
    with collecting(study) as server, visit(browser, server.address) as seen:
        page = seen.page
        Person("p1", 1).arrive(page)
        page.click("#decline")
        wait_for(page, "#screen-declined")
        page.reload()
        Person("p1", 1).arrive(page)
        for damage in (clip.unlink, lambda: clip.write_bytes(bytes(len(whole)))):
            damage()
            reach(page, "#screen-clip_failed")
            assert "media/001.mp4" in page.inner_text("body")
            page.reload()

        clip.write_bytes(whole)
        reach(page, "#screen-trial")
        page.evaluate(
            "() => { const video = document.querySelector('video'); video.onplay = () => video.pause() }"
        )
        page.click("#play")
        wait_for(page, "#play:not([hidden])")
        assert page.query_selector("#typed") is None
        page.evaluate(
            "() => { const video = document.querySelector('video'); video.onplay = () => (video.src = 'blob:x') }"
        )
        page.click("#play")
        wait_for(page, "#screen-clip_failed")

        page.reload()
        reach(page, "#screen-trial")
        page.evaluate("() => { document.querySelector('video').src = 'blob:x' }")  # before Play is pressed
        wait_for(page, "#screen-clip_failed")
    assert not (study / "data").exists()


def test_an_adaptive_study_gives_its_estimate_to_the_experimenter_alone(browser, clips, pilot, tmp_path):
    options = {"trials": 5, "congruent": 1, "practice": 0, "buttons": "ba,da,ga,other"}
    study = mcgurk.build_experiment(
        clips, tmp_path / "study", calibration=pilot, adaptive=True, **options
    ).folder
    person = Person("p1", threshold=0.45)
    with collecting(study) as server, visit(browser, server.address) as seen:
        person.arrive(seen.page)
        person.answer(seen.page, 6)
        wait_for(seen.page, "#screen-finished")
        assert not any(map(str.isdigit, seen.page.inner_text("body")))
        printed = server.stop()

    replayed = mcgurk.AdaptiveTest(pilot, trials=5)
    for clip, _, percept in person.given:
        if clip in pilot.disparities:
            assert clip == replayed.next_stimulus()
            replayed.record(clip, percept)
    assert replayed.finished
    standing = (study / "estimates/participant-p1.txt").read_text(encoding="utf-8")
    below = (pilot.threshold < replayed.estimate.threshold).sum()
    assert f"threshold {replayed.estimate.threshold:.2f} " in standing
    assert f"higher than {below} of the calibration's 40 simulated people" in standing
    if sys.platform != "win32":  # there the server is stopped outright, and prints nothing more
        assert standing in printed
    assert "threshold" not in server.log.read_text(encoding="utf-8")
    assert counts_in(mcgurk.read(study).counts) == person.counts()


def saved(jatos_run, answers):
    """Waits for the answers that are on their way."""
    deadline = time.monotonic() + PATIENCE / 1000
    while json.loads(jatos_run.session).get("answered") != answers:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def archive_of(clips, folder, **options):
    (folder / "consent.txt").write_text(CONSENT)
    return mcgurk.build_experiment(clips, folder / "study", consent=folder / "consent.txt", **options).archive


def test_the_archive_runs_on_a_stand_in_for_jatos(browser, clips, tmp_path):
    first, second = Person("5f3a9c0e1b2d4e6f8a7b9c0d", threshold=0.95), Person("jatos-2", threshold=0.45)
    with jatos_server() as jatos:
        done = f"{jatos.address}complete?cc=ABC"
        options = {"repetitions": 1, "congruent": 2, "practice": 0, "language": "ja", "completion_url": done}
        jatos.import_study(archive_of(clips, tmp_path, **options))
        with visit(browser, f"{jatos.link}?PROLIFIC_PID={first.name}") as seen:
            first.answer(seen.page)
            first.watch(seen.page)
            saved(jatos.runs[0], 1)
            address = seen.page.url
        with visit(browser, address) as seen:
            page = seen.page
            reach(page, "#screen-trial")
            assert page.inner_text("#progress") == "2 / 5"
            jatos.fault = "reply lost"
            first.answer(page)
            saved(jatos.runs[0], 2)
            jatos.fault = "down"
            first.answer(page, 2)
            wait_for(page, "#screen-save_failed")
            jatos.fault = None
            page.click("#retry")
            first.answer(page)
            page.click("#finish")
            page.wait_for_url(done)
            assert own_requests_only(seen, jatos.address)
        with visit(browser, f"{jatos.link}?PROLIFIC_PID={{{{%25PROLIFIC_PID%25}}}}") as seen:
            second.answer(seen.page, 5)
            wait_for(seen.page, "#finish")
            assert not seen.errors

    assert jatos.runs[0].finished
    assert sum(text.count("\n") for text in jatos.runs[0].results.values()) == 6
    typed = first.counts() | second.counts()
    assert analysed(jatos.export_archive(tmp_path / "jatos_results.zip"), tmp_path / "results") == typed
    assert counts_in(mcgurk.read(jatos.export_text(tmp_path / "results.txt")).counts) == typed


def test_orders_have_every_trial_and_no_needless_repeat(browser, clips, tmp_path):
    designs = [[10] * 15 + [3] * 30, [6, 5], [5, 1, 1, 1, 1], [7, 4, 3], [9, 2], [4]]
    script = """async (designs) => {
      const { orderOf } = await import("./page/order.js");
      const orders = (counts) => Array.from({ length: 50 }, () =>
        orderOf(counts.map((repetitions, clip) => ({ clip, repetitions })), Math.random).map((each) => each.clip));
      jsPsychModule.initJsPsych({ use_webaudio: false }).randomization.setSeed("test");
      return JSON.stringify(designs.map(orders));
    }"""
    with jatos_server() as jatos:
        jatos.import_study(archive_of(clips, tmp_path))
        with visit(browser, jatos.link) as seen:
            wait_for(seen.page, "#agree")
            found = json.loads(seen.page.evaluate(script, designs))
    for counts, orders in zip(designs, found, strict=True):
        for order in orders:
            assert [order.count(clip) for clip in range(len(counts))] == counts
            if 2 * max(counts) <= sum(counts) + 1:
                assert all(first != second for first, second in pairwise(order))
    assert len(set(map(tuple, found[0]))) == 50
