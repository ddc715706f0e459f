"""Sets up the hierarchical model for some counts, and finds its maximum."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from mcgurk.data.dataset import Dataset
from mcgurk.model.constants import FEWEST_PEOPLE, LAPSE_EVIDENCE, LEAST_DISPERSION, MEAN_THRESHOLD
from mcgurk.model.hierarchical.likelihood import Evaluation
from mcgurk.model.hierarchical.newton import Estimate, Model, maximise
from mcgurk.model.hierarchical.nodes import Grid, Nodes
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.support.arrays import Array
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.parallel import one_thread
from mcgurk.support.remedies import option

_TRIAL_LAPSE = 0.015
# Once mishearing explains the floor, only the ceiling shows lapses. A firmer prior keeps them from absorbing noise.
_LAPSE_PRIOR_WITH_MISHEARING = (np.log(0.01), 1.2)
_NEGLIGIBLE_LAPSES = 0.015
_MOST_CORRECTIONS = 3
# A glance at a model with lapses may understate its log-likelihood by about this much.
_ERROR_OF_A_GLANCE = 2
# In a typical population, a stimulus's mean fusion is Φ((mean threshold − disparity) / this).
_TYPICAL_SPREAD = 0.54
_START_RATES = (0.005, 0.995)
# Of the excess of all-or-none cells, about this share is dispersion. People and stimuli explain the rest.
_DISPERSION_PER_EXCESS = 0.22
_START_DISPERSIONS = (0.05, 2)


def counts_of(data: Dataset, stimuli: int | None = None, misheard: Array | None = None) -> Counts:
    """`stimuli` adds unseen stimuli, up to that number."""
    fused, trials = data.fused, data.trials
    if fused is None or trials is None:
        raise trials_needed()
    unseen = np.zeros((len(trials), 0 if stimuli is None else stimuli - trials.shape[1]))
    misheard = None if misheard is None else np.hstack([misheard, unseen])
    return Counts(np.hstack([fused, unseen]), np.hstack([trials, unseen]), misheard=misheard)


def trials_needed() -> OptionError:
    return OptionError(
        "The hierarchical model needs the number of trials behind each proportion. Give it with "
        f"{option('trials')} (a number, or a column).",
        "trials",
    )


def estimate(counts: Counts, layout: Layout, known: Array | None, grid: Grid | None = None) -> Estimate:
    """Of the model that `layout` describes. `known` disparities (NaN if not) stay as they are."""
    require_enough(counts)
    with one_thread():
        model, values = set_up(counts, layout, known)
        return net_of_lapses(maximise(model, values, Nodes.over(layout.normals(values), grid or Grid.of())))


def net_of_lapses(found: Estimate) -> Estimate:
    """Lapses give fusion answers to the sound alone too. They come off the mishearing, or would count twice."""
    measured, layout = found.model.counts, found.model.layout
    if measured.misheard is None:
        return found
    taken_off = np.zeros(layout.groups)
    for _ in range(_MOST_CORRECTIONS):
        lapse = layout.lapse(found.values)
        if np.abs(lapse - taken_off).max() < _NEGLIGIBLE_LAPSES:
            break
        taken_off = lapse
        by_lapse = lapse[layout.group, None] / 2
        misheard = np.maximum(measured.misheard - by_lapse, 0) / (1 - by_lapse)
        counts = Counts(measured.fused, measured.trials, measured.group, misheard)
        found = maximise(replace(found.model, counts=counts), found.values, found.at.better_nodes.copy())
    return found


def estimate_again(found: Estimate, layout: Layout, known: Array | None) -> Estimate:
    """Of a layout with more parameters in common, from the means of their estimates."""
    model, _ = set_up(found.model.counts, layout, known)
    values = np.empty(layout.size)
    for name, part in layout.parts.items():
        earlier = found.values[found.model.layout[name]]
        values[part] = earlier if len(earlier) == len(values[part]) else earlier.mean()
    values, origin, stretch = layout.on_scale(values) if model.own_scale else (values, 0.0, 1.0)
    with one_thread():
        return maximise(model, values, found.at.better_nodes.rescaled(origin, stretch))


def with_reference(found: Estimate, group: int) -> Estimate:
    """The same estimate, on the scale whose origin is this group's mean threshold."""
    layout = replace(found.model.layout, reference=group)
    if not found.model.own_scale or group == found.model.layout.reference:
        return found
    values, origin, stretch = layout.on_scale(found.values)
    prior_mean = found.model.prior_mean.copy()
    prior_mean[layout.positions] += origin
    model = replace(found.model, layout=layout, prior_mean=prior_mean)
    with one_thread():
        moved = maximise(model, values, found.at.nodes.rescaled(origin, stretch), most_steps=0)
    return replace(moved, converged=found.converged)


def estimate_population(counts: Counts, known: Array | None = None, grid: Grid | None = None) -> Estimate:
    """Of one population, with lapses if the data show them."""
    plain = estimate(counts, Layout.plain(*counts.trials.shape), known, grid)
    with one_thread():
        return net_of_lapses(with_lapses_if_shown(plain, glance_at_lapses(plain), known) or plain)


