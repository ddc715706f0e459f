"""Files in the shapes that experiment platforms export."""

import json

import pytest

from mcgurk import DataError
from mcgurk.reading.reader import read

MAP = "column,stimulus,auditory,visual,talker\nQ1,one,ba,ga,f\nQ2,one,ba,ga,f\nQ3,same,ba,ba,m\n"
PEOPLE = "2024-01-01,0,10.0.0.1,R_1,da,だ,ba\n2024-01-02,0,10.0.0.2,R_2,ba,,ba\n2024-01-03,1,,R_3,da,da,ba\n"
NAMES = "StartDate,Status,IPAddress,ResponseId,Q1,Q2,Q3\n"
LABELS = 'Start Date,Response Type,IP Address,Response ID,"What did\nyou hear?",Again,And now\n'
IMPORTS = ",".join(['"{""ImportId"":""x""}"'] * 7) + "\n"


@pytest.mark.parametrize("header", [NAMES, NAMES + LABELS, NAMES + LABELS + IMPORTS])
def test_qualtrics(parse, write, cells, fates, header):
    data = parse(header + PEOPLE, stimuli=write(MAP, "map.csv"))
    assert cells(data) == {("R_1", "one"): (2, 2), ("R_2", "one"): (0, 1)}
    assert fates(data) == {"used": 3, "congruent": 2, "unanswered": 1, "skipped": 3}
    assert list(data.stimuli) == ["stimulus", "auditory", "visual", "talker"]
    assert data.audit.no_data == ()


def test_qualtrics_legacy(parse, write):
    text = "V1,V6,Q1,Q2,Q3\nResponseID,IPAddress,What,Again,Now\nR_1,10.0.0.1,da,da,ba\n"
    assert parse(text, stimuli=write(MAP, "map.csv")).participant_ids == ("R_1",)


@pytest.mark.parametrize("labels", ["", "Interview number (ongoing)\tSerial\tQuestionnaire\tA\tB\tC\n"])
def test_sosci_survey(write, cells, labels):
    text = f"CASE\tSERIAL\tQUESTNNR\tQ1\tQ2\tQ3\n{labels}41\t\tbase\tダ\t-9\tば\n"
    data = read(write(text, encoding="utf-16"), stimuli=write(MAP, "map.csv"))
    assert cells(data) == {("41", "one"): (1, 1)}
    assert data.audit.no_data == ()


def test_google_forms(parse, write, cells):
    text = "Timestamp,Email Address,Heard?,Heard?,Heard?\n1/1 10:00,a@b.org,da,ba,da\n"
    table = "column,stimulus\nHeard?,AbaVga\n"
    with pytest.raises(DataError, match=r"'Heard\? \[2\]', 'Heard\? \[3\]'"):
        parse(text, stimuli=write(table, "map.csv"))
    table += "Heard? [2],AbaVga\nHeard? [3],ApaVka\n"
    assert cells(parse(text, stimuli=write(table, "map.csv"))) == {
        ("1", "AbaVga"): (1, 2),
        ("1", "ApaVka"): (1, 1),
    }


def test_a_survey_needs_its_table(parse):
    with pytest.raises(DataError, match="a stimuli= table"):
        parse("id,Q1,Q2\n1,da,ba\n")


def test_psychopy(write, cells, fates):
    text = (
        "movie,trials.thisN,key_resp.keys,key_resp.rt,participant,date,\n"
        ",,space,1.2,007,2024,\nAbaVga.mp4,0,['d'],[0.8],007,2024,\nAbaVga.mp4,1,None,,007,2024,\n"
    )
    data = read(write(text, encoding="utf-8-sig"))
    assert cells(data) == {("007", "AbaVga.mp4"): (1, 1)}
    assert fates(data) == {"used": 1, "unanswered": 1, "skipped": 1}


