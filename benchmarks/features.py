"""Every feature through the library, the command line and the app. Run: python benchmarks/features.py [--seed N].

Library times are in a warm process, with every core where a function takes `jobs`. Command times are whole runs,
start-up included, with the peak memory of their largest process.
"""

import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from baselines.least_squares import published_in_scipy
from timing import REAL_SETS, first_seed, median_seconds, print_table, run_measured

import mcgurk
from mcgurk.reading.options import command_words

MCGURK = [sys.executable, "-m", "mcgurk"]
SIZES = [(20, 6), (165, 14), (1650, 14)]


class Case:
    """One input, as a file, as data and as a saved hierarchical fit."""

    def __init__(self, name, path, options, folder, by=None):
        self.name, self.path, self.options, self.by = name, path, options, by
        self.words, self.saved = [path, *command_words(options)], folder / f"{name}.json"
        self.data = mcgurk.read(path, **options)
        self.fit = mcgurk.fit(self.data, "hierarchical")
        self.fit.save(self.saved)


def cases(folder, seed):
    for index, (people, stimuli) in enumerate(SIZES):
        study = mcgurk.simulate(
            people=people, stimuli=stimuli, noise_effect=1.5, design="paper", seed=seed + index
        )
        study.trials.to_csv(folder / f"{people}.csv", index=False)
        yield Case(f"{people:,} × {stimuli}", folder / f"{people}.csv", {}, folder, by="group")
    for name, (path, options) in REAL_SETS.items():
        yield Case(name, path, options, folder, by="Group" if name == "Politzer-Ahles" else None)


def validate(data):
    fit, held_out = mcgurk.fit(data, "least-squares"), mcgurk.cross_validate(data, jobs=-1)
    mcgurk.fit_error(fit), mcgurk.rank_consistency(data)
    with suppress(mcgurk.NotEstimableError):  # single trials have no variability
        mcgurk.noise_correlates(fit)
    (
        mcgurk.cross_validate(data, scheme="leave-one-out", jobs=-1),
        mcgurk.reduced_models(fit, reuse=held_out, jobs=-1),
    )


def adaptive_test(fit):
    test = mcgurk.AdaptiveTest(fit, trials=28)
    while not test.finished:
        stimulus = test.next_stimulus()
        test.record(stimulus, fit.disparities[stimulus] < 0.7)


def features(case, out):
    """For each feature, a call of the library and the words of a command, or None where there is none."""
    data, fit, words, by = case.data, case.fit, case.words, case.by
    people, group = len(data.participant_ids), ["--by", by] if by else []
    plan = ["--source", case.saved, "--people", people]

    def fitting(method):
        return lambda: mcgurk.fit(data, method).participants, ["fit", *words, "--method", method]

    return {
        "read and score": (lambda: mcgurk.read(case.path, **case.options), ["score", *words]),
        **{f"fit, {method}": fitting(method) for method in ("least-squares", "published", "hierarchical")},
        "predict, with intervals": (lambda: mcgurk.load(case.saved).predict(), ["predict", case.saved]),
        "validate": (lambda: validate(data), ["validate", *words]),
        "compare": by and (lambda: mcgurk.compare_groups(data, by), ["compare", *words, *group]),
        "regress": by and (lambda: mcgurk.regress(data, [by]), ["regress", *words, "--covariates", by]),
        "reliability": (lambda: mcgurk.reliability(data), ["reliability", *words]),
        "model checks": (lambda: mcgurk.check_model(fit), None),
        "analyze": (lambda: mcgurk.analyze(data, by=by, jobs=-1), ["analyze", *words, *group, "--out", out]),
        "simulate": (lambda: mcgurk.simulate(fit, people=people).counts, ["simulate", *plan]),
        "power, 20 studies": (
            lambda: mcgurk.power(fit, people=people, effect=0.2, studies=20, jobs=-1),
            ["power", *plan, "--effect", 0.2, "--studies", 20],
        ),
        "recovery, 4 studies": (
            lambda: mcgurk.recovery(fit, people=people, studies=4, jobs=-1),
            ["recovery", *plan, "--studies", 4],
        ),
        "schedule": (
            lambda: mcgurk.schedule(fit, trials=28, syllables=("ba", "ga")),
            ["schedule", case.saved, "--trials", 28, "--syllables", "ba,ga", "--out", out.with_name("lists")],
        ),
        "28 adaptive trials": (lambda: adaptive_test(fit), None),
    }


def time_library(call):
    first = median_seconds(call, 1)
    return f"{first if first > 1 else median_seconds(call, 3):.3f}"


def time_command(words):
    finished = run_measured([*MCGURK, *words])
    return f"{finished.seconds:.1f} ({finished.megabytes:.0f})"


def time_in_app(case):
    from app import time_app

    # The other options would need menus that the driver does not fill in.
    if not shutil.which("chromium") or case.options.keys() - {"rule", "min_accuracy"}:
        return ["–"] * 4
    times = time_app(case.path, **case.options)
    return [
        f"{times.upload_to_report:.1f} s ({times.ratio:.2f})",
        f"{1000 * times.median_response:.0f} ms ({1000 * times.worst_response:.0f})",
        f"{times.start_up:.1f} s",
        f"{times.all_megabytes:.0f} MB",
    ]


def main(folder):
    inputs = list(cases(folder, first_seed()))
    names, tables = [case.name for case in inputs], [features(case, folder / "out") for case in inputs]
    start_up = {
        "`mcgurk --help`": [*MCGURK, "--help"],
        "`import mcgurk`": [sys.executable, "-c", "import mcgurk"],
        "loading `mcgurk.read` and `mcgurk.fit`": [sys.executable, "-c", "from mcgurk import read, fit"],
    }
    print_table(
        ["start-up", "seconds"],
        (
            [name, f"{min(run_measured(command).seconds for _ in range(3)):.2f}"]
            for name, command in start_up.items()
        ),
    )
    for side, (title, measure) in enumerate(
        [("library, s", time_library), ("command, s (MB)", time_command)]
    ):
        jobs = {
            feature: [table[feature] and table[feature][side] for table in tables] for feature in tables[0]
        }
        rows = (
            [name, *(measure(job) if job else "–" for job in row)] for name, row in jobs.items() if any(row)
        )
        print_table([title, *names], rows)
    header = [
        "app",
        "upload to report (over `analyze`)",
        "response (worst)",
        "start-up",
        "memory, with workers",
    ]
    print_table(header, ([case.name, *time_in_app(case)] for case in inputs))
    print(
        f"\nOne fit of {names[1]} by the SciPy baseline: {published_in_scipy(inputs[1].data.rates)[0]:.1f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
