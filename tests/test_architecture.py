import ast
import inspect

import pytest
from support import ROOT

import mcgurk
from mcgurk.cli import main

SOURCE = ROOT / "src" / "mcgurk"
# Each part imports only from those before it.
ORDER = """errors version model results csv_text output parallel sampling audit dataset scoring reading estimation
analysis planning example report plot workflow app cli __main__""".split()  # noqa: SIM905


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("mcgurk."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("part", ORDER)
def test_imports_run_one_way(part):
    files = [*SOURCE.glob(f"{part}.py"), *SOURCE.glob(f"{part}/**/*.py")]
    assert files
    for path in files:
        assert set(imported_parts(path)) <= set(ORDER[: ORDER.index(part) + 1]), path


def test_every_part_has_its_place():
    parts = {path.relative_to(SOURCE).parts[0].removesuffix(".py") for path in SOURCE.rglob("*.py")}
    assert parts - {"__init__"} == set(ORDER)


def test_the_reference_has_every_public_name_and_command():
    library, commands = (
        (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8") for page in ("library", "commands")
    )
    assert [name for name in mcgurk.__all__ if f"`{name}" not in library] == []
    assert [name for name in mcgurk.__all__ if not inspect.getdoc(getattr(mcgurk, name))] == []
    options = {
        word for command in main.commands.values() for option in command.params for word in option.opts
    }
    wanted = [*main.commands, *(word for word in options if word.startswith("--"))]
    assert [word for word in wanted if f"`{word}" not in commands] == []
