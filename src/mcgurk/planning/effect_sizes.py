"""Effects in the user's terms (threshold, ratio of noise, points of mean fusion) as shifts of a population, and what
else sets groups apart: a background, and mishearing.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from math import exp, hypot, isfinite, log, trunc
from numbers import Real

import numpy as np

from mcgurk.data.dataset import MAX_TRIALS_PER_CELL
from mcgurk.planning.factorial import Factorial
from mcgurk.planning.perception import COUNT_COLUMNS, FACE_ALONE, SOUND_ALONE, Perception
from mcgurk.planning.study import Study
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError, listing, require_between, require_count
from mcgurk.support.remedies import option
from mcgurk.support.wording import joined

THRESHOLD, NOISE, FUSION = PARAMETERS = ("threshold", "noise", "fusion")
MAX_NOISE_RATIO = 100.0
_MAX_EFFECT = 1000
# Once people lie this many SDs beyond every stimulus, a larger shift changes nothing.
_SDS_TO_SATURATION = 5
_NODES_OF_COVARIATE = 40
# A difference in mean fusion that shows as a tenth of a point.
_LEAST_VISIBLE = 0.0005
_USUAL_UNISENSORY_TRIALS = 18

Background = Mapping[str, float] | None
ByGroup = float | Mapping[str, float] | None


def with_effect(study: Study, parameter: str, effect: float, keyword: str = "effect") -> Study:
    if isinstance(effect, bool) or not isinstance(effect, Real) or not isfinite(effect):
        require_between(keyword, effect, *_limits_of_effect(study, parameter))
    if parameter == NOISE:
        if not 1 / MAX_NOISE_RATIO < effect < MAX_NOISE_RATIO:
            raise OptionError(
                f"{option(keyword)} is a ratio of noise, where 1 is no effect. It must be above "
                f"{1 / MAX_NOISE_RATIO:g} and below {MAX_NOISE_RATIO:g}, not {effect:g}.",
                keyword,
            )
        return replace(study, log_noise_shift=log(effect))
    if parameter == FUSION:
        return replace(study, threshold_shift=_shift_for_points(study, effect, keyword))
    remedy = option("parameter", FUSION) if keyword == "effect" else option("fusion_effect")
    _require_in_reach(study, effect, keyword, f"For points of mean fusion, use {remedy}.")
    return replace(study, threshold_shift=effect)


def _limits_of_effect(study: Study, parameter: str) -> tuple[float, float]:
    """Rounded inwards, for a message."""
    if parameter == NOISE:
        return 1 / MAX_NOISE_RATIO, MAX_NOISE_RATIO
    most = largest_shift(study, THRESHOLD)
    if parameter == FUSION:
        low, high = (_points_added(replace(study, threshold_shift=shift)) for shift in (-most, most))
        return trunc(low), trunc(high)
    most = trunc(10 * most) / 10
    return -most, most


def background_terms(background: Background) -> list[str]:
    if background is not None and not isinstance(background, Mapping):
        raise OptionError(
            f"{option('background')} maps terms to differences in threshold, as in {{'group': 0.6}}.",
            "background",
        )
    return list(background or ())


def with_background(study: Study, background: Background) -> Study:
    shifts = {}
    for name, size in (background or {}).items():
        term = study.factors.term_named(name, "background")
        if term == study.factors.term:
            raise OptionError(
                f"'{name}' is the term that the effect is on, so it cannot be in {option('background')}. Choose "
                f"another with {option('term')}, or leave it out.",
                "background",
            )
        if term in shifts:
            raise OptionError(f"{option('background')} has '{':'.join(term)}' twice.", "background")
        require_between("background", size, -_MAX_EFFECT, _MAX_EFFECT)
        _require_in_reach(study, size, "background", f"{option('background')} is always in threshold.")
        shifts[term] = float(size)
    return replace(study, background=shifts) if shifts else study


def names_groups(*rates: ByGroup) -> bool:
    return any(isinstance(each, Mapping) for each in rates)


def with_perception(
    study: Study, mishearing: ByGroup = None, visual_share: ByGroup = None, trials: int | None = None
) -> Study:
    """`trials` are of each sense alone. Without `mishearing`, people mishear as their population does."""
    if mishearing is None:
        mishearing = study.population.mishearing or None
    if mishearing is None and visual_share is None and trials is None:
        return study
    if trials is None:
        trials = 0 if mishearing is None else _USUAL_UNISENSORY_TRIALS
    require_count("unisensory_trials", trials, 0, MAX_TRIALS_PER_CELL)
    factors = study.factors
    taken = {SOUND_ALONE, FACE_ALONE}.intersection(study.population.disparities)
    taken |= {name for name in factors.levels if name.casefold() in COUNT_COLUMNS.values()}
    if taken:
        raise OptionError(
            f"No stimulus or factor can be called {listing(sorted(taken))} here: the simulated data use that name."
        )
    rates = _by_group(factors, mishearing, "mishearing"), _by_group(factors, visual_share, "visual_share")
    return replace(study, perception=Perception(*rates, trials))


def _by_group(factors: Factorial, rates: ByGroup, keyword: str) -> tuple[float, ...]:
    """A group that is not named has 0. With several factors, its name is its levels joined by ':'."""
    if not isinstance(rates, Mapping):
        return (_checked_rate(0.0 if rates is None else rates, keyword),) * factors.groups
    groups = [":".join(levels) for levels in product(*factors.between.values())]
    known = [name.casefold() for name in groups]
    given = {}
    for name, rate in rates.items():
        folded = str(name).strip().casefold()
        if folded not in known:
            raise OptionError(
                f"{option(keyword)} names '{name}', but the groups are {listing(filter(None, groups)) or 'none'}. "
                f"Name your own with {option('groups')}.",
                keyword,
            )
        if folded in given:
            raise OptionError(f"{option(keyword)} has '{name}' twice.", keyword)
        given[folded] = _checked_rate(rate, keyword)
    return tuple(given.get(name, 0.0) for name in known)


def _checked_rate(rate: float, keyword: str) -> float:
    require_between(keyword, rate, 0, 1, ends=True)
    return float(rate)


def with_shift(study: Study, parameter: str, shift: float) -> Study:
    """An effect in mean fusion is brought about by threshold."""
    if parameter == NOISE:
        return replace(study, log_noise_shift=shift)
    return replace(study, threshold_shift=shift)


def shift_of(study: Study, parameter: str) -> float:
    return study.log_noise_shift if parameter == NOISE else study.threshold_shift


def effect_of(study: Study, parameter: str) -> float:
    """The inverse of `with_effect`."""
    if parameter == FUSION:
        return _points_added(study)
    return exp(study.log_noise_shift) if parameter == NOISE else study.threshold_shift


def spread_of(study: Study, parameter: str) -> float:
    """The SD between people of what the effect shifts."""
    return study.population.log_noise_sd if parameter == NOISE else study.population.threshold_sd


def largest_shift(study: Study, parameter: str) -> float:
    if parameter == NOISE:
        return log(MAX_NOISE_RATIO)
    people = study.population
    furthest = np.abs(study.disparity - people.threshold_mean).max() + np.abs(study.background_shifts).max()
    return float(furthest) + _SDS_TO_SATURATION * hypot(people.threshold_sd, people.noise_median)


def describe_effect(study: Study, parameter: str) -> str:
    factors = study.factors
    effect = effect_of(study, parameter)
    where = factors.describe_place(factors.term)
    if parameter == NOISE:
        text = f"noise × {effect:.3g} {where}"
    elif parameter == FUSION:
        text = f"mean fusion {effect:+.3g} points {where} (threshold {study.threshold_shift:+.3g})"
    else:
        text = f"threshold {effect:+.3g} {where} (mean fusion {_points_added(study):+.1f} points)"
    others = [f"{size:+.3g} {factors.describe_place(term)}" for term, size in study.background.items()]
    return f"{text}, on a background of threshold {joined(others)}" if others else text


def true_raw_effect(study: Study) -> float:
    """What the raw-rate test estimates: the term's contrast of mean fusion, or its slope on the covariate."""
    return float(_fusion_contrasts(study)[-1])


