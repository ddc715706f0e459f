"""The methods of the papers' analyses, to adapt for a paper that reports them."""

from mcgurk.model.fitted import Fit
from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript.references import FUZZY_LOGICAL, PAPER_2015, PAPER_2024
from mcgurk.report.parts import Items, Part, Section
from mcgurk.support.wording import counted


def section(study: Analyses) -> Section | None:
    if study.fit is None:
        return None
    parts: list[Part] = [
        " ".join([*_least_squares(study.fit), *_checks(study)]),
        Items([reference.text for reference in (PAPER_2015, PAPER_2024, FUZZY_LOGICAL)]),
    ]
    return Section("methods", "Methods", parts)


def _least_squares(fit: Fit) -> list[str]:
    fixed = sum(name in fit.calibration for name in fit.data.stimulus_ids)
    model = (
        "The noisy encoding of disparity model (Magnotti & Beauchamp, 2015) was fitted by minimising the squared error "
        "of the fusion rates, with no correction for mishearing."
    )
    if fit.calibration:
        return [
            model,
            f"A calibration fixed the disparities of {counted(fixed, 'stimulus', 'stimuli')}, and so the "
            "scale.",
        ]
    return [
        model,
        "T and D were bounded by 0 and 2, and σ by 0.001 and 1; the mean and SD of the disparities were "
        "held near those of the published start values, exp(1 − mean fusion) − 1.",
    ]


def _checks(study: Analyses) -> list[str]:
    sentences = []
    if study.fit_error:
        sentences.append(
            "The number of parameters is compared with that of the fuzzy logical model (Massaro, 1998)."
        )
    schemes = []
    if study.random_cell:
        schemes.append(f"one random cell per participant ({counted(study.random_cell.runs, 'run')})")
    if result := study.leave_one_out:
        without = f"each of {result.folds} folds of participants" if result.folds else "the participant"
        schemes.append(
            f"each cell in turn, with disparities fitted without {without} (Magnotti et al., 2024)"
        )
    if schemes:
        sentences.append(
            f"Prediction was tested by holding out {', and '.join(schemes)}. The baselines were each "
            "person's mean, each stimulus's mean and a model with shared noise."
        )
        if study.data.conditions:
            sentences.append(
                "A clip counted as one stimulus, and was held out in all its conditions at once."
            )
    if study.reduced_models:
        sentences.append(
            "Reduced models with one shared D, T or σ were compared with the full model by paired t-tests."
        )
    if study.consistency:
        shuffles = counted(study.consistency.summary["shuffles"].iloc[0], "shuffle")
        sentences.append(f"Rank consistency was tested against {shuffles} of the data.")
    if study.stepwise:
        sentences.append(
            "Predictors were chosen by backward stepwise regression on BIC, without interactions (Magnotti "
            "et al., 2024); their p-values are exploratory."
        )
    return sentences
