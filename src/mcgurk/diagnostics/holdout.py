"""How well the model predicts cells that it never saw, beside three baselines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mcgurk.data.clips import by_clip
from mcgurk.data.dataset import Dataset
from mcgurk.diagnostics import splits
from mcgurk.diagnostics.predictors import (
    BASELINES,
    HIERARCHICAL,
    PERSON_MEAN,
    SHARED_NOISE,
    STIMULUS_MEAN,
    RefitInputs,
)
from mcgurk.diagnostics.refits import Refits
from mcgurk.model.calibration import Calibration, disparities_of
from mcgurk.model.fitted import Fit
from mcgurk.model.fitting import METHODS, known_disparities, require_dataset
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.linking import require_one_scale
from mcgurk.model.mishearing import counts_for_refits
from mcgurk.support.arrays import Array, Indices
from mcgurk.support.errors import NotEstimableError, OptionError, require_choice, require_count, require_seed
from mcgurk.support.notes import CAUTION, INFO, Note, note
from mcgurk.support.parallel import Progress
from mcgurk.support.remedies import option
from mcgurk.support.results import Analysis, Block
from mcgurk.support.statistics import jackknife, pearson, ratio, t_p_value
from mcgurk.support.wording import LEVEL, capitalised, estimator_phrase, joined

MAX_RUNS = 1_000
# Squared errors closer than this are called equal.
_SAME_ERROR = 1e-6
# A calibration was fitted to the same answers when it or the data have over this share of their cells in the other.
_SAME_ANSWERS = 0.95
BETTER, WORSE, UNCLEAR = "better", "worse", "unclear"
BASELINE_NAMES = {
    PERSON_MEAN: "each person's mean",
    STIMULUS_MEAN: "each stimulus's mean",
    SHARED_NOISE: "the model with shared noise",
}
_VERDICT_PHRASES = {
    BETTER: ("reliably better than", "and"),
    WORSE: ("reliably worse than", "and"),
    UNCLEAR: ("not reliably different from", "or"),
}
_IF_WORSE = {
    PERSON_MEAN: (
        "The fitted curves do not carry over to another stimulus, as when stimuli are about equally strong. "
        "Do not interpret noise; stimuli of more varied strength would help."
    ),
    STIMULUS_MEAN: (
        "The fitted differences between people do not carry over to another stimulus. Do not interpret them "
        "one by one; more stimuli for each person would help."
    ),
    SHARED_NOISE: "Each person's own noise adds nothing to prediction, so interpret it with caution.",
}
_IF_UNCLEAR = {
    PERSON_MEAN: "These data do not show that the fitted curves carry over to another stimulus.",
    STIMULUS_MEAN: "These data do not show that differences between people carry over to another stimulus.",
    SHARED_NOISE: "These data do not show that each person's own noise adds to prediction.",
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CrossValidation(Analysis):
    """predictions: participant, stimulus, observed, predicted, run (the refit, from 1), and the baselines'
        predictions person_mean, stimulus_mean, shared_noise.
    summary: model (the estimator, then "person_mean", "stimulus_mean", "shared_noise"), squared_error (mean),
        mae, r_squared (1 − squared error / variance), each with a _sem across participants, and
        squared_correlation.
    comparisons: baseline, difference (the model's squared error less the baseline's: negative is better),
        difference_sem, t, df, p_value, and verdict: "better" or "worse" when the model reliably is (p ≤ 0.05),
        and otherwise "unclear".
    not_beaten: the baselines whose verdict is not "better"; `notes` starts with a caution for each.
    runs: the number of refits.
    folds: how many folds of people were left out; None when it was one at a time, or cells.
    refits: what `reuse` takes over.
    """

    title = "Held-out error"

    predictions: pd.DataFrame
    summary: pd.DataFrame
    comparisons: pd.DataFrame
    not_beaten: tuple[str, ...]
    scheme: str
    runs: int
    folds: int | None
    seed: int
    refits: Refits

    @property
    def verdict(self) -> str:
        """The verdicts of `comparisons`, as a sentence."""
        comparisons = self.comparisons
        clauses = [
            f"{phrase} {joined([BASELINE_NAMES[name] for name in baselines], word)}"
            for verdict, (phrase, word) in _VERDICT_PHRASES.items()
            if len(baselines := comparisons["baseline"][comparisons["verdict"] == verdict])
        ]
        return f"By held-out squared error, the model is {'; '.join(clauses)}."

    def body(self) -> list[Block]:
        size = f"{len(self.predictions):,} predictions from {self.runs:,} refits"
        return [f"Scheme: {self.scheme}; {size}.", self.summary, self.comparisons, self.verdict]


def cross_validate(
    data: Dataset,
    *,
    scheme: str = "random-cell",
    method: str = "least-squares",
    runs: int = 25,
    seed: int = 0,
    calibration: Calibration | None = None,
    reuse: CrossValidation | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> CrossValidation:
    """Predicts held-out cells, and compares the model's error with that of three baselines.

    Parameters
    ----------
    data : Dataset
        A clip is one stimulus, held out in all its conditions at once.
    scheme : {"random-cell", "leave-one-out"}
        The first removes a random cell of each person and refits everything. The second fits the stimuli without a
        person, and then that person without each stimulus in turn.
    method : {"least-squares", "published", "hierarchical"}
        The estimator.
    runs : int, default 25
        Of the random-cell scheme.
    seed : int, default 0
        One seed gives every method the same cells.
    calibration : Fit or mapping, optional
        Fixes the disparities. It must come from other people's answers: a fit of these same ones is set aside.
    reuse : CrossValidation, optional
        A result for the same data and settings, which lends its refits.
    jobs : int, optional
        Worker processes. The numbers are the same.
    progress : callable, optional
        Is given a task's name, the steps done and the steps in all.

    Returns
    -------
    CrossValidation

    Examples
    --------
    >>> mcgurk.cross_validate(mcgurk.example_data(), runs=5).summary
    """
    require_dataset(data)
    require_choice("method", method, METHODS)
    data = clips_of(data, calibration)
    refits = plan_refits(data, scheme, runs, seed, calibration, reuse)
    refits = refits.including([method, *BASELINES], jobs, progress)
    rows, columns = refits.cells
    observed = data.rates[rows, columns]
    predicted = refits.predicted
    summary = pd.DataFrame(
        [{"model": model, **_accuracy(rows, observed, predicted[model])} for model in (method, *BASELINES)]
    )
    comparisons = pd.DataFrame(
        [
            {"baseline": name, **error_difference(rows, observed, predicted[method], predicted[name])}
            for name in BASELINES
        ]
    )
    count = len(refits.splits)
    folds = count if scheme == splits.LEAVE_ONE_OUT and len(np.unique(rows)) > count else None
    return CrossValidation(
        estimator=method,
        simulated=data.simulated,
        notes=(*_verdicts(method, scheme, summary, comparisons), *_design_notes(refits, folds, calibration)),
        predictions=pd.DataFrame(
            {
                "participant": np.array(data.participant_ids, dtype=object)[rows],
                "stimulus": np.array(data.stimulus_ids, dtype=object)[columns],
                "observed": observed,
                "predicted": predicted[method],
                "run": np.repeat(np.arange(count) + 1, [len(split.rows) for split in refits.splits]),
                **{name: predicted[name] for name in BASELINES},
            }
        ),
        summary=summary,
        comparisons=comparisons,
        not_beaten=tuple(comparisons["baseline"][comparisons["verdict"] != BETTER]),
        scheme=scheme,
        runs=count,
        folds=folds,
        seed=seed,
        refits=refits,
    )


def clips_of(data: Dataset, calibration: Calibration | None) -> Dataset:
    """With each clip as one stimulus. A hidden file would otherwise be predicted from its own twin."""
    clips = by_clip(data)
    if clips is not data and calibration is not None:
        named = set(disparities_of(calibration))
        if named.isdisjoint(clips.stimulus_ids):
            raise NotEstimableError(
                "This treats a clip as one stimulus in all its conditions, and the calibration has no disparity for "
                f"a whole clip. Leave out {option('calibration')}, or give one that names the clips.",
                "calibration",
            )
    return clips


def estimator_difference(first: CrossValidation, second: CrossValidation) -> pd.DataFrame:
    """Of two estimators on the same cells: a row like those of `comparisons`, with the relative `change` in error."""
    observed = first.predictions["observed"].to_numpy()
    predictions = (result.predictions["predicted"].to_numpy() for result in (first, second))
    difference = error_difference(first.refits.cells[0], observed, *predictions)
    theirs = second.summary["squared_error"][0]
    change = first.summary["squared_error"][0] / theirs - 1 if theirs > 0 else 0.0
    return pd.DataFrame([{"baseline": second.estimator, **difference, "change": change}])


def plan_refits(
    data: Dataset,
    scheme: str,
    runs: int,
    seed: int,
    calibration: Calibration | None,
    reuse: CrossValidation | None,
) -> Refits:
    require_choice("scheme", scheme, splits.SCHEMES)
    require_count("runs", runs, 1, MAX_RUNS)
    require_seed(seed)
    if _saw_these_answers(calibration, data):
        calibration = None
    study = RefitInputs(counts_for_refits(data), scheme, seed, calibration)
    known = known_disparities(data, calibration)
    if reuse is not None:
        if _identity(reuse.refits.study, reuse.refits.runs) != _identity(study, runs):
            raise OptionError(
                f"{option('reuse')} must be a hold-out of the same data, with the same scheme, runs, seed and "
                "disparities.",
                "reuse",
            )
        # The baselines depend on a calibration's disparities alone; an estimator may take more from it.
        predicted = reuse.refits.predicted
        if calibration is not reuse.refits.study.calibration:
            predicted = {model: values for model, values in predicted.items() if model != HIERARCHICAL}
        return Refits(study, runs, reuse.refits.splits, predicted)
    require_one_scale(data, known)
    if scheme == splits.RANDOM_CELL:
        chosen = splits.random_cells(data.observed, runs, seed)
    else:
        chosen = splits.left_out_people(study.data, known, seed)
    if not chosen:
        raise NotEstimableError(
            f"No cell can be held out ({scheme}). That takes a participant with at least "
            f"{splits.LEAST_CELLS} stimuli, so that two remain for their threshold and noise, and enough "
            "other participants who saw those stimuli."
        )
    return Refits(study, runs, chosen)


def _saw_these_answers(calibration: Calibration | None, data: Dataset) -> bool:
    """Held-out cells would then have helped to set the disparities, and the errors would be too small."""
    if not isinstance(calibration, Fit | GroupFit):
        return False
    theirs, ours = (by_clip(each).counts_only().counts for each in (calibration.data, data))
    return len(theirs.merge(ours)) > _SAME_ANSWERS * min(len(theirs), len(ours))


def _identity(study: RefitInputs, runs: int) -> tuple[object, ...]:
    data = study.data
    arrays = (data.rates, data.trials, data.cells.misheard, known_disparities(data, study.calibration))
    contents = [None if array is None else array.tobytes() for array in arrays]
    return data.participant_ids, data.stimulus_ids, contents, study.scheme, study.seed, runs


def person_sums(rows: Indices, *values: Array) -> list[Array]:
    """Each person's total of each array, and then their number of predictions."""
    person = np.unique(rows, return_inverse=True)[1]
    return [np.bincount(person, weights).astype(float) for weights in (*values, np.ones(len(rows)))]


