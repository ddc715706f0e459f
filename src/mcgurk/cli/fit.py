"""The `fit` and `predict` commands."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mcgurk.cli.reading import Source, reading_options
from mcgurk.cli.terminal import seed_option, show, show_csv, tell

if TYPE_CHECKING:
    from mcgurk.model.calibration import Calibration
    from mcgurk.model.fitted import Fit

existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)
calibration_option = click.option(
    "--calibration",
    type=existing_file,
    help="A saved fit, or a table with the columns stimulus and disparity, that fixes the scale.",
)
_methods = click.Choice(["least-squares", "published", "hierarchical"])
method_option = click.option("--method", type=_methods, default="least-squares")


def load_calibration(path: Path | None) -> "Calibration | None":
    from mcgurk.model.calibration import read_calibration

    return None if path is None else read_calibration(path)


def load_fit(path: Path) -> "Fit":
    from mcgurk.model.fitted import Fit
    from mcgurk.model.saving import load

    if not isinstance(found := load(path), Fit):
        raise click.ClickException(f"'{path}' is the model of a comparison. This takes the fit.json of fit.")
    return found


@click.command()
@reading_options
@click.option(
    "--method", type=_methods, help="By default hierarchical where the data allow it, and else least squares."
)
@calibration_option
@seed_option
@click.option(
    "--out", type=click.Path(path_type=Path), help="Folder for participants.csv, stimuli.csv and fit.json."
)
def fit(source: Source, method: str | None, calibration: Path | None, seed: int, out: Path | None) -> None:
    """Estimate thresholds, noise and disparities."""
    from mcgurk.model import fitting, saving
    from mcgurk.support.output import write_folder

    result = fitting.fit(source.read(), method, seed=seed, calibration=load_calibration(calibration))
    if out:
        write_folder(out, saving.fit_files(result), [*source.paths, *filter(None, [calibration])])
    show(result)
    tell(result.notes)


@click.command()
@click.argument("saved_fit", type=existing_file)
@click.option(
    "--disparities",
    type=existing_file,
    help="Predict for these stimuli instead: a table of stimulus and disparity, or a fit, on the same scale.",
)
def predict(saved_fit: Path, disparities: Path | None) -> None:
    """Print every person's predicted fusion for every stimulus, seen or not, as CSV."""
    from mcgurk.model.calibration import disparities_of

    result, others = load_fit(saved_fit), load_calibration(disparities)
    table = result.predict(None if others is None else disparities_of(others))
    show_csv(table, simulated=result.data.simulated)
