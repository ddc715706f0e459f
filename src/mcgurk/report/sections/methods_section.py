"""The manuscript's methods, and what it takes to repeat the run."""

import platform
from importlib.metadata import version

from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript.method import method_of, references_of
from mcgurk.report.parts import Code, Items, Part, Section
from mcgurk.support.version import VERSION

LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "pandas": "pandas", "Matplotlib": "matplotlib"}


def section(study: Analyses) -> Section:
    libraries = ", ".join(f"{name} {version(package)}" for name, package in LIBRARIES.items())
    parts: list[Part] = [
        *(paragraph for paragraphs in method_of(study).values() for paragraph in paragraphs),
        f"This run used mcgurk {VERSION} with seed {study.seed} (Python {platform.python_version()}, {libraries}). "
        "To repeat it, run this where the input files are:",
        Code(study.command),
        Items([reference.text for reference in references_of(study)]),
    ]
    return Section("methods", "Methods", parts)
