"""Whether the data look like those that the hierarchical model would produce."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.diagnostics.checks import DRAWS, LEVEL, ModelChecks
from mcgurk.plot.check_plots import rate_spread
from mcgurk.plot.drawing import Chart, panels
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, table_of
from mcgurk.report.sections.shared_columns import P
from mcgurk.support.notes import CAUTION, at_least
from mcgurk.support.wording import anything, counted, number, percent, text

_MISFIT: dict[str, Column] = {"misfit": ("Misfit", number), **P, "fits_badly": ("Fits badly", anything)}


def section(study: Analyses) -> Section | None:
    result = study.checks
    if result is None:
        return None
    people, stimuli = result.participants["fits_badly"], result.stimuli["fits_badly"]
    prose = (
        f"The fitted model answered every trial again, {DRAWS} times. Against those simulations, "
        f"{people.sum():,} of {counted(len(people), 'participant')} and {stimuli.sum():,} of "
        f"{counted(len(stimuli), 'stimulus', 'stimuli')} fitted badly; chance alone would flag about {percent(LEVEL)}."
    )
    caption = (
        "Bars are the data. Dots and strokes are the mean and the middle 95% of the simulations. A bar that "
        "ends far from its stroke is something that the model misses."
    )
    table = partial(table_of, result, "checks")
    meaning = "error over the simulated error; 1 is as expected."
    parts: list[Part] = [
        prose,
        Items(result.notes),
        Chart("checks", "The spread of fusion rates", caption, partial(_bars, result), result.estimator),
        table(
            "participants",
            f"Each participant's {meaning}",
            {"participant": ("Participant", text), **_MISFIT},
            folded=True,
        ),
        table(
            "stimuli", f"Each stimulus's {meaning}", {"stimulus": ("Stimulus", text), **_MISFIT}, folded=True
        ),
        table("spread", "The share of cells at each rate, observed and simulated.", {}),
    ]
    cautions = at_least(CAUTION, result.notes)
    return Section("checks", "Checks of the model", parts, cautions=cautions, estimator=result.estimator)


def _bars(result: ModelChecks) -> Figure:
    figure, (ax,) = panels([0.6, 4.6, 0.2], [0.25, 1.5, 0.6])
    rate_spread(result, ax=ax)
    return figure
