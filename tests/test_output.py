import errno
import os
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgurk import OutputError
from mcgurk.support.csv_text import csv_text, guard, unguard
from mcgurk.support.output import MANIFEST, check_folder, require_writable, write_file, write_folder

OLD, NEW = {"a.csv": b"old", "sub/b.csv": b"old"}, {"a.csv": b"new", "other/c.csv": b"new"}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if path.name != MANIFEST
    }


def test_a_new_run_replaces_the_old_one_and_leaves_the_users_files(tmp_path):
    write_folder(tmp_path, OLD)
    (tmp_path / "notes.txt").write_bytes(b"mine")
    write_folder(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"notes.txt": b"mine", "other": False}


@pytest.mark.parametrize("whose", ["edited", "foreign", "input"])
def test_nothing_is_written_over_a_file_that_is_not_ours(tmp_path, whose):
    if whose != "foreign":
        write_folder(tmp_path, OLD)
    if whose != "input":
        (tmp_path / "a.csv").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(OutputError, match=r"a\.csv"):
        write_folder(tmp_path, NEW, [tmp_path / "a.csv"] if whose == "input" else [])
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "failure", [OSError(errno.ENOSPC, "No space left"), PermissionError(), KeyboardInterrupt()]
)
@pytest.mark.parametrize(("owner", "name", "calls"), [(os, "fsync", 3), (Path, "replace", 6)])
def test_earlier_results_survive_a_failure_at_any_step(tmp_path, monkeypatch, failure, owner, name, calls):
    write_folder(tmp_path, OLD)
    before, real = contents(tmp_path), getattr(owner, name)
    for fatal in range(calls):
        made = iter(range(100))

        def failing(*arguments, made=made, fatal=fatal):
            if next(made) == fatal:
                raise failure
            return real(*arguments)

        monkeypatch.setattr(owner, name, failing)
        with pytest.raises(KeyboardInterrupt if isinstance(failure, KeyboardInterrupt) else OutputError):
            write_folder(tmp_path, NEW)
        assert contents(tmp_path) == before


def test_a_users_file_in_a_hidden_folder_is_kept(tmp_path):
    for name in (".mcgurk-3fa91c07/mine.csv", ".mcgurk-backup/old-1"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    write_folder(tmp_path, NEW)
    assert contents(tmp_path) == before | NEW | {"other": False}


def test_an_impossible_place_is_a_clear_error(tmp_path):
    (tmp_path / "file").write_bytes(b"mine")
    for write in (lambda path: write_folder(path, NEW), lambda path: write_file(path, b"")):
        with pytest.raises(OutputError):
            write(tmp_path / "file" / "below")
    assert contents(tmp_path) == {"file": b"mine"}


def test_trying_a_place_leaves_nothing_there(tmp_path):
    require_writable(tmp_path / "new" / "results")
    assert contents(tmp_path) == {}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows keeps an open file from being moved")
def test_a_file_that_is_open_elsewhere_is_named_and_nothing_is_lost(tmp_path):
    write_folder(tmp_path, OLD)
    before = contents(tmp_path)
    with (tmp_path / "sub" / "b.csv").open("rb"):
        for attempt in (check_folder, write_folder):
            with pytest.raises(OutputError, match=r"b\.csv is open in another program"):
                attempt(tmp_path, NEW)
        with pytest.raises(OutputError, match="open"):
            write_file(tmp_path / "sub" / "b.csv", b"new")
    assert contents(tmp_path) == before
    write_folder(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"other": False}


@pytest.mark.skipif(sys.platform != "win32", reason="the limit is Windows'")
def test_a_path_too_long_for_windows_is_named_as_the_cause(tmp_path):
    with pytest.raises(OutputError, match="choose a shorter one"):
        write_folder(tmp_path / ("x" * 300), NEW)


def test_formulas_stay_text_in_csv():
    table = pd.DataFrame({"=id": ["=1+1", "-5", "@x"], "value": [-1.5, 0, 1]})
    assert csv_text(table) == "'=id,value\n'=1+1,-1.5\n-5,0\n'@x,1\n"


@given(st.text("'=+-@1a."))
def test_the_guard_can_be_undone(text):
    assert unguard(guard(text)) == text
