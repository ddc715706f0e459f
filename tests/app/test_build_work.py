"""The Experiment view's uploads and refusals, without a browser."""

import io
import zipfile

import pytest

pytest.importorskip("shiny")
from experiment.lab import make_clip
from starlette.datastructures import UploadFile

import mcgurk
from mcgurk.app import build
from mcgurk.app.build_fields import BUILD
from mcgurk.app.build_work import StudyRequest, items_typed
from mcgurk.app.build_work import build as build_study
from mcgurk.app.clip_uploads import ClipUploads
from mcgurk.app.uploads import DATA
from mcgurk.experiment.study_format import StudyDocument

PROPORTIONS = mcgurk.Dataset.from_matrix(
    [[0.9, 0.4], [0.6, 0.1], [0.2, 0.1], [1, 0.8], [0.5, 0.5]], stimulus_ids=["AbaVga_1", "AbaVga_2"]
)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    make_clip(path := tmp_path_factory.mktemp("video") / "clip.mp4")
    return path.read_bytes()


@pytest.fixture
def uploads(tmp_path):
    return ClipUploads(tmp_path)


def add(uploads, content, *names):
    uploads.store(DATA, [UploadFile(io.BytesIO(content), size=len(content), filename=name) for name in names])


def built(uploads, consent="", **options):
    request = StudyRequest(uploads.folder, uploads.paths(DATA), 0, consent, "calibration" in options, options)
    return build_study(request, progress=lambda *step: None)


def test_every_label_is_on_the_page():
    page = str(build.view())
    assert [name for name in BUILD.labels if f'data-option="{name}"' not in page] == []


def test_clips_add_up_and_tables_go_to_their_fields(uploads):
    add(uploads, b"old", "a.mp4", "b.mp4", "fit.json")
    add(uploads, b"new", "A.mp4", "names.xlsx")
    assert uploads.names == {DATA: ["b.mp4", "A.mp4"], "calibration": ["fit.json"], "stimuli": ["names.xlsx"]}
    with pytest.raises(mcgurk.DataError, match="only one can be used"):
        add(uploads, b"", "c.mp4", "one.csv", "two.csv")
    uploads.discard("b.mp4")
    kept = {path.name: path.read_bytes() for path in uploads.folder.iterdir()}
    assert kept == {"A.mp4": b"new", "fit.json": b"old", "names.xlsx": b"new"}


@pytest.mark.parametrize(
    ("names", "options", "field", "message"),
    [
        (["AbaVba.mp4"], {}, "clips", "Every clip in “Clips” is congruent"),
        (["notes.docx"], {}, "clips", "video clips, such as AbaVga.mp4"),
        (["AbaVga.mp4"], {"buttons": ""}, "buttons", "“Buttons, in order” takes 2 to 20"),
        (["AbaVga.mp4"], {"width": ""}, "width", "pixels” has no number. Type a whole number from 160"),
        (["AbaVga.mp4"], {"consent": "[en: title]"}, "consent", "plain text"),
        (["x.mp4"], {"syllables": ["ba"]}, "syllables", ""),
        (["AbaVga.mp4"], {"calibration": None}, "calibration", "nothing to go on"),
        (["AbaVga_1.mp4"], {"calibration": mcgurk.fit(PROPORTIONS)}, "calibration", "numbers of trials"),
    ],
)
def test_a_refusal_is_at_its_field_and_has_no_path_or_keyword(uploads, video, names, options, field, message):
    add(uploads, video, *names)
    with pytest.raises(mcgurk.McGurkError) as refusal:
        built(uploads, **options)
    assert refusal.value.option == field and message in str(refusal.value)
    assert str(uploads.folder) not in str(refusal.value) and "=" not in str(refusal.value)
    assert [path.name for path in uploads.folder.iterdir()] == names


def test_the_zip_unpacks_to_a_study_that_a_later_build_leaves_out(uploads, video, tmp_path):
    add(uploads, video, "AbaVga.mp4", "AgaVba.mp4")
    built(uploads)
    second = built(uploads, buttons=items_typed("ba、 da,ga;"))
    with zipfile.ZipFile(second.study) as archive:
        archive.extractall(tmp_path / "lab")
    procedure = StudyDocument.of(tmp_path / "lab" / "study").procedure
    assert [clip.name for clip in procedure.clips] == ["AbaVga", "AgaVba"]
    assert list(procedure.buttons) == ["ba", "da", "ga"]
    notes = {note.code: note for note in second.notes}
    assert "“Consent text”" in notes["no_consent_typed"]
    assert second.jatos is None and built(uploads, "Ours").jatos.is_file()
    assert "Analyse's “" in notes["clips_outside_the_usual_rule"]