def test_jspsych(write, cells):
    screens = [
        {
            "trial_type": "html-keyboard-response",
            "stimulus": "<p>Hello,\nthere</p>",
            "response": " ",
            "subject": 5,
        },
        {"trial_type": "video-keyboard-response", "stimulus": ["AbaVga.mp4", "AbaVga.ogg"], "response": None},
        {"trial_type": "survey-text", "response": {"Q0": "だ"}},
        {"trial_type": "video-keyboard-response", "stimulus": ["AbaVga.mp4", "AbaVga.ogg"], "response": "b"},
        {"trial_type": "survey-text", "response": {"Q0": "ta"}},
    ]
    screens = [screen | {"trial_index": index} for index, screen in enumerate(screens)]
    for text in (
        json.dumps(screens, indent=1),
        json.dumps({"trials": screens}),
        "\n".join(map(json.dumps, screens)),
    ):
        assert cells(read(write(text, "data.json"))) == {("5", "AbaVga.mp4"): (1, 2)}


@pytest.mark.parametrize(
    ("columns", "other", "answer"),
    [
        ("Zone Type,video", "content_video", "response_text_entry"),
        ("Response Type,Spreadsheet: video", "info", "response"),
    ],
)
def test_gorilla(parse, cells, columns, other, answer):
    text = (
        f"Event Index,Participant Public ID,Participant Private ID,Response,{columns}\n"
        f"1,a@b.org,123,VIDEO STARTED,{other},AbaVga.mp4\n2,a@b.org,123,da,{answer},AbaVga.mp4\nEND OF FILE\n"
    )
    assert cells(parse(text, fusion="da")) == cells(parse(text)) == {("123", "AbaVga.mp4"): (1, 1)}


@pytest.mark.parametrize("column", ["stim_file", "trial_type"])
def test_bids(write, cells, tmp_path, column):
    events = (
        f"onset\tduration\t{column}\tresponse\tresponse_time\n0\t1\tAbaVga\tda\t0.5\n2\t1\tAbaVga\tn/a\tn/a\n"
    )
    for person, run in [("01", 1), ("01", 2), ("02", 1)]:
        write(events, f"sub-{person}/func/sub-{person}_task-av_run-{run}_events.tsv")
    write('{"Name": "study"}', "dataset_description.json")
    data = read(
        tmp_path, participants=write("participant_id\tage\nsub-01\t20\nsub-02\tn/a\n", "participants.tsv")
    )
    assert cells(data) == {("sub-01", "AbaVga"): (2, 2), ("sub-02", "AbaVga"): (1, 1)}
    assert data.participants.age.fillna(0).tolist() == [20, 0]


def test_a_survey_table_of_syllables_alone(parse, write, cells):
    table = write("column,auditory,visual\nQ1,ba,ga\nq2,ba,ga\nQ9,pa,ka\n", "map.csv")
    data = parse("id,Q1,Q2,Q3\n1,da,ba,da\n", stimuli=table)
    assert cells(data) == {("1", "AbaVga"): (1, 2)}
    assert "'Q9', which the data lack" in data.audit.notes[0]
    assert "'Q3' seem to hold answers" in data.audit.notes[1]


def test_a_person_twice_in_a_survey(parse, write):
    with pytest.raises(DataError, match="row 3: '1' has a second row"):
        parse("id,Q1,Q2,Q3\n1,da,ba,ba\n1,da,ba,ba\n", stimuli=write(MAP, "map.csv"))


def run_of(*screens, **shared):
    """jsPsych's records of screens, each a plugin, a stimulus, a response and perhaps more fields."""
    return [
        {"trial_type": plugin, "stimulus": stimulus, "response": response, "trial_index": index}
        | shared
        | dict(*more)
        for index, (plugin, stimulus, response, *more) in enumerate(screens)
    ]


CLIP = ["AbaVga.mp4"]
FIXATION = ("html-keyboard-response", "+", None)
NEXT = ("html-button-response", "Next?", 0)
SILENT_CLIP = ("video-keyboard-response", CLIP, None)


