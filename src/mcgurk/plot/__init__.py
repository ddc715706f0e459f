"""The figures of the report. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from mcgurk.plot.answers import answer_shares, design_answers
from mcgurk.plot.check_plots import rate_spread, reliabilities
from mcgurk.plot.design_plots import design_means
from mcgurk.plot.effect_plots import condition_disparities, covariate_sizes
from mcgurk.plot.error_plots import error_reduction, held_out_error
from mcgurk.plot.group_plots import group_curves, group_differences, group_encoding
from mcgurk.plot.histograms import noises, thresholds
from mcgurk.plot.interval_plots import disparity_intervals, noise_intervals, threshold_intervals
from mcgurk.plot.maps import fusion_map, residual_map
from mcgurk.plot.means import participant_means, stimulus_means
from mcgurk.plot.observers import encoding, fusion_curve, gaussians
from mcgurk.plot.planning import power_curve, power_figure
from mcgurk.plot.scatter import (
    noise_against_fusion,
    noise_against_variability,
    predictor,
    two_studies,
)
from mcgurk.plot.sense_plots import sense_means

__all__ = [
    "answer_shares",
    "condition_disparities",
    "covariate_sizes",
    "design_answers",
    "design_means",
    "disparity_intervals",
    "encoding",
    "error_reduction",
    "fusion_curve",
    "fusion_map",
    "gaussians",
    "group_curves",
    "group_differences",
    "group_encoding",
    "held_out_error",
    "noise_against_fusion",
    "noise_against_variability",
    "noise_intervals",
    "noises",
    "participant_means",
    "power_curve",
    "power_figure",
    "predictor",
    "rate_spread",
    "reliabilities",
    "residual_map",
    "sense_means",
    "stimulus_means",
    "threshold_intervals",
    "thresholds",
    "two_studies",
]
