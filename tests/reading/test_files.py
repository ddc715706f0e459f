"""Each layout, saved again in the ways that people and programs save it."""

import csv
import io
import zipfile
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mcgurk import DataError, McGurkError
from mcgurk.reading.files import delimited, limits
from mcgurk.reading.preview import distinct_values, preview
from mcgurk.reading.reader import read

TABLES = {
    "matrix": [["id", "a", "b"], ["p1", 0.5, 0.25], ["p2", 1, ""], ["p3", 0, 0.75]],
    "counts": [["id", "item", "fused", "trials"], ["p1", "a", 2.5, 5], ["p1", "b", 0, 5], ["p2", "a", 4, 4]],
    "trials": [["id", "item", "response"], ["p1", "a", "だ"], ["p1", "a", "ba, da"], ["p2", "b", "ba"]],
    "survey": [["id", "q1", "q2"], ["p1", "da", "ばだ"], ["p2", "", "ta"], ["p3", "ba", "ba"]],
}
STIMULI = pd.DataFrame({"column": ["q1", "q2"], "stimulus": ["a", "b"], "auditory": "ba", "visual": "ga"})


@pytest.mark.parametrize("layout", TABLES)
@given(
    separator=st.sampled_from(",;\t|"),
    point=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Study 1, final"], []], [["Exported", "2024-01-05"]]]),
    gap=st.sampled_from([[], [[]], [["", "", ""]]]),
    capitals=st.booleans(),
    trailing=st.booleans(),
    long=st.booleans(),
    order=st.permutations(range(3)),
)
def test_resaved(
    write,
    cells,
    layout,
    separator,
    point,
    encoding,
    end,
    quoting,
    title,
    gap,
    capitals,
    trailing,
    long,
    order,
):
    header, *rows = TABLES[layout]
    expected = cells(read(pd.DataFrame(rows, columns=header), stimuli=STIMULI))
    header = [name.upper() if capitals and len(name) > 1 else name for name in header]
    rows = [[str(cell).replace(".", point) for cell in rows[i]] + [""] * trailing for i in order]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([*title, header, rows[0], *gap, *rows[1:], *gap])
    with patch.object(delimited, "_MANY_LINES", 0 if long else 100):  # long files are parsed another way
        assert cells(read(write(text.getvalue(), encoding=encoding), stimuli=STIMULI)) == expected


@pytest.mark.parametrize("padding", [1, 3000])
@pytest.mark.parametrize(
    ("person", "answer", "encoding"),
    [
        ("Søren", "dá", "cp1252"),
        ("Renée", "da", "cp1252"),
        ("Jörg", "da", "cp1252"),
        ("田中", "da", "cp932"),
        ("p", "だ", "cp932"),
        ("p", "ﾀﾞ", "cp932"),
        ("p", "ｄａ", "cp932"),
        ("p", "да", "utf-8"),
        ("p", "다", "utf-8"),
    ],
)
def test_encodings(write, cells, padding, person, answer, encoding):
    plain = "x,AbaVga,ba\n" * padding
    text = f"id,stimulus,response\n{plain}{person},AbaVga,{answer}\n{plain}"
    assert cells(read(write(text, encoding=encoding), participant="id"))[person, "AbaVga"] == (1, 1)


def test_a_wrong_guess_at_a_name_changes_no_count_and_is_told(write):
    path = write("id,stimulus,response\nÅsa,AbaVga,da\nÅsa,AbaVga,ba\n", encoding="cp1252")
    data = read(path)
    assert (data.fused.item(), data.trials.item()) == (1, 2)
    assert data.audit.notes[0].code == "encoding_guessed"
    assert read(path, encoding="cp1252", participant="id").participant_ids == ("Åsa",)


