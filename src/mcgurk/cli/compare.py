"""The `compare` command."""

from pathlib import Path
from typing import Any

import click

from mcgurk.cli.analyses import by_option, covariates_option, deliver, reference_option, tables_option
from mcgurk.cli.fit import calibration_option, load_calibration
from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import seed_option


@click.command()
@reading_options
@by_option
@reference_option
@covariates_option("Participant variables to adjust the groups for.")
@calibration_option
@seed_option
@tables_option
def compare(
    source: Source,
    by: str | None,
    reference: str | None,
    covariates: list[str],
    calibration: Path | None,
    seed: int,
    out: str | None,
) -> None:
    """Compare groups of people (--by), or conditions within people (--condition)."""
    import mcgurk

    if not by and not source.options["condition"]:
        raise click.UsageError("Name the column of groups with --by, or of conditions with --condition.")
    if covariates and not by:
        raise click.UsageError("--covariates adjusts a comparison of groups, so it needs --by.")
    data, known = source.read([by, *covariates] if by else []), load_calibration(calibration)
    results: dict[str, Any] = {}
    if by:
        results["groups"] = mcgurk.compare_groups(
            data, by, covariates=covariates, reference=reference, calibration=known, seed=seed
        )
    if data.conditions:
        results["conditions"] = mcgurk.compare_conditions(
            data, reference=None if by else reference, calibration=known
        )
    deliver(results, out, [*source.paths, calibration])
