"""Pages in the browsers found on PATH. A test skips when its browser is not there.

A module imports one of two fixtures: `browser` is Chromium, and `each_browser` is Chromium and then Firefox.
"""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pytest
from support import UNDER_WINE

LAPTOP = {"width": 1280, "height": 800}
NO_BACKGROUND_NETWORKING = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "media.gmp-manager.updateEnabled": False,
}
# For each browser: the names of its program, and how Playwright starts it. A stock Firefox speaks WebDriver BiDi.
BROWSERS = {
    "chromium": (["chromium", "chromium-browser"], {"args": NO_BACKGROUND_NETWORKING}),
    "firefox": (
        ["firefox-esr", "firefox"],
        {"channel": "moz-firefox", "firefox_user_prefs": FIREFOX_OFFLINE},
    ),
}


def launch(playwright, name):
    return launch_type(getattr(playwright, name))


def launch_type(browser_type):
    name = browser_type.name
    programs, options = BROWSERS[name]
    program = next(filter(None, map(shutil.which, programs)), None)
    if program is None:
        pytest.skip(f"{name} is not on PATH")
    return browser_type.launch(executable_path=program, **options)


def driver():
    if UNDER_WINE:
        pytest.skip("Playwright does not start under Wine")
    return pytest.importorskip("playwright.sync_api").sync_playwright()


@contextmanager
def chromium():
    with driver() as playwright:
        yield launch(playwright, "chromium")


# Playwright holds the thread's event loop while it runs, so it must not outlive the module that uses it.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module", params=BROWSERS)
def each_browser(request):
    with driver() as playwright, launch(playwright, request.param) as launched:
        yield launched


@dataclass
class Visit:
    """`errors` has console errors, warnings and exceptions; `requests` has all addresses but `data:`."""

    page: Any
    errors: list = field(default_factory=list)
    requests: list = field(default_factory=list)


@contextmanager
def visit(browser, address, viewport=LAPTOP):
    with browser.new_context(viewport=viewport) as context:
        seen = Visit(context.new_page())
        seen.page.on("console", lambda log: log.type in ("error", "warning") and seen.errors.append(log.text))
        seen.page.on("pageerror", lambda error: seen.errors.append(str(error)))
        context.on("request", lambda asked: asked.url.startswith("data:") or seen.requests.append(asked.url))
        seen.page.goto(address)
        yield seen
