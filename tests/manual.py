"""The manual's pages, and the running of their examples."""

import re
import shlex
from pathlib import Path

from support import ROOT, run

DOCS = ROOT / "docs"
GUIDES = sorted((DOCS / "guides").glob("*.md"))
OTHER_PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield language, code
        elif language == "sh":
            for line in re.split(r"\n| && ", code.replace("\\\n", " ")):
                # The app runs until it is stopped, and has tests of its own.
                if re.match(r"(python -m )?mcgurk (?!app)", line):
                    yield language, line.removeprefix("python -m ")


def run_examples(page):
    """Runs a page's examples in order, in the current folder. Gives each command with what it printed."""
    names = {"__name__": "example"}
    transcript = []
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        command, _, target = code.partition(" > ")
        result = run(*shlex.split(command, comments=True)[1:])
        assert result.exit_code == 0, f"{code}\n{result.output}"
        if target:
            Path(target.split()[0]).write_text(result.stdout, encoding="utf-8")
        transcript += [code, result.output]
    return "\n".join(transcript)
