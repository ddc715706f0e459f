"""A simulated clinical study: patients mishear 'ba' on 30% of trials, and the accuracy rule removes 7 of their 12."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import norm

import mcgurk


def clinical_trials():
    rng = np.random.default_rng(0)
    rows = []
    for number in range(24):
        is_patient = number >= 12
        person = f"p{number}", "patient" if is_patient else "control"
        misheard = 3 if is_patient else 0
        threshold = rng.normal(0.7, 0.4)
        for clip, disparity in enumerate([0.2, 0.6, 1.0, 1.4]):
            fused = misheard / 10 + (1 - misheard / 10) * norm.cdf(threshold, disparity, 0.4)
            rest = [0.4, 0.5, 0.1] if is_patient else [0.85, 0.1, 0.05]
            answers = rng.choice(["da", "ba", "ga", "ma"], 10, p=[fused, *np.multiply(rest, 1 - fused)])
            rows += [(*person, f"clip{clip}", "ba", "ga", answer) for answer in answers]
        for stimulus, auditory, visual, errors in [
            ("both", "ba", "ba", 2 if number >= 17 else 0),
            ("sound", "ba", "", misheard),
            ("face", "", "ga", 2 if is_patient else 5),
        ]:
            answers = ["da"] * errors + [auditory or visual] * (10 - errors)
            rows += [(*person, stimulus, auditory, visual, answer) for answer in answers]
    return pd.DataFrame(rows, columns=["participant", "group", "stimulus", "auditory", "visual", "response"])


def clinical_study(**options):
    return replace(mcgurk.read(clinical_trials(), **options), simulated=True)
