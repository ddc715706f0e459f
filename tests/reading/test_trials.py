"""Which trials are fitted, who is excluded, and the audit."""

import pytest

from mcgurk import DataError, OptionError
from mcgurk.reading.reader import read

HEADER = "participant,auditory,visual,modality,response\n"


def congruent(person, right, wrong):
    return f"{person},ba,ba,AV,ba\n" * right + f"{person},ba,ba,AV,da\n" * wrong


def test_every_row_has_one_fate(parse, cells, fates):
    rows = (
        "a,ba,ga,AV,da\na,ba,ga,AV,\na,ba,ga,AV,?\na,ba,ga,audio,da\na,,ga,,ga\na,ga,ba,AV,da\na,,,,space\n"
    )
    rows += congruent("a", 9, 1) + "b,ba,ga,AV,da\n" + congruent("b", 8, 2) + "pilot,ba,ga,AV,da\n"
    data = parse(HEADER + rows, where="participant!=pilot")
    assert cells(data) == {("a", "AbaVga"): (1, 1)}
    assert fates(data) == {
        "used": 1, "congruent": 20, "control": 3, "filtered": 1,
        "unanswered": 1, "unscored": 1, "excluded": 1, "skipped": 1,
    }  # fmt: skip
    audit = data.audit
    assert set(audit.controls.reason) == {"auditory only", "visual only", "not a McGurk pair"}
    assert audit.accuracy[["accuracy", "excluded"]].to_numpy().tolist() == [[0.8, True], [0.9, False]]
    assert (audit.excluded, audit.congruent_trials, audit.congruent_fusions) == (("b",), 10, 1)
    assert audit.misheard.to_numpy().tolist() == [["Aba", 1, 0.0, "da"]]
    assert "below 90%" in audit.text()


def test_accuracy_counts_only_answered_trials(parse):
    rows = congruent("a", 1, 0) + "a,ba,ba,AV,\n" * 5 + congruent("b", 19, 1) + congruent("c", 1, 1)
    rows += "".join(f"{person},ba,ga,AV,da\n" for person in "abcd")
    audit = parse(HEADER + rows).audit
    assert audit.excluded == ("c",)
    assert (audit.accuracy_mean, audit.accuracy_sem) == pytest.approx((0.975, 0.025))
    assert audit.accuracy_range == (0.95, 1)
    assert any("'d' answered no congruent trial" in note for note in audit.notes)
    for limit in (0.5, 50, "50%"):
        assert parse(HEADER + rows, min_accuracy=limit).audit.excluded == ()


def test_when_exclusion_cannot_run(parse):
    rows = HEADER + "a,ba,ga,AV,da\n"
    assert "no answered congruent trials" in parse(rows).audit.notes[0]
    assert "where= removed the" in parse(rows + congruent("a", 1, 0), where={"visual": "GA"}).audit.notes[0]
    assert "answers are codes" in parse(HEADER + "a,ba,ga,AV,2\na,ba,ba,AV,1\n", fusion=2).audit.notes[0]
    with pytest.raises(DataError, match="Everyone is excluded"):
        parse(rows + congruent("a", 0, 1))


@pytest.mark.parametrize(
    ("options", "fitted"),
    [
        ({}, "AbaVga AbVk ApaVka"),
        ({"rule": "expected-fusion"}, "AbaVga AbVk AmaVga ApaVka"),
        ({"rule": "neither"}, "AbaVga AbaVgu AbVk AgaVba AmaVga ApaVka"),
        ({"all_pairs": True}, "AbaVga AbaVgu AbVk AgaVba AmaVga ApaVka"),
    ],
)
def test_pairs_that_are_fitted(parse, options, fitted):
    pairs = ["ba,ga", "pa,ka", "B,K", "ma,ga", "ba,gu", "ga,ba", "da,da"]
    data = parse(HEADER + "".join(f"a,{pair},AV,da\n" for pair in pairs), **options)
    assert data.stimulus_ids == tuple(fitted.split())