@pytest.mark.parametrize(
    ("encoding", "named"),
    [("utf-8", None), ("utf-8-sig", None), ("utf-16", "UTF-16"), ("cp932", "Shift-JIS")],
)
def test_the_audit_names_the_encoding(write, encoding, named):
    people = write("id,place\n1,とうきょう\n", "people.csv", encoding)
    data = read(write("id,stimulus,response\n1,AbaVga,だ\n", encoding=encoding), participants=people)
    told = [note for note in data.audit.notes if note.code.startswith("encoding")]
    assert [(named in note, note.fields["files"]) for note in told] == (
        [(True, ["data.csv", "people.csv"])] if named else []
    )


def test_one_garbled_file_among_many_is_refused(write):
    header = "id,stimulus,response\n"
    good = write(header + "1,AbaVga,da\n" * 20, "good.csv")
    garbled = write(header + "2,AbaVga,다\n2,AbaVga,바\n2,AbaVga,ba\n", "korean.csv", "cp949")
    with pytest.raises(DataError, match=r"korean.csv: most answers cannot be scored.*encoding="):
        read([good, garbled])
    assert read([good, garbled], encoding="cp949").counts.fused.tolist() == [20, 1]


def test_the_limit_counts_rows_of_data(parse, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "rows", 5)
    monkeypatch.setitem(limits.LIMITS, "cells", 15)
    text = "A title\n\nid,stimulus,response\n" + "1,AbaVga,da\n" * 5
    assert parse(text + "\n\n").trials.item() == 5
    with pytest.raises(DataError, match="6 rows, and the limit is 5"):
        parse(text + "1,AbaVga,da\n")


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("scan.csv", b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        ("table.pdf", b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        ("s1.mat", b"MATLAB 7.3 MAT-file, Platform", "MATLAB.*writetable"),
        ("s1.edat3", b"\xd0\xcf\x11\xe0", "E-Prime.*E-DataAid"),
        ("s1.txt", "*** Header Start ***\r\nSubject: 1\r\n".encode("utf-16"), "raw E-Prime log"),
        ("s1.log", b"Scenario - av\r\nLogfile written - 01/02/2024\r\n", "Presentation log"),
        ("clip.mp4", b"\0\0\0\x20ftypisom", "video"),
    ],
)
def test_other_files_are_named_for_what_they_are(write, name, content, told):
    path = write(content, name)
    with pytest.raises(DataError, match=told):
        read(path)
    with pytest.raises(DataError, match=f"{name} is a"):
        read(path.parent)


def test_a_zip_archive_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "results.jrzip", "w") as archive:
        archive.writestr("trials.csv", "participant,stimulus,response")
    with pytest.raises(DataError, match=r"zip archive\. Unpack it"):
        read(tmp_path / "results.jrzip")


def test_merged_and_hidden_parts_of_a_workbook(tmp_path, cells):
    with xlsxwriter.Workbook(tmp_path / "study.xlsx") as book:
        lists, sheet = book.add_worksheet("Lists"), book.add_worksheet("Trials")
        lists.write_column("A1", ["ba", "da"])
        sheet.activate()
        lists.hide()
        sheet.merge_range("A1:C1", "A title")
        sheet.write_row("A2", ["id", "stimulus", "response"])
        sheet.merge_range("A3:A5", "p")
        sheet.merge_range("B3:B4", "AbaVga")
        sheet.write("B5", "ApaVka")
        sheet.write_column("C3", ["da", "ba", "ta"])
        sheet.set_row(3, options={"hidden": True})
    data = read(tmp_path / "study.xlsx")
    assert cells(data) == {("p", "AbaVga"): (1, 2), ("p", "ApaVka"): (1, 1)}
    assert "has 1 hidden row." in data.audit.notes[0]


