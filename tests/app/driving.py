"""Starting the app as a user does, and working its page. The benchmark uses this too."""

import os
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from browser import visit

PATIENCE = 180_000  # milliseconds, for a busy machine


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    folder: Path

    def stored(self):
        return sorted(path.name for path in self.folder.glob("mcgurk-app-*/*/*") if path.is_file())

    @property
    def log(self):
        return (self.folder / "log.txt").read_text(encoding="utf-8")


@contextmanager
def started(folder, **variables):
    """Its temporary files, and what it says on standard error, go in `folder`."""
    command = [sys.executable, "-m", "mcgurk", "app", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(folder)} | variables
    with (
        Path(folder, "log.txt").open("wb") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=environment, text=True) as process,
    ):
        try:
            yield Server(process, re.search(r"http\S+", process.stdout.readline())[0], Path(folder))
        finally:
            process.terminate()


@contextmanager
def opened(browser, server):
    """A tab, which must meet no error in its scripts and ask nothing of any other host."""
    with visit(browser, server.address) as seen:
        seen.page.set_default_timeout(PATIENCE)
        seen.page.wait_for_function("() => Shiny.shinyapp?.config?.sessionId")
        yield seen.page
        assert not seen.errors, seen.errors
        assert [asked for asked in seen.requests if not asked.startswith(server.address)] == []


def shows(page, selector, text, state="visible"):
    page.locator(selector, has_text=text).first.wait_for(state=state)


def unfold(page, title):
    summary = page.locator("summary", has_text=title)
    summary.wait_for()
    summary.evaluate("summary => summary.parentNode.open || summary.click()")  # an error may have opened it


def retype(box, text):
    """By the keyboard, since `fill` adds to a number in Firefox, and reports no change there."""
    box.focus()
    box.press("ControlOrMeta+a")
    box.press("Backspace")
    box.press_sequentially(text)
    box.press("Tab")


def tick(page, group, label):
    page.locator(f"#{group}").get_by_label(label, exact=True).check()


def settle(page):
    page.wait_for_selector("#analyse.is-loaded:not(.is-reading)")


def start(page):
    settle(page)
    page.click("text=Run the analysis")
    page.wait_for_selector("#analyse.is-running")


def finish(page):
    """Waits until the report can be read."""
    page.wait_for_selector("#analyse:not(.is-running)")
    assert page.locator("#analyse .problem").all_inner_texts() == []
    page.frame_locator("#report iframe").locator("h1").wait_for()


def downloaded(page, view="analyse"):
    with page.expect_download() as download:
        page.click(f"#{view} a[download$='.zip']")
    with zipfile.ZipFile(download.value.path()) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
