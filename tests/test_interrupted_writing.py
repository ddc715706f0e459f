"""A real process gets a real signal before each of its operations on the disk in turn."""

import os
import signal
import stat
import sys
from functools import partial
from itertools import count

import pytest

from mcgurk.support.errors import OutputError
from mcgurk.support.output import MANIFEST, write_file, write_folder

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and POSIX signals"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

OLD = {"a.csv": b"old a", "sub/b.csv": b"old b", "gone/deep/c.csv": b"old c"}
NEW = {"a.csv": b"new a", "sub/b.csv": b"new b", "other/d.csv": b"new d"}
NEXT = {"a.csv": b"next a", "e.csv": b"next e"}
MINE = {"notes.txt": b"mine", "sub/mine.csv": b"mine"}
OPERATIONS = {"open", "write", "fsync", "mkdir", "replace", "unlink", "rmdir"}


def stopped(write, step, name):
    """Runs `write` in a child process. False if it had fewer steps than that."""
    number = getattr(signal, name)
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -number)
        return bool(status)
    steps = count()

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in OPERATIONS and next(steps) == step:
            os.kill(os.getpid(), number)

    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.setprofile(watch)
        write()
        os._exit(0)
    finally:
        os._exit(1)


def interruptions(tmp_path, name, earlier):
    """A folder for each step at which writing NEW can be stopped."""
    for step in count():
        folder = tmp_path / str(step)
        (folder / "sub").mkdir(parents=True)
        for mine, content in MINE.items():
            (folder / mine).write_bytes(content)
        if earlier:
            write_folder(folder, earlier)
        if not stopped(partial(write_folder, folder, NEW), step, name):
            assert step > 20
            return
        yield folder


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def visible(folder):
    return {name: content for name, content in files(folder).items() if not name.startswith(".")}


def assert_repaired(folder):
    write_folder(folder, NEXT)
    assert files(folder) == NEXT | MINE
    assert {path.name for path in folder.rglob("*") if path.is_dir()} == {"sub"}


@pytest.mark.parametrize("earlier", [OLD, {}])
def test_sigterm_waits_for_whole_results(tmp_path, earlier):
    for folder in interruptions(tmp_path, "SIGTERM", earlier):
        assert files(folder) == NEW | MINE


@pytest.mark.parametrize("earlier", [OLD, {}])
def test_the_run_after_a_kill_repairs_the_folder(tmp_path, earlier):
    for folder in interruptions(tmp_path, "SIGKILL", earlier):
        ours = visible(folder).items() - MINE.items()
        assert ours <= earlier.items() or ours <= NEW.items()
        # By the manifest, reading knows results from data.
        assert not ours or (folder / MANIFEST).exists()
        assert_repaired(folder)


def test_the_repair_may_be_killed_too(tmp_path):
    for step, folder in enumerate(interruptions(tmp_path, "SIGKILL", OLD)):
        for second in (step // 2, step):
            stopped(partial(write_folder, folder, OLD), second, "SIGKILL")
        assert_repaired(folder)


def test_a_file_that_the_user_saves_after_a_kill_is_kept(tmp_path):
    for folder in interruptions(tmp_path, "SIGKILL", OLD):
        (folder / "a.csv").write_bytes(b"edited")
        with pytest.raises(OutputError, match=r"a\.csv"):
            write_folder(folder, NEXT)
        write_folder(folder, {"e.csv": b"e"})
        assert files(folder) == MINE | {"a.csv": b"edited", "e.csv": b"e"}


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_single_file_is_old_or_new(tmp_path, name):
    target = tmp_path / "fit[1].json"
    for step in count():
        write_file(target, b"old")
        assert files(tmp_path) == {target.name: b"old"}
        if not stopped(partial(write_file, target, b"new"), step, name):
            break
        assert target.read_bytes() in (b"old", b"new")
        assert name == "SIGKILL" or files(tmp_path) == {target.name: b"new"}
    assert step > 3


def test_files_are_staged_in_a_folder_with_the_usual_permissions(tmp_path):
    modes = {
        stat.S_IMODE(path.stat().st_mode)
        for folder in interruptions(tmp_path, "SIGKILL", {})
        for path in folder.glob(".mcgurk-*")
        if path.is_dir()
    }
    assert modes == {stat.S_IMODE((tmp_path / "0").stat().st_mode)}