@pytest.mark.parametrize(
    "trial",
    [
        lambda button: [("video-button-response", CLIP, button), NEXT],
        lambda button: [("video-button-response", CLIP, button), ("html-slider-response", "Sure?", 1)],
        lambda button: [FIXATION, SILENT_CLIP, FIXATION, ("html-button-response", "Heard?", button), NEXT],
        lambda button: [SILENT_CLIP, NEXT, ("html-button-response", "Heard?", button)],
        lambda button: [("video-button-response", CLIP, 0), ("html-button-response", "Heard?", button)],
        lambda button: [("video-button-response", CLIP, 0.0), ("html-button-response", "Heard?", button)],
        lambda button: [("video-keyboard-response", CLIP, " "), ("html-keyboard-response", "Heard?", button)],
    ],
)
def test_jspsych_finds_the_answer_and_keeps_a_time_out_unanswered(write, cells, fates, trial):
    screens = [screen for button in (1, None, 0, 1) for screen in trial(button)]
    farewell = ("survey-text", None, {"Q0": "thanks"})
    data = read(write(json.dumps(run_of(*screens, farewell, subject="p")), "data.json"), fusion=1)
    assert cells(data) == {("p", "AbaVga.mp4"): (2, 3)}
    assert fates(data)["unanswered"] == 1


def test_jspsych_with_the_syllables_on_the_question(write, cells):
    syllables = {"auditory_syllable": "ba", "visual_syllable": "ga"}
    screens = [
        screen
        for answer in ("da", "ba")
        for screen in [
            ("video-keyboard-response", ["clips/s1.mp4"], None),
            FIXATION,
            ("survey-text", "s1", {"Q0": answer}, syllables),
        ]
    ]
    assert cells(read(write(json.dumps(run_of(*screens, subject="p")), "a.json"))) == {("p", "s1"): (1, 2)}


def jatos_run(*answers):
    return run_of(*(("video-keyboard-response", CLIP, answer) for answer in answers))


def test_jatos_lines_and_appended_results(write):
    first, second = jatos_run("d", "b", "d"), jatos_run("b", "b")

    def counts():
        text = f"{json.dumps(first[:2])}{json.dumps(first[2:])}\n{json.dumps(second)}\n"
        return read(write(text, "results.txt")).counts[["participant", "fused", "trials"]].to_numpy().tolist()

    assert counts() == [["results run 1", 2, 3], ["results run 2", 0, 2]]
    first[0]["subject"], second[1]["subject"] = "p", "q"
    assert counts() == [["p", 2, 3], ["q", 0, 2]]


def test_jatos_archive(write, cells, tmp_path):
    write('{"data": []}', "metadata.json")
    for result, component, answers in [(1, 11, "db"), (1, 12, "dd"), (2, 13, "bb")]:
        write(json.dumps(jatos_run(*answers)), f"study_result_{result}/comp-result_{component}/data.txt")
    assert cells(read(tmp_path)) == {
        ("study_result_1", "AbaVga.mp4"): (3, 4),
        ("study_result_2", "AbaVga.mp4"): (0, 2),
    }


def test_gorilla_with_several_responses_to_a_trial(parse, cells):
    def export(*others):
        rows = [
            f"{trial},7,{trial},{screen},response,{response},AbaVga.mp4\n"
            for trial, (other, answer) in enumerate(zip(others, ("da", "ba"), strict=True), 1)
            for screen, response in [("first", other), ("second", answer)]
        ]
        return (
            "Event Index,Participant Private ID,Trial Number,Screen,Response Type,Response,video\n"
            + "".join(rows)
        )

    expected = {("7", "AbaVga.mp4"): (1, 2)}
    assert cells(parse(export("Weiter", "Weiter"))) == expected
    with pytest.raises(DataError, match=r"a second response: 'Screen'.*where="):
        parse(export("3", "5"))
    assert cells(parse(export("3", "5"), where="Screen=second")) == expected


