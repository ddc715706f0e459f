"""Short tests against the papers' 140 trials, and power against its level, `compare` and a published pattern.

Run: python validation/planning.py [--studies N]. Every table's size follows N.
"""

from functools import partial

import numpy as np
from studies import as_dataset, percent, print_table, repeat, study_count, with_error

import mcgurk
from mcgurk.model.sampling import draw_people, draw_rates
from mcgurk.planning.sources import PAPER_LIKE

NEW_PEOPLE = 100
SHORT = 28
ROUTES = ["adaptive, 28", "fixed schedule, 28", "raw mean, 140", "least squares, 140", "hierarchical, 140"]
AGREEMENT = [
    "hierarchical: predicted",
    "simulate, then compare",
    "raw rate: predicted",
    "simulate, then compare",
]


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


def compared(parameter, effect, design, term, seed):
    """Whether the hierarchical test and that of raw rates are significant, in a study of its own."""
    data = mcgurk.simulate(seed=seed, **design, **{f"{parameter}_effect": effect}).data
    p_values = mcgurk.compare(data, by="group").overall.set_index(["term", "parameter"])["p_value"]
    tested = "noise" if parameter == "noise" else "threshold"
    return [p_values.get((term, name), 1) < 0.05 for name in (tested, "fusion")]


def predicted_and_found(predicted, design, count):
    job = partial(compared, predicted.parameter, predicted.effect, design, predicted.term)
    separate = repeat(job, max(count // 2, 2)).T
    hierarchical, raw = shown_power(predicted)
    return [hierarchical, percent(separate[0]), raw, percent(separate[1])]


def agreement(count):
    def row(parameter, effect):
        predicted = mcgurk.power(parameter=parameter, effect=effect, studies=count, jobs=-1)
        found = predicted_and_found(predicted, {"people": predicted.people}, count)
        return [f"{parameter} {effect}", f"{predicted.people} ± {predicted.error:.0f}", *found]

    print_table(["power (%)", "people for 80%", *AGREEMENT], [row("fusion", 20), row("noise", 2)])


def group_by_visit(count):
    usual = {"people": 60, "stimuli": 6, "conditions": {"visit": ["pre", "post"]}, "term": "group:visit"}
    apart = {"background": {"group": 0.6, "visit": 0.3}}
    cases = {
        "one group shifts by 0.2": ("threshold", 0.2, {}),
        "the same, a fifth dropping out": ("threshold", 0.2, {"dropout": 0.2}),
        "one group shifts by 0.4, 1 stimulus": ("threshold", 0.4, {"stimuli": 1}),
        "one group's noise doubles": ("noise", 2, {}),
        "no interaction: groups 0.6 apart, both shift by 0.3": ("threshold", 0, apart),
    }

    def row(name):
        parameter, effect, changes = cases[name]
        design = usual | changes
        predicted = mcgurk.power(parameter=parameter, effect=effect, studies=count, jobs=-1, **design)
        return [name, *predicted_and_found(predicted, design, count)]

    print_table(["group × visit, 30 + 30 people, 6 stimuli: significant (%)", *AGREEMENT], map(row, cases))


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
    for table in (short_tests, levels, agreement, group_by_visit, published_pattern):
        table(studies)
