"""The hierarchical model of a study's design, and what it gives the tests.

Each row of the design, a person in one condition, is integrated out as if it were a person of its own. That needs no
integral over a person's conditions together, and the estimates stay consistent. The tests then add up each person's
rows, which allows for whatever correlation these have.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from mcgurk.data.clips import barely_differ
from mcgurk.data.contrasts import deviations
from mcgurk.data.design import StudyDesign
from mcgurk.data.matrices import Coded
from mcgurk.data.variables import FEWEST_IN_GROUP
from mcgurk.model.calibration import Calibration
from mcgurk.model.constants import FEWEST_PEOPLE, POOLING_LEVEL
from mcgurk.model.equation import with_mishearing
from mcgurk.model.fitting import known_disparities
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.hierarchical.intervals import summarise_people
from mcgurk.model.hierarchical.invariance import stimulus_shifts
from mcgurk.model.hierarchical.maximising import estimate, estimate_again, trials_needed, with_reference
from mcgurk.model.hierarchical.newton import Estimate
from mcgurk.model.hierarchical.parameters import Layout
from mcgurk.model.hierarchical.posterior import Counts
from mcgurk.model.linking import linked_sets, require_one_scale
from mcgurk.model.mishearing import misheard_rates
from mcgurk.model.shared import Shared
from mcgurk.support.arrays import Array, Indices, Mask
from mcgurk.support.errors import NotEstimableError, listing
from mcgurk.support.parallel import one_thread
from mcgurk.support.remedies import option
from mcgurk.support.sandwich import Coefficients
from mcgurk.support.statistics import Z_95

# A slope takes more stimuli than this for each person, once lapses and dispersion are allowed for.
_TOO_FEW_FOR_NOISE = 2
_DELTA = 1e-5
_MEANS = {"threshold": "mean_threshold", "noise": "mean_log_noise"}
_SPREADS = {"threshold": "log_sd_threshold", "noise": "log_sd_log_noise"}
# People are named as guessing when the model is this sure of it.
_SURELY_GUESSING = 0.9


class Band(NamedTuple):
    estimate: Array
    low: Array
    high: Array


def estimate_groups(design: StudyDesign, calibration: Calibration | None = None) -> "GroupModel":
    """A calibration fixes the disparities only: the populations are what is being asked about."""
    data, cells = design.data, design.data.cells
    if cells.trials is None or cells.fused is None:
        raise trials_needed()
    people = len(data.participant_ids)
    if people < (needed := design.group.max() + design.covariate_columns.shape[1] + FEWEST_PEOPLE):
        raise NotEstimableError(f"The model takes at least {needed} participants here; there are {people}.")
    known = _known_disparities(design, calibration)
    shows_noise = not _too_few_stimuli(design) and not barely_differ(data)
    common = set() if shows_noise else {"mean_log_noise", "log_sd_log_noise"}
    if design.seen.sum(axis=1).max() == 1:
        # With one count from each row, these look just like the spread of thresholds, which stands for all three.
        common |= {"log_dispersion", "log_lapse"}
    misheard = misheard_rates(data, design.group)
    layout = Layout(
        stimuli=len(data.stimulus_ids),
        design=design.matrix,
        group=design.cell,
        groups=len(design.cells),
        lapses=True,
        # Someone who guesses does so for the sound alone too, and the correction then allows for it.
        guessers=shows_noise and misheard is None,
        common=frozenset(common),
    )
    by_row = None if misheard is None else design.by_row(misheard)
    found = estimate(
        Counts(design.by_row(cells.fused), design.by_row(cells.trials), design.cell, by_row), layout, known
    )
    # Across different stimuli, a common spread would set the cells' units, and noise would take up its errors.
    may_pool = layout.groups > 1 and not design.confounded
    if may_pool and not GroupModel(design, found).spreads_may_differ():
        found = estimate_again(found, replace(layout, common=layout.common | {"log_sd_threshold"}), known)
    # The reference comes last, so that nothing but the origin depends on it.
    return GroupModel(design, with_reference(found, design.reference_cell))


def _too_few_stimuli(design: StudyDesign) -> bool:
    return bool(np.median(design.seen.sum(axis=1)) <= _TOO_FEW_FOR_NOISE)


def _known_disparities(design: StudyDesign, calibration: Calibration | None) -> Array | None:
    """Refuses cells that no stimulus, shared or known, puts on one scale."""
    data = design.data
    # One disparity gives no unit, and cancels out of every comparison.
    known = known_disparities(data, calibration) if len(data.stimulus_ids) > 1 else None
    if known is not None:
        require_one_scale(data, known)
    sets = linked_sets(design.cell_means(design.seen) > 0)
    if len(sets) > 1 and (known is None or any(np.isnan(known[members]).all() for members in sets)):
        names = np.array(data.stimulus_ids)
        raise NotEstimableError(
            f"The groups or conditions fall into {len(sets)} sets with no stimulus in common "
            f"({'; '.join(listing(names[members], 3) for members in sets[:3])}), so differences between people cannot "
            f"be told from differences between stimuli unless {option('calibration')} gives their disparities.",
            "calibration",
        )
    return known


@dataclass(frozen=True)
class GroupModel:
    design: StudyDesign
    _found: Estimate

    @property
    def _layout(self) -> Layout:
        return self._found.model.layout

    @cached_property
    def _typical(self) -> Layout:
        return self._layout.of_groups()

    @property
    def converged(self) -> bool:
        return self._found.converged

    @property
    def shows_noise(self) -> bool:
        """False when the stimuli are too few or too alike, so that noise is held equal in all cells."""
        return "mean_log_noise" not in self._layout.common

    @property
    def too_few_stimuli(self) -> bool:
        return _too_few_stimuli(self.design)

    @property
    def disparity(self) -> Array:
        return self._found.values[self._layout["disparity"]]

    @cached_property
    def misheard(self) -> Array | None:
        """Each row's rate of fusion answers to the sounds alone, if the model is corrected for them."""
        counts = self._found.model.counts
        return None if counts.misheard is None else counts.misheard.sum(axis=1) / self.design.seen.sum(axis=1)

    def _mean_fusion(self, values: Array, disparity: Array) -> Array:
        """Cells × disparities: the share of fusion answers."""
        floor = None if self.misheard is None else self.design.cell_means(self.misheard)[:, None]
        return with_mishearing(self._typical.mean_fusion(values, disparity), floor)

    @property
    def guessers(self) -> Mask:
        """The people who, in every condition, seem to answer all stimuli at one chance rate."""
        return np.bincount(self.design.person, 1 - self._found.at.attentive < _SURELY_GUESSING) == 0

    def _never_vary(self, rows: Mask) -> Mask:
        """For each of sets × rows: whether no trial was fused, or every trial, which only limits the threshold."""
        counts = self._found.model.counts
        fused, trials = rows @ counts.fused.sum(axis=1), rows @ counts.trials.sum(axis=1)
        return (fused == 0) | (fused == trials)

    @cached_property
    def unmeasured_cells(self) -> Mask:
        return self._never_vary(self.design.cell == np.arange(len(self.design.cells))[:, None])

    def unmeasured_categories(self, covariate: Coded) -> Mask:
        """The same for a covariate's reference, and then its other categories. A tiny one is never tested."""
        others = covariate.columns.T > 0
        people = np.vstack([~others.any(axis=0), others])
        return self._never_vary(people[:, self.design.person]) & (people.sum(axis=1) >= FEWEST_IN_GROUP)

    @cached_property
    def unmeasured(self) -> Mask:
        """The coefficients of the design matrix that rest on such a cell or category."""
        masks = [self.unmeasured_cells]
        for covariate in self.design.covariates:
            slopes = np.zeros(1, bool)
            if covariate.levels:
                categories = self.unmeasured_categories(covariate)
                slopes = categories[0] | categories[1:]
            masks.append(slopes.repeat(self.design.condition.max() + 1))
        return np.concatenate(masks)

    def coefficients(self, parameter: str) -> Coefficients:
        """Of "threshold", or of the log of "noise".

        When stimuli are alike, the scale's unit is poorly known, and that would hide a clear difference. So
        thresholds are tested in units of the spread of encoded margins, which the data always show, and only their
        intervals take on the doubt about the scale's own unit.
        """
        part = self._layout[_MEANS[parameter]]
        values, slopes = self._found.values[part], np.eye(self._layout.size)[part]
        if parameter == "noise":
            return self._linearised(values, slopes)
        by_unit = self._log_spread_gradient()
        unit_sd = float(np.sqrt(abs(by_unit @ self._found.step.covariance @ by_unit)))
        return self._linearised(values, slopes - np.outer(values, by_unit))._replace(unit_sd=unit_sd)

    @property
    def own_spreads(self) -> bool:
        return "log_sd_threshold" not in self._layout.common

    def log_spreads(self) -> Coefficients:
        """Of the log SD of thresholds, where each cell has its own."""
        layout, cells = self._layout, len(self.design.cells)
        slopes = np.zeros((layout.design.shape[1], layout.size))
        slopes[:cells, layout["log_sd_threshold"]] = np.eye(cells)
        return self._linearised(slopes @ self._found.values, slopes)

    def spreads_may_differ(self) -> bool:
        """Whether the data hint that thresholds spread more in some cells than in others."""
        contrasts = self.design.on_cells(deviations(len(self.design.cells)))
        # Where all of each cell's people answer alike there is no variance, and so no p-value.
        with np.errstate(divide="ignore", invalid="ignore"):
            test = self.design.sandwich.joint_test(
                self.log_spreads()._replace(held=None), contrasts, repeated=True
            )
        return test.p_value < POOLING_LEVEL

    def _linearised(self, values: Array, slopes: Array) -> Coefficients:
        """Of quantities with these derivatives by the parameters."""
        found, design = self._found, self.design
        influence = found.at.scores @ (slopes @ found.step.response).T
        with_parameters = slopes @ found.step.covariance
        held = (with_parameters * found.model.prior_precision) @ with_parameters.T
        return Coefficients(values, influence - design.cell_means(influence)[design.cell], held)

    def _log_spread_gradient(self) -> Array:
        """Of log √(typical noise² + SD of thresholds²)."""
        layout = self._layout
        log_noise, log_sd = np.zeros(layout.size), layout.scale_readings[1]
        log_noise[layout["mean_log_noise"]] = layout.predictors["mean_log_noise"].mean(axis=0)
        share = expit(2 * (log_noise - log_sd) @ self._found.values)
        return share * log_noise + (1 - share) * log_sd

    def spread(self, parameter: str) -> float:
        """The SD between people of threshold or of log noise, pooled over the cells."""
        name = _SPREADS[parameter]
        log_sds = self._layout.predictors[name] @ self._found.values[self._layout[name]]
        return float(np.sqrt(np.exp(2 * log_sds).mean()))

    def typical(self, name: str, weights: Array) -> Band:
        """Weighted means over the cells of a parameter of their populations, such as "mean_log_noise"."""
        part = self._layout[name]
        rows = weights @ self._typical.predictors[name]
        return _band(rows @ self._found.values[part], rows, self._found.step.covariance[part, part])

    def disparity_less_shift(self, shift: Array) -> Band:
        """Each disparity, if the stimuli had changed in place of the thresholds, by this contrast of the cells."""
        layout = self._layout
        rows = np.eye(layout.stimuli, layout.size)
        rows[:, layout.without_slopes("mean_threshold")] = -shift
        return _band(rows @ self._found.values, rows, self._found.step.covariance)

    def _with_slopes(
        self, function: Callable[[Array, Array], Array], disparity: Array
    ) -> tuple[Array, Array, Array]:
        """A function of the parameters and of each disparity, and its slopes by that disparity and by the rest."""
        values, layout = self._found.values, self._layout
        here = function(values, disparity)
        slopes = np.zeros((*here.shape, layout.size))
        for index, step in enumerate(_DELTA * np.eye(layout.size)[layout.stimuli :], start=layout.stimuli):
            slopes[..., index] = (function(values + step, disparity) - here) / _DELTA
        return here, (function(values, disparity + _DELTA) - here) / _DELTA, slopes

    def to_common_stimuli(self) -> tuple[Array, Coefficients]:
        """By how much each row's mean fusion would change on all the stimuli, and the coefficients of those changes."""
        design, solver = self.design, self.design.sandwich.solver
        weights = 1 / design.seen.shape[1] - design.seen / design.seen.sum(axis=1, keepdims=True)
        fusion, by_disparity, by_rest = self._with_slopes(self._mean_fusion, self.disparity)
        changes = (weights * fusion[design.cell]).sum(axis=1)
        slopes = np.empty((len(changes), self._layout.size))
        for cell, own in enumerate(by_rest):
            slopes[design.cell == cell] = weights[design.cell == cell] @ own
        slopes[:, self._layout["disparity"]] = weights * by_disparity[design.cell]
        return changes, self._linearised(solver @ changes, solver @ slopes)

    def fusion_from_thresholds(self, threshold: Array) -> Array:
        """Each cell's mean fusion if it had this mean threshold, and the cells were alike in all but mishearing."""
        layout, values = self._layout, self._found.values.copy()
        for name in layout.predictors:
            values[layout.without_slopes(name)] = values[layout.without_slopes(name)].mean()
        values[layout.without_slopes("mean_threshold")] = threshold
        return self._mean_fusion(values, self.disparity).mean(axis=1)

    def curves(self, weights: Array, disparity: Array) -> Band:
        """Average fusion at these disparities, for each row of `weights` on the cells."""

        def log_odds(values: Array, at: Array) -> Array:
            return logit(np.clip(weights @ self._mean_fusion(values, at), 1e-9, 1 - 1e-9))

        here, by_disparity, slopes = self._with_slopes(log_odds, disparity)
        # Each point keeps its place among the stimuli as their estimates move. Otherwise the reference group, which
        # fixes the scale, would seem to be known exactly.
        tested = self.disparity
        centred = tested - tested.mean()
        follow = 1 / len(tested) + np.outer(disparity - tested.mean(), centred) / (centred @ centred + 1e-3)
        slopes[..., self._layout["disparity"]] = by_disparity[..., None] * follow
        return Band(*expit(_band(here, slopes, self._found.step.covariance)))

    def stimulus_shifts(self, group: Indices) -> tuple[Indices, Array, Array]:
        """The groups tested; and for each, every stimulus's disparity less that in the others, and its SE."""
        return stimulus_shifts(self._found, group, self.design.person)

    def as_one_population(self) -> Shared:
        """On the same scale: the one normal population that has the means and covariance of all the cells together."""
        layout, values = self._layout, self._found.values
        plain = Layout.plain(1, layout.stimuli, lapses=True)
        averaging = np.eye(plain.size, layout.size)
        for name in plain.predictors:
            averaging[plain[name]] = 0
            averaging[plain[name], layout[name]] = layout.predictors[name].mean(axis=0)
        pooled = averaging @ values
        own = layout.normals(values)
        sds = np.exp([own.log_sd_threshold, own.log_sd_log_noise])[..., 0]
        correlation = np.tanh(own.atanh_correlation).mean()
        within = sds @ sds.T / sds.shape[1] * [[1, correlation], [correlation, 1]]
        total = within + np.cov(own.mean_threshold[:, 0], own.mean_log_noise[:, 0], bias=True)
        total_sds = np.sqrt(total.diagonal())
        pooled[plain["log_sd_threshold"]], pooled[plain["log_sd_log_noise"]] = np.log(total_sds)
        pooled[plain["atanh_correlation"]] = np.arctanh(total[0, 1] / total_sds.prod())
        covariance = averaging @ self._found.step.covariance @ averaging.T
        return Shared(self.design.data.stimulus_ids, True, pooled, covariance)

    @property
    def calibration(self) -> dict[str, float]:
        """The disparities that were given."""
        disparities = zip(
            self.design.data.stimulus_ids, self.disparity.tolist(), self._found.model.free, strict=False
        )
        return {name: value for name, value, free in disparities if not free}

    def fit(self) -> GroupFit:
        found, layout, design = self._found, self._layout, self.design
        with one_thread():
            threshold, log_noise = summarise_people(
                found.at, layout.normals(found.values), found.step.covariance
            )
        return GroupFit(
            data=design.data,
            factors=design.factors,
            covariates=tuple(label for covariate in design.covariates for label in covariate.labels),
            cells=design.cells,
            person=design.person,
            cell=design.cell,
            parameters={name: found.values[part] for name, part in layout.parts.items()},
            covariance=found.step.covariance,
            shows_noise=self.shows_noise,
            misheard=self.misheard,
            threshold_posterior=threshold,
            log_noise_posterior=log_noise,
            calibration=self.calibration,
            converged=found.converged,
        )


def _band(values: Array, slopes: Array, covariance: Array) -> Band:
    half = Z_95 * np.sqrt(np.abs((slopes @ covariance * slopes).sum(axis=-1)))
    return Band(values, values - half, values + half)
