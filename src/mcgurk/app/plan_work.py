"""The Plan view's simulations, as a worker process runs them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

import mcgurk
from mcgurk.app.field_names import making_files
from mcgurk.app.jobs import zipped
from mcgurk.app.plan_fields import plan_fields
from mcgurk.support.parallel import Progress


@dataclass(frozen=True)
class Planned:
    answer: str
    design: str
    notes: tuple[str, ...]
    curves: pd.DataFrame
    png: bytes
    archive: bytes


def plan(options: dict[str, Any], *, progress: Progress) -> Planned:
    """`options` are those of `power`, in the units of their fields."""
    from mcgurk.plot.drawing import Chart, panels, render
    from mcgurk.plot.planning import power_curve

    fields = plan_fields(options["parameter"])
    with making_files(fields) as relabelled:
        result = mcgurk.power(**fields.in_library_units(options), curves="people", jobs=-1, progress=progress)
        source = _named(options["source"])
        files = result.files() | {"power.txt": f"{result.text()}\n\n{source}\n".encode()}

    def draw() -> Any:
        figure, (ax,) = panels([0.55, 5.0, 0.15], [0.3, 2.1, 0.55])
        power_curve(result, ax=ax)
        return figure

    drawn = render(Chart(name="power", title="Power", caption="", draw=draw))
    files |= {"power.png": drawn.png, "power.pdf": drawn.pdf}
    design = f"{source} Simulated studies of {result.design}. Two-sided level {result.level:g}."
    notes = tuple(map(relabelled, result.notes))
    return Planned(relabelled(result.answer), design, notes, result.curves, drawn.png, zipped(files))


def _named(source: "str | mcgurk.Fit | mcgurk.Dataset") -> str:
    if isinstance(source, str):
        return f"People and stimuli are like those of the {source} paper."
    data = source.data if isinstance(source, mcgurk.Fit) else source
    return f"People and stimuli are like those of your last analysis ({data.describe()})."
