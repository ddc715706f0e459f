"""The `validate` command."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from mcgurk.cli.analyses import deliver, tables_option
from mcgurk.cli.fit import calibration_option, existing_file, load_calibration, method_option
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import jobs_option, progress_bars, seed_option, tell
from mcgurk.support.errors import NotEstimableError

_SCHEMES = ["random-cell", "leave-one-out"]


@click.command()
@reading_options
@method_option
@click.option("--scheme", type=click.Choice(["both", *_SCHEMES]), default="both", help="Which hold-out.")
@click.option("--runs", type=click.IntRange(1, 1000), default=25, help="Runs of the random-cell hold-out.")
@click.option("--against", type=existing_file, help="Another study's saved fit, to compare and to link to.")
@calibration_option
@seed_option
@jobs_option
@tables_option
def validate(
    source: Source,
    method: str,
    scheme: str,
    runs: int,
    against: Path | None,
    calibration: Path | None,
    seed: int,
    jobs: int,
    out: str | None,
) -> None:
    """Test the model: fit error, rank consistency, held-out error and reduced models."""
    import mcgurk

    other, known = against and mcgurk.load(against), load_calibration(calibration)
    data = source.read()
    fit = mcgurk.fit(data, method, seed=seed, calibration=known)
    tell(fit.notes)
    results: dict[str, Any] = {}

    def attempt(name: str, analysis: Callable[[], Any]) -> None:
        try:
            results[name] = analysis()
        except NotEstimableError as error:
            tell([f"Left out ({name}): {error}"])

    attempt("fit-error", partial(mcgurk.fit_error, fit))
    attempt("consistency", partial(mcgurk.rank_consistency, data, seed=seed))
    attempt("noise", partial(mcgurk.noise_correlates, fit))
    with progress_bars() as progress:
        options: dict[str, Any] = {"runs": runs, "seed": seed, "calibration": known}
        options |= {"jobs": jobs, "progress": progress}
        for name in _SCHEMES if scheme == "both" else [scheme]:
            attempt(name, partial(mcgurk.cross_validate, data, scheme=name, method=method, **options))
        attempt("reduced", partial(mcgurk.reduced_models, fit, reuse=results.get("random-cell"), **options))
    if other:
        attempt("agreement", partial(mcgurk.agreement, fit, other))
        attempt("link", partial(mcgurk.link, fit, other))
    deliver(results, out, [*source.paths, calibration, against])
