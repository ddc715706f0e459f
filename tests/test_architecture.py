import ast
import graphlib
import inspect
import re
from collections import Counter

import pytest
from support import ROOT

import mcgurk
from mcgurk.cli import main

SOURCE = ROOT / "src" / "mcgurk"
# Each part imports only from those before it.
ORDER = """support data scoring reading model inference diagnostics papers planning experiment plot report workflow
app cli __main__""".split()  # noqa: SIM905
ENGINES = ("mcgurk.model.hierarchical", "mcgurk.model.least_squares")
TREES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in SOURCE.rglob("*.py")
}


def nodes_of(kind):
    return [(name, node) for name, tree in TREES.items() for node in ast.walk(tree) if isinstance(node, kind)]


def imports():
    """Each module, and those of ours that it imports anywhere in its code."""
    found = {module: set() for module in TREES}
    for module, node in nodes_of(ast.Import):
        found[module] |= {alias.name for alias in node.names}
    for module, node in nodes_of(ast.ImportFrom):
        assert node.level == 0, module
        wholes = [f"{node.module}.{alias.name}" for alias in node.names]
        found[module] |= {whole if whole in TREES else node.module for whole in wholes}
    return {
        module: names & TREES.keys() - {"mcgurk"} for module, names in found.items() if module != "mcgurk"
    }


def part_of(module):
    return module.split(".")[1]


def repeated(names):
    return sorted(name for name, count in Counter(names).items() if count > 1)


def test_every_part_has_its_place():
    assert set(map(part_of, imports())) == set(ORDER)


def test_imports_run_one_way():
    upwards = [
        (module, name)
        for module, names in imports().items()
        for name in names
        if ORDER.index(part_of(name)) > ORDER.index(part_of(module))
    ]
    assert upwards == []


def test_imports_form_no_circle():
    assert len(list(graphlib.TopologicalSorter(imports()).static_order())) == len(TREES) - 1


def test_the_engines_are_sealed():
    reaching = [
        (module, name)
        for module, names in imports().items()
        for name in names
        if part_of(module) != "model" and ".".join(name.split(".")[:3]) in ENGINES
    ]
    assert reaching == []


def test_a_file_name_means_one_thing():
    assert repeated(path.name for path in SOURCE.rglob("[!_]*.py")) == []


def test_a_class_name_means_one_thing():
    assert repeated(node.name for _, node in nodes_of(ast.ClassDef)) == []


def test_a_notes_code_means_one_thing():
    codes = [
        node.name.lstrip("_")
        for _, node in nodes_of(ast.FunctionDef)
        if any(ast.unparse(decorator).startswith("note(") for decorator in node.decorator_list)
    ]
    assert codes
    assert repeated(codes) == []


def test_only_the_command_line_spells_flags():
    docstrings = {id(node.value) for _, node in nodes_of(ast.Expr)}
    # These write a command line for the user to run, or declare the options themselves.
    allowed = ("mcgurk.workflow.repeating", "mcgurk.reading.options")
    spelled = [
        (module, node.value)
        for module, node in nodes_of(ast.Constant)
        if id(node) not in docstrings and module not in allowed and not module.startswith("mcgurk.cli")
        if isinstance(node.value, str) and re.search(r"(?<![\w(-])--[a-z]{2}", node.value)
    ]
    assert spelled == []


def public_objects():
    named = {name: getattr(mcgurk, name) for name in mcgurk.__all__}
    return named | {f"plot.{name}": getattr(mcgurk.plot, name) for name in mcgurk.plot.__all__}


@pytest.mark.parametrize("name", public_objects())
def test_a_public_name_documents_its_parameters(name):
    public = public_objects()[name]
    text = inspect.getdoc(public)
    if inspect.isclass(public):
        assert re.search(r"^(Parameters|Attributes)\n-+$", text, re.MULTILINE)
    elif inspect.isfunction(public):
        section = re.search(r"^Parameters\n-+\n(.*?)^Returns\n-+$", text, re.MULTILINE | re.DOTALL)
        headings = [line.partition(" : ")[0] for line in section[1].splitlines() if not line.startswith(" ")]
        assert set(re.findall(r"\w+", " ".join(headings))) >= set(inspect.signature(public).parameters)
    else:
        assert text


def missing_from(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return [name for name in names if not re.search(rf"`{re.escape(name)}(?![\w-])", text)]


def test_the_reference_has_every_public_name_and_command():
    assert missing_from("library", mcgurk.__all__) == []
    words = {word for command in main.commands.values() for option in command.params for word in option.opts}
    assert (
        missing_from("commands", [*main.commands, *(word for word in words if word.startswith("--"))]) == []
    )