def _accuracy(rows: Indices, observed: Array, predicted: Array) -> dict[str, float]:
    # Predictions of one person are not independent, least of all across runs: people are the units.
    sums = partial(person_sums, rows)
    error = observed - predicted
    measures = {
        "squared_error": jackknife(np.divide, *sums(error**2)),
        "mae": jackknife(np.divide, *sums(np.abs(error))),
        "r_squared": jackknife(_r_squared, *sums(error**2, observed, observed**2)),
    }
    row = {}
    for name, (value, sem) in measures.items():
        row[name], row[f"{name}_sem"] = value, sem
    return row | {"squared_correlation": pearson(observed, predicted) ** 2}


def _r_squared(error: Array, total: Array, squares: Array, count: Array) -> Array:
    return 1 - ratio(error / count, squares / count - (total / count) ** 2)


def error_difference(rows: Indices, observed: Array, first: Array, second: Array) -> dict[str, float | str]:
    """Mean squared error of the first predictions less that of the second, tested across participants."""
    sums = person_sums(rows, (observed - first) ** 2 - (observed - second) ** 2)
    difference, sem = jackknife(np.divide, *sums)
    t = float(ratio(difference, sem))
    df = len(sums[0]) - 1
    p_value = float(t_p_value(t, df))
    verdict = UNCLEAR
    if p_value <= LEVEL and abs(difference) > _SAME_ERROR:
        verdict = BETTER if difference < 0 else WORSE
    return {
        "difference": difference,
        "difference_sem": sem,
        "t": t,
        "df": df,
        "p_value": p_value,
        "verdict": verdict,
    }


