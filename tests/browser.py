"""Pages in the Chromium found on PATH. Import the `browser` fixture; tests that use it skip without one."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pytest

LAPTOP = {"width": 1280, "height": 800}
NO_BACKGROUND_NETWORKING = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_NETWORKING)


# Playwright holds the thread's event loop while it runs, so it must not outlive the module that uses it.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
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
