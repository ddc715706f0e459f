import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from experiment.lab import make_clip
from scipy import stats
from support import run

import mcgurk
from mcgurk import DataError, McGurkError, OptionError, OutputError, build_experiment
from mcgurk.experiment import texts
from mcgurk.experiment.building import jspsych_package
from mcgurk.scoring.exclusion import falls_short
from mcgurk.scoring.rules import MIN_ACCURACY


@pytest.fixture
def named(clips, tmp_path):
    """Makes a folder with a playable clip under each name."""

    def make(*names):
        for name in names:
            (tmp_path / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(clips / "AbaVba.mp4", tmp_path / "clips" / name)
        return tmp_path / "clips"

    return make


def codes(built):
    return {note.code for note in built.notes}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def shown_texts(folder):
    return json.loads((folder / "texts.json").read_bytes())


def test_the_defaults_give_the_papers_design(named, tmp_path):
    mcgurk_clips = [f"AbaVga_{number}.mp4" for number in range(15)]
    syllables = ["ba", "ga", "da", "pa", "ka", "ta"]
    congruent = [f"A{each}V{each}_{number}.mp4" for each in syllables for number in range(5)]
    built = build_experiment(named(*mcgurk_clips, *congruent), tmp_path / "study")
    assert built.trials == {
        "McGurk": 150,
        "congruent": 90,
        "auditory-only": 0,
        "visual-only": 0,
        "practice": 3,
    }
    assert built.stimuli.groupby("kind")["audiovisual"].agg(set).to_dict() == {
        "mcgurk": {10},
        "congruent": {3},
    }
    # 243 trials of 0.08 s and 3 s to answer, and 3 minutes to begin.
    assert built.minutes == 16 and "about 16 minutes" in built.text()
    few = build_experiment(tmp_path / "clips", tmp_path / "study", congruent=6).stimuli.query(
        "kind == 'congruent'"
    )
    assert sorted(few["auditory"]) == sorted(syllables)


def test_the_folder_is_whole_and_names_no_other_host(clips, tmp_path):
    study = build_experiment(clips, tmp_path / "study").folder
    page = (study / "index.html").read_text(encoding="utf-8")
    linked = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', page)
    assert linked and all((study / name).is_file() for name in linked)
    assert not any(b"://" in path.read_bytes() for path in [study / "index.html", *study.glob("page/*")])
    script = (study / "jspsych/jspsych.js").read_text(encoding="utf-8")
    assert f'version = "{jspsych_package.JSPSYCH_VERSION}"' in script and "sourceMappingURL" not in script
    assert set(re.findall(r"url\((\w+)", (study / "jspsych/jspsych.css").read_text(encoding="utf-8"))) == {
        "data"
    }


def test_syllables_come_from_a_table_as_excel_saves_it(named, tmp_path):
    folder = named("話者 #1.mp4", "check.mp4", "AbaVga.mp4")
    table = "Video;Audio;Visual;expected fusion\r\n話者 #1.mp4;pa;ka;ta\r\nCHECK;だ;だ;\r\ngone;ba;ga;\r\n"
    (tmp_path / "table.csv").write_text(table, encoding="utf-8-sig")
    built = build_experiment(folder, tmp_path / "study", stimuli=tmp_path / "table.csv")
    assert built.stimuli[["stimulus", "kind", "auditory"]].to_numpy().tolist() == [
        ["AbaVga", "mcgurk", "ba"],
        ["話者 #1", "mcgurk", "pa"],
        ["check", "congruent", "だ"],
    ]
    assert "listed_without_a_clip" in codes(built)
    with pytest.raises(OptionError, match="syllables of 'check', '話者 #1'"):
        build_experiment(folder, tmp_path / "study")
    with pytest.raises(DataError, match="no column 'visual'"):
        build_experiment(folder, tmp_path / "study", stimuli=pd.DataFrame({"clip": ["check"], "audio": "ba"}))


def test_clips_in_subfolders_keep_apart(named, tmp_path):
    built = build_experiment(
        named("t1/AbaVga.mp4", "t2/AbaVga.mp4", "t2/AgaVba.mp4"), tmp_path / "clips/study"
    )
    assert built.stimuli["stimulus"].tolist() == ["t1_AbaVga", "t2_AbaVga", "AgaVba"]
    assert codes(built) == {"no_congruent_clips", "clips_outside_the_usual_rule", "consent_not_written"}
    assert build_experiment(tmp_path / "clips", tmp_path / "clips/study").stimuli.equals(built.stimuli)


@pytest.mark.parametrize(
    ("file", "options", "finding"),
    [
        ("AbaVga.avi", [], "format AVI"),
        ("AbaVga.mp4", ["-c:v", "mpeg4"], "picture in MPEG-4 Visual"),
        ("AbaVga.mp4", ["-pix_fmt", "yuv444p", "-s", "65x49"], "colour other than"),
        ("AbaVga.mp4", ["-pix_fmt", "yuv420p10le"], "colour other than"),
        ("AbaVga.mov", ["-c:a", "pcm_s16le"], "sound in PCM"),
    ],
)
def test_an_unplayable_clip_is_refused_with_a_command_that_mends_it(file, options, finding, tmp_path):
    make_clip(tmp_path / "my clips" / file, *options)
    result = run("experiment", tmp_path / "my clips", "--out", tmp_path / "study")
    assert result.exit_code == 1 and finding in result.stderr and not (tmp_path / "study").exists()
    subprocess.run(shlex.split(re.search(r"ffmpeg -i .*", result.stderr)[0]), check=True, capture_output=True)
    assert build_experiment(tmp_path / "my clips", tmp_path / "study").stimuli["stimulus"].tolist() == [
        "AbaVga"
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="asks a POSIX shell")
def test_a_shell_reads_the_next_command_as_it_is_printed(clips, tmp_path):
    study = tmp_path / "my $tudy"
    command = re.search("mcgurk collect .*", run("experiment", clips, "--out", study).stdout)[0]
    assert subprocess.check_output(f"echo {command}", shell=True, text=True) == f"mcgurk collect {study}\n"


def test_silent_and_damaged_clips_are_all_named(tmp_path):
    make_clip(tmp_path / "clips/AbaVga_1.mp4", "-an")
    make_clip(cut := tmp_path / "clips/AbaVga_2.mp4", "-movflags", "faststart")
    cut.write_bytes(cut.read_bytes()[:-200])
    (tmp_path / "clips/AbaVga_3.mp4").touch()
    with pytest.raises(
        DataError, match=r"(?s)3 clips.*_1.mp4' has no sound.*_2.mp4' is damaged.*_3.mp4' is damaged"
    ):
        build_experiment(tmp_path / "clips", tmp_path / "study")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 20}, "needs calibration"),
        ({"adaptive": True}, "needs a hierarchical fit"),
        ({"calibration": {"AbaVga_1": 0.5}, "repetitions": 2}, "not repeated equally"),
        ({"calibration": {"other": 0.5}}, "None of the McGurk clips"),
        ({"repetitions": 0}, "whole number"),
        ({"visual_only": -1}, "whole number"),
        ({"buttons": "ba,ga"}, "No button says 'da'"),
        ({"buttons": "ba,da,don't know"}, "could not be scored"),
        ({"buttons": "ba,da,DA"}, "different answers"),
        ({"language": "de"}, "none in 'de'"),
        ({"completion_url": "javascript:alert(1)"}, "starts with https"),
    ],
)
def test_wrong_options_write_nothing(options, message, clips, tmp_path):
    with pytest.raises(OptionError, match=message):
        build_experiment(clips, tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()


def test_with_a_calibration_it_is_the_short_test(clips, pilot, tmp_path):
    pilot.save(tmp_path / "fit.json")
    built = build_experiment(clips, tmp_path / "study", calibration=tmp_path / "fit.json", trials=12)
    tested = built.stimuli.query("kind == 'mcgurk'")
    assert (
        dict(zip(tested["stimulus"], tested["audiovisual"], strict=True))
        == mcgurk.schedule(pilot, trials=12).repetitions
    )
    kept = b"".join(contents(built.folder / "calibration").values())
    assert not any(f'"{name}"'.encode() in kept for name in pilot.data.participant_ids)
    by_file = {f"movies/{name}.mp4": value for name, value in pilot.disparities.items()}
    renamed = build_experiment(clips, tmp_path / "other", calibration=by_file).stimuli.query(
        "kind == 'mcgurk'"
    )
    assert set(renamed["stimulus"]) <= set(by_file) and renamed["audiovisual"].sum() == 28


def test_building_again_keeps_answers_and_texts_and_shares_neither(clips, pilot, tmp_path):
    study = build_experiment(clips, tmp_path / "study", calibration=pilot).folder
    identity = json.loads((study / "study.json").read_bytes())["identity"]
    (study / "data").mkdir()
    (study / "data/participant-p1.csv").write_text("private")
    edited = texts.usual_texts().replace("[en: play]\nPlay", "[en: play]\nWatch")
    edited = texts.with_consent(edited, "en", "Ours")
    (study / "texts.txt").write_bytes(edited.replace("\n", "\r\n").encode("utf-16"))
    own = {name: (study / name).read_bytes() for name in ("texts.txt", "data/participant-p1.csv")}

    built = build_experiment(clips, study, calibration=pilot, completion_url="https://example.org/done?cc=1")
    assert {name: (study / name).read_bytes() for name in own} == own and shown_texts(study)[
        "play"
    ] == "Watch"
    with zipfile.ZipFile(built.archive) as archive:
        properties, *assets = archive.namelist()
        described = json.loads(archive.read(properties))["data"]
    assert (described["uuid"], described["endRedirectUrl"]) == (identity, "https://example.org/done?cc=1")
    public = {"index.html", "endPage.html", "study.json", "texts.json", "page", "jspsych", "media"}
    assert {name.split("/")[1] for name in assets} == public

    before = contents(study)
    other_pilot = mcgurk.fit(pilot.data.select(people=range(39)), "hierarchical")
    for change in ({}, {"calibration": pilot, "practice": 1}, {"calibration": other_pilot}):
        with pytest.raises(OutputError, match="holds answers"):
            build_experiment(clips, study, **change)
    assert contents(study) == before


@pytest.mark.parametrize(
    ("repetitions", "congruent"), [(1, 20), (28, 20), (33, 20), (48, 30), (60, 40), (150, 90)]
)
def test_attentive_people_seldom_fail_the_usual_congruent_trials(named, tmp_path, repetitions, congruent):
    built = build_experiment(named("AbaVga.mp4", "AbaVba.mp4"), tmp_path / "study", repetitions=repetitions)
    assert built.trials["congruent"] == congruent
    slips = np.arange(congruent + 1)
    excluded = falls_short(1 - slips / congruent, MIN_ACCURACY)
    assert stats.binom.pmf(slips[excluded], congruent, 0.05).sum() < 0.08


def test_a_consent_replaces_only_the_placeholder(clips, tmp_path):
    consent, study = tmp_path / "consent.txt", tmp_path / "study"
    draft = build_experiment(clips, study, language="ja")
    assert "consent_not_written" in codes(draft)
    assert draft.archive is None and not list(study.glob("*.jzip"))
    wording = "この研究への参加は自由です。いつでも参加をやめることができます。\n\n#1 承認番号"
    consent.write_bytes(wording.encode("cp932"))
    for _ in range(2):
        assert not build_experiment(clips, study, language="ja", consent=consent).notes
        assert shown_texts(study)["consent"] == wording and (study / "jatos.jzip").is_file()
    consent.write_text("Another")
    with pytest.raises(OptionError, match="already has another consent"):
        build_experiment(clips, study, language="ja", consent=consent)


def test_texts_can_be_added_and_slips_are_named():
    usual = texts.usual_texts()
    names = {
        language: re.findall(rf"^\[{language}: (\w+)\]$", usual, re.MULTILINE) for language in ("en", "ja")
    }
    assert names["en"] == names["ja"]
    english, japanese = (texts.texts_in(usual, language, []) for language in names)
    assert all(re.findall("{.*?}", english[name]) == re.findall("{.*?}", japanese[name]) for name in english)
    notes = []
    assert texts.texts_in(f"{usual}\n[DE: Play]\nAbspielen", "de", notes)["play"] == "Abspielen"
    assert [note.code for note in notes] == ["texts_left_in_english", "consent_not_written"]
    for addition, message in [("[en: paly]\nGo", "no such text"), ("[en: play]\nGo", "twice")]:
        with pytest.raises(DataError, match=message):
            texts.texts_in(f"{usual}\n{addition}", "en", [])


def test_a_failed_or_altered_download_is_explained(monkeypatch, tmp_path):
    download = jspsych_package.jspsych_files.__wrapped__
    monkeypatch.setattr(jspsych_package, "_SHA256", "0")
    with pytest.raises(McGurkError, match="not the published release"):
        download()
    monkeypatch.setenv("npm_config_cache", str(tmp_path))
    monkeypatch.setenv("npm_config_offline", "true")
    with pytest.raises(McGurkError, match="needs the internet"):
        download()
