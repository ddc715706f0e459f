"""A methods paragraph to adapt, and what it takes to repeat the run."""

import platform
from importlib.metadata import version

from mcgurk.data.contrasts import LINEAR
from mcgurk.diagnostics.checks import DRAWS
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.reliability import SPLITS
from mcgurk.model.constants import LAPSE_EVIDENCE, MEAN_THRESHOLD, POOLING_LEVEL, SD_THRESHOLD
from mcgurk.model.fitted import Fit
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.report.analyses import Analyses
from mcgurk.report.parts import Code, Items, Part, Section
from mcgurk.report.sections.exclusion_counts import by_group_clause, losses_of
from mcgurk.support.version import VERSION
from mcgurk.support.wording import counted, fine_percent, joined, quoted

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
_MISHEARING = (
    "Mishearing was allowed for by P(fusion answer) = m + (1 − m) Φ((T − D) / σ), where m is a participant's rate of "
    "fusion answers to the stimulus's sound alone, less lapses. It came from trials of the same condition where there "
    "were any, and was shrunk towards the mean by a fitted beta distribution."
)


def section(study: Analyses) -> Section:
    libraries = ", ".join(f"{name} {version(package)}" for name, package in LIBRARIES.items())
    software = (
        f"All analyses used mcgurk {VERSION} with seed {study.seed} (Python {platform.python_version()}, "
        f"{libraries})."
    )
    comparison = study.comparison
    modelled = study.fit or study.covariates or (comparison and comparison.fit)
    paragraphs = [
        [*_data(study), *([_MODEL] if modelled else [])],
        _senses(study),
        _hierarchical(study.hierarchical, given=study.population_given) if study.hierarchical else [],
        _comparison(comparison) if comparison else [],
        _model_of_comparison(study, comparison.fit) if comparison and comparison.fit else [],
        [*_covariates(study), *_hierarchical_checks(study)],
        [*(_least_squares(study, study.fit) if study.fit else []), *_checks(study)],
    ]
    parts: list[Part] = [
        *(" ".join(sentences) for sentences in paragraphs),
        software,
        "To repeat the analysis, run this where the input files are:",
        Code(study.command),
        Items(REFERENCES if study.fit else REFERENCES[:1]),
    ]
    return Section("methods", "Methods and references", parts)


def _data(study: Analyses) -> list[str]:
    data = study.data
    people, stimuli = data.rates.shape
    sentences = [
        f"We analysed {'simulated ' if data.simulated else ''}fusion rates of {counted(people, 'participant')} on "
        f"{counted(stimuli, 'stimulus', 'stimuli')}"
        + ("." if data.trials is None else f" ({counted(data.trials.sum(), 'trial')}).")
    ]
    if audit := data.audit:
        sentences.append(audit.scoring)
        if audit.excluded:
            reason = audit.accuracy.query("excluded")["reason"].iloc[0]
            others = counted(len(audit.excluded), "other participant")
            sentences.append(f"We excluded {others} for {reason}{by_group_clause(losses_of(study))}.")
    if study.comparison and study.comparison.with_everyone:
        sentences.append(
            "Since the groups' losses were uneven, we repeated the comparison with nobody excluded."
        )
    return sentences


def _senses(study: Analyses) -> list[str]:
    if study.senses is None:
        return []
    sentences = [
        "Answers on unisensory trials are given as means over participants, with Student's 95% intervals, widened to "
        "Wilson's for the pooled trials where those were wider."
    ]
    if study.corrected_for_mishearing:
        sentences.append(
            "The hierarchical estimates were corrected for mishearing; observed rates and their tests were not"
            + (", nor was least squares." if study.fit else ".")
        )
    elif study.senses.means["mishearing"].notna().any():
        sentences.append("No result was corrected for mishearing.")
    return sentences


