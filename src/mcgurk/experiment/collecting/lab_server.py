"""The server of `mcgurk collect`: it gives out the page, and takes the answers."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from mcgurk.experiment.collecting.answer_files import AnswerRow, usable_id
from mcgurk.experiment.collecting.sessions import Sessions
from mcgurk.experiment.study_format import PAGE_FILE, PUBLIC_FOLDERS, TEXTS_FOR_PAGE, StudyDocument
from mcgurk.experiment.texts import TEXTS_FILE, read_text, texts_in
from mcgurk.support.errors import DataError, McGurkError, listing
from mcgurk.support.loopback import serve_locally
from mcgurk.support.notes import Note
from mcgurk.support.output import STUDY_FILE

_LONGEST_REQUEST = 10_000
# Python would ask Windows' registry, where a script is often plain text, which browsers refuse to run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
}


class _Enquiry(msgspec.Struct):
    participant: str


def collect(
    folder: Path, *, port: int, announce: Callable[[str], None], tell: Callable[[str], None]
) -> list[str]:
    """Runs until a signal stops it, and returns the estimates that were made meanwhile."""
    if not (folder / STUDY_FILE).is_file():
        raise DataError(f"'{folder}' holds no study. Build one with mcgurk experiment, and name its folder.")
    study = StudyDocument.of(folder)
    _require_clips(folder, study)
    notes: list[Note] = []
    texts_in(read_text(folder / TEXTS_FILE), study.language, notes)
    for each in notes:
        tell(each)
    sessions = Sessions(folder, study, tell)
    sessions.write_estimates()
    serve_locally(_application(folder, study, sessions, tell), port=port, announce=announce)
    return sessions.estimates


def _require_clips(folder: Path, study: StudyDocument) -> None:
    """Answers would otherwise go under the syllables of a clip that nobody saw."""
    if changed := [
        clip.file
        for clip in study.procedure.clips
        if not (path := folder / clip.file).is_file()
        or hashlib.sha256(path.read_bytes()).hexdigest() != clip.sha256
    ]:
        raise DataError(
            f"In '{folder}', these clips are missing or have changed: {listing(changed)}. Delete any that are there, "
            "and build the study again."
        )


def _application(
    folder: Path, study: StudyDocument, sessions: Sessions, tell: Callable[[str], None]
) -> Starlette:
    """The handlers never wait while they work on a file, so one request is done before the next begins."""
    files = [folder / STUDY_FILE, *(path for name in PUBLIC_FOLDERS for path in (folder / name).glob("*"))]
    public = {path.relative_to(folder).as_posix(): path for path in files if path.suffix in _MEDIA_TYPES}
    public |= dict.fromkeys(["", PAGE_FILE], folder / PAGE_FILE)
    names = {clip.name for clip in study.procedure.clips}

    async def file(request: Request) -> Response:
        path = public.get(request.path_params["name"])
        if path is None or not path.is_file():
            raise HTTPException(404)
        return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])

    async def texts(request: Request) -> Response:
        return _json(texts_in(read_text(folder / TEXTS_FILE), study.language, []))

    async def progress(request: Request) -> Response:
        participant = usable_id(msgspec.json.decode(await _body(request), type=_Enquiry).participant)
        if participant is None:
            return _refusal("id_invalid")
        try:
            return _json(sessions.state_of(participant))
        except (DataError, OSError) as error:
            tell(str(error))
            return _refusal("id_unreadable")

    async def answer(request: Request) -> Response:
        row = msgspec.json.decode(await _body(request), type=AnswerRow)
        if usable_id(row.participant) != row.participant or row.stimulus not in names:
            raise HTTPException(400)
        if row.mcgurk_study != study.identity:
            raise DataError(
                "An open page belongs to another study. Start that study again, so that it can save."
            )
        state = sessions.record(row)
        if state is None:
            return _refusal("other_window")
        return _json(state, BackgroundTask(estimate) if state.finished else None)

    async def estimate() -> None:
        sessions.write_estimates()

    async def malformed(request: Request, error: Exception) -> Response:
        return Response(status_code=400)

    async def failed(request: Request, error: Exception) -> Response:
        if isinstance(error, OSError):
            tell(
                f"An answer could not be saved: {error}. Close any program that has the file open, or make room."
            )
        else:
            tell(str(error))
        return Response(status_code=503)

    return Starlette(
        routes=[
            Route("/progress", progress, methods=["POST"]),
            Route("/answer", answer, methods=["POST"]),
            Route(f"/{TEXTS_FOR_PAGE}", texts),
            Route("/{name:path}", file),
        ],
        exception_handlers={
            msgspec.DecodeError: malformed,
            UnicodeError: malformed,
            McGurkError: failed,
            OSError: failed,
        },
    )


async def _body(request: Request) -> bytes:
    content = b""
    async for piece in request.stream():
        content += piece
        if len(content) > _LONGEST_REQUEST:
            raise HTTPException(413)
    return content


def _json(value: object, afterwards: BackgroundTask | None = None) -> Response:
    return Response(msgspec.json.encode(value), media_type=_MEDIA_TYPES[".json"], background=afterwards)


def _refusal(text: str) -> Response:
    """Names the text that the page shows."""
    return _json({"refused": text})
