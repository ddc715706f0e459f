"""Sets up and maximises the hierarchical model for a data set."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from mcgurk.data.dataset import Dataset
from mcgurk.model.hierarchical.lookup import LEAST_DISPERSION
from mcgurk.model.hierarchical.newton import Estimate, Model, maximise
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.parameters import MEAN_THRESHOLD, Layout
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.parallel import one_thread

FEWEST_PEOPLE = 5
# Lapses enter the model when they raise the log-likelihood by this much (a one-sided test at about 1%).
LAPSE_EVIDENCE = 2.7
_TRIAL_LAPSE = 0.015


def counts_of(data: Dataset, stimuli: int | None = None) -> Counts:
    """`stimuli` adds unseen stimuli, up to that number."""
    if data.trials is None or data.fused is None:
        raise OptionError(
            "The hierarchical model needs the number of trials behind each proportion. Give it with --trials "
            "(a number, or a column).",
            "trials",
        )
    extra = [(0, 0), (0, (stimuli or len(data.stimulus_ids)) - len(data.stimulus_ids))]
    return Counts(np.pad(data.fused, extra), np.pad(data.trials, extra))


def estimate(
    counts: Counts,
    layout: Layout | None = None,
    known: Array | None = None,
    *,
    grid: Grid | None = None,
    same_noise: bool = False,
) -> Estimate:
    """Estimates the population, with lapses if the data show them.

    `known` disparities (NaN if not) stay. With `same_noise`, the layout's predictors act on thresholds alone.
    """
    people, stimuli = counts.trials.shape
    layout = layout or Layout.plain(people, stimuli)
    _require_enough(counts)
    with one_thread():
        model, values = _set_up(counts, layout, known)
        model.free[layout.log_noise][1:] = not same_noise
        plain = maximise(model, values, Nodes.over(layout.normals(values), grid or Grid.of()))
        return _with_lapses(plain, known) or plain


def estimate_calibrated(counts: Counts, values: Array, lapses: bool) -> Estimate:
    """Everything is given, except the disparities that are NaN in `values`."""
    layout = Layout.plain(len(counts.trials), counts.trials.shape[1], lapses)
    model, start = _set_up(counts, layout, values[layout.disparity])
    model, start = replace(model, free=np.isnan(values)), np.where(np.isnan(values), start, values)
    # Finer from the outset, so that nobody's result depends on who else is scored with them.
    grid = Grid.of().with_finer_columns()
    with one_thread():
        return maximise(model, start, Nodes.over(layout.normals(start), grid))


def _require_enough(counts: Counts) -> None:
    people, fused, trials = len(counts.trials), counts.fused.sum(), counts.trials.sum()
    remedy = "Score them on a hierarchical fit of a larger study (--calibration), or use least squares."
    if people < FEWEST_PEOPLE:
        raise NotEstimableError(
            f"Too few people to estimate a population: {people}, where the hierarchical model needs "
            f"{FEWEST_PEOPLE}. {remedy}"
        )
    if fused in (0, trials):
        raise NotEstimableError(
            f"{'No' if fused == 0 else 'Every'} trial was fused, so nothing tells people or stimuli apart. Check "
            "the scoring rule."
        )


def _set_up(counts: Counts, layout: Layout, known: Array | None) -> tuple[Model, Array]:
    """The model and its start values."""
    rate = (counts.fused.sum(axis=0) + 0.5) / (counts.trials.sum(axis=0) + 1)
    guess = -0.54 * ndtri(np.clip(rate, 0.005, 0.995))
    free, unit, centre = np.ones(layout.size, bool), 1.0, MEAN_THRESHOLD
    if known is not None:
        # The priors follow the calibration's scale, whatever its unit.
        free[layout.disparity] = np.isnan(known)
        given, anchors = known[~np.isnan(known)], ~np.isnan(known) & counts.trials.any(axis=0)
        unit = max(1.0, np.ptp(given) / 2)
        centre = (known - unit * guess)[anchors].mean()
    mean, sd = layout.prior(unit, centre)
    values = mean.copy()
    values[layout.disparity] = centre + unit * guess
    if known is not None:
        values[layout.disparity] = np.where(np.isnan(known), values[layout.disparity], known)
    repeated = counts.trials.max() > 1
    values[layout.cell.start] = np.log(_start_dispersion(counts) if repeated else LEAST_DISPERSION)
    free[layout.cell.start] = repeated
    return Model(counts, layout, free, mean, sd**-2, own_scale=known is None), values


def _start_dispersion(counts: Counts) -> float:
    """The more cells are all or none, given how far from a half their rates are, the higher it is."""
    repeated = counts.trials > 1
    fused, trials = counts.fused[repeated], counts.trials[repeated]
    disagreement = np.mean(fused * (trials - fused) / (trials * (trials - 1)))
    rate = np.mean(fused / trials)
    return float(np.clip(0.22 * (rate * (1 - rate) / (disagreement + 1e-3) - 1), 0.05, 2))


def _with_lapses(plain: Estimate, known: Array | None) -> Estimate | None:
    """Unmodelled lapses make precise people look noisy, so they are tried, and kept if the data show them."""
    counts, cell = plain.model.counts, plain.model.layout.cell
    model, _ = _set_up(counts, replace(plain.model.layout, lapses=True), known)
    model = replace(model, free=np.insert(plain.model.free, cell.stop, True))
    values = np.insert(plain.values, cell.stop, np.log(_TRIAL_LAPSE))
    needed = plain.at.log_evidence.sum() + LAPSE_EVIDENCE
    held = replace(model, free=model.free & (np.arange(len(values)) != cell.stop))
    glance = maximise(held, values, plain.at.better_nodes.copy(), most_steps=0)
    if glance.at.log_evidence.sum() + glance.step.distance / 2 < needed - 2:
        return None
    found = maximise(model, values, glance.at.better_nodes)
    return found if found.converged and found.at.log_evidence.sum() > needed else None