def test_spss_scores_keep_their_codes(tmp_path, cells):
    pyreadstat = pytest.importorskip("pyreadstat")
    path = tmp_path / "data.sav"
    frame = pd.DataFrame({"id": "p", "stimulus": "a", "fused": [1.0, 1.0, 0.0], "group": 1.0})
    labels = {"fused": {0: "keine Illusion", 1: "Illusion erlebt"}, "group": {0: "control", 1: "autism"}}
    pyreadstat.write_sav(frame, str(path), variable_value_labels=labels)
    data = read(path, variables="group")
    assert (cells(data), data.participants.group.item()) == ({("p", "a"): (2, 3)}, "autism")

    pyreadstat.write_sav(frame, str(path), variable_value_labels={"fused": {0: "yes", 1: "no"}})
    assert cells(read(path)) == {("p", "a"): (1, 3)}

    matrix = pd.DataFrame({"id": ["p", "q"], "a": [1.0, 0.0], "b": [0.0, 0.0]})
    labels = {name: {0: "not fused", 1: "fused"} for name in "ab"}
    pyreadstat.write_sav(matrix, str(path), variable_value_labels=labels)
    assert read(path).rates.tolist() == [[1, 0], [0, 0]]


def test_the_audit_says_only_what_holds_of_columns(parse):
    text = (
        "id,stimulus,response,rt,site,list\n1,AbaVga,da,512,x,a\n1,AbaVba,ba,430,x,a\n2,AbaVga,ba,611,y,a\n"
    )
    roles = dict(parse(text + "2,AbaVga,ba,700,y,b\n", where="list=a").audit.columns.to_numpy())
    assert [roles[name] for name in ("rt", "site", "list")] == [
        "not used",
        "not used; constant within participant",
        "filter",
    ]


def test_the_audit_tells_of_columns_that_were_used_unasked(parse):
    rows = [
        "1,AbaVga,da,anna,practice",
        "1,AbaVga,da,anna,main",
        "1,AbaVga,ba,ben,main",
        "1,AbaVga,ba,ben,main",
    ]
    roles = dict(parse("\n".join(["id,stimulus,response,talker,phase", *rows])).audit.columns.to_numpy())
    assert (roles["talker"], roles["phase"]) == ("talker", "tells which rows are practice")


def test_the_audit_names_the_column_that_marks_controls(parse):
    data = parse("id,stimulus,kind,fused,trials\n1,s1,incongruent,4,10\n1,s2,congruent,0,10\n")
    assert dict(data.audit.columns.to_numpy())["kind"] == "tells which rows are controls"


def test_other_encodings_are_named(write):
    path = write("id,stimulus,response\n1,AbaVga,да\n", encoding="cp1251")
    with pytest.raises(DataError, match="encoding="):
        read(path)
    assert read(path, encoding="cp1251").fused.item() == 1


@pytest.mark.parametrize("later", ["ba", '"ba', 'ba"', '"ba"'])
def test_a_quote_that_never_closes(parse, later):
    with pytest.raises(DataError, match="line 3: a quotation mark"):
        parse(
            f'id,stimulus,response\n1,AbaVga,da\n1,AbaVga,"da\n1,AbaVga,da\n1,AbaVga,{later}\n1,AbaVga,da\n'
        )


@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    ['"a\nb",c\n0.1,NA\n\n,\n  \n,0\n', '\n"a" "b"\n"1" 0.1 0.9\n"2" 0.5 1\n', "a,b\n0.1,0.2\n0.3,0.4\n\x1a"],
)
def test_line_ends_change_nothing(parse, cells, text, end):
    assert cells(parse(text.replace("\n", end))) == cells(parse(text))


def test_extra_cells_far_down(parse):
    with pytest.raises(DataError, match="line 102: 5 cells"):
        parse("id,stimulus,response\n" + "1,AbaVga,da\n" * 100 + "1,AbaVga,da,da,da\n")


def test_files_pasted_together(parse):
    assert parse("id,stimulus,response\n1,AbaVga,da\nid,stimulus,response\n2,AbaVga,da\n").fused.sum() == 2


