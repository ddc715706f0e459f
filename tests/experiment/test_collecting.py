"""The lab's server and its files, without a browser."""

import os
import threading
import urllib.request
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

import msgspec
import pytest
from experiment.lab import collecting
from hypothesis import given, settings
from hypothesis import strategies as st
from support import UNDER_WINE, listening_addresses, run

import mcgurk
from mcgurk.experiment.collecting.answer_files import AnswerRow, append_row, rows_in
from mcgurk.experiment.collecting.sessions import Sessions
from mcgurk.experiment.study_format import StudyDocument


@dataclass
class Study:
    folder: Path

    def __post_init__(self):
        self.document = StudyDocument.of(self.folder)
        self.told = []

    def sessions(self):
        return Sessions(self.folder, self.document, self.told.append)

    def row(self, participant, number, response="da", stimulus="AbaVga_1"):
        return AnswerRow(
            participant=participant,
            phase="test",
            trial_number=number,
            stimulus=stimulus,
            modality="audiovisual",
            auditory=stimulus[1:3],
            visual=stimulus[4:6],
            expected_fusion="",
            response=response,
            rt=500,
            timestamp=datetime.now(UTC).isoformat(),
            language="en",
            planned=self.document.procedure.planned,
            sharing=self.document.procedure.sharing,
            mcgurk_study=self.document.identity,
        )

    def rows(self, participant):
        return rows_in(self.folder / "data" / f"participant-{participant}.csv", self.document.identity)


@pytest.fixture
def build(clips, tmp_path):
    return lambda **options: Study(
        mcgurk.build_experiment(clips, tmp_path / "study", practice=0, **options).folder
    )


@pytest.fixture(scope="module")
def served(clips, pilot, tmp_path_factory):
    study = Study(
        mcgurk.build_experiment(clips, tmp_path_factory.mktemp("lab") / "study", calibration=pilot).folder
    )
    with collecting(study.folder) as server:
        yield study, server


def status_of(request):
    try:
        request()
    except HTTPError as error:
        return error.code
    return 200


@pytest.mark.skipif(UNDER_WINE, reason="psutil sees no connections under Wine")
def test_only_this_computer_can_connect(served):
    assert listening_addresses(served[1].process) == ["127.0.0.1"]


def test_only_this_computers_own_page_is_answered(served):
    study, server = served
    row = msgspec.to_builtins(study.row("foreign", 1))
    assert status_of(lambda: server.post("answer", row, Origin="http://example.org")) == 403
    assert status_of(lambda: server.post("answer", row, Host="example.org")) == 403
    assert study.rows("foreign") == []


def test_answers_and_calibration_are_never_served(served):
    study, server = served
    server.post("answer", msgspec.to_builtins(study.row("p1", 1)))
    private = ["data/participant-p1.csv", "calibration/thresholds.json", "calibration/adaptive-test.json"]
    assert all((study.folder / name).is_file() for name in private)
    for name in [*private, *(f"media/../{name}" for name in private), "media/%2e%2e/" + private[0], "data/"]:
        assert status_of(lambda name=name: urllib.request.urlopen(server.address + name).close()) == 404
    state = {"participant": "p1", "answered": 1, "finished": False, "next_clip": None}
    assert server.post("progress", {"participant": " Ｐ１"}) == state


@pytest.mark.parametrize(
    "name", ["", "../p1", "a/b", "a\\b", "=1+1", "-1", "<b>", "p 1", "p1.", "NA", "x" * 41]
)
def test_an_id_is_plain_text(name, served):
    study, server = served
    assert server.post("progress", {"participant": name}) == {"refused": "id_invalid"}
    assert status_of(lambda: server.post("answer", msgspec.to_builtins(study.row(name, 1)))) == 400


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"stimulus": "unknown"}, 400),
        ({"response": "da\nba"}, 400),
        ({"response": "\ud800"}, 400),
        ({"trial_number": "1"}, 400),
        ({"response": "x" * 20_000}, 413),
        ({"mcgurk_study": "another"}, 503),
    ],
)
def test_a_malformed_answer_is_not_saved(change, status, served):
    study, server = served
    assert (
        status_of(lambda: server.post("answer", msgspec.to_builtins(study.row("p9", 1)) | change)) == status
    )
    assert study.rows("p9") == []


def test_a_restart_at_any_trial_changes_nothing(build, pilot):
    study = build(calibration=pilot, adaptive=True, trials=8, congruent=0)
    unbroken = mcgurk.AdaptiveTest(pilot, trials=8)
    for number, response in enumerate(["だ", "ba", "?", "ba", "da", "bada", "ba", "ba", "da"], start=1):
        state = study.sessions().state_of("p1")
        assert (state.answered, state.finished, state.next_clip) == (
            number - 1,
            False,
            unbroken.next_stimulus(),
        )
        row = study.row("p1", number, response, state.next_clip)
        # The second time is for a reply that a crash cut off.
        assert study.sessions().record(row) == study.sessions().record(row)
        unbroken.record(row.stimulus, response)
    assert study.sessions().state_of("p1").finished and len(study.rows("p1")) == 9
    assert study.sessions().record(study.row("p1", 10)) is None


def test_a_server_killed_amid_answers_keeps_each_that_it_confirmed(build):
    study = build(repetitions=600, congruent=0)
    sent = [study.row("p1", 1)]

    def answer(server):
        state = server.post("answer", msgspec.to_builtins(sent[-1]))
        sent.append(study.row("p1", state["answered"] + 1))

    for delay in (0.05, 0.11, 0.17):
        # Each has a new port, since Wine may keep that of a killed process.
        with collecting(study.folder) as server:
            answer(server)  # a slow machine may manage no other
            killer = threading.Timer(delay, server.kill)
            killer.start()
            with pytest.raises((OSError, HTTPException)):
                while True:
                    answer(server)
            killer.join()
        assert study.rows("p1") in (sent[:-1], sent)
    with collecting(study.folder) as server:
        answer(server)
    assert study.rows("p1") == sent[:-1]