def _hierarchical(fit: HierarchicalFit, *, given: bool) -> list[str]:
    pooled = ", with their answers added up over the conditions," if fit.data.conditions else ""
    sentences = [
        f"Each participant's values{pooled} come from a hierarchical version of the model, in which T and log σ are "
        "bivariate normal across participants.",
        "Each participant's count of fusions on each stimulus was beta-binomial around the model's probability, "
        "with one dispersion for all cells."
        if given or fit.counts.trials.max() > 1
        else "With one trial in each cell, answers were Bernoulli around the model's probability.",
    ]
    lapses = f"A lapse rate ({fine_percent(fit.shared.lapse)} of answers given at random)"
    if given:
        sentences.append(
            "The population, the dispersion and the known disparities were taken from a hierarchical calibration, "
            "which sets the scale; each posterior was computed by adaptive quadrature."
        )
        if fit.shared.lapses:
            sentences.append(f"{lapses} came from the calibration too.")
    else:
        sentences += [
            f"The {'unknown disparities' if fit.calibration else 'disparities'} and the population's parameters "
            "maximised the marginal likelihood under weak normal priors (on the log scale for SDs, noise and "
            "dispersion), with each participant integrated out by adaptive quadrature.",
            f"{lapses} was included because it raised the log-likelihood by more than {LAPSE_EVIDENCE}."
            if fit.shared.lapses
            else "A lapse rate was tried, and left out because the data did not show one.",
            "The calibration's disparities set the scale."
            if fit.calibration
            else f"The scale was set by fixing the mean of the thresholds at {MEAN_THRESHOLD} and their SD at "
            f"{SD_THRESHOLD}.",
        ]
    sentences.append(
        "Participants' estimates are posterior means (for σ, geometric), with central 95% intervals widened for "
        "the uncertainty of the shared parameters; those parameters have Wald intervals."
    )
    if fit.misheard is not None:
        sentences.append(_MISHEARING)
    if fit.skewed:
        sentences.append(
            "Thresholds were skewed (by a score test), so these also allow for doubt about the scale."
        )
    return sentences


def _comparison(result: Comparison) -> list[str]:
    effects = result.effects
    if effects.empty:
        return ["No difference was tested; the means are of participants' mean shares of the answers."]
    factors = [
        f"{quoted(names)} ({kind} participants)"
        for names, kind in [(result.by, "between"), (result.conditions, "within")]
        if names
    ]
    crossed = len(result.by) + len(result.conditions) > 1
    sentences = [
        f"Participants' mean shares of the answers were analysed by {joined(factors or ['their covariates'])} in a "
        "linear model with a mean for each cell of the design.",
        "Contrasts were tested by t-tests with robust (sandwich) standard errors clustered by participant, and "
        "Welch–Satterthwaite degrees of freedom.",
    ]
    if crossed:
        sentences.append("Main effects weigh the other factors' levels equally.")
    if result.covariates:
        slopes = ", with a slope in each condition" if result.conditions else ""
        sentences.append(
            f"The model was adjusted for {quoted(result.covariates)}{slopes}, and its standard errors for leverage; "
            "means are given at the covariates' means."
        )
    if result.on_common_stimuli:
        sentences.append(
            "Since the cells saw different stimuli, the fitted model put fusion on all the stimuli."
        )
    if (effects["level"] == LINEAR).any():
        sentences.append(
            "Numeric levels were compared with the reference, and tested for linear and quadratic trends."
        )
    several = set(effects["term"][effects.duplicated(["term", "parameter"])]) & set(result.overall["term"])
    repeated = {term for term in several if set(term.split(":")) & set(result.conditions)}
    if several - repeated:
        sentences.append(
            "Overall tests between participants were Johansen's (for one factor, Welch's ANOVA)."
        )
    if repeated:
        sentences.append(
            "Overall tests that involve a condition used Box's approximation (for one group, Greenhouse and "
            "Geisser's)."
        )
    if several or result.needs_simple_effects:
        sentences.append("Holm's correction was applied over each term's contrasts of one measure.")
    return sentences


