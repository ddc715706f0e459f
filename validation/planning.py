"""Short tests against the papers' 140 trials, and power against its level, `compare` and a published pattern.

Run: python validation/planning.py [--studies N]. Every table's size follows N.
"""

from functools import partial

import numpy as np
from studies import as_dataset, percent, print_table, repeat, study_count, with_error

import mcgurk
from mcgurk.model.sampling import draw_people, draw_rates
from mcgurk.planning.sources import PAPER_LIKE

NEW_PEOPLE, SHORT = 100, 28
ROUTES = ["adaptive, 28", "fixed schedule, 28", "raw mean, 140", "least squares, 140", "hierarchical, 140"]


def tracking(source, seed):
    """A calibration is fitted to one study. New people, each with their own rates, then take every route."""
    calibration = mcgurk.fit(mcgurk.simulate(source, seed=seed).data, "hierarchical")
    population, rng = PAPER_LIKE[source], np.random.default_rng([seed, 1])
    names = list(population.disparities)
    threshold, noise = draw_people(population, NEW_PEOPLE, rng)
    rates = draw_rates(population, threshold, noise, np.array(list(population.disparities.values())), rng)

    def answered(trials):
        return as_dataset(rng.binomial(trials, rates) / np.maximum(trials, 1), trials, stimulus_ids=names)

    adaptive = []
    for own in rates:
        test = mcgurk.AdaptiveTest(calibration, trials=SHORT)
        while not test.finished:
            stimulus = test.next_stimulus()
            test.record(stimulus, rng.random() < own[names.index(stimulus)])
        adaptive.append((test.estimate.threshold, test.estimate.threshold_low, test.estimate.threshold_high))
    mean, low, high = np.transpose(adaptive)
    repetitions = mcgurk.schedule(calibration, trials=SHORT).repetitions
    fixed, full = answered(np.array([repetitions.get(name, 0) for name in names])), answered(10)
    estimates = [
        mean,
        mcgurk.fit(fixed, "hierarchical", calibration=calibration).threshold,
        full.rates.mean(axis=1),
        mcgurk.fit(full, "least-squares").threshold,
        mcgurk.fit(full, "hierarchical", calibration=calibration).threshold,
    ]
    covered = np.mean((low <= threshold) & (threshold <= high))
    return [*(np.corrcoef(estimate, threshold)[0, 1] for estimate in estimates), covered]


def short_tests(count):
    calibrations = max(count // 50, 2)

    def row(source, repeats):
        *r, covered = repeat(partial(tracking, source), repeats).T
        differences = [r[0] - r[2], r[0] - r[3]]
        return [f"{source}-like, {repeats} calibrations", *map(with_error, r + differences), percent(covered)]

    heading = f"correlation with true thresholds, {NEW_PEOPLE} new people a calibration"
    print_table(
        [heading, *ROUTES, "adaptive less raw", "adaptive less least squares", "adaptive intervals hold (%)"],
        [row("2015", calibrations), row("2024", max(calibrations // 2, 2))],
    )


def shown_power(result):
    return [f"{100 * row.power:.1f} ± {100 * row.power_se:.1f}" for row in result.summary.itertuples()]


def levels(count):
    cases = {
        "threshold, 40 + 40": {"effect": 0, "people": 80},
        "noise, 40 + 40": {"parameter": "noise", "effect": 1, "people": 80},
        "threshold, 15 + 15, 2024-like": {"source": "2024", "effect": 0, "people": 30},
        "threshold on a covariate, 60": {"predictor": "covariate", "effect": 0, "people": 60},
        "noise on a covariate, 60": {
            "predictor": "covariate",
            "parameter": "noise",
            "effect": 1,
            "people": 60,
        },
    }

    def row(name, seed):
        result = mcgurk.power(**cases[name], studies=count, seed=seed, jobs=-1)
        return [name, *shown_power(result), *result.summary[["failed", "not_converged"]].sum()]

    print_table(
        [
            f"no effect, {count} studies: significant (%)",
            "hierarchical",
            "raw rate",
            "failed",
            "not converged",
        ],
        map(row, cases, range(len(cases))),
    )


def compared(parameter, effect, people, seed):
    data = mcgurk.simulate(people=people, seed=seed, **{f"{parameter}_effect": effect}).data
    found = mcgurk.compare_groups(data, by="group")
    own = found.effects.set_index("parameter")["p_value"]["noise" if parameter == "noise" else "threshold"]
    return own < 0.05, found.other_tests["p_value"].iloc[0] < 0.05


def agreement(count):
    def row(parameter, effect):
        predicted = mcgurk.power(parameter=parameter, effect=effect, studies=count, jobs=-1)
        separate = repeat(partial(compared, parameter, effect, predicted.people), max(count // 2, 2)).T
        (hierarchical, raw), people = shown_power(predicted), f"{predicted.people} ± {predicted.error:.0f}"
        return [
            f"{parameter} {effect}",
            people,
            hierarchical,
            percent(separate[0]),
            raw,
            percent(separate[1]),
        ]

    columns = [
        "hierarchical: predicted",
        "simulate, then compare",
        "raw rate: predicted",
        "simulate, then compare",
    ]
    print_table(["power (%)", "people for 80%", *columns], [row("fusion", 20), row("noise", 2)])


def published_pattern(count):
    """Magnotti & Beauchamp (2018, PLOS ONE), whose population is not ours."""
    raw = partial(mcgurk.power, parameter="fusion", effect=10, test="raw-rate", studies=4 * count, jobs=-1)

    def row(stimuli, published):
        needed, small = raw(stimuli=stimuli), raw(stimuli=stimuli, people=30).summary.iloc[0]
        return [
            stimuli,
            f"{needed.people} ± {needed.error:.0f}",
            published,
            f"{small.inflation:.2f} ± {small.inflation_se:.2f}",
            f"{100 * small.wrong_sign:.1f} ± {100 * small.wrong_sign_se:.1f}",
        ]

    header = ["people for 80%", "published", "inflation at 30 people (published: about 3)", "wrong sign (%)"]
    print_table(["raw rates, 10 points: stimuli", *header], [row(1, 450), row(2, 300), row(16, 205)])


if __name__ == "__main__":
    studies = study_count(1000)
    for table in (short_tests, levels, agreement, published_pattern):
        table(studies)
