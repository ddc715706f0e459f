"""Faults that show in a table's values and order, whatever its columns are called."""

import zipfile

import pandas as pd
import pytest

from mcgurk import DataError
from mcgurk.reading.reader import read

# Three people, two stimuli, 9 fusions and 18 trials.
TRIALS = pd.DataFrame(
    {
        "id": [person for person in (1, 2, 3) for _ in range(6)],
        "stimulus": (["AbaVga"] * 3 + ["ApaVka"] * 3) * 3,
        "response": ["da", "ba", "da", "pa", "ta", "pa"] * 3,
    }
)
TIMES = [round(0.4 + row * 0.0371, 4) for row in range(18)]
ALL = (3, 2, 9, 18)


def totals(data):
    counts = data.counts
    return counts.participant.nunique(), counts.stimulus.nunique(), counts.fused.sum(), counts.trials.sum()


def twice(column, first, second):
    return pd.concat([TRIALS.assign(**{column: first}), TRIALS.assign(**{column: second})])


def by_person(*parts):
    return pd.concat(parts).sort_values("id", kind="stable")


def test_ids_that_start_again_are_asked_about():
    rows = twice("ort", "Leeds", "York")
    with pytest.raises(DataError, match=r"participant='ort,id'.*condition='ort'.*participant='id'"):
        read(rows)
    assert totals(read(rows, participant="ort,id")) == (6, 2, 18, 36)
    assert totals(read(rows, condition="ort")) == totals(read(rows, participant="id")) == (3, 2, 18, 36)


@pytest.mark.parametrize("levels", [("session", "a", "b"), ("mätning", "pre", "post"), ("besök", 1, 2)])
def test_visits_may_follow_each_other(levels):
    assert totals(read(twice(*levels))) == (3, 2, 18, 36)


@pytest.mark.parametrize("levels", [("status", "CI", "NH"), ("sesso", "M", "F"), ("hearing_group", 1, 2)])
def test_a_trait_is_told_by_its_values_or_a_word(levels):
    with pytest.raises(DataError, match="two people"):
        read(by_person(twice(*levels)), participant="id")


def test_an_id_that_was_saved_as_a_decimal():
    with pytest.raises(DataError, match=r"'1\.0' stands beside '1'"):
        read(TRIALS.assign(id=["1"] * 9 + ["1.0"] * 9))


def test_a_survey_that_was_taken_twice():
    rows = pd.DataFrame({"ResponseId": list("abc"), "PROLIFIC_PID": ["5f1", "5f1", "5f2"], "Q1": "da"})
    key = pd.DataFrame({"column": ["Q1"], "stimulus": "AbaVga"})
    with pytest.raises(DataError, match="answered twice"):
        read(rows, stimuli=key)
    assert totals(read(rows, stimuli=key, participant="ResponseId")) == (3, 1, 3, 3)


@pytest.mark.parametrize("column", [{"Dauer": TIMES}, {"проба": [1, 2, 3, 4, 5, 6] * 3}])
def test_pasted_rows(column):
    rows = TRIALS.assign(**column)
    assert totals(read(rows)) == ALL
    with pytest.raises(DataError, match="count twice"):
        read(pd.concat([rows, rows[6:12]], ignore_index=True))


def test_a_table_that_was_pasted_and_sorted():
    rows = TRIALS.assign(rt=TIMES)
    with pytest.raises(DataError, match="count twice"):
        read(pd.concat([rows, rows]).sort_index().reset_index(drop=True))


