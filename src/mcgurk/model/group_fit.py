"""A fitted model with groups, conditions or covariates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from mcgurk.data.dataset import Dataset
from mcgurk.data.design import Factor, table_with_levels
from mcgurk.model.hierarchical.intervals import Summary
from mcgurk.model.saved.fit_format import (
    FIT,
    FitDocument,
    SavedFactor,
    SavedGroups,
    SavedPosterior,
    SavedSettings,
    as_lists,
)
from mcgurk.model.saved.saved_data import SavedData
from mcgurk.model.saved.saved_parameters import NamedParameters
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.output import PathLike
from mcgurk.support.results import Block, Result
from mcgurk.support.statistics import Z_95
from mcgurk.support.version import VERSION

# The columns of `population`: each one's parameter, and the function that gives it in its own units.
_OF_THRESHOLD = {"threshold": ("mean_threshold", np.positive), "threshold_sd": ("log_sd_threshold", np.exp)}
_OF_NOISE = {
    "noise": ("mean_log_noise", np.exp),
    "log_noise_sd": ("log_sd_log_noise", np.exp),
    "guessers": ("logit_guessers", expit),
}
_OF_ANSWERS = {"dispersion": ("log_dispersion", np.exp), "lapse": ("log_lapse", np.exp)}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupFit(Result):
    """The hierarchical model behind a comparison, which is its `fit`. Intervals are 95%.

    Where the stimuli cannot show noise, no table has a column for it.

    Attributes
    ----------
    participants : DataFrame
        participant, the groups and conditions, threshold and noise with _low and _high: a row for each person in
        each condition. Where the model is corrected for mishearing, misheard is the rate that it allowed for.
    stimuli : DataFrame
        stimulus, disparity, disparity_low, disparity_high.
    population : DataFrame
        The groups and conditions, people, and that cell's threshold (the mean), threshold_sd, noise (the median),
        log_noise_sd, guessers (the share of people who answer by chance), dispersion and lapse.
    data : Dataset
        Of the people who were tested.
    parameters : mapping
        Each named parameter's values, on which `covariance` follows.
    converged : bool
    """

    data: Dataset
    factors: tuple[Factor, ...]
    covariates: tuple[str, ...]
    cells: Indices
    person: Indices
    cell: Indices
    parameters: Mapping[str, Array]
    covariance: Array
    shows_noise: bool
    misheard: Array | None
    threshold_posterior: Summary
    log_noise_posterior: Summary
    calibration: Mapping[str, float]
    converged: bool
    version: str = VERSION

    @property
    def estimates(self) -> dict[str, Array]:
        """The numbers of `participants`."""
        posteriors = {"threshold": np.array(self.threshold_posterior[:3])}
        if self.shows_noise:
            posteriors["noise"] = np.exp(self.log_noise_posterior[:3])
        correction = {} if self.misheard is None else {"misheard": self.misheard}
        return correction | {
            name + ending: values
            for name, ends in posteriors.items()
            for ending, values in zip(("", "_low", "_high"), ends, strict=True)
        }

    @property
    def participants(self) -> pd.DataFrame:
        ids = np.array(self.data.participant_ids, dtype=object)[self.person]
        return table_with_levels(
            self.factors, self.cells[self.cell], {"participant": ids, **self.estimates}, after=1
        )

    @property
    def shares_spread(self) -> bool:
        """Whether the cells were given one SD of thresholds, because the data gave no hint that they differ."""
        return len(self.parameters["log_sd_threshold"]) < len(self.cells)

    @property
    def disparities(self) -> dict[str, float]:
        return dict(zip(self.data.stimulus_ids, self.parameters["disparity"].tolist(), strict=True))

    @property
    def stimuli(self) -> pd.DataFrame:
        disparity = self.parameters["disparity"]
        half = Z_95 * np.sqrt(np.abs(self.covariance.diagonal()[: len(disparity)]))
        columns = {
            "disparity": disparity,
            "disparity_low": disparity - half,
            "disparity_high": disparity + half,
        }
        return pd.DataFrame({"stimulus": self.data.stimulus_ids, **columns})

    @property
    def population(self) -> pd.DataFrame:
        count = len(self.cells)
        columns = _OF_THRESHOLD | (_OF_NOISE if self.shows_noise else {}) | _OF_ANSWERS
        values = {
            column: np.broadcast_to(unlink(self.parameters[name][:count]), count)
            for column, (name, unlink) in columns.items()
            if name in self.parameters
        }
        return table_with_levels(self.factors, self.cells, {"people": np.bincount(self.cell), **values})

    def save(self, path: PathLike) -> None:
        """Writes the model as versioned JSON, atomically, with its data's ids, counts and named variables.

        Parameters
        ----------
        path : str or path
            It may replace a saved fit, but no other file.

        Examples
        --------
        >>> mcgurk.compare(mcgurk.example_data(), by="group").fit.save("groups.json")
        """
        FIT.write(path, self.to_json())

    def to_json(self) -> bytes:
        """Gives what `save` writes."""
        groups = SavedGroups(
            converged=bool(self.converged),
            factors=[SavedFactor(*factor) for factor in self.factors],
            covariates=list(self.covariates),
            cells=self.cells.tolist(),
            participant=self.person.tolist(),
            cell=self.cell.tolist(),
            shows_noise=self.shows_noise,
            misheard=None if self.misheard is None else self.misheard.tolist(),
            shared=NamedParameters.of(self.data.stimulus_ids, self.parameters, self.covariance),
            threshold_posterior=SavedPosterior(**as_lists(self.threshold_posterior)),
            log_noise_posterior=SavedPosterior(**as_lists(self.log_noise_posterior)),
        )
        document: FitDocument[SavedData, NamedParameters] = FitDocument(
            format=FIT.name,
            format_version=FIT.newest,
            package_version=self.version,
            settings=SavedSettings("hierarchical", 0, dict(self.calibration)),
            data=SavedData.of(self.data),
            groups=groups,
        )
        return document.json()

    def blocks(self) -> list[Block]:
        state = "converged" if self.converged else "not converged"
        heading = f"NED fit with groups or conditions, hierarchical ({state}). {self.data.describe()}."
        return [heading, self.population, self.participants, self.stimuli]
