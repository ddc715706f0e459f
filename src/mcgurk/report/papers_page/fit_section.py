"""How closely the model follows the data that it was fitted to."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.data.naming import Labels
from mcgurk.model.fitted import Fit
from mcgurk.papers.fit_error import FitError
from mcgurk.plot.drawing import WIDTH, Chart, depth_of_people, letter, panels, room_beside, room_for
from mcgurk.plot.lettering import fit_names
from mcgurk.plot.maps import fusion_map, residual_map
from mcgurk.plot.means import participant_means, stimulus_means
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, table_of
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import count, points, words

_TALLEST_MAP = 3.6
_IN_POINTS = partial(points, unit="")
_ERRORS: dict[str, Column] = {
    "level": ("Error of", words),
    "n": ("n", count),
    "rmse": ("RMSE", _IN_POINTS),
    "rmse_sem": ("SEM", _IN_POINTS),
    "mae": ("MAE", _IN_POINTS),
    "mae_sem": ("SEM", _IN_POINTS),
}


def section(study: Analyses) -> Section | None:
    fit, errors = study.fit, study.fit_error
    if fit is None or errors is None:
        return None
    mae = errors.summary.set_index("level")["mae"]
    own, fuzzy = errors.parameters["parameters"]
    finding = (
        f"The model followed each person's fusion of each stimulus to within {points(mae['cells'])} on "
        "average, on the data that it was fitted to."
    )
    prose = (
        f"The mean absolute error (MAE) was {points(mae['stimulus means'])} for the stimuli's means, "
        f"{points(mae['participant means'], unit='')} for the participants' means and "
        f"{points(mae['cells'], unit='')} for single cells (one person on one stimulus). "
        f"The model has {own:,} parameters here, where the fuzzy logical model of perception would take "
        f"{fuzzy:,}."
    )
    means = (
        "Mean fusion (A) of each stimulus across participants and (B) of each participant across stimuli. "
        "The model's means cover the same cells as the data's."
    )
    maps = (
        "(A) Every fusion rate, with the strongest stimulus at the top. (B) What the model misses: blue is "
        "more fusion than it predicts, orange less. A streak marks a person or stimulus that it fits badly."
        + ("" if fit.data.observed.all() else " Grey cells were not tested.")
        + ("" if fit_names(fit.data.stimulus_ids, _TALLEST_MAP).step == 1 else " Not every row is named.")
    )
    table = partial(table_of, errors, "fit-error")
    parts: list[Part] = [
        prose,
        Items(below(CAUTION, errors.notes)),
        Chart(
            "means",
            "Data and model, by stimulus and by participant",
            means,
            partial(_means, errors, study.labels),
        ),
        table("summary", "Error on the fitted data, in percentage points.", _ERRORS),
        Chart("map", "Every participant on every stimulus", maps, partial(_maps, fit, study.labels)),
    ]
    if len(errors.participants) == 1:  # their curve, in the model's figure, already shows every cell
        parts = [part for part in parts if not isinstance(part, Chart)]
    return Section("fit", "How closely it fits", parts, [finding], at_least(CAUTION, errors.notes))


def _means(errors: FitError, labels: Labels) -> Figure:
    width, depth = room_for(list(map(labels.stimulus, errors.stimuli["stimulus"])))
    below = depth_of_people(errors.participants["participant"].tolist(), width)
    figure, axes = panels([0.55, width, 0.15], [0.25, 1.6, depth + 0.6, 1.6, below + 0.38])
    stimulus_means(errors, ax=axes[0], labels=labels)
    participant_means(errors, ax=axes[1])
    letter(axes, ["Stimuli", "Participants"])
    return figure


def _maps(fit: Fit, labels: Labels) -> Figure:
    stimuli = list(map(labels.stimulus, fit.data.stimulus_ids))
    height = min(max(1.15, 0.105 * len(stimuli)), _TALLEST_MAP)
    left = room_beside(stimuli, height)
    width = WIDTH - left - 0.8
    below = depth_of_people(fit.data.participant_ids, width)
    figure, axes = panels([left, width, 0.8], [0.25, height, 0.4, height, below + 0.38])
    fusion_map(fit, ax=axes[0], labels=labels).set(xlabel="", xticks=[])
    residual_map(fit, ax=axes[1], labels=labels)
    letter(axes, ["Data", "Residuals"])
    return figure
