"""Effects in the user's terms (threshold, ratio of noise, points of mean fusion) as shifts of a population."""

from dataclasses import replace
from math import exp, hypot, log

import numpy as np

from mcgurk.planning.study import Study, require_between
from mcgurk.support.errors import OptionError

PARAMETERS = ("threshold", "noise", "fusion")
MAX_NOISE_RATIO = 100.0


def with_effect(study: Study, parameter: str, effect: float, option: str = "effect") -> Study:
    if parameter == "noise":
        require_between(
            f"{option} (a ratio of noise; 1 is none)", effect, 1 / MAX_NOISE_RATIO, MAX_NOISE_RATIO
        )
        return replace(study, log_noise_shift=log(effect))
    require_between(option, effect, -1000, 1000)
    if parameter == "fusion":
        return replace(study, threshold_shift=_shift_for_points(study, effect, option))
    if abs(effect) > (most := largest_shift(study, parameter)):
        raise OptionError(
            f"A threshold effect of {effect:g} is out of reach: thresholds have an SD of "
            f"{study.population.threshold_sd:.2g}, and nothing changes beyond ±{most:.2g}. For points of mean "
            "fusion, use the parameter 'fusion'.",
            option,
        )
    return replace(study, threshold_shift=effect)


def with_shift(study: Study, parameter: str, shift: float) -> Study:
    """An effect in mean fusion is brought about by threshold."""
    if parameter == "noise":
        return replace(study, log_noise_shift=shift)
    return replace(study, threshold_shift=shift)


def shift_of(study: Study, parameter: str) -> float:
    return study.log_noise_shift if parameter == "noise" else study.threshold_shift


def effect_of(study: Study, parameter: str) -> float:
    """The inverse of `with_effect`."""
    if parameter == "fusion":
        return 100 * fusion_effect(study)
    return exp(study.log_noise_shift) if parameter == "noise" else study.threshold_shift


def spread_of(study: Study, parameter: str) -> float:
    """The SD between people of what the effect shifts."""
    return study.population.log_noise_sd if parameter == "noise" else study.population.threshold_sd


def largest_shift(study: Study, parameter: str) -> float:
    if parameter == "noise":
        return log(MAX_NOISE_RATIO)
    people = study.population
    furthest = float(np.abs(study.disparity - people.threshold_mean).max())
    return furthest + 5 * hypot(people.threshold_sd, people.noise_median)


def describe_effect(study: Study, parameter: str) -> str:
    effect = effect_of(study, parameter)
    where = "in group B" if study.predictor == "group" else "for each SD of the covariate"
    if parameter == "noise":
        return f"noise × {effect:.3g} {where}"
    if parameter == "fusion":
        return f"mean fusion {effect:+.3g} points {where} (threshold {study.threshold_shift:+.3g})"
    return f"threshold {effect:+.3g} {where} (mean fusion {100 * fusion_effect(study):+.1f} points)"


def fusion_effect(study: Study) -> float:
    """The true difference between the groups in mean fusion, or its true slope on the covariate."""
    if study.predictor == "covariate":
        values, weight = np.polynomial.hermite_e.hermegauss(40)
        contrast = values * weight / weight.sum()
    else:
        values, contrast = np.array([0.0, 1.0]), np.array([-1.0, 1.0])
    rates = study.population.mean_fusion(study.threshold_shift * values, study.log_noise_shift * values)
    return float(contrast @ rates.mean(axis=1))


def _shift_for_points(study: Study, points: float, option: str) -> float:
    from scipy.optimize import brentq

    def points_at(shift: float) -> float:
        return 100 * fusion_effect(replace(study, threshold_shift=shift))

    if 0 < abs(points) < 1:
        raise OptionError(
            f"An effect on mean fusion is in percentage points, and {points:g} looks like a proportion. For "
            f"{100 * points:g} points, give {100 * points:g}.",
            option,
        )
    if points == 0 and study.log_noise_shift == 0:
        return 0.0
    most = largest_shift(study, "threshold")
    low, high = points_at(-most), points_at(most)
    if not low < points < high:
        raise OptionError(
            f"An effect of {points:g} points cannot be reached: with these people and stimuli, mean fusion can "
            f"change by {low:.0f} to {high:+.0f} points.",
            option,
        )
    return float(brentq(lambda shift: points_at(shift) - points, -most, most))
