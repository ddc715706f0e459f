"""The fitted thresholds, noise and disparities."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from mcgurk.model.fitted import NOT_MEASURED, Fit
from mcgurk.plot.drawing import Chart, letter, panels
from mcgurk.plot.histograms import noises, thresholds
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Column, Items, Part, Section, Table
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.wording import anything, fine_percent, precise, text

ESTIMATES = "estimates"
_FIT: dict[str, Column] = {
    "observed": ("Observed fusion", fine_percent),
    "predicted": ("Fitted fusion", fine_percent),
    "cell_rmse": ("RMSE", precise),
}


def section(study: Analyses) -> Section | None:
    fit, errors = study.fit, study.fit_error
    if fit is None or errors is None:
        return None
    people = _measured_only(fit).merge(errors.participants[["participant", *_FIT]])
    stimuli = fit.stimuli.merge(errors.stimuli[["stimulus", *_FIT]])
    limited = ~fit.disparity_measured
    disparities = stimuli["disparity"][~limited]
    stimuli["disparity"] = stimuli["disparity"].astype(object).mask(limited, NOT_MEASURED)
    by_person: dict[str, Column] = {
        "participant": ("Participant", text),
        "threshold": ("Threshold", precise),
        "noise": ("Noise", precise),
        **_FIT,
        "flags": ("Flags", text),
    }
    by_stimulus: dict[str, Column] = {
        "stimulus": ("Stimulus", text),
        "disparity": ("Disparity", precise),
        **_FIT,
        "flags": ("Flags", text),
    }
    if fit.calibration:
        by_stimulus["calibrated"] = ("Fixed by the calibration", anything)
    parts: list[Part] = [_ranges(fit, disparities), Items(below(CAUTION, fit.notes))]
    if len(people) > 1:
        caption = (
            "(A) Thresholds share a scale with disparities: people mostly fuse the stimuli to their left. "
            "(B) Noise. Grey values were not measured."
        )
        parts.append(Chart("estimates", "The fitted values", caption, partial(_spreads, fit)))
    caption = f"The participants. The file also has the numbers behind '{NOT_MEASURED}'."
    parts += [
        Table(
            f"{fit.method}-stimuli", "The stimuli.", stimuli, by_stimulus, file=f"{fit.method}/stimuli.csv"
        ),
        Table(
            f"{fit.method}-participants", caption, people, by_person, file=f"{fit.method}/participants.csv"
        ),
    ]
    return Section(
        ESTIMATES, "Thresholds, noise and disparities", parts, cautions=at_least(CAUTION, fit.notes)
    )


def _measured_only(fit: Fit) -> pd.DataFrame:
    """Like `Fit.shown_participants`, but measured values stay numbers, as a spreadsheet needs."""
    people = fit.participants
    for name, measured in [("threshold", fit.threshold_measured), ("noise", fit.noise_measured)]:
        people[name] = people[name].astype(object).where(measured, NOT_MEASURED)
    return people


def _ranges(fit: Fit, disparities: pd.Series) -> str:
    sentences = []
    if len(disparities) > 1:
        sentences.append(
            f"Disparity ran from {precise(disparities.min())} for the strongest stimulus to "
            f"{precise(disparities.max())} for the weakest."
        )
    for name, values, measured in [
        ("Threshold", fit.threshold, fit.threshold_measured),
        ("Noise", fit.noise, fit.noise_measured),
    ]:
        sentences.append(_range(name, values, measured))
    if not (fit.threshold_measured & fit.noise_measured).all():
        sentences.append(
            "A value is not measured when the person never or always fused, when it lies on a bound of the "
            "search, when a very different value fits about as well, or when solutions that fit nearly equally "
            "well disagree on it."
        )
    return " ".join(sentences)


def _range(name: str, values: Array, measured: Mask) -> str:
    """Over everyone first, since those who were measured may be few and unlike the rest."""

    def span(among: Array) -> str:
        return f"from {precise(among.min())} to {precise(among.max())}"

    if len(values) == 1:
        return f"{name} was {'measured' if measured.all() else NOT_MEASURED}."
    everyone = f"{name} ran {span(values)} over all {len(values):,} participants"
    if measured.all() or not measured.any():
        return f"{everyone}, and was measured for {'each' if measured.all() else 'none'} of them."
    theirs = f", among whom it ran {span(values[measured])}" if measured.sum() > 1 else ""
    return f"{everyone}. It was measured for {measured.sum():,} of them{theirs}."


def _spreads(fit: Fit) -> Figure:
    figure, axes = panels([0.55, 2.8, 0.7, 2.8, 0.15], [0.25, 1.5, 0.6])
    thresholds(fit, ax=axes[0])
    noises(fit, ax=axes[1])
    letter(axes, ["Threshold", "Noise"])
    return figure
