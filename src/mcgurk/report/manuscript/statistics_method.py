"""The tests and the model, as far as this study used them."""

from collections.abc import Iterator

from mcgurk.data.contrasts import LINEAR
from mcgurk.diagnostics.checks import DRAWS
from mcgurk.inference.comparison import Comparison
from mcgurk.model.constants import MEAN_THRESHOLD, POOLING_LEVEL, SD_THRESHOLD
from mcgurk.model.group_fit import GroupFit
from mcgurk.model.hierarchical_fit import HierarchicalFit
from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript.prose import Prose, without_zero
from mcgurk.support.version import VERSION
from mcgurk.support.wording import LEVEL, counted, fine_percent, joined

# What a cell of the design may have of its own.
_OWN = {
    "mean_threshold": "mean of T",
    "log_sd_threshold": "SD of T",
    "mean_log_noise": "mean of log σ",
    "log_sd_log_noise": "SD of log σ",
    "log_dispersion": "overdispersion",
    "log_lapse": "lapse rate",
    "logit_guessers": "share of participants who respond at chance",
}


def statistics(study: Analyses, prose: Prose) -> list[str]:
    comparison = study.comparison
    paragraphs = [
        _tests(comparison, prose) if comparison else (),
        _model(study, prose) if study.reports_a_model else (),
        _mishearing(study, prose),
        [
            *_exploration(study, prose),
            *_checks(study),
            f"The analyses were run in mcgurk (Version {VERSION}).",
        ],
    ]
    return [text for sentences in paragraphs if (text := " ".join(sentences))]


def _tests(result: Comparison, prose: Prose) -> Iterator[str]:
    effects = result.effects
    rates = f"Each participant's rate of {prose.counted} responses was averaged over stimuli"
    if effects.empty:
        yield f"{rates}. No difference could be tested."
        return
    kinds = [(result.by, "between"), (result.conditions, "within")]
    factors = [f"{prose.variables(names)} ({kind} participants)" for names, kind in kinds if names]
    predictors = joined(factors) if factors else prose.variables(result.covariates)
    yield f"{rates}, and analysed by {predictors} in a linear model."
    if "auditory" in set(effects["parameter"]):
        yield "The rates of auditory, visual and other responses were analysed in the same way."
    if result.covariates and factors:
        slopes = ", with a slope in each condition" if result.conditions else ""
        yield f"The model was adjusted for {prose.variables(result.covariates)}{slopes}."
        yield "Means are given at the covariates' means."
    if len(result.covariates) > 1:
        yield "The tests of the covariates were not corrected for their number."
    if result.on_common_stimuli:
        yield "Since the stimuli differed across the design, the model described below put the rates on a common set."
    yield (
        "Standard errors were robust and clustered by participant, with Welch–Satterthwaite degrees of freedom"
        + (
            " and a correction for leverage."
            if result.covariates
            else "; for two means this is Welch's or the paired t test."
        )
    )
    if len(result.by) + len(result.conditions) > 1:
        yield "Main effects weighed the levels of the other factors equally."
    if (effects["level"] == LINEAR).any():
        yield "Numeric levels were also tested for linear and quadratic trends."
    several = set(effects["term"][effects.duplicated(["term", "parameter"])]) & set(result.overall["term"])
    repeated = {term for term in several if set(term.split(":")) & set(result.conditions)}
    if several - repeated:
        yield "Omnibus tests between participants were Johansen's (for one factor, Welch's analysis of variance)."
    if repeated:
        yield "Omnibus tests with repeated measures used Box's approximation (for one group, Greenhouse and Geisser's)."
    if several or result.needs_simple_effects:
        yield "Holm's correction was applied across the contrasts of each effect."
    yield (
        f"Tests were two-sided, with α = {without_zero(str(LEVEL))}. The effect size d is the effect divided by the "
        "standard deviation between participants, pooled over the means compared"
        + (", and partial η² was derived from F." if several else ".")
    )


