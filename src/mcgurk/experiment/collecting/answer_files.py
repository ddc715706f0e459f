"""A person's answers: a CSV file to which rows are only ever added."""

import csv
import io
import os
import re
import unicodedata
from codecs import BOM_UTF8
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from mcgurk.experiment.study_format import Modality, Sharing
from mcgurk.model.saved.documents import Saved
from mcgurk.reading.columns.numbers import is_blank
from mcgurk.support.csv_text import guard, unguard
from mcgurk.support.errors import DataError

# With it, no id is a name that Windows keeps for itself, such as CON.
FILE_PREFIX = "participant-"
_USABLE_ID = re.compile(r"[^\W_][\w-]{0,39}")
_Line = Annotated[str, msgspec.Meta(max_length=300, pattern=r"\A[^\x00-\x1f]*\Z")]


class AnswerRow(Saved):
    """As the page sends it, here and to JATOS."""

    participant: _Line
    phase: Literal["practice", "test"]
    trial_number: int
    stimulus: _Line
    modality: Modality
    auditory: _Line
    visual: _Line
    expected_fusion: _Line
    response: _Line
    rt: int
    timestamp: _Line
    language: _Line
    planned: int
    sharing: Sharing
    mcgurk_study: _Line


def usable_id(typed: str) -> str | None:
    """A Japanese keyboard's ｐ０１ is p01. Words such as NA are no ids, since tables use them for nothing."""
    participant = unicodedata.normalize("NFKC", typed).strip()
    return participant if _USABLE_ID.fullmatch(participant) and not is_blank(participant) else None


def file_of(folder: Path, participant: str) -> Path:
    """Ids that differ only in letter case share a file, as they would on Windows."""
    return folder / f"{FILE_PREFIX}{participant.casefold()}.csv"


def rows_in(path: Path, study: str) -> list[AnswerRow]:
    """Refuses a file that is not as this study wrote it, since adding to that could spoil it."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        records = csv.DictReader(io.StringIO(text, newline=""), restkey="", restval="")
        cells = [{name: unguard(str(cell)) for name, cell in record.items()} for record in records]
        rows = msgspec.convert(cells, list[AnswerRow], strict=False)
        if text and (
            not text.endswith("\n") or tuple(records.fieldnames or ()) != AnswerRow.__struct_fields__
        ):
            raise ValueError("its last line or its header is not whole")
        if [row.trial_number for row in rows] != list(range(1, len(rows) + 1)):
            raise ValueError("its trials are not numbered in order")
        if any(row.mcgurk_study != study for row in rows):
            raise ValueError("it is from another study")
        if any(file_of(path.parent, row.participant).name != path.name for row in rows):
            raise ValueError("it has another id in it")
    except FileNotFoundError:
        return []
    except (ValueError, csv.Error, msgspec.ValidationError) as error:
        raise DataError(
            f"'{path}' is not as the study wrote it ({error}), so it is left as it is. If a power cut broke its last "
            "line, delete that line in a text editor. Otherwise put back a copy that was not edited."
        ) from None
    return rows


def append_row(path: Path, row: AnswerRow) -> None:
    """Returns once the row is on the disk. If that fails, the file is as it was."""
    path.parent.mkdir(exist_ok=True)
    with path.open("ab", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        # Excel takes a file for UTF-8 only when it has the mark.
        header = b"" if size else BOM_UTF8 + _line(AnswerRow.__struct_fields__)
        content = header + _line(msgspec.structs.astuple(row))
        try:
            if file.write(content) != len(content):
                raise OSError("the disk is full")
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size)
            raise


def _line(cells: tuple[object, ...]) -> bytes:
    line = io.StringIO()
    # In quotes, a typed semicolon starts no new cell in a spreadsheet that splits on those.
    csv.writer(line, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerow(map(guard, cells))
    return line.getvalue().encode()
