"""Each person's curve as two short SVG paths, since a figure each would take minutes for a large study."""

from typing import NamedTuple

import numpy as np

from mcgurk.inference.scores import PersonScores
from mcgurk.plot.observers import curve_points, disparity_span
from mcgurk.support.arrays import Array

WIDTH = 400
HEIGHT = 200


class Card(NamedTuple):
    participant: str
    flags: str
    measured: bool
    curve: str
    dots: str


def cards(scores: PersonScores, most: int) -> list[Card]:
    fit = scores.fit
    assert fit is not None
    low, high = disparity_span(fit)

    def across(disparity: Array) -> list:
        return np.rint(WIDTH * (high - disparity) / (high - low)).astype(int).tolist()

    def down(rate: Array) -> list:
        return np.rint(HEIGHT * (1 - np.nan_to_num(rate[:most], nan=2))).astype(int).tolist()

    x, y = curve_points(fit, 21)
    curves = [
        "M" + " ".join(f"{a} {b}" for a, b in dict.fromkeys(zip(xs, ys, strict=True)))
        for xs, ys in zip(across(x[:most]), down(y), strict=True)
    ]
    # A line of no length with round ends is a dot. Unseen cells were sent above the top edge.
    stimuli = across(fit.disparity)
    dots = [
        "".join(f"M{a} {b}h0" for a, b in zip(stimuli, row, strict=True) if b >= 0)
        for row in down(fit.data.rates)
    ]
    measured = fit.threshold_measured & (fit.noise_measured | ("noise" not in scores.parameters))
    flags = scores.participants["flags"].tolist()
    rows = zip(fit.data.participant_ids, flags, measured.tolist(), curves, dots, strict=False)
    return [Card(*row) for row in rows]
