"""A fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mcgurk.data.dataset import Dataset
from mcgurk.model import flags as flag
from mcgurk.model.choosing import BECAUSE, Reason, notes_on_choice
from mcgurk.model.equation import fusion_matrix
from mcgurk.model.least_squares.problem import Problem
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


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fit(Result):
    """The arrays follow the rows and columns of `data`. The tables also list stimuli that only `calibration` has."""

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

    def __post_init__(self) -> None:
        for array in (self.threshold, self.noise, self.disparity):
            array.flags.writeable = False

    @property
    def disparities(self) -> dict[str, float]:
        """Stimulus to disparity: the data's stimuli, then the rest of the calibration's."""
        return {**dict(zip(self.data.stimulus_ids, self.disparity.tolist(), strict=True)), **self.calibration}

    @cached_property
    def predicted(self) -> Array:
        """Fusion for every person and stimulus of the data."""
        predicted = self._expected(self.disparity)
        predicted.flags.writeable = False
        return predicted

    def _expected(self, disparity: Array) -> Array:
        return fusion_matrix(self.threshold, self.noise, disparity)

    @property
    def squared_error(self) -> float:
        return float(np.nansum((self.predicted - self.data.rates) ** 2))

    @cached_property
    def flags(self) -> dict[str, Mask]:
        """For each flag, who has it."""
        problem = Problem.of(self.data.rates, self.disparity)
        return flag.response_flags(self.data.rates) | flag.least_squares_flags(
            problem, self.threshold, self.noise, self.disparity
        )

    @property
    def threshold_measured(self) -> Mask:
        return ~self._flagged(flag.NEVER_FUSED, flag.ALWAYS_FUSED, flag.THRESHOLD_AT_BOUND)

    @property
    def noise_measured(self) -> Mask:
        return ~self._flagged(
            flag.NEVER_FUSED, flag.ALWAYS_FUSED, flag.NOISE_AT_BOUND, flag.NOISE_UNDETERMINED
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
        names = list(self.flags)
        rows = np.column_stack(list(self.flags.values())).tolist()
        return pd.DataFrame(
            {
                "participant": self.data.participant_ids,
                "threshold": self.threshold,
                "noise": self.noise,
                "flags": [
                    "; ".join(name for name, has in zip(names, row, strict=True) if has) for row in rows
                ],
            }
        )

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
        return (
            table.assign(calibrated=table["stimulus"].isin(self.calibration)) if self.calibration else table
        )

    def predict(self, disparities: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Every person on every stimulus, seen or not; or on other stimuli with these disparities."""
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
        if extreme := stimuli[~self.disparity_measured].tolist():
            notes.append(_disparity_not_measured(extreme))
        if self.calibration and (new := [name for name in stimuli.tolist() if name not in self.calibration]):
            notes.append(_stimuli_not_in_calibration(new))
        return tuple(notes)

    def _notes_on_people(self) -> list[Note]:
        unmeasured = int((~self.noise_measured).sum())
        return [_noise_not_measured(unmeasured, len(self.noise))] if unmeasured else []

    def save(self, path: PathLike) -> None:
        """Writes versioned JSON, atomically. It replaces a saved fit, but no other file."""
        from mcgurk.model.saving import save

        save(self, path)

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
        f"Each person's answers to a stimulus are pooled over the levels of {listing(conditions)}, so the values "
        "are over all conditions. 'compare' gives each person's values in each condition."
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
        f"Nobody, or everybody, fused {listing(stimuli)} on every trial, so the data give only a limit for the "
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
