"""The hierarchical model and its tests, as a methods section would describe them."""

from mcgurk.diagnostics.checks import DRAWS
from mcgurk.inference.reliability import SPLITS
from mcgurk.model.constants import LAPSE_EVIDENCE, MEAN_THRESHOLD, SD_THRESHOLD
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.report.analyses import Analyses
from mcgurk.support.wording import counted, fine_percent, quoted


def paragraphs(study: Analyses) -> list[str]:
    fit = study.hierarchical
    if fit is None:
        return []
    return [" ".join(_model(fit, given=study.population_given)), " ".join([*_tests(study), *_checks(study)])]


def _model(fit: HierarchicalFit, *, given: bool) -> list[str]:
    cells = (
        "Each participant's count of fusions on each stimulus was beta-binomial around the model's probability, "
        "with one dispersion for all cells."
        if given or fit.counts.trials.max() > 1
        else "With one trial in each cell, answers were Bernoulli around the model's probability."
    )
    lapses = f"A lapse rate ({fine_percent(fit.shared.lapse)} of answers given at random)"
    if given:
        estimation = [
            "The population, the dispersion and the known disparities were taken from a hierarchical calibration, "
            "which sets the scale; each posterior was computed by adaptive quadrature.",
            f"{lapses} came from the calibration too." * fit.shared.lapses,
        ]
    else:
        estimation = [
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
    return [
        "Estimates, intervals and tests come from a hierarchical version of the model, in which T and log σ are "
        "bivariate normal across participants.",
        cells,
        *filter(None, estimation),
        "Participants' estimates are posterior means (for σ, geometric), with central 95% intervals widened for "
        "the uncertainty of the shared parameters; those parameters have Wald intervals."
        + " Thresholds were skewed (by a score test), so these also allow for doubt about the scale."
        * fit.skewed,
    ]


def _tests(study: Analyses) -> list[str]:
    sentences = []
    if groups := study.groups:
        adjusted = f", adjusted for {quoted(groups.covariates)}," if groups.covariates else ""
        sentences += [
            f"The groups of '{groups.by}' were compared{adjusted} in one such model with shared disparities, in "
            "which each group had its own means and SDs of T and log σ.",
            "Pairwise p-values were corrected by Holm's method, beside an overall F-test."
            * (len(groups.groups) > 2),
            "Whether each stimulus behaved alike in the groups was checked by score tests with Holm's correction."
            * bool(len(groups.invariance)),
        ]
    if covariates := study.covariates:
        names = quoted(covariates.effects["variable"].unique().tolist())
        sentences.append(
            f"Effects of {names} were estimated jointly, as linear terms in the means of T and log σ."
        )
    if sentences:
        sentences.append(
            "Differences and effects were tested by t-tests with robust (sandwich) standard errors, corrected for "
            "leverage, and Satterthwaite's degrees of freedom. Thresholds were tested relative to the combined "
            "spread of thresholds and noise, so that doubt about the scale's unit enters their intervals only. "
            "Effect sizes are in SDs between participants."
        )
    if conditions := study.conditions:
        sentences.append(
            f"Each stimulus had a disparity at each level of '{conditions.condition}'. The mean shift between two "
            "levels was estimated with a separate spread of thresholds in each, and tested by a t-test with "
            "robust standard errors clustered by participant"
            + (", with Holm's correction." if len(conditions.effects) > 1 else ".")
        )
    return list(filter(None, sentences))


def _checks(study: Analyses) -> list[str]:
    sentences = []
    if result := study.reliability:
        halves = (
            f", and was also found from up to {SPLITS} splits of the stimuli into matched halves, stepped up by a "
            "Spearman–Brown factor found by simulation"
        )
        sentences.append(
            "Reliability was the variance of the posterior means over that plus the mean posterior variance"
            f"{halves * ('stimulus halves' in set(result.estimates['method']))}."
        )
    if study.checks:
        sentences.append(f"Fit was checked against {DRAWS} posterior predictive simulations.")
    if held_out := study.hierarchical_random_cell:
        sentences.append(
            "The model was compared with least squares on the same held-out cells, one at random for each "
            f"participant ({counted(held_out.runs, 'run')})."
        )
    return sentences