@pytest.mark.parametrize(
    ("status", "kept"),
    [
        *((status, True) for status in (0, 4, 16, 32, "IP Address", "Imported", "Offline")),
        *((status, False) for status in (1, 2, 8, 9, 12, 17, 40, "Imported Spam", "Offline Survey Preview")),
    ],
)
def test_qualtrics_status(parse, write, status, kept):
    text = f"{NAMES}x,0,,R_1,da,da,ba\nx,{status},,R_2,ba,da,ba\n"
    assert ("R_2" in parse(text, stimuli=write(MAP, "map.csv")).participant_ids) == kept


def test_sosci_pretests_and_opting_out(parse, write, cells):
    text = "CASE,QUESTNNR,MODE,Q1,Q2\n1,base,admin,2,2\n2,base,interview,2,-2\n"
    key = write("column,stimulus\nQ1,AbaVga\nQ2,AbaVga\n", "map.csv")
    assert cells(parse(text, stimuli=key, fusion=2)) == {("2", "AbaVga"): (1, 1)}
    assert cells(parse(text, stimuli=key, answers={2: "da", -2: "other"})) == {("2", "AbaVga"): (1, 2)}


def test_psychopy_mouse_beside_a_key_that_leads_on(parse, cells):
    text = (
        "participant,movie,trials.thisN,key_resp.keys,mouse.clicked_name\n"
        "p,,,y,\np,AbaVga,0,space,['da']\np,AbaVga,1,space,['ba']\np,AbaVga,2,space,[]\n"
    )
    assert (
        cells(parse(text)) == cells(parse(text, response="mouse.clicked_name")) == {("p", "AbaVga"): (1, 2)}
    )


def test_psychopy_with_its_header_in_capitals(parse, cells):
    text = "PARTICIPANT,MOVIE,TRIALS.THISN,KEY_RESP.KEYS,MOUSE.CLICKED_NAME\np,,,space,\np,AbaVga,0,,['da']\n"
    assert cells(parse(text)) == {("p", "AbaVga"): (1, 1)}


def test_psychopy_typing(parse, cells):
    presses = [["b", "backspace", "lshift", "d", "a", "return"], ["b", "a", "return"], ["return"]]
    text = "participant,movie,key_resp.keys\n" + "".join(f'p,AbaVga,"{keys}"\n' for keys in presses)
    assert cells(parse(text)) == {("p", "AbaVga"): (1, 2)}


def test_eprime(parse, cells):
    header = "av.edat3\nExperimentName\tSubject\tStimulus\tAsk.CRESP\tAsk.RESP\n"

    def export(*answers):
        return header + "".join(f"av\t1\tAbaVga\tba\t{answer}\n" for answer in answers)

    expected = {("1", "AbaVga"): (1, 2)}
    assert cells(parse(export("b{BACKSPACE}{SHIFT}Da{.}{ENTER}", "ba{ENTER}", "{ENTER}"))) == expected
    assert cells(parse(export("{LEFTARROW}", "{SPACE}"), fusion="{SPACE}")) == expected


@pytest.mark.parametrize("cell", [r'"say \"ba\", then \"go\""', '"C:\\clips\\"', r'"{""a"":""\""b\""""}"'])
def test_opensesame_quotes_and_other_backslashes(parse, cells, cell):
    text = f'"subject_nr","text","stimulus","response"\n"1",{cell},"AbaVga","da"\n"1",{cell},"AbaVga","ba"\n'
    assert cells(parse(text)) == {("1", "AbaVga"): (1, 2)}


def test_jspsych_with_a_button_that_nobody_chose(write):
    path = write(json.dumps(run_of(("video-button-response", CLIP, 1), subject="p")), "data.json")
    assert read(path, fusion=0).fused.item() == 0
    with pytest.raises(DataError, match="none is '2'"):
        read(path, fusion=2)
