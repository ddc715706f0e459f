"""Where simulated people come from: the two papers, a fit, a pilot's data, or the user's own values."""

import os
from collections.abc import Mapping
from dataclasses import replace

from scipy.special import ndtri

from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import Dataset
from mcgurk.data.design_setup import study_design
from mcgurk.model.calibration import Calibration, disparities_of
from mcgurk.model.constants import FEWEST_PEOPLE, MEAN_THRESHOLD, SD_THRESHOLD
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import as_hierarchical
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.group_model import estimate_groups
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.model.mishearing import misheard_rates
from mcgurk.model.sampling import Population
from mcgurk.model.saving import load
from mcgurk.support.errors import NotEstimableError, OptionError
from mcgurk.support.notes import CAUTION, INFO, WARNING, Note, note
from mcgurk.support.output import PathLike
from mcgurk.support.remedies import option
from mcgurk.support.wording import percent

Source = PathLike | Population | Calibration | Dataset

# In a typical population, a stimulus's mean fusion is Φ((mean threshold − disparity) / this).
_TYPICAL_SPREAD = 0.54
# Less mishearing than this moves a mean fusion of a half by no more than a point or two.
_NOTABLE_MISHEARING = 0.03


def _disparities(published_means: list[float]) -> dict[str, float]:
    values = MEAN_THRESHOLD - _TYPICAL_SPREAD * ndtri(published_means)
    return {f"s{number}": value for number, value in enumerate(values.tolist(), start=1)}


# Mean fusion of each stimulus, read off Figure 2A of the 2015 paper and Figure 3A of the 2024 paper.
_MEANS_2015 = [0.1664, 0.1728, 0.1958, 0.2539, 0.2849, 0.3227, 0.4167]
_MEANS_2015 += [0.4258, 0.4506, 0.4831, 0.4855, 0.5479, 0.5812, 0.8057]
_MEANS_2024 = [0.027, 0.043, 0.061, 0.064, 0.085, 0.09, 0.105, 0.106]
_MEANS_2024 += [0.129, 0.182, 0.188, 0.377, 0.448, 0.72, 0.781]

PAPER_LIKE = {
    "2015": Population(_disparities(_MEANS_2015), dispersion=0.9),
    "2024": Population(_disparities(_MEANS_2024), noise_median=0.25, dispersion=0.25),
}


def opened(source: Source) -> Source:
    """A saved fit's path becomes the fit."""
    if isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".json"):
        return load(source)
    return source


def population_of(source: Source, keyword: str = "source") -> tuple[Population, tuple[Note, ...]]:
    """The population, and notes on what had to be assumed. `keyword` is the option that gave the source."""
    source = opened(source)
    if isinstance(source, Population):
        return source, ()
    if isinstance(source, str) and source in PAPER_LIKE:
        return PAPER_LIKE[source], ()
    if isinstance(source, Fit | Dataset):
        try:
            return _fitted_population(source)
        except NotEstimableError as error:
            raise NotEstimableError(
                f"The data behind {option(keyword)} describe no population. {error}", keyword
            ) from error
    if isinstance(source, GroupFit | Mapping):
        people = Population(disparities_of(source), dispersion=PAPER_LIKE["2015"].dispersion)
        return people, (source_people_assumed(),)
    shown = repr(source) if isinstance(source, str | int | os.PathLike) else f"a {type(source).__name__}"
    raise OptionError(
        f"Unknown source: {shown}. Give '2015', '2024', a fit or its .json file, a Dataset, or a Population.",
        keyword,
    )


def _fitted_population(source: Fit | Dataset) -> tuple[Population, tuple[Note, ...]]:
    data = source if isinstance(source, Dataset) else source.data
    if data.trials is None:
        raise NotEstimableError(
            "They are proportions without their numbers of trials, so real differences between people cannot be told "
            "from chance. Analyse them again with the number of trials, or choose other data."
        )
    if not isinstance(source, HierarchicalFit) and (people := len(data.participant_ids)) < FEWEST_PEOPLE:
        raise NotEstimableError(f"That takes at least {FEWEST_PEOPLE} people, and they have {people}.")
    misheard = misheard_rates(data)
    mishearing = 0.0 if misheard is None else float(misheard.mean())
    if mishearing < _NOTABLE_MISHEARING:
        mishearing = 0.0
    notes = [source_mishears(mishearing)] if mishearing else []
    if not isinstance(source, HierarchicalFit) and len(by_clip(data).stimulus_ids) == 1:
        # Only the model of a comparison can do without each person's noise.
        model = estimate_groups(study_design(data))
        shared, converged = model.as_one_population(), model.converged
        notes.append(source_has_one_stimulus())
    else:
        fitted = as_hierarchical(source)
        shared, converged = fitted.shared, fitted.converged
        if isinstance(source, Fit) and fitted is not source:
            notes.append(source_fitted_again())
    if not converged:
        notes.append(source_not_converged())
    return replace(shared.population(), mishearing=mishearing), tuple(notes)


@note(INFO)
def source_fitted_again() -> str:
    return (
        "A least-squares fit describes no population, so its data were fitted with the hierarchical model. "
        "Thresholds and disparities here are on that fit's scale."
    )


@note(CAUTION)
def source_has_one_stimulus() -> str:
    return (
        "The source has one stimulus. Simulated people fuse it as often as the source's did, and differ as much, "
        "but their noise is assumed. So plan in points of mean fusion, and for that stimulus: any others are copies "
        "of it."
    )


@note(INFO)
def source_mishears(rate: float) -> str:
    return (
        f"The source's people gave fusion answers to the sound alone ({percent(rate)} on average). People drawn from "
        "it do so too, unless the study is given other rates of mishearing."
    )


@note(WARNING)
def source_not_converged() -> str:
    return f"The source's fit did not converge, so its population may be wrong. Try {option('source', '2015')} too."


@note(CAUTION)
def source_people_assumed() -> str:
    return (
        "This source gives disparities but no one population, so the 2015-like people are assumed (thresholds "
        f"{MEAN_THRESHOLD} ± {SD_THRESHOLD}). If your disparities are on another scale, give a hierarchical fit or "
        "your own values."
    )
