"""A methods paragraph to adapt, and what it takes to repeat the run."""

import platform
from importlib.metadata import version

from mcgurk.data.dataset import Dataset
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Code, Items, Part, Section
from mcgurk.report.sections import hierarchical_methods
from mcgurk.support.version import VERSION
from mcgurk.support.wording import counted

LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "pandas": "pandas", "Matplotlib": "matplotlib"}
REFERENCES = (
    "Magnotti, J. F., & Beauchamp, M. S. (2015). The noisy encoding of disparity model of the McGurk effect. "
    "Psychonomic Bulletin & Review, 22(3), 701–709. doi:10.3758/s13423-014-0722-2",
    "Magnotti, J. F., Lado, A., & Beauchamp, M. S. (2024). The noisy encoding of disparity model predicts "
    "perception of the McGurk effect in native Japanese speakers. Frontiers in Neuroscience. "
    "doi:10.3389/fnins.2024.1421713",
    "Massaro, D. W. (1998). Perceiving talking faces: From speech perception to a behavioral principle. "
    "MIT Press.",
)
_MODEL = (
    "We fitted the noisy encoding of disparity model (Magnotti & Beauchamp, 2015), P(fusion) = Φ((T − D) / σ), "
    "where T and σ are a participant's threshold and sensory noise and D is a stimulus's disparity. Untested "
    "cells were treated as missing."
)


def section(study: Analyses) -> Section:
    libraries = ", ".join(f"{name} {version(package)}" for name, package in LIBRARIES.items())
    software = (
        f"All analyses used mcgurk {VERSION} with seed {study.seed} (Python {platform.python_version()}, "
        f"{libraries})."
    )
    parts: list[Part] = [
        " ".join([*_data(study.data), _MODEL]),
        *hierarchical_methods.paragraphs(study),
        " ".join([*_least_squares(study), *_checks(study)]),
        software,
        "To repeat the analysis, run this where the input files are:",
        Code(study.command),
        Items(REFERENCES),
    ]
    return Section("methods", "Methods and references", parts)


def _data(data: Dataset) -> list[str]:
    people, stimuli = data.rates.shape
    sentences = [
        f"We analysed {'simulated ' * data.simulated}fusion rates of {counted(people, 'participant')} on "
        f"{counted(stimuli, 'stimulus', 'stimuli')}"
        + ("." if data.trials is None else f" ({counted(data.trials.sum(), 'trial')}).")
    ]
    if audit := data.audit:
        sentences.append(audit.scoring)
        if audit.excluded:
            reason = audit.accuracy.query("excluded")["reason"].iloc[0]
            sentences.append(f"We excluded {counted(len(audit.excluded), 'other participant')} for {reason}.")
    return sentences


def _least_squares(study: Analyses) -> list[str]:
    fit = study.fit
    fixed = sum(name in fit.calibration for name in fit.data.stimulus_ids)
    opening = (
        "For comparison with the original papers, the model was also"
        if study.hierarchical
        else "The model was"
    )
    model = f"{opening} fitted by minimising the squared error of the fusion rates."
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
    sentences = ["The number of parameters is compared with that of the fuzzy logical model (Massaro, 1998)."]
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