def estimate_calibrated(counts: Counts, values: Array, lapses: bool) -> Estimate:
    """Everything is given, except the disparities that are NaN in `values`."""
    layout = Layout.plain(len(counts.trials), counts.trials.shape[1], lapses)
    model, start = set_up(counts, layout, values[layout["disparity"]])
    model = replace(model, free=np.isnan(values))
    start = np.where(model.free, start, values)
    # Finer from the outset, so that nobody's result depends on who else is scored with them.
    grid = Grid.of().with_finer_columns()
    with one_thread():
        return maximise(model, start, Nodes.over(layout.normals(start), grid))


def require_enough(counts: Counts) -> None:
    people = len(counts.trials)
    if people < FEWEST_PEOPLE:
        raise NotEstimableError(
            f"Too few people to estimate a population: {people}, where the hierarchical model needs "
            f"{FEWEST_PEOPLE}. Score them on a hierarchical fit of a larger study ({option('calibration')}), or use "
            "least squares."
        )
    fused = counts.fused.sum()
    if fused in (0, counts.trials.sum()):
        raise NotEstimableError(
            f"{'No' if fused == 0 else 'Every'} trial was fused, so nothing tells people or stimuli apart. Check "
            "the scoring rule."
        )


def set_up(counts: Counts, layout: Layout, known: Array | None) -> tuple[Model, Array]:
    """The model and its start values."""
    rate = (counts.fused.sum(axis=0) + 0.5) / (counts.trials.sum(axis=0) + 1)
    if counts.misheard is not None:
        floor = (counts.misheard * counts.trials).sum(axis=0) / (counts.trials.sum(axis=0) + 1)
        rate = (rate - floor) / (1 - floor)
    guess = -_TYPICAL_SPREAD * ndtri(np.clip(rate, *_START_RATES))
    free = np.ones(layout.size, bool)
    unit, centre = 1.0, MEAN_THRESHOLD
    if known is not None:
        # The priors follow the calibration's scale, whatever its unit.
        is_known = ~np.isnan(known)
        free[layout["disparity"]] = ~is_known
        unit = max(1.0, np.ptp(known[is_known]) / 2)
        centre = (known - unit * guess)[is_known & counts.trials.any(axis=0)].mean()
    mean, sd = layout.prior(unit, centre)
    if layout.lapses and counts.misheard is not None:
        mean[layout["log_lapse"]], sd[layout["log_lapse"]] = _LAPSE_PRIOR_WITH_MISHEARING
    values = mean.copy()
    values[layout["disparity"]] = centre + unit * guess
    if known is not None:
        values[layout["disparity"]] = np.where(is_known, known, values[layout["disparity"]])
    # Single trials cannot show dispersion.
    repeated = (counts.trials.max(axis=1) > 1) @ layout.predictors["log_dispersion"] > 0
    dispersion = _start_dispersion(counts) if repeated.any() else LEAST_DISPERSION
    values[layout["log_dispersion"]] = np.log(np.where(repeated, dispersion, LEAST_DISPERSION))
    free[layout["log_dispersion"]] = repeated
    return Model(counts, layout, free, mean, sd**-2, own_scale=known is None), values


def _start_dispersion(counts: Counts) -> float:
    """The more cells are all or none, given how far from a half their rates are, the higher it is."""
    repeated = counts.trials > 1
    fused, trials = counts.fused[repeated], counts.trials[repeated]
    disagreement = np.mean(fused * (trials - fused) / (trials * (trials - 1)))
    rate = np.mean(fused / trials)
    excess = rate * (1 - rate) / (disagreement + 1e-3) - 1
    return float(np.clip(_DISPERSION_PER_EXCESS * excess, *_START_DISPERSIONS))


class Glance(NamedTuple):
    """One evaluation of a model with a few lapses. Unmodelled, they would make precise people look noisy."""

    at: Evaluation
    gain: float  # in log-likelihood over the plain model, once the other parameters have followed

    @property
    def is_promising(self) -> bool:
        return not self.gain < LAPSE_EVIDENCE - _ERROR_OF_A_GLANCE


def glance_at_lapses(plain: Estimate) -> Glance:
    model = replace(plain.model, layout=replace(plain.model.layout, fixed_lapse=_TRIAL_LAPSE))
    found = maximise(model, plain.values, plain.at.better_nodes.copy(), most_steps=0)
    gain = found.log_likelihood - plain.log_likelihood + (found.step.distance - plain.step.distance) / 2
    return Glance(found.at, gain)


def with_lapses_if_shown(plain: Estimate, glance: Glance, known: Array | None = None) -> Estimate | None:
    if not glance.is_promising:
        return None
    model, _ = set_up(plain.model.counts, replace(plain.model.layout, lapses=True), known)
    values = np.insert(glance.at.values, model.layout["log_lapse"].start, np.log(_TRIAL_LAPSE))
    found = maximise(model, values, glance.at.better_nodes)
    return found if found.converged and found.log_likelihood > plain.log_likelihood + LAPSE_EVIDENCE else None