def test_a_stimulus_table_gives_syllables_and_fusions(parse, write, cells):
    table = write(
        "stimulus,audio,video,fusion\none,ba,fa,va\ntwo,ba,ga,\nthree,ba,,\nspare,ba,ga,\n", "s.csv"
    )
    rows = "id,movie,answer\n1,m/one.mp4,va\n1,m/two.mp4,da\n1,m/three.mp4,da\n1,demo.mp4,da\n"
    data = parse(rows, stimuli=table, rule="expected-fusion")
    assert cells(data) == {("1", "m/one.mp4"): (1, 1), ("1", "m/two.mp4"): (1, 1)}
    assert "no row for 'demo.mp4'" in data.audit.notes[0]
    assert "lists 'spare'" in data.audit.notes[1]
    assert data.reading_options["stimuli"] == "s.csv"


def test_modality_under_another_name(parse, cells):
    rows = "id,stimulus,condition,response\n1,AbaVga,AV,da\n1,AbaVga,A-only,ba\n1,AbaVga,V,ga\n"
    assert cells(parse(rows)) == {("1", "AbaVga"): (1, 1)}


def test_syllables_from_file_names(parse):
    assert parse("id,audio_file,video_file,response\n1,ba_1.wav,ga_1.mp4,da\n").fused.item() == 1
    assert parse("id,video,response\n1,AbaVga.mp4,da\n").stimulus_ids == ("AbaVga.mp4",)


def test_zero_and_one(parse, cells, fates):
    data = parse("id,stimulus,fused\n1,a,1\n1,a,0\n1,a,TRUE\n1,a,NA\n1,b,0.5\n")
    assert cells(data) == {("1", "a"): (2, 3), ("1", "b"): (0.5, 1)}
    assert (data.audit.layout, fates(data)) == ("trials", {"used": 4, "unanswered": 1})


def test_a_person_with_only_empty_answers(parse, cells):
    data = parse(HEADER + "a,ba,ga,AV,da\nb,ba,ga,AV,\nc,ba,ga,AV,ba\n")
    assert cells(data) == {("a", "AbaVga"): (1, 1), ("c", "AbaVga"): (0, 1)}
    assert data.audit.no_data == ("b",)


def test_ids_in_another_case_are_the_same(parse, cells):
    data = parse("id,stimulus,response\nP1,AbaVga,da\np1,abavga,da\np1 ,AbaVga,ba\n")
    assert cells(data) == {("p1", "AbaVga"): (2, 3)}


@pytest.mark.parametrize(
    ("text", "option", "message"),
    [
        ("who,stimulus,response\na,AbaVga,da\nb,AbaVga,ba\n", "participant", "'who', 'stimulus', 'response'"),
        ("id,stimulus,response\na@b.org,AbaVga,da\n", "participant", "address"),
        ("id,stimulus,response\n10.0.0.1,AbaVga,da\n", "participant", "address"),
        ("id,thing,response\na,AbaVga,da\n", "stimulus", "'id', 'thing', 'response'"),
        ("id,stimulus,said\na,AbaVga,da\n", "response", "'said'"),
        ("id,stimulus,response,response\na,AbaVga,da,ba\n", "response", "could each be"),
        ("id,stimulus,mcgurk,key_resp.keys\na,AbaVga,1,b\n", "response", "both"),
        ("id,stimulus,response\na,AbaVga,da\n,AbaVga,da\nb,AbaVga,da\n", None, "row 3: .* no participant"),
        ("id,stimulus,audio,video,response\na,x,ba,ga,da\na,x,pa,ka,ta\n", "stimulus", "row 3.*p \\+ k"),
        (HEADER + "a,ba,ga,AV,da\na,ba,ga,tactile,da\n", "modality", "row 3.*tactile"),
        (HEADER + "a,ga,ba,AV,da\n", "all_pairs", "swapped"),
        (HEADER + "a,BA,GA,AV,da\na,BA,NA,AV,da\n", "missing", "missing='NA'"),
    ],
)
def test_what_is_unclear_is_asked(parse, text, option, message):
    with pytest.raises(DataError, match=message) as error:
        parse(text)
    assert error.value.option == option


