"""A fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn, cast

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model import flags as flag
from mcgurk.model.choosing import BECAUSE, Method, Reason, notes_on_choice
from mcgurk.model.equation import fusion_matrix
from mcgurk.model.least_squares.problem import Problem
from mcgurk.model.least_squares.rivals import Disagreement, Rivals
from mcgurk.model.saved.fit_format import (
    FIT,
    FitDocument,
    SavedDisagreement,
    SavedEstimates,
    SavedSettings,
    as_lists,
)
from mcgurk.model.saved.saved_data import SavedData
from mcgurk.model.saved.saved_parameters import NamedParameters
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import OptionError, listing
from mcgurk.support.notes import CAUTION, INFO, WARNING, Note, note
from mcgurk.support.output import PathLike
from mcgurk.support.remedies import option
from mcgurk.support.results import Block, Result, format_number
from mcgurk.support.version import VERSION
from mcgurk.support.wording import counted

NOT_MEASURED = "not measured"
MAX_DISPARITY = 100


class ReadOnlyDict(dict[str, Any]):
    """Unlike a `MappingProxyType`, it pickles and can be written as JSON."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A fit cannot be changed. Change a copy: dict(...) makes one.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadOnlyDict, (dict(self),)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(Result):
    """A fitted model, as `fit` and `load` return it. It cannot be changed.

    Attributes
    ----------
    participants : DataFrame
        participant, threshold, noise, flags.
    shown_participants : DataFrame
        The same as text, in which a value that was not measured does not pass for one that was.
    stimuli : DataFrame
        stimulus, disparity, calibrated (if there is a calibration, whose other stimuli are included), flags. The
        disparity of a stimulus that is flagged "never fused" or "always fused" is only a limit.
    method : {"hierarchical", "least-squares", "published"}
        The estimator.
    reason : str
        Why that was used: "asked"; "data_allow", for the hierarchical default; or what left only least squares:
        "no_trials", "one_stimulus", "few_people" or "one_answer".
    notes : tuple of Note
        What a reader should know.
    converged : bool
        Whether the estimator reached its optimum.
    threshold, noise, disparity : ndarray
        In the order of ``data.participant_ids`` and ``data.stimulus_ids``.
    threshold_measured, noise_measured, disparity_measured : ndarray of bool
        False where the data do not determine the value.
    flags : mapping
        For each flag, who has it.
    predicted : ndarray
        Fusion, as people × stimuli.
    squared_error : float
        Of `predicted`, summed over the observed rates.
    disparities, calibration : mapping
        Stimulus to disparity: all of them, and those that were given.
    data : Dataset
        What was fitted.
    seed : int
        That of the search.
    version : str
        The release that made the fit.

    Examples
    --------
    >>> fit = mcgurk.fit(mcgurk.example_data(), "least-squares")
    >>> measured = fit.participants[fit.threshold_measured]
    """

    data: Dataset
    method: str
    reason: Reason = "asked"
    threshold: Array
    noise: Array
    disparity: Array
    converged: bool
    seed: int
    calibration: Mapping[str, float] = field(default_factory=dict)
    version: str = VERSION
    # The other minima of a least-squares search, or just what a saved fit keeps of them.
    rivals: Rivals | Disagreement | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "calibration", ReadOnlyDict(self.calibration))
        for array in (self.threshold, self.noise, self.disparity):
            array.flags.writeable = False

    @property
    def disparities(self) -> dict[str, float]:
        """Stimulus to disparity: the data's stimuli, then the rest of the calibration's."""
        return {**dict(zip(self.data.stimulus_ids, self.disparity.tolist(), strict=True)), **self.calibration}

    @cached_property
    def predicted(self) -> Array:
        """Fusion for every person and stimulus of the data."""
        predicted = self._with_mishearing(self._expected(self.disparity))
        predicted.flags.writeable = False
        return predicted

    def _with_mishearing(self, fusion: Array) -> Array:
        """As answers, for people × the fit's own stimuli. Least squares is never corrected."""
        return fusion

    def _expected(self, disparity: Array) -> Array:
        return fusion_matrix(self.threshold, self.noise, disparity)

    @property
    def squared_error(self) -> float:
        return float(np.nansum((self.predicted - self.data.rates) ** 2))

    @cached_property
    def disagreement(self) -> Disagreement | None:
        """How far nearly equal minima lie from each value. None unless least squares searched among them."""
        return self.rivals.disagreement() if isinstance(self.rivals, Rivals) else self.rivals

    @cached_property
    def flags(self) -> Mapping[str, Mask]:
        """For each flag, who has it."""
        flags = flag.response_flags(self.data.rates) | self._flags_of_method()
        for who in flags.values():
            who.flags.writeable = False
        return ReadOnlyDict(flags)

    def _flags_of_method(self) -> dict[str, Mask]:
        problem = Problem.of(self.data.rates, self.disparity)
        flags = flag.least_squares_flags(problem, self.threshold, self.noise, self.disparity)
        return flags if self.disagreement is None else flags | flag.disagreement_flags(self.disagreement)

    @property
    def threshold_measured(self) -> Mask:
        return ~self._flagged(
            flag.NEVER_FUSED, flag.ALWAYS_FUSED, flag.THRESHOLD_AT_BOUND, flag.THRESHOLD_UNSTEADY
        )

    @property
    def noise_measured(self) -> Mask:
        return ~self._flagged(
            flag.NEVER_FUSED,
            flag.ALWAYS_FUSED,
            flag.NOISE_AT_BOUND,
            flag.NOISE_UNDETERMINED,
            flag.NOISE_UNSTEADY,
        )

    @property
    def disparity_measured(self) -> Mask:
        """False where nobody, or everybody, fused a stimulus that the calibration lacks."""
        given = np.array([name in self.calibration for name in self.data.stimulus_ids])
        return given | ~np.logical_or(*flag.response_flags(self.data.rates.T).values())

    def _flagged(self, *names: str) -> Mask:
        return np.logical_or.reduce([self.flags[name] for name in names if name in self.flags])

    @property
    def participants(self) -> pd.DataFrame:
        return pd.DataFrame(self._of_participants())

    def _of_participants(self) -> dict[str, Any]:
        return {
            "participant": self.data.participant_ids,
            "threshold": self.threshold,
            "noise": self.noise,
            "flags": flag.as_text(self.flags),
        }

    @property
    def shown_participants(self) -> pd.DataFrame:
        """`participants` for people to read: a value that was not measured is not shown as a number."""
        table = self.participants
        for column, measured in [("threshold", self.threshold_measured), ("noise", self.noise_measured)]:
            table[column] = [
                self._shown(value, ok) for value, ok in zip(table[column], measured, strict=True)
            ]
        return table

    def _shown(self, value: float, measured: bool) -> str:
        return format_number(value) if measured else NOT_MEASURED

    @property
    def stimuli(self) -> pd.DataFrame:
        disparities = self.disparities
        table = pd.DataFrame({"stimulus": list(disparities), "disparity": list(disparities.values())})
        if self.calibration:
            table["calibrated"] = table["stimulus"].isin(self.calibration)
        limited = ~self.disparity_measured
        flags = {name: has & limited for name, has in flag.response_flags(self.data.rates.T).items()}
        return table.assign(flags=flag.as_text(flags) + [""] * (len(table) - len(limited)))

    def predict(self, disparities: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Predicts each person's fusion on every stimulus, seen or not.

        Parameters
        ----------
        disparities : mapping, optional
            Other stimuli to predict for, each with its disparity on this fit's scale.

        Returns
        -------
        DataFrame
            participant, stimulus, predicted; for a hierarchical fit also predicted_low and predicted_high.

        Examples
        --------
        >>> table = mcgurk.fit(mcgurk.example_data()).predict({"new": 0.9})
        """
        stimuli = self.disparities if disparities is None else checked_disparities(disparities)
        columns = self._predictions(stimuli, fitted=disparities is None)
        people = np.array(self.data.participant_ids, dtype=object)
        return pd.DataFrame(
            {
                "participant": np.repeat(people, len(stimuli)),
                "stimulus": np.tile(np.array(list(stimuli), dtype=object), len(people)),
                **{name: matrix.ravel() for name, matrix in columns.items()},
            }
        )

    def _predictions(self, stimuli: Mapping[str, float], *, fitted: bool) -> dict[str, Array]:
        return {"predicted": self._expected(np.array(list(stimuli.values())))}

    @property
    def notes(self) -> tuple[Note, ...]:
        """What a reader should know of the fit. Those of severity INFO say what was done, or concern single values."""
        notes = notes_on_choice(self.reason)
        if not self.converged:
            notes.append(_schedule_ended() if self.method == "published" else _fit_not_converged(self.method))
        if self.data.conditions:
            notes.append(_fitted_over_conditions(self.data.conditions))
        notes += self._notes_on_people()
        stimuli = np.array(self.data.stimulus_ids)
        if self.disagreement is not None and (
            unsteady := stimuli[self.disagreement.disparity > flag.STEADY_POSITION].tolist()
        ):
            notes.append(_minima_disagree_on_disparities(unsteady))
        if extreme := stimuli[~self.disparity_measured].tolist():
            notes.append(_disparity_not_measured(extreme))
        if self.calibration and (new := [name for name in stimuli.tolist() if name not in self.calibration]):
            notes.append(_stimuli_not_in_calibration(new))
        return tuple(notes)

    def _notes_on_people(self) -> list[Note]:
        people = len(self.noise)
        notes = []
        if unsteady := int(np.sum(self.flags.get(flag.THRESHOLD_UNSTEADY, 0))):
            word = (
                _minima_disagree_on_most_thresholds
                if unsteady > people / 2
                else _minima_disagree_on_thresholds
            )
            notes.append(word(unsteady, people))
        if unmeasured := int((~self.noise_measured).sum()):
            notes.append(_noise_not_measured(unmeasured, people))
        return notes

    def save(self, path: PathLike) -> None:
        """Writes the fit as versioned JSON, atomically, with its data's ids, counts and named variables.

        Parameters
        ----------
        path : str or path
            It may replace a saved fit, but no other file.

        Raises
        ------
        OutputError
            If some other file has that name, or it cannot be written.

        Examples
        --------
        >>> mcgurk.fit(mcgurk.example_data()).save("fit.json")
        """
        FIT.write(path, self.to_json())

    def to_json(self) -> bytes:
        """Gives what `save` writes.

        Returns
        -------
        bytes
            JSON in UTF-8.

        Examples
        --------
        >>> content = mcgurk.fit(mcgurk.example_data()).to_json()
        """
        return self._document().json()

    def _document(self) -> FitDocument[SavedData, NamedParameters]:
        disagreement = None if self.disagreement is None else SavedDisagreement(**as_lists(self.disagreement))
        return FitDocument(
            format=FIT.name,
            format_version=FIT.newest,
            package_version=self.version,
            settings=SavedSettings(
                cast(Method, self.method), int(self.seed), dict(self.calibration), self.reason
            ),
            data=SavedData.of(self.data),
            estimates=SavedEstimates(
                converged=bool(self.converged),
                threshold=self.threshold.tolist(),
                noise=self.noise.tolist(),
                disparity=self.disparity.tolist(),
                disagreement=disagreement,
            ),
        )

    def blocks(self) -> list[Block]:
        state = "converged" if self.converged else "not converged"
        why = "" if self.reason == "asked" else f", because {BECAUSE[self.reason]}"
        heading = f"NED fit, {self.method} ({state}){why}. {self.data.describe()}."
        if self.data.conditions:
            heading += " The values are over all conditions."
        return [heading, self.shown_participants, self.stimuli]


@note(INFO)
def _schedule_ended() -> str:
    return (
        "The 2015 schedule ended after its ten cycles with the error still falling. To go on to the minimum, use "
        f"{option('method', 'least-squares')}."
    )


@note(WARNING)
def _fit_not_converged(method: str) -> str:
    # The hierarchical fit draws nothing at random, so another seed would change nothing.
    other = option("method", "least-squares") if method == "hierarchical" else f"another {option('seed')}"
    return (
        f"The {method} fit did not converge, so its values may be wrong. This happens when the data say little "
        f"about some parameter: compare a fit with {other}."
    )


@note(INFO)
def _fitted_over_conditions(conditions: Sequence[str]) -> str:
    return (
        f"This fit is over all the levels of {listing(conditions)}: a person has one threshold and one noise in all "
        "of them. 'compare' gives each person's values in each condition."
    )


@note(INFO)
def _minima_disagree_on_thresholds(count: int, people: int) -> str:
    return (
        "Least squares found several solutions that fit nearly equally well. They disagree on the threshold of "
        f"{count:,} of {counted(people, 'participant')} (see the flags), which another {option('seed')} may therefore "
        "change. Those values count as not measured; a hierarchical fit does not depend on a seed."
    )


@note(CAUTION)
def _minima_disagree_on_most_thresholds(count: int, people: int) -> str:
    return _minima_disagree_on_thresholds(count, people)


@note(INFO)
def _minima_disagree_on_disparities(stimuli: Sequence[str]) -> str:
    return (
        f"Solutions that fit nearly equally well disagree on the disparity of {listing(stimuli)}, which another "
        f"{option('seed')} may therefore change."
    )


@note(INFO)
def _noise_not_measured(count: int, people: int) -> str:
    return (
        f"Noise is not measured for {count:,} of {counted(people, 'participant')} (see the flags): very different "
        "values fit their answers about equally well. Do not interpret those values one by one."
    )


@note(INFO)
def _disparity_not_measured(stimuli: Sequence[str]) -> str:
    return (
        f"No trial was fused, or every trial, for {listing(stimuli)}, so the data give only a limit for the "
        "disparity. Do not interpret its value."
    )


@note(CAUTION)
def _stimuli_not_in_calibration(stimuli: Sequence[str]) -> str:
    return (
        f"The calibration lacks {listing(stimuli)}, so these were placed on its scale as new stimuli. If they are "
        "not new, check how their names are spelled."
    )


def checked_disparities(disparities: Mapping[str, float]) -> dict[str, float]:
    try:
        checked = {str(name): float(value) for name, value in disparities.items()}
    except (AttributeError, TypeError, ValueError):
        checked = {}
    if not checked or not all(abs(value) <= MAX_DISPARITY for value in checked.values()):
        raise OptionError(
            f"Disparities must be a mapping of stimulus to a number within ±{MAX_DISPARITY}, such as "
            "{'s1': 0.28, 's2': 0.75}.",
            "calibration",
        )
    return checked


def require_fits(*fits: object) -> None:
    for fit in fits:
        if not isinstance(fit, Fit):
            raise OptionError(
                f"Expected a Fit, not a {type(fit).__name__}. Use mcgurk.fit or mcgurk.load first."
            )
