"""False positives and power of `compare`, at the 5% level. Run: python validation/error_rates.py [--studies N]."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from designs import Group, stimuli, study
from studies import PAPER, percent, print_table, repeat, spread_disparities, study_count

import mcgurk

FIRST_SEED = 100_000
TWELVE = spread_disparities(PAPER, 12)
WEAK = stimuli(10, weakest=1.6, strongest=0.6)
EQUAL = np.full(5, 0.4)
NARROW, WIDE = {"threshold_sd": 0.3}, {"threshold_sd": 0.6}
ALIKE_IN_NOISE = {"log_noise_sd": 0.3, "dispersion": 0.05}


class Case(NamedTuple):
    groups: list
    disparity: np.ndarray
    term: str = "group"
    age_slope: float | None = None
    corrected: bool = True


def significant(case, seed):
    """For fusion, threshold and noise; NaN where there is no test."""
    data = study(case.groups, case.disparity, seed, case.age_slope)
    by = "group" if len(case.groups) > 1 else None
    covariates = "age" if case.term == "age" else None
    result = mcgurk.compare(data if case.corrected else data.uncorrected(), by, covariates=covariates)
    p_values = result.overall.query("term == @case.term").set_index("parameter")["p_value"]
    return (p_values < 0.05).reindex(["fusion", "threshold", "noise"]).to_numpy(float)


def a_stimulus_named(gap, seed):
    parts = [
        study([Group()], TWELVE + each * (np.arange(12) == 5), [seed, side])
        for side, each in enumerate([0, gap])
    ]
    people = {"group": np.repeat(["a", "b"], 40)}
    data = mcgurk.Dataset.from_matrix(
        np.vstack([part.rates for part in parts]), 10, participant_variables=people
    )
    return [mcgurk.compare_groups(data, "group").invariance["differs"].any()]


def two_groups(second, first=None, disparity=TWELVE, **both):
    return Case([Group(changes=first or {}, **both), Group(changes=second, **both)], disparity)


def equal_shifts(count, people=30, **both):
    groups = [Group(people, shifts=(start, start + 0.3), **both) for start in (0, 0.6)]
    return Case(groups, stimuli(count), "group:visit")


def one_group_shifts(disparity):
    return Case([Group(30, shifts=(0, 0)), Group(30, shifts=(0, 0.2))], disparity, "group:visit")


def implant_users(changes, *, population=ALIKE_IN_NOISE, patients=24, trials=18):
    controls = Group(24, population, mishearing=(1, 60), trials_alone=trials)
    return Case([controls, Group(patients, population | changes, mishearing=(4, 7))], stimuli(6))


def false_positives():
    spread = [{"threshold_sd": 0.6, "log_noise_sd": 0.9}, {"threshold_sd": 0.3, "log_noise_sd": 0.45}]
    stays = Group(45, shifts=(0, 0))
    leaves = replace(stays, dropouts=1 / 3)
    precise = {"dispersion": 0.05}
    return {
        "interaction, 30 + 30 who start 0.6 apart and both shift by 0.3, 6 stimuli": equal_shifts(6),
        "the same, 12 + 12": equal_shifts(6, 12),
        "the same, 2 stimuli": equal_shifts(2),
        "the same, 1 stimulus": equal_shifts(1),
        "the same, 6 stimuli, from a logistic model with random slopes": equal_shifts(6, logistic=True),
        "40 + 40, 12 stimuli, no difference": two_groups({}),
        "one group has 10% lapses": two_groups({"lapse": 0.1}),
        "the same, dispersion 0.9 in both": two_groups(
            {"lapse": 0.1, "dispersion": 0.9}, {"dispersion": 0.9}
        ),
        "one group has 4% lapses": two_groups({"lapse": 0.04}),
        "dispersion 0.1 against 0.9": two_groups({"dispersion": 0.9}, {"dispersion": 0.1}),
        "a tenth of one group answer at random": Case([Group(), Group(guessers=0.1)], TWELVE),
        "the same, dispersion 0.05": Case([Group(40, precise), Group(40, precise, guessers=0.1)], TWELVE),
        "the groups share 4 of their 8 stimuli": Case(
            [Group(unseen=(0, 1, 2, 3)), Group(unseen=(8, 9, 10, 11))], TWELVE
        ),
        "8 + 24, the 8 twice as spread": Case([Group(8, spread[0]), Group(24, spread[1])], TWELVE),
        "8 + 24, the 24 twice as spread": Case([Group(8, spread[1]), Group(24, spread[0])], TWELVE),
        "10 weak stimuli, SDs of thresholds 0.33 and 0.48": two_groups(
            {"threshold_sd": 0.48}, {"threshold_sd": 0.33}, WEAK
        ),
        "5 equal, strong stimuli, SDs 0.3 and 0.6": two_groups(WIDE, NARROW, EQUAL),
        "1 strong stimulus, SDs 0.3 and 0.6": two_groups(WIDE, NARROW, EQUAL[:1]),
        "2 stimuli, no difference": two_groups({}, disparity=stimuli(2)),
        "1 stimulus, no difference": two_groups({}, disparity=stimuli(1)),
        "visits of 30 people, 5 equal stimuli, shifts 0 ± 0.35": Case(
            [Group(30, shifts=(0, 0), shift_sd=0.35)], EQUAL, "visit"
        ),
        "visits of 45; a third drop out, mostly high thresholds": Case([leaves], stimuli(6), "visit"),
        "interaction; a third of one group drop out so": Case([stays, leaves], stimuli(6), "group:visit"),
        "visits of 45; a third drop out, mostly who fused most at the first": Case(
            [replace(leaves, by_answers=True)], stimuli(6), "visit"
        ),
        "skewed ages, 60 people": Case([Group(60)], stimuli(6), "age", 0.0),
    }


def true_effects():
    higher = {"threshold_mean": 0.95}
    return {
        **{f"one of 30 + 30 shifts by 0.2, stimuli: {n}": one_group_shifts(stimuli(n)) for n in (6, 2, 1)},
        "the same, 6 mostly weak stimuli": one_group_shifts(stimuli(6, strongest=0.55)),
        **{f"40 + 40, 0.25 apart, stimuli: {n}": two_groups(higher, disparity=stimuli(n)) for n in (6, 2, 1)},
        "the same, 1 strong stimulus": two_groups(higher, disparity=EQUAL[:1]),
        "the same, 12 stimuli, logistic model": two_groups(higher, logistic=True),
        "skewed ages, 60 people, 0.17 for each SD": Case([Group(60)], stimuli(6), "age", 0.17),
        "40 + 40, noise doubled": two_groups({"noise_median": 0.6}),
        "visits of 40, 10 weak stimuli, noise doubled": Case(
            [Group(shifts=(0, 0), noise_ratios=(1, 2))], WEAK, "visit"
        ),
        "a fifth of one group never fuse": Case([Group(), Group(never_fuse=0.2)], TWELVE),
    }


def mishearing():
    truths = {
        "no difference": {},
        "threshold 0.35 higher": {"threshold_mean": 1.05},
        "noise doubled": {"noise_median": 0.6},
    }
    designs = {
        "24 + 24, 18 trials": {},
        "6 trials": {"trials": 6},
        "24 + 5": {"patients": 5},
        "the usual population": {"population": {}},
    }
    return {
        "24 + 24, 18 trials, no difference, uncorrected": implant_users({})._replace(corrected=False),
        **{
            f"{design}, {truth}": implant_users(changes, **options)
            for design, options in designs.items()
            for truth, changes in truths.items()
        },
        "24 + 24, 18 trials, patients also have 10% lapses": implant_users({"lapse": 0.1}),
    }


def rates(function, count):
    """A study in which a parameter has no test found nothing. One that never has a test has no rate."""
    found = repeat(function, count, FIRST_SEED).T
    return [percent(np.nan_to_num(each)) if np.isfinite(each).mean() > 0.1 else "–" for each in found]


if __name__ == "__main__":
    count = study_count(1000)
    tables = {
        "no true effect": false_positives(),
        "mishearing": mishearing(),
        "a true effect": true_effects(),
    }
    for title, cases in tables.items():
        rows = ([name, *rates(partial(significant, case), count)] for name, case in cases.items())
        print_table([f"simulated, {title}", "fusion", "threshold", "noise"], rows)
    rows = ([gap, *rates(partial(a_stimulus_named, gap), count // 2)] for gap in (0, 0.5))
    print_table(["simulated 40 + 40: one of 12 disparities differs by", "a stimulus is named"], rows)