@pytest.mark.parametrize(
    "options",
    [{"rule": "x"}, {"where": "block"}, {"where": "block=1"}, {"response": "x"}, {"min_accuracy": 101},
     {"fusion": "da", "rule": "neither"}, {"variables": ["x"]}, {"encoding": "x"}, {"participants": 3}],
)  # fmt: skip
def test_bad_options(answered, options):
    with pytest.raises(OptionError):
        answered("da", **options)


def test_a_filter_value_that_no_row_has(answered):
    with pytest.raises(DataError, match="No row has 'q' in 'participant'"):
        answered("da", where="participant=p,q")


def test_one_file_for_each_person(write, cells, tmp_path):
    write("stimulus,response\nAbaVga,da\n", "runs/ann.csv")
    second = write("Response\tStimulus\nba\tAbaVga\n", "runs/more/bo.tsv")
    write("stimulus,response\n", "runs/aborted.csv")
    write("Notes on the study", "runs/README.txt")
    people = write("id,age\nann,20\nbo,30\n", "runs/people.csv")
    data = read([tmp_path / "runs", second], participants=people)
    assert cells(data) == {("ann", "AbaVga"): (1, 1), ("bo", "AbaVga"): (0, 1)}
    assert "aborted.csv" in data.audit.notes[0]


def test_files_that_would_mislead(write):
    text = "subject,stimulus,response\n1,AbaVga,da\n"
    first = write(text, "1.csv")
    with pytest.raises(DataError, match="two copies"):
        read([first, write(text, "1 - Copy.csv")])
    with pytest.raises(DataError, match="'answer' where other files have 'response'"):
        read([first, write("subject,stimulus,answer\n2,AbaVga,da\n", "2.csv")])


def test_overlapping_downloads(write):
    def log(*people):
        rows = (f"{person},AbaVga,da,{trial}\n" for person in people for trial in range(20))
        return "subject,stimulus,response,rt\n" + "".join(rows)

    with pytest.raises(DataError, match=r"june\.csv, row 2: '1' has the very same rows in may\.csv"):
        read([write(log(1), "may.csv"), write(log(1, 2), "june.csv")])
    second_run = write(log(1).replace(",7\n", ",70\n"), "run2.csv")
    assert read([write(log(1), "run1.csv"), second_run]).trials.item() == 40


def test_a_copy_of_a_file_with_no_ids(write):
    text = "stimulus,response\nAbaVga,da\n"
    assert len(read([write(text, "a.csv"), write(text, "b.csv")]).participant_ids) == 2
    with pytest.raises(DataError, match="two copies"):
        read([write(text, "a.csv"), write(text, "a (1).csv")])


def test_modality_codes_are_asked_about(parse):
    text = HEADER + "a,ba,ga,1,da\na,ba,ga,2,ba\n"
    with pytest.raises(DataError, match="modality '1'"):
        parse(text)
    assert parse(text, where="modality=1").trials.item() == 1
    assert parse(text, modality="").trials.item() == 2


def test_a_row_number_is_no_participant(parse):
    with pytest.raises(DataError, match="'id' differs on every row"):
        parse("id,who,stimulus,response\n" + "".join(f"{i},a,AbaVga,da\n" for i in range(30)))


def test_the_right_answer_is_not_taken_for_the_response(parse):
    with pytest.raises(DataError, match="could each be the response"):
        parse("id,stimulus,answer,key_resp.keys\n1,AbaVga,b,d\n")


def test_syllables_from_several_places(parse, write, cells, fates):
    table = write("stimulus,auditory,visual\none,pa,ka\n", "s.csv")
    data = parse("id,stimulus,response\n1,one,ta\n1,AbaVba,ba\n", stimuli=table)
    assert fates(data) == {"used": 1, "congruent": 1}
    assert "visual; stimulus variable" in data.audit.columns.role.tolist()
    data = parse("id,stimulus,visual,response\n1,AbaVga,ga,da\n1,AbaVga,,ba\n")
    assert cells(data) == {("1", "AbaVga"): (1, 1)}
    with pytest.raises(DataError, match="not known"):
        parse("id,stimulus,audio,lips,response\n1,x,ba,ba,ba\n", rule="non-auditory")