def raw_effect_of_background(study: Study) -> float:
    """The term's largest contrast of mean fusion when it has no effect, or 0 if that is too small to show.

    Equal shifts of threshold move fusion less near its floor and ceiling, which gives raw rates an interaction.
    Mishearing counts as background.
    """
    if not _has_background(study):
        return 0.0
    largest = max(_fusion_contrasts(_without_effect(study)).tolist(), key=abs)
    return float(largest) if abs(largest) >= _LEAST_VISIBLE else 0.0


def _has_background(study: Study) -> bool:
    return bool(study.background) or study.mishearing.any().item()


def _without_effect(study: Study) -> Study:
    return replace(study, threshold_shift=0.0, log_noise_shift=0.0)


def _fusion_contrasts(study: Study) -> Array:
    factors = study.factors
    background = study.background_shifts
    mishearing = study.mishearing
    if factors.has_covariate:
        # On a standard normal covariate x, the slope of y is the mean of x × y.
        values, weights = np.polynomial.hermite_e.hermegauss(_NODES_OF_COVARIATE)
        contrasts = np.kron(factors.from_baseline, values * weights / weights.sum())
        pattern = np.tile(values, len(background))
        background = background.repeat(len(values))
        mishearing = mishearing.repeat(len(values))
    else:
        contrasts = factors.from_baseline
        pattern = factors.pattern(factors.term)
    rates = study.population.mean_fusion(
        background + study.threshold_shift * pattern, study.log_noise_shift * pattern, mishearing
    )
    return contrasts @ rates.mean(axis=1)


def _points_added(study: Study) -> float:
    """By the effect, to whatever the background gives the term."""
    without = true_raw_effect(_without_effect(study)) if _has_background(study) else 0.0
    return 100 * (true_raw_effect(study) - without)


def _require_in_reach(study: Study, shift: float, keyword: str, remedy: str) -> None:
    if abs(shift) > (most := largest_shift(study, THRESHOLD)):
        raise OptionError(
            f"A threshold effect of {shift:g} is out of reach: thresholds have an SD of "
            f"{study.population.threshold_sd:.2g}, and nothing changes beyond ±{most:.2g}. {remedy}",
            keyword,
        )


def _shift_for_points(study: Study, points: float, keyword: str) -> float:
    from scipy.optimize import brentq

    def points_at(shift: float) -> float:
        return _points_added(replace(study, threshold_shift=shift))

    if 0 < abs(points) < 1:
        raise OptionError(
            f"An effect on mean fusion is in percentage points, and {points:g} looks like a proportion. For "
            f"{100 * points:g} points, give {100 * points:g}.",
            keyword,
        )
    if points == 0 and study.log_noise_shift == 0:
        return 0.0
    most = largest_shift(study, THRESHOLD)
    low, high = points_at(-most), points_at(most)
    if not low < points < high:
        raise OptionError(
            f"An effect of {points:g} points cannot be reached: with these people and stimuli, mean fusion can "
            f"change by {low:.0f} to {high:+.0f} points.",
            keyword,
        )
    return float(brentq(lambda shift: points_at(shift) - points, -most, most))
