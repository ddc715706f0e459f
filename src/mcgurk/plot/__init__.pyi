from .answers import answer_shares, design_answers
from .check_plots import rate_spread, reliabilities
from .design_plots import design_means
from .effect_plots import condition_disparities, covariate_sizes
from .error_plots import error_reduction, held_out_error
from .group_plots import group_curves, group_differences, group_encoding
from .histograms import noises, thresholds
from .interval_plots import disparity_intervals, noise_intervals, threshold_intervals
from .maps import fusion_map, residual_map
from .means import participant_means, stimulus_means
from .observers import encoding, fusion_curve, gaussians
from .planning import power_curve, power_figure
from .scatter import (
    noise_against_fusion,
    noise_against_variability,
    predictor,
    two_studies,
)
from .sense_plots import sense_means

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
