"""The figures of both papers. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from mcgurk.report.plots.answers import answer_shares
from mcgurk.report.plots.errors import error_reduction, held_out_error
from mcgurk.report.plots.maps import fusion_map, residual_map
from mcgurk.report.plots.means import participant_means, stimulus_means
from mcgurk.report.plots.observers import encoding, fusion_curve, gaussians
from mcgurk.report.plots.parameters import noises, thresholds
from mcgurk.report.plots.scatter import (
    noise_against_fusion,
    noise_against_variability,
    predictor,
    two_studies,
)

__all__ = [
    "answer_shares",
    "encoding",
    "error_reduction",
    "fusion_curve",
    "fusion_map",
    "gaussians",
    "held_out_error",
    "noise_against_fusion",
    "noise_against_variability",
    "noises",
    "participant_means",
    "predictor",
    "residual_map",
    "stimulus_means",
    "thresholds",
    "two_studies",
]
