"""Whom the server answers, what it stores, and what it leaves behind."""

import io
import signal
import socket
import sys
from http.client import HTTPConnection
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

import pytest
from app.driving import opened, shows, start, started
from browser import browser  # noqa: F401
from hypothesis import example, given
from hypothesis import strategies as st
from support import UNDER_WINE, listening_addresses, run

pytest.importorskip("shiny")
from starlette.datastructures import UploadFile

from mcgurk import DataError
from mcgurk.app.uploads import DATA, MOST_BYTES, Uploads, safe_name

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def status(server, path, method="GET", **headers):
    """Sends headers, and never a body."""
    connection = HTTPConnection(urlsplit(server.address).netloc, timeout=120)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def survivors(psutil, processes):
    return [each for each in psutil.wait_procs(processes, 20)[1] if each.status() != "zombie"]


@pytest.mark.parametrize(("path", "headers", "good"), [("/", {}, 200), ("/websocket/", WEBSOCKET, 101)])
def test_only_its_own_page_is_answered(server, path, headers, good):
    own = server.address.rstrip("/")
    assert status(server, path, Origin=own, **headers) == good
    for foreign in [{"Origin": "http://other.invalid"}, {"Origin": "null"}, {"Origin": own[:-1]}]:
        assert status(server, path, **foreign, **headers) == 403
    assert status(server, path, Host="other.invalid", Origin="http://other.invalid", **headers) == 403


@pytest.mark.skipif(UNDER_WINE, reason="psutil sees no connections under Wine")
def test_it_listens_on_the_loopback_address_only(server):
    assert listening_addresses(server.process) == ["127.0.0.1"]


def test_too_large_an_upload_is_refused_before_it_is_sent(browser, server, tmp_path):  # noqa: F811
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with opened(browser, server) as page:
        tab = page.evaluate("Shiny.shinyapp.config.sessionId")
        for size in [{"Content-Length": str(MOST_BYTES + 1)}, {"Transfer-Encoding": "chunked"}]:
            assert status(server, f"/upload/{tab}/files", "POST", **size) == 413
        assert status(server, f"/session/{tab}/upload/1", "POST") == 403
        assert status(server, "/upload/closed/files", "POST") == 404
        page.set_input_files("#upload_files", large)
        shows(page, "[data-option=files] .problem", "up to 200 MB")
        assert large.name not in server.stored()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_stopping_in_mid_analysis_leaves_nothing(browser, tmp_path, name):  # noqa: F811
    psutil = pytest.importorskip("psutil")
    assert run("example", "--out", tmp_path / "raw").exit_code == 0
    with started(tmp_path) as own, opened(browser, own) as page:
        page.set_input_files("#upload_files", list(tmp_path.glob("raw/*.csv")))
        start(page)
        page.wait_for_selector(".step progress:not([value='0'])")
        assert own.stored() == ["participants.csv", "stimuli.csv", "trials.csv"]
        family = psutil.Process(own.process.pid).children(recursive=True)
        own.process.send_signal(getattr(signal, name))
        assert own.process.wait(120) == 0
        shows(page, "#stopped", "has stopped")
    assert family
    assert survivors(psutil, family) == []
    assert (sorted(path.name for path in tmp_path.iterdir()), own.log) == (["log.txt", "raw"], "")


def test_closing_the_tab_in_mid_analysis_ends_its_workers(browser, server):  # noqa: F811
    psutil = pytest.importorskip("psutil")
    with opened(browser, server) as page:
        page.click("text=Load the simulated example")
        start(page)
        page.wait_for_selector(".step progress:not([value='0'])")
        family = psutil.Process(server.process.pid).children(recursive=True)
        workers = [each for each in family if "resource_tracker" not in " ".join(each.cmdline())]
    assert workers
    assert survivors(psutil, workers) == []


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("app", "--no-browser", "--port", port)
    assert result.exit_code == 1
    assert f"Cannot listen on port {port}" in result.stderr


def test_without_shiny_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "shiny", None)
    result = run("app")
    assert result.exit_code == 1
    assert 'pip install "shiny>=' in result.stderr


@given(st.text(max_size=40))
@example("../../x.csv")
@example("C:\\data\\nul.csv")
@example("..")
@example("--out")
def test_any_name_stays_in_its_folder(name):
    safe = safe_name(name)
    assert PureWindowsPath(safe).parts == (safe,)
    assert safe.strip(".") and not safe.startswith(("-", "~", "nul."))


@pytest.mark.parametrize("name", ["sub-01_beh.tsv", "Größe 1 (2).csv", "実験.xlsx", "007.csv", "console.csv"])
def test_usual_names_are_kept(name):
    assert safe_name(name) == name


def test_no_upload_replaces_another_of_the_same_name(tmp_path):
    def files(*contents):
        return [UploadFile(io.BytesIO(content), filename="study.xlsx") for content in contents]

    uploads = Uploads(tmp_path)
    uploads.store(DATA, files(b"one"))
    for slot, contents in [(DATA, [b"two", b"three"]), ("stimuli", [b"two"])]:
        with pytest.raises(DataError, match="Rename"):
            uploads.store(slot, files(*contents))
    uploads.store("stimuli", files(b"one"))
    uploads.remove("stimuli")
    assert [path.read_bytes() for path in uploads.paths(DATA)] == [b"one"]