def test_workbooks(tmp_path, cells):
    path = tmp_path / "study.xlsx"
    sheets = {"counts": [["A title"], [], *TABLES["counts"]], "participants": [["id", "age"], ["p1", 20]]}
    expected = {("p1", "a"): (2.5, 5), ("p1", "b"): (0, 5), ("p2", "a"): (4, 4)}

    def save():
        with xlsxwriter.Workbook(path) as book:
            for title, rows in sheets.items():
                sheet = book.add_worksheet(title)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 1, row)

    save()
    assert cells(read(path, participants=path)) == expected
    sheets["matrix"] = TABLES["matrix"]
    save()
    with pytest.raises(DataError, match=r"'counts', 'matrix'.*sheet="):
        read(path)
    assert cells(read(path, sheet="Counts")) == cells(read(path, sheet=1)) == expected
    assert read(path, sheet="matrix").participant_ids == ("p1", "p2", "p3")


def test_spss(tmp_path, cells):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame({"id": [1.0, 1.0, 1.0], "stimulus": "AbaVga", "response": [1.0, 2.0, None]})
    path = tmp_path / "data.sav"
    pyreadstat.write_sav(frame, str(path), variable_value_labels={"response": {1: "ba", 2: "da"}})
    assert cells(read(path)) == {("1", "AbaVga"): (1, 2)}


@pytest.mark.parametrize("content", [b"", b"a,b\n", b"\0\1\2", b"PK\3\4 cut short", b'[{"a":', b"[" * 9999])
@pytest.mark.parametrize("name", ["x.csv", "x.xlsx", "x.json", "x.sav"])
def test_files_that_are_no_table(write, content, name):
    with pytest.raises(DataError, match=name):
        read(write(content, name))


def test_paths_that_hold_nothing(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(DataError, match=path.name):
            read(path)


@pytest.mark.parametrize("what", ["files", "bytes", "rows", "columns", "cells"])
def test_limits_refuse_before_parsing(write, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 1)
    monkeypatch.setattr(limits, "_OTHER_LINES", 0)
    monkeypatch.delattr(pd, "read_csv")
    with pytest.raises(DataError, match=f"{what}, and the limit is 1"):
        read([write("a,b\n0,1\n1,0\n", name) for name in ("1.csv", "2.csv")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "a,b\n" + "\n" * 6_001_000 + "0,1", "rows"),
        (lambda: "a," * 20_001 + "\n" + "0," * 20_001, "columns"),
        (lambda: "id,item,fused\n" + "".join(f"1,s{i},1\n" for i in range(1001)), "stimuli"),
        (lambda: "id,item,fused\n" + "".join(f"p{i},s{i % 1000},1\n" for i in range(5001)), "cells"),
        (lambda: "id,item,fused\n" + "".join(f"p{i},s,1\n" for i in range(100_001)), "participants"),
    ],
)
def test_the_stated_limits(parse, text, message):
    with pytest.raises(DataError, match=f"{message}.* the limit is"):
        parse(text())


NAMES = "id,stimulus,response,fused,trials,rate,audio,video,modality,a,b,,1"
CELLS = ',0,1,2,0.5,-1,50%,NA,da,BA,ga,AbaVga,AbaVba,A,AV,?,[1],Total,1e99,",a b c,だ'
OPTIONS = [{}, {}, {"trials": 2}, {"fusion": 1}, {"condition": "a"}, {"where": "a=1"}, {"missing": ""}]
OPTIONS += [{"rule": "non-auditory"}, {"participant": "filename"}, {"variables": "b"}]
OPTIONS += [{"stimuli": STIMULI.assign(column=["a", "b"])}]


def read_or_refused(path, outcomes, **options):
    """The data, or None after a refusal. Any other error is a fault."""
    try:
        data = read(path, **options)
    except McGurkError:
        outcomes["refused"] += 1
        return None
    outcomes["read"] += 1
    return data