def _model_of_comparison(study: Analyses, fit: GroupFit) -> list[str]:
    parameters = {
        "mean_threshold": "mean of T",
        "log_sd_threshold": "SD of T",
        "mean_log_noise": "mean of log σ",
        "log_sd_log_noise": "SD of log σ",
        "log_dispersion": "dispersion",
        "log_lapse": "lapse rate",
        "logit_guessers": "share of people who answer by chance",
    }
    own = [words for name, words in parameters.items() if len(fit.parameters.get(name, ())) >= len(fit.cells)]
    disparities = "disparities from the calibration" if fit.calibration else "shared disparities"
    sentences = [
        f"To explain the answers, a hierarchical model with {disparities} and beta-binomial counts was fitted by "
        f"marginal likelihood under weak priors. Each cell of the design had its own {joined(own)}."
    ]
    if fit.shares_spread:
        sentences.append(
            f"The SD of T was pooled, since the data gave no hint that it differed (p ≥ {POOLING_LEVEL})."
        )
    elif study.comparison and study.comparison.on_common_stimuli:
        sentences.append("The SD of T was not pooled, since the cells saw different stimuli.")
    elif len(fit.cells) > 1:
        sentences.append(
            f"The SD of T was not pooled, since there was a hint that it differed (p < {POOLING_LEVEL})."
        )
    if parameters["log_lapse"] not in own:
        sentences.append(
            "With one stimulus for each participant, the cells shared the dispersion and the lapse rate."
        )
    if fit.misheard is not None:
        explained = study.hierarchical and study.hierarchical.misheard is not None
        in_place = ", in place of a share of people who answer by chance" if fit.shows_noise else ""
        sentences.append(
            f"It allowed for mishearing in the same way{in_place}." if explained else _MISHEARING
        )
        if any(not factor.within for factor in fit.factors):
            sentences.append("Here m was shrunk towards the mean of the participant's own group.")
    if not fit.shows_noise:
        sentences.append(
            "The stimuli could not tell noise from threshold, so σ was held equal and not tested."
        )
    if any(factor.within for factor in fit.factors):
        sentences.append(
            "Each participant was integrated out separately in each condition, and the clustering allows for the "
            "correlation between their conditions."
        )
    sentences.append(
        f"{'T and log σ were' if fit.shows_noise else 'T was'} tested with the same contrasts and sandwich. "
        "Thresholds were tested relative to the combined spread of thresholds and noise, so that doubt about the "
        "scale's unit enters their intervals only."
    )
    if study.groups and len(study.groups.invariance):
        sentences.append(
            "Whether each stimulus behaved alike in the groups was checked by score tests with Holm's correction."
        )
    return sentences


def _covariates(study: Analyses) -> list[str]:
    if study.covariates is None or (effects := study.covariates.effects).empty:
        return []
    means = "means of T and log σ" if "noise" in set(effects["parameter"]) else "mean of T"
    corrected = any(note.code == "corrected_for_mishearing" for note in study.covariates.notes)
    return [
        f"In an exploratory hierarchical model, {quoted(effects['variable'].unique().tolist())} entered the {means} "
        "as linear terms, tested with sandwich standard errors corrected for leverage.",
        *(["It too allowed for mishearing."] if corrected else []),
    ]


def _hierarchical_checks(study: Analyses) -> list[str]:
    sentences = []
    if result := study.reliability:
        halves = (
            f", and was also found from up to {SPLITS} splits of the stimuli into matched halves, stepped up by a "
            "Spearman–Brown factor found by simulation"
        )
        sentences.append(
            "Reliability was the variance of the posterior means over that plus the mean posterior variance"
            f"{halves if 'stimulus halves' in set(result.estimates['method']) else ''}."
        )
    if study.checks:
        sentences.append(f"Fit was checked against {DRAWS} posterior predictive simulations.")
    if held_out := study.hierarchical_random_cell:
        sentences.append(
            "The model was compared with least squares on the same held-out cells, one at random for each "
            f"participant ({counted(held_out.runs, 'run')})."
        )
    return sentences


def _least_squares(study: Analyses, fit: Fit) -> list[str]:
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
