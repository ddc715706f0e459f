"""The two estimators side by side: recovery of simulated truth, and held-out error on simulated and real data."""

from functools import partial

import numpy as np
from studies import REAL_SETS, print_table, real_sets, repeat, study_count, with_error

import mcgurk

METHODS = ("least-squares", "hierarchical")


def held_out(data, runs):
    return [
        mcgurk.cross_validate(data, method=method, runs=runs).summary["squared_error"][0]
        for method in METHODS
    ]


def errors(source, seed):
    study = mcgurk.simulate(source, seed=seed)
    fits, truth = [mcgurk.fit(study.data, method) for method in METHODS], study.participants
    unexplained = [
        [1 - np.corrcoef(link(getattr(fit, name)), link(truth[name]))[0, 1] ** 2 for fit in fits]
        for name, link in [("threshold", np.positive), ("noise", np.log)]
    ]
    return [*unexplained, held_out(study.data, runs=3)]


def simulated_rows(count):
    for source in ("2015", "2024"):
        results = repeat(partial(errors, source), count)
        for index, name in enumerate(["1 − r², threshold", "1 − r², log noise", "held-out squared error"]):
            first, second = results[:, index].T
            yield [
                f"like {source}",
                name,
                with_error(first),
                with_error(second),
                with_error(second / first, digits=2),
            ]


if __name__ == "__main__":
    count, real = study_count(60), real_sets()
    print_table([f"simulated, {count} studies each", "measure", *METHODS, "ratio"], simulated_rows(count))
    if real:
        results = {name: held_out(data, runs=100) for name, data in real.items()}
        print_table(
            ["real data, 100 runs", *METHODS, "ratio"],
            ([name, f"{a:.4f}", f"{b:.4f}", f"{b / a:.2f}"] for name, (a, b) in results.items()),
        )
        path, options = REAL_SETS["Gau"]
        print(*mcgurk.compare(mcgurk.read(path, condition="block_type", **options)).findings, sep="\n")
        print(*mcgurk.compare(real["Politzer-Ahles"], by="group").findings, sep="\n")
