"""The hierarchical model's thresholds, noise and disparities, with their intervals."""

from functools import partial

from matplotlib.figure import Figure

from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.plot.drawing import WIDTH, Chart, depth_of_people, letter, panels, room_for
from mcgurk.plot.interval_plots import disparity_intervals, noise_intervals, threshold_intervals
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import ASKED, Column, Items, Part, Section, Table
from mcgurk.report.sections.shared_columns import with_interval
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.remedies import option
from mcgurk.support.wording import anything, interval, number, percent, text

_PEOPLE: dict[str, Column] = {
    "participant": ("Participant", text),
    **with_interval("threshold", "Threshold", prefixed=True),
    "threshold_own_data": ("Own data", percent),
    **with_interval("noise", "Noise", prefixed=True),
    "noise_own_data": ("Own data", percent),
    "flags": ("Flags", text),
}
_POPULATION = {
    "threshold_mean": "Mean threshold",
    "threshold_sd": "SD of thresholds",
    "noise_median": "Median noise",
    "log_noise_sd": "SD of log noise",
    "correlation": "Correlation of threshold and log noise",
    "dispersion": "Dispersion: people's own reactions to each stimulus",
    "lapse": "Lapses: the share of answers given at random",
}


def section(study: Analyses) -> Section | None:
    fit = study.hierarchical
    if fit is None:
        return None
    people, stimuli = fit.participants, fit.stimuli
    by_stimulus = {"stimulus": ("Stimulus", text), **with_interval("disparity", "Disparity", prefixed=True)}
    if fit.calibration:
        by_stimulus["calibrated"] = ("From the calibration", anything)
    table = partial(Table, estimator=fit.method)
    parts: list[Part] = [_account(study, fit), Items(below(CAUTION, fit.notes))]
    if len(people) > 1:
        caption = (
            "Each dot is a participant's estimate, and each stroke its 95% interval. Noise is on a log axis."
        )
        parts += [
            Chart(
                "participants",
                "Each person's threshold and noise",
                caption,
                partial(_people, fit),
                fit.method,
            ),
            Chart(
                "stimuli",
                "Each stimulus's disparity",
                "Estimates and 95% intervals.",
                partial(_stimuli, fit),
                fit.method,
            ),
        ]
    parts += [
        table(
            "hierarchical-people",
            "The participants. 'Own data' is the share of the uncertainty that a person's answers removed; a value "
            "in brackets leans on the population. For R or JASP, use hierarchical/participants.csv.",
            fit.shown_participants,
            _PEOPLE,
            csv=False,
            sheet=False,
        ),
        table("hierarchical-participants", "The participants, with 95% intervals.", people, {}, csv=False),
        table(
            "hierarchical-stimuli",
            "The stimuli. For R or JASP, use hierarchical/stimuli.csv.",
            stimuli,
            by_stimulus,
            csv=False,
            folded=True,
        ),
        table(
            "hierarchical-population",
            "The population. What the scale or the design fixes has an interval of no width.",
            fit.population,
            {"parameter": ("Parameter", _POPULATION.__getitem__), **with_interval("estimate", "Estimate")},
            folded=True,
        ),
        table(
            "hierarchical-predictions", "Predicted fusion, with intervals.", fit.predict(), {}, sheet=False
        ),
    ]
    findings = [_one_person(fit)] if len(people) == 1 else []
    title = "Thresholds, noise and disparities"
    return Section("intervals", title, parts, findings, at_least(CAUTION, fit.notes), fit.method, ASKED)


def _account(study: Analyses, fit: HierarchicalFit) -> str:
    several = len(fit.noise) > 1
    population = "the population of the calibration" if study.population_given else "this sample"
    sentences = [
        f"An estimate weighs a person's own answers against what is usual in {population}, so it is finite even "
        "for someone who never fused."
    ]
    if study.checks:
        shares = study.checks.median_own_data
        sentences.append(
            f"For {'the median' if several else 'this'} participant, their own answers removed "
            f"{percent(shares['threshold'])} of the uncertainty about threshold and {percent(shares['noise'])} of "
            "that about noise."
        )
    if several:
        sentences.append(
            "Because the estimates are drawn towards the middle, test groups and variables inside the model "
            f"({option('by')}, {option('covariates')}), and not by t-tests on these values."
        )
    return " ".join(sentences)


def _one_person(fit: HierarchicalFit) -> str:
    person = fit.participants.iloc[0]
    threshold, noise = (
        f"{number(person[name])} ({interval(person[f'{name}_low'], person[f'{name}_high'])})"
        for name in ("threshold", "noise")
    )
    return (
        f"This participant's threshold is {threshold} and their noise is {noise}, by the hierarchical model on "
        "the calibration's scale."
    )


def _people(fit: HierarchicalFit) -> Figure:
    width = WIDTH - 0.8
    below = depth_of_people(fit.data.participant_ids, width)
    figure, axes = panels([0.65, width, 0.15], [0.25, 1.45, below + 0.6, 1.45, below + 0.38])
    threshold_intervals(fit, ax=axes[0])
    noise_intervals(fit, ax=axes[1])
    letter(axes, ["Threshold", "Noise"])
    return figure


def _stimuli(fit: HierarchicalFit) -> Figure:
    width, depth = room_for(fit.data.stimulus_ids)
    figure, (ax,) = panels([0.65, width - 0.1, 0.15], [0.25, 1.35, depth + 0.4])
    disparity_intervals(fit, ax=ax)
    return figure
