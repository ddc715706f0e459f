"""Runs the manual's examples: each page in order, in an empty folder."""

import re
import shlex

import pytest
from support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield language, code
            continue
        for line in re.split(r"\n| && ", code.replace("\\\n", " ")):
            # The app runs until it is stopped, and has tests of its own.
            if re.match(r"(python -m )?mcgurk (?!app)", line):
                yield language, line.removeprefix("python -m ")


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        command, _, target = code.partition(" > ")
        result = run(*shlex.split(command, comments=True)[1:])
        assert result.exit_code == 0, f"{code}\n{result.output}"
        if target:
            (tmp_path / target.split()[0]).write_text(result.stdout, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
