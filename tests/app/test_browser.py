"""The app in Chromium, from upload to download or to a clear error."""

import pytest
from app.driving import downloaded, finish, opened, shows, start, tick, unfold
from app.studies import assert_the_command_repeats, small_study, table_of
from browser import browser  # noqa: F401
from support import REAL_DATA, needs_real_data

import mcgurk

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser, server):  # noqa: F811
    with opened(browser, server) as tab:
        yield tab


def test_the_example_from_choosing_to_downloading(page, tmp_path):
    page.click("text=Load the simulated example")
    shows(page, ".figures", "80 participants")
    shows(page, ".note button", "“Least accuracy on congruent trials (%)”")
    page.select_option("#filter0", "english")
    tick(page, "filter0_values", "1")
    page.select_option("#by", "group")
    page.select_option("#by_reference", label="B")
    unfold(page, "Review")
    page.get_by_label("Meaning of ?", exact=True).focus()
    page.get_by_label("Meaning of ?", exact=True).select_option("other")
    shows(page, "summary", "1 reclassified")
    start(page)
    finish(page)
    assert "allow-same-origin" not in page.get_attribute("#report iframe", "sandbox")
    files = downloaded(page)
    words = " ".join(assert_the_command_repeats(files, tmp_path))
    assert "--example --where english=1 --answer ?=other --by group --reference group=B" in words

    page.select_option("#rule", "neither")
    shows(page, ".outdated", "Your choices have changed")
    assert page.locator("#analyse a[download]").first.is_hidden()
    page.select_option("#rule", "fusion")
    page.locator("#analyse a[download]").first.wait_for()


def test_a_semicolon_csv_and_a_workbook_with_kana_at_once(browser, server, page, tmp_path):  # noqa: F811
    csv, workbook = tmp_path / "one" / "Größe 1.csv", tmp_path / "two" / "実験.xlsx"
    csv.parent.mkdir(), workbook.parent.mkdir()
    counts = mcgurk.read(small_study()).counts.replace({"p01": MARKUP}).rename(columns={"fused": "Treffer"})
    counts.drop(columns="rate").assign(email="a@example.org").to_csv(csv, sep=";", decimal=",", index=False)
    trials = small_study(first=8)
    assert trials.response.str.contains("だ|ダ").any()
    with pytest.importorskip("xlsxwriter").Workbook(workbook) as book:
        for title, rows in [("pilot", trials.head(30)), ("本実験", trials)]:
            sheet = book.add_worksheet(title)
            for number, row in enumerate([rows.columns, *rows.to_numpy()]):
                sheet.write_row(number, 0, row)

    with opened(browser, server) as other:
        page.set_input_files("#upload_files", csv)
        shows(page, ".problem[data-about=response]", "Treffer")
        shows(page, "#rows td", MARKUP)
        page.select_option("#fused", "Treffer")
        other.set_input_files("#upload_files", workbook)
        shows(other, "[data-option=sheet] .problem", "has the sheets 'pilot', '本実験'")
        other.select_option("#sheet", "本実験")
        assert {csv.name, workbook.name} <= set(server.stored())
        start(page), start(other)
        finish(page), finish(other)
        first, second = downloaded(page), downloaded(other)

    assert set(table_of(first, "tables/counts.csv").participant) == set(counts.participant)
    assert table_of(first, "tables/counts.csv").fused.sum() == counts.Treffer.sum()
    assert table_of(second, "tables/counts.csv").fused.sum() == mcgurk.read(trials).counts.fused.sum()
    assert not any(b"example.org" in content for content in first.values())
    assert_the_command_repeats(first, csv.parent)
    assert_the_command_repeats(second, workbook.parent)
    assert workbook.name not in server.stored()
    assert csv.name in server.stored()


def test_choices_survive_a_broken_file(page, tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("anna", "ben")]
    for path in paths:
        path.write_text(f"clip,taste\nweak,1\nweak,2\nstrong,2\nstrong,2\n{path.stem},1\n", encoding="utf-8")
    (people := tmp_path / "participants.csv").write_text("id,band\nanna,a\nben,b\n", encoding="utf-8")
    page.set_input_files("#upload_files", [*paths, people])
    unfold(page, "Correct the columns")
    page.select_option("#stimulus", "clip")
    page.select_option("#response", "taste")
    shows(page, "[data-option=fusion] .problem button", "“The answers that are fusions”")
    page.click(".problem button:has-text('“Stimuli”')")
    assert page.locator("[data-option=stimuli] .btn").first.is_visible()
    tick(page, "fusion", "2")
    page.select_option("#by", "band")
    shows(page, "#data_files", "participants: participants.csv")
    shows(page, ".figures", "2 participants")

    good = paths[1].read_bytes()
    paths[1].write_text('clip,taste\nweak,1\nweak,"2\nstrong,2\n', encoding="utf-8")
    with pytest.raises(mcgurk.DataError, match="line 3") as refusal:
        mcgurk.read(paths)
    page.set_input_files("#upload_files", paths)
    shows(page, "[data-option=files] .problem", str(refusal.value))
    assert page.locator("#analyse .start").is_disabled()

    (wrong := tmp_path / "other.csv").write_text("a,b\n0.1,0.2\n", encoding="utf-8")
    page.set_input_files("#upload_files", wrong)
    shows(page, "#stimulus option:checked", "clip (not in these data)", state="attached")

    paths[1].write_bytes(good)
    page.set_input_files("#upload_files", paths)
    shows(page, ".figures", "2 participants")
    assert [page.input_value(f"#{name}") for name in ("stimulus", "response", "by")] == [
        "clip",
        "taste",
        "band",
    ]
    shows(page, ".problem[data-about=by]", "Each group needs 3 participants")
    page.select_option("#by", "")
    page.wait_for_selector(".problem", state="detached")


@needs_real_data
def test_politzer_ahles_by_menus_alone(page):
    path = REAL_DATA / "politzer-ahles-2019" / "trials.csv"
    page.set_input_files("#upload_files", path)
    unfold(page, "Correct the columns")
    page.select_option("#response", "Fullresp")
    shows(page, "[data-option=missing] .problem", "'NA'")
    page.select_option("#na", "syllable")
    page.select_option("#rule", "non-auditory")
    page.fill("#min_accuracy", "0")
    page.select_option("#by", "Group")
    shows(page, ".figures", "124 participants 56 stimuli")
    # The whole file takes long, and benchmarks/app.py runs it. Four pairs take the same route.
    page.select_option("#filter0", "Audio")
    page.select_option("#filter1", "Video")
    for group, labels in [("filter0_values", "BP"), ("filter1_values", "KT")]:
        for label in labels:
            tick(page, group, label)
    shows(page, ".figures", "124 participants 4 stimuli")
    start(page)
    finish(page)
    options = {"response": "Fullresp", "missing": "", "rule": "non-auditory", "min_accuracy": 0}
    expected = mcgurk.read(path, where=["Audio=B,P", "Video=K,T"], **options).counts
    assert table_of(downloaded(page), "tables/counts.csv").fused.tolist() == pytest.approx(
        expected.fused.tolist()
    )
