"""The manual's examples run, its links hold, and its site is whole. test_guides.py runs the worked guides."""

import re
import subprocess
import sys

import pytest
from browser import browser  # noqa: F401
from manual import GUIDES, OTHER_PAGES, examples, run_examples
from support import ROOT

import mcgurk


@pytest.mark.parametrize(
    "page", [page for page in OTHER_PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


@pytest.mark.parametrize("page", OTHER_PAGES + GUIDES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("mkdocstrings", reason="the docs extra is not installed")
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", folder], cwd=ROOT, check=True)
    return folder


def test_the_site_documents_every_public_name(site):
    documented = set(re.findall(r'<h\d id="mcgurk\.([\w.]+)"', (site / "reference.html").read_text("utf-8")))
    public = {*mcgurk.__all__, *(f"plot.{name}" for name in mcgurk.plot.__all__)}
    assert public - documented == set()


def test_the_site_can_be_searched_and_asks_nothing_of_other_hosts(site, browser):  # noqa: F811
    home = "http://127.0.0.1/"
    elsewhere = []

    def answer(route):
        address = route.request.url
        if address.startswith(home):
            route.fulfill(path=site / address.removeprefix(home))
        else:
            elsewhere.append(address)
            route.abort()

    with browser.new_context() as context:
        context.route("**/*", answer)
        page = context.new_page()
        for path in ["reference.html", "guides/online.html", "index.html"]:
            page.goto(home + path)
        page.get_by_placeholder("Search").press_sequentially("binding window")
        page.locator('.md-search-result a[href*="guides/levels.html"]').first.wait_for()
    assert elsewhere == []
    for file in site.rglob("*.html"):
        assert not re.findall(r'(?:\bsrc|<link[^>]*\bhref)="(?:https?:)?//', file.read_text("utf-8")), file