def test_any_table_is_read_or_refused(write):
    outcomes = Counter()
    usual = {"stimulus": ["AbaVga", "AbaVba"], "response": ["da", "ba"], "audio": ["ba"], "video": ["ga"]}

    @settings(max_examples=300)
    @given(
        start=st.sampled_from(
            ["", "id,stimulus,response,", "id,stimulus,fused,", "id,audio,video,response,"]
        ),
        names=st.lists(st.sampled_from(NAMES.split(",")), min_size=1, max_size=3),
        options=st.sampled_from(OPTIONS),
        draw=st.data(),
    )
    def check(start, names, options, draw):
        header = (start + ",".join(names)).split(",")
        odd = st.sampled_from(CELLS.split(","))
        row = st.tuples(*(st.sampled_from(usual.get(name, ["0", "1"])) | odd for name in header))
        rows = draw.draw(st.lists(row, min_size=1, max_size=5))
        path = write("\n".join(map(",".join, [header, *rows])))
        with suppress(McGurkError):
            assert preview(path, **options).text()
        if (data := read_or_refused(path, outcomes, **options)) is None:
            return
        used = data.audit.rows["count"][0]
        assert data.counts.rate.between(0, 1).all()
        assert len(rows) * len(header) >= used >= len(data.counts) > 0
        if data.audit.layout == "trials":
            assert data.counts.trials.sum() == used
        assert preview(path, **options).layout is not None
        assert data.audit.text()

    check()
    assert min(outcomes["read"], outcomes["refused"]) >= 20


def test_any_bytes_are_read_or_refused(write):
    outcomes = Counter()
    table = b"id,stimulus,response,remark\np,AbaVga,da,\np,AbaVga,ba,"

    @settings(max_examples=200)
    @given(
        st.binary(max_size=60), st.sampled_from([table, table, b"", b"a,b\n", b"\xff\xfe", b'[{"', b"PK\3\4"])
    )
    @example(b"fine", table)
    def check(content, start):
        data = read_or_refused(write(start + content), outcomes)
        if start == table and content.isalnum():
            assert data is not None
        if data is not None:
            assert data.observed.any()
        if data is not None and start == table:  # a remark changes no count
            assert data.counts.query("participant == 'p'")[["fused", "trials"]].to_numpy().tolist() == [
                [1, 2]
            ]

    check()
    assert min(outcomes["read"], outcomes["refused"]) >= 10


def test_preview(write):
    path = write("who,movie,said\n" + "a,AbaVga,da\nb,AbaVga,ba\n" * 2000 + "b,AbaVga,da\n")
    unclear = preview(path)
    assert (unclear.layout, unclear.option, unclear.roles) == (None, "response", {"stimulus": "movie"})
    assert unclear.rows.shape == (10, 3)
    assert preview(path, participant="who", response="said").layout == "trials"
    assert distinct_values(path, "Said").to_numpy().tolist() == [["da", 2001], ["ba", 2000]]


def test_a_stray_cell_far_out_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("ZZ100000", "x")
    with pytest.raises(DataError, match=r"reaches cell ZZ100000.*the limit is"):
        read(tmp_path / "far.xlsx")


def test_broken_characters_do_not_stop_printing(write):
    text = r'[{"id":"\ud800\u001b[2J","stimulus":"AbaVga","response":"da"},{"id":"1","stimulus":"AbaVga",'
    data = read(write(text + r'"response":"{\"Q0\":\"\\ud800\"}"}]', "data.json"))
    assert b"\x1b" not in (data.text() + data.audit.text()).encode()


def test_a_long_file_with_numbers_for_names(parse):
    data = parse(",1.1,1.10\n" + "".join(f"{row:06},0.5,1\n" for row in range(21_000)))
    assert (data.stimulus_ids, data.participant_ids[7]) == (("1.1", "1.10"), "000007")


def test_a_large_file_with_one_accent_at_its_end_is_no_utf8(write):
    """The library looks at only the start of a file past ten megabytes, before it checks the rest."""
    text = "id,stimulus,response,remark\n" + f"p,AbaVga,ba,{'x' * 1000}\n" * 11_000 + "Renée,AbaVga,da,\n"
    assert read(write(text, encoding="cp1252")).audit.notes[0].code == "encoding_guessed"