def test_pasted_rows_in_a_large_file():
    rows = pd.DataFrame({"id": [row // 100 for row in range(30_000)], "stimulus": "AbaVga", "response": "da"})
    rows["rt"] = 300 + rows.index * 37 % 1009
    assert read(rows).trials.sum() == 30_000
    with pytest.raises(DataError, match="count twice"):
        read(pd.concat([rows, rows[-5:]], ignore_index=True))


def test_a_schedule_that_each_run_repeats_is_no_copy():
    rows = twice("run", 1, 2).assign(onset=TIMES * 2).reset_index(drop=True)
    assert totals(read(rows)) == (3, 2, 18, 36)


def test_a_merged_file_beside_its_parts(tmp_path):
    TRIALS.to_csv(tmp_path / "all.csv", index=False)
    for person, rows in TRIALS.groupby("id"):
        rows.to_csv(tmp_path / f"p{person}.csv", index=False)
    with pytest.raises(DataError, match="very same rows"):
        read(tmp_path)


def test_garbled_ids_are_never_merged(write):
    path = write(b"id,stimulus,response\n\xc0\xee,AbaVga,da\n\xe0\xee,AbaVga,ba\n")
    with pytest.raises(DataError, match="encoding="):
        read(path, participant="id")
    assert totals(read(path, participant="id", encoding="gbk")) == (2, 1, 1, 2)


@pytest.mark.parametrize("labels", [("harjoitus", "koe"), ("0", "1"), ("†bung", "Test")])
def test_a_short_opening_is_asked_about(labels):
    rows = by_person(TRIALS[::6].assign(osa=labels[0]), TRIALS.assign(osa=labels[1])).reset_index(drop=True)
    with pytest.raises(DataError, match=f"practice.*osa!={labels[0]}.*osa={labels[0]},{labels[1]}"):
        read(rows)
    assert totals(read(rows, where=f"osa!={labels[0]}")) == ALL
    assert totals(read(rows, where={"osa": labels})) == (3, 2, 12, 21)


def test_a_file_of_practice(tmp_path):
    TRIALS.to_csv(tmp_path / "main.csv", index=False)
    TRIALS[::6].to_csv(tmp_path / "practice.csv", index=False)
    assert totals(read(tmp_path)) == ALL


def test_a_stimulus_that_is_written_only_once():
    with pytest.raises(DataError, match="row 2: there is an answer but no stimulus"):
        read(TRIALS.assign(stimulus=TRIALS.stimulus.where(TRIALS.index % 3 == 0)))


@pytest.mark.parametrize("labels", [("AV", "A"), ("audio+video", "audio")])
def test_senses_under_any_name(labels):
    rows = by_person(TRIALS.assign(Darbietung=labels[0]), TRIALS[::6].assign(Darbietung=labels[1]))
    assert totals(read(rows.reset_index(drop=True))) == ALL


@pytest.mark.parametrize(
    "column",
    [
        {"Typ": ["McGurk", "Kontrolle"]},
        {"Typ": ["McGurk", "AV"]},
        {"class": ["MG", "AV"]},
        {"class": ["illusion", "AV"]},
        {"art": ["mismatch", "match"]},
        {"congruency": ["I", "C"]},
        {"illusion_trial": [1, 0]},
        {"stimulus": ["clip", "audio_ba"]},
        {"stimulus": ["clip", "Vonly_ga"]},
    ],
)
def test_other_types_beside_mcgurk_are_controls(column):
    rows = pd.DataFrame({"id": 1, "stimulus": ["v1", "v2"], "fused": [4, 1], "trials": 10} | column)
    assert totals(read(rows)) == (1, 1, 4, 10)


@pytest.mark.parametrize(
    "column", [{"Datei": ["m.mp4", "w.mp4"]}, {"talker_gender": ["male", "female"]}, {"model": ["m1", "f1"]}]
)
def test_talkers_without_a_column_of_talkers(column):
    rows = pd.DataFrame({"id": 1, "auditory": "ba", "visual": "ga", "response": ["da", "ba"]} | column)
    assert totals(read(rows)) == (1, 2, 1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "id,Ana,Luis,Eva,Media\np1,1,5,3,3\np2,2,7,6,5\np3,3,9,9,7\n",
        "id,s1,s2,s3\np1,1,5,3\np2,2,7,6\np3,3,9,9\nMoyenne,2,7,6\nÉT,1,2,3\n",
        "id,s1,s2,s3,AQ10\np1,1,5,3,4\np2,2,7,6,4\np3,3,9,9,5\n",
        "Talker,P1,P2,P3\nF1,1,2,3\nF2,5,7,9\nM1,3,6,9\n",
        ",S1,S2,S3\nba_ga,1,2,3\npa_ka,5,7,9\nbi_gi,3,6,9\n",
    ],
)
def test_matrices(parse, text):
    assert totals(parse(text, trials=10)) == (3, 3, 45, 90)


def test_codes_of_people_or_visits_are_no_talkers():
    assert totals(read(TRIALS.assign(code=TRIALS.id.map({1: "F1", 2: "M1", 3: "F2"})))) == ALL
    assert totals(read(TRIALS.assign(Messung=["M1", "M2"] * 9))) == ALL


@pytest.mark.parametrize("label", ["AV noise", "PIX", "M"])
def test_av_beside_another_kind_of_clip_is_fitted(label):
    rows = pd.DataFrame(
        {"id": 1, "art": [label, "AV", "A"], "stimulus": list("xyz"), "fused": [4, 1, 0], "n": 10}
    )
    assert totals(read(rows)) == (1, 2, 5, 20)


def test_a_matrix_that_could_lie_either_way_is_asked_about(parse):
    text = "filmpje,ppn1,ppn2,ppn3\nv1,1,2,3\nv2,5,7,9\n"
    with pytest.raises(DataError, match=r"could be the people.*participant='filmpje'.*transpose"):
        parse(text, trials=10)
    assert totals(parse(text, trials=10, participant="filmpje")) == (2, 3, 27, 60)
    assert totals(parse(text.replace("ppn", "clip"), trials=10)) == (2, 3, 27, 60)
    assert totals(parse(text.replace("\nv", "\nP"), trials=10)) == (2, 3, 27, 60)


def test_a_form_with_a_further_field(answered):
    forms = [
        '{"Q0":"da"}',
        '{"Q0":"ba"}',
        '{"Q0":"ba"}',
        '{"note":"cough","Q0":"da"}',
        '{"Q0":"","note":"da"}',
    ]
    assert totals(answered(*forms)) == (1, 1, 2, 4)


def test_subtotals_in_counts(parse):
    rows = "".join(f"{p},s1,{p},10\n{p},s2,4,10\n{p},Yhteensä,{p + 4},20\n" for p in (1, 2))
    assert totals(parse(f"id,stimulus,fused,trials\n{rows}")) == (2, 2, 11, 40)


def test_mostly_unscored_answers_are_refused(answered):
    typed = ["da", "too soft", "too soft"]
    with pytest.raises(DataError, match=r"most answers cannot be scored.*If they look garbled.*answers="):
        answered(*typed)
    assert totals(answered(*typed, answers={"too soft": "unscored"})) == (1, 1, 1, 1)
    assert totals(answered(*typed, missing="too soft")) == (1, 1, 1, 1)
    assert totals(answered("da", "too soft", "sorry")) == (1, 1, 1, 1)


@pytest.mark.parametrize("keys", ["vbn", "bnm", "sddddfdd"])
def test_neighbouring_keys_are_no_consonants(answered, keys):
    with pytest.raises(DataError, match="What do they mean"):
        answered(*keys)


@pytest.mark.parametrize("nothing", ["too slow", "MISS", "#NULL!", "[NA] weiß nicht"])
def test_words_among_codes_are_no_trials(answered, nothing):
    assert totals(answered("1", "2", "2", nothing, fusion=2)) == (1, 1, 2, 3)
    assert totals(answered("left", "j", "j", nothing, fusion="j")) == (1, 1, 2, 3)


def test_a_negative_button_is_asked_about(answered):
    with pytest.raises(DataError, match="-1 may mean no answer"):
        answered("1", "2", "-1", fusion=2)
    assert totals(answered("1", "2", "-1", fusion=2, missing=-1)) == (1, 1, 1, 2)
    assert totals(answered("1", "2", "-1", fusion=2, answers={-1: "other"})) == (1, 1, 1, 3)


def test_an_e_prime_export_without_the_experiments_name(parse):
    flags = "STRING\tSTRING\tSTRING\nVARIABLE\tVARIABLE\tVARIABLE\n1\t2\t2\n"
    assert totals(parse(f"{flags}Subject\tMovie\tAns.RESP\n1\tAbaVga\td\n1\tAbaVga\tb\n")) == (1, 1, 1, 2)


def test_a_web_page_that_is_called_a_workbook(write):
    with pytest.raises(DataError, match="a web page"):
        read(write("<html><table><tr><td>id</td></tr></table></html>", "export.xls"))


def test_merged_cells_in_ods(tmp_path):
    def cell(text, rows=1):
        return (
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{rows}">'
            f"<text:p>{text}</text:p></table:table-cell>"
        )

    covered = '<table:covered-table-cell table:number-columns-repeated="{}"/>'.format
    rows = [
        cell("id") + cell("stimulus") + cell("response"),
        cell("p", 4) + cell("AbaVga", 2) + cell("da"),
        covered(2) + cell("ba"),
        covered(1) + cell("ApaVka", 2) + cell("ta"),
        covered(2) + cell("ta"),
    ]
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    )
    empty = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body = empty + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "study.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert totals(read(tmp_path / "study.ods")) == (1, 2, 3, 4)