def _verdicts(method: str, scheme: str, summary: pd.DataFrame, comparisons: pd.DataFrame) -> Iterator[Note]:
    """A caution for each baseline that the model does not clearly beat."""
    errors = summary.set_index("model")["squared_error"]
    cautions = {WORSE: baseline_not_beaten, UNCLEAR: baseline_not_reliably_beaten}
    for baseline, verdict, p_value in comparisons[["baseline", "verdict", "p_value"]].to_numpy():
        if verdict in cautions:
            yield cautions[verdict](
                method, baseline, scheme, float(errors[method]), float(errors[baseline]), p_value
            )


def _design_notes(refits: Refits, folds: int | None, given: Calibration | None) -> Iterator[Note]:
    data = refits.study.data
    if folds:
        yield people_held_out_in_folds(folds)
    if untested := len(data.rates) - len(np.unique(refits.cells[0])):
        yield people_never_held_out(untested, len(data.rates))
    if given is not refits.study.calibration:
        yield calibration_set_aside()


def _figures(scheme: str, error: float, baseline_error: float, p_value: float) -> str:
    test = "" if np.isnan(p_value) else f"; p = {p_value:.2g}"
    return f"held-out squared error {error:.4f} against {baseline_error:.4f}, {scheme}{test}"


@note(CAUTION)
def baseline_not_beaten(
    method: str, baseline: str, scheme: str, error: float, baseline_error: float, p_value: float
) -> str:
    return (
        f"{capitalised(estimator_phrase(method))} predicts worse than {BASELINE_NAMES[baseline]} "
        f"({_figures(scheme, error, baseline_error, p_value)}). {_IF_WORSE[baseline]}"
    )


@note(CAUTION)
def baseline_not_reliably_beaten(
    method: str, baseline: str, scheme: str, error: float, baseline_error: float, p_value: float
) -> str:
    return (
        f"{capitalised(estimator_phrase(method))} is not reliably better or worse than {BASELINE_NAMES[baseline]} "
        f"({_figures(scheme, error, baseline_error, p_value)}). {_IF_UNCLEAR[baseline]}"
    )


@note(INFO)
def people_held_out_in_folds(folds: int) -> str:
    return (
        f"With more than {splits.MOST_PEOPLE_ONE_AT_A_TIME} participants, the stimuli were fitted "
        f"without each of {folds} random folds of people, rather than without one person at a time."
    )


@note(INFO)
def people_never_held_out(count: int, people: int) -> str:
    return (
        f"{count:,} of {people:,} participants were never held out: they have fewer than "
        f"{splits.LEAST_CELLS} usable stimuli, or the design needs them to stay on one scale. The errors "
        "describe the others."
    )


@note(INFO)
def calibration_set_aside() -> str:
    return (
        "The calibration was fitted to these same answers, so the hold-outs do without it, and fit the disparities "
        "afresh without the held-out cells."
    )