def _model(study: Analyses, prose: Prose) -> Iterator[str]:
    yield (
        "We fitted the noisy encoding of disparity model (Magnotti & Beauchamp, 2015), in which the probability of a "
        f"{prose.counted} response is Φ((T − D) / σ), where T is a participant's disparity threshold, σ their sensory "
        "noise and D the disparity of the stimulus."
    )
    fit = study.scores.fit
    if fit is None:
        yield "T varied normally across participants, and the distribution of σ was held equal."
        return
    if not isinstance(fit, HierarchicalFit):
        yield "It was fitted by minimising the squared error of the rates."
        if fit.calibration:
            yield "Disparities from an earlier calibration set the scale."
        return
    of_groups = study.comparison.fit if study.comparison else None
    repeated = fit.counts.trials.max() > 1
    counts = "counts were beta-binomial" if repeated else "responses were Bernoulli trials"
    yield f"T and log σ were bivariate normal across participants, and {counts}."
    if study.population_given and not of_groups:
        yield "The population and the known disparities were taken from an earlier calibration, which sets the scale."
    else:
        yield "The parameters maximised the marginal likelihood under weak priors, with adaptive quadrature."
        if of_groups and study.comparison:
            yield from _of_groups(of_groups, study.comparison, repeated=repeated)
        elif fit.shared.lapses:
            yield f"The data called for lapses, with {fine_percent(fit.shared.lapse)} of responses given at random."
        else:
            yield "A lapse rate was tried, and left out because the data did not show one."
        whose = (
            "the reference cell's mean threshold" if of_groups and of_groups.factors else "the mean threshold"
        )
        yield (
            "Disparities from an earlier calibration set the scale."
            if fit.calibration
            else f"The scale was set by fixing {whose} at {MEAN_THRESHOLD} and the SD of thresholds at {SD_THRESHOLD}."
        )
    blind = ", under one population for the whole sample" if of_groups else ""
    yield f"Participants' estimates are posterior means (for σ, geometric means){blind}."


def _of_groups(fit: GroupFit, comparison: Comparison, *, repeated: bool) -> Iterator[str]:
    if len(fit.cells) > 1:
        own = [words for name, words in _OWN.items() if len(fit.parameters.get(name, ())) >= len(fit.cells)]
        if not repeated:  # single trials cannot show it
            own = [words for words in own if words != _OWN["log_dispersion"]]
        yield f"The cells of the design shared the disparities, and each had its own {joined(own)}."
        level = without_zero(str(POOLING_LEVEL))
        if fit.shares_spread:
            yield f"The SD of T was pooled, since a preliminary test gave no sign that it differed (p ≥ {level})."
        elif not comparison.on_common_stimuli:
            yield f"The SD of T was not pooled, since a preliminary test suggested that it differed (p < {level})."
    else:
        yield "The model included a lapse rate."
    if not fit.shows_noise:
        yield "The stimuli could not separate noise from threshold, so the distribution of σ was held equal."
    if comparison.conditions:
        yield "Each participant had their own parameters in each condition."
    subject = "T and log σ were" if fit.shows_noise else "T was"
    yield f"{subject} tested with the same contrasts and clustered standard errors."


def _mishearing(study: Analyses, prose: Prose) -> Iterator[str]:
    fit = study.scores.fit
    if isinstance(fit, HierarchicalFit) and fit.misheard is not None:
        own = study.comparison and study.comparison.fit and study.comparison.by
        yield (
            f"The model was corrected for mishearing: the probability of a {prose.counted} response was "
            "m + (1 − m) Φ((T − D) / σ), where m is the participant's rate of such responses to the same sound in "
            f"auditory-only trials, shrunk towards the mean of {'their own group' if own else 'the sample'}. Observed "
            "rates and their tests were not corrected."
        )
    elif study.senses and study.senses.means["mishearing"].notna().any():
        yield "No result was corrected for mishearing."
    elif fit:
        yield "No correction for mishearing could be made, since no auditory-only trials of these sounds were analysed."


def _exploration(study: Analyses, prose: Prose) -> Iterator[str]:
    tests = study.exploratory_tests
    if len(tests):
        names = prose.variables(tests["variable"].unique().tolist())
        yield (
            f"In an exploratory model, the participants' parameters were regressed on {names}, with "
            f"Holm's correction across the {counted(len(tests), 'test')}."
        )


def _checks(study: Analyses) -> Iterator[str]:
    if study.groups and len(study.groups.invariance):
        yield "Whether each stimulus behaved alike in the groups was checked by score tests with Holm's correction."
    if study.checks:
        pooled = ", pooled over the design," if study.comparison else ""
        yield f"The fit of the model{pooled} was checked against {DRAWS} posterior predictive simulations."
    if study.reliability:
        yield "Reliability was the variance of the posterior means, divided by that plus the mean posterior variance."