def test_a_second_window_with_the_same_id_is_stopped(build):
    study = build()
    sessions = study.sessions()
    first = study.row("p1", 1, "da")
    assert sessions.record(first).answered == 1
    assert [sessions.record(study.row(*each, "ba")) for each in [("p1", 1), ("P1", 1), ("p1", 3)]] == [
        None
    ] * 3
    assert study.rows("p1") == [first]


def test_any_answer_reads_back_and_is_no_formula(build, tmp_path_factory):
    study = build()

    @settings(max_examples=30)
    @given(st.text(st.sampled_from("=+-@'\",; だ😀\u2028a1"), min_size=1))
    def check(response):
        path = tmp_path_factory.mktemp("data") / "participant-p1.csv"
        append_row(path, row := study.row("p1", 1, response))
        assert rows_in(path, row.mcgurk_study) == [row]
        assert ',"=' not in path.read_text(encoding="utf-8").replace('""', "")

    check()


def test_a_failed_write_leaves_the_file_as_it_was(build, monkeypatch):
    study = build()
    sessions = study.sessions()
    sessions.record(first := study.row("p1", 1))

    def full_disk(_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full_disk)
        sessions.record(study.row("p1", 2))
    assert study.rows("p1") == [first]


@pytest.mark.parametrize(
    "edit",
    [lambda text: text[:-9], lambda text: text.replace(",", ";"), lambda text: text.replace('"007"', "7")],
)
def test_an_edited_file_is_left_alone(edit, build):
    study = build()
    study.sessions().record(study.row("007", 1))
    path = study.folder / "data/participant-007.csv"
    path.write_text(edited := edit(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(mcgurk.DataError, match="left as it is"):
        study.sessions().record(study.row("007", 2))
    assert path.read_text(encoding="utf-8") == edited


def test_one_persons_short_test_is_analysed_on_its_own_scale_and_never_into_the_study(build, pilot, tmp_path):
    study = build(calibration=pilot, trials=8, congruent=0)
    clips = [each.clip for each in study.document.procedure.trials for _ in range(each.repetitions)]
    for number, clip in enumerate(clips, start=1):
        study.sessions().record(study.row("p1", number, "da" if number % 3 else "ba", clip))
    outcome = run("analyze", study.folder, "--out", tmp_path / "results", "--jobs", 1)
    assert outcome.exit_code == 0, outcome.stderr
    assert mcgurk.load(tmp_path / "results/least-squares/fit.json").disparities == pytest.approx(
        pilot.disparities
    )
    for command in ("analyze", "score"):
        assert "holds a study" in run(command, study.folder, "--out", study.folder).stderr
    assert (study.folder / "index.html").exists()


def test_the_short_tests_estimate_is_a_calibrated_fit_and_doubts_the_inattentive(build, pilot):
    study = build(calibration=pilot, trials=8, congruent=2)
    typed = {"AbaVga_1": "da", "AbaVga_2": "ba", "AbaVga_3": "ba", "AbaVba": "ba", "AdaVda": "ga"}
    trials = study.document.procedure.trials
    answers = [(typed[each.clip], each.clip) for each in trials for _ in range(each.repetitions)]
    sessions = study.sessions()
    for number, answer in enumerate(answers, start=1):
        sessions.write_estimates()
        sessions.record(study.row("p1", number, *answer))
    assert sessions.estimates == []
    sessions.write_estimates()
    data = mcgurk.read(study.folder, min_accuracy=0)
    (fitted,) = mcgurk.fit(data, "hierarchical", calibration=pilot).participants.itertuples()
    numbers = (
        f"{fitted.threshold:.2f} (95% interval {fitted.threshold_low:.2f} to {fitted.threshold_high:.2f})"
    )
    (standing,) = sessions.estimates
    assert numbers.replace("-", "−") in standing and "was 50.0%" in standing and "do not rely" in standing


@pytest.mark.parametrize("misheard", [0, 3, 6])
def test_the_estimate_allows_for_mishearing_as_a_calibrated_fit_does(build, pilot, misheard):
    study = build(calibration=pilot, trials=12, congruent=0, auditory_only=6)
    alone = iter(["da"] * misheard + ["ba"] * (6 - misheard))
    trials = [each for each in study.document.procedure.trials for _ in range(each.repetitions)]
    sessions = study.sessions()
    for number, each in enumerate(trials, start=1):
        answer = next(alone) if each.modality == "auditory" else "da" if number % 4 else "ba"
        sessions.record(
            msgspec.structs.replace(study.row("p1", number, answer, each.clip), modality=each.modality)
        )
    sessions.write_estimates()
    data = mcgurk.read(study.folder)
    corrected, plain = (
        mcgurk.fit(each, calibration=pilot).threshold[0] for each in (data, data.uncorrected())
    )
    assert (corrected < plain - 0.05) == (misheard > 0)
    (standing,) = sessions.estimates
    assert f"threshold {corrected:.2f} " in standing and "on 6 auditory-only trials" in standing


def test_a_folder_that_cannot_run_is_refused(build, tmp_path):
    assert "holds no study" in run("collect", tmp_path).stderr
    study = build()
    (study.folder / "media/001.mp4").write_bytes((study.folder / "media/004.mp4").read_bytes())
    assert "missing or have changed: 'media/001.mp4'" in run("collect", study.folder).stderr
