"""The people and stimuli that simulations draw from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from mcgurk.errors import OptionError


@dataclass(frozen=True)
class Population:
    """Threshold and log noise are bivariate normal; a cell's rate is beta around the model's, with `dispersion`.

    A share `lapse` of trials is answered at random.
    """

    disparities: Mapping[str, float]
    threshold_mean: float = 0.7
    threshold_sd: float = 0.4
    noise_median: float = 0.3
    log_noise_sd: float = 0.6
    correlation: float = 0.0
    dispersion: float = 0.0
    lapse: float = 0.0

    def __post_init__(self) -> None:
        rules = {
            "disparities": len(self.disparities) > 0 and np.isfinite(list(self.disparities.values())).all(),
            "threshold_mean": np.isfinite(self.threshold_mean),
            "threshold_sd": 0 <= self.threshold_sd < np.inf,
            "noise_median": 0 < self.noise_median < np.inf,
            "log_noise_sd": 0 <= self.log_noise_sd <= 5,
            "correlation": -1 < self.correlation < 1,
            "dispersion": 0 <= self.dispersion < np.inf,
            "lapse": 0 <= self.lapse < 1,
        }
        for name, holds in rules.items():
            if not holds:
                raise OptionError(f"A population cannot have {name} = {getattr(self, name)}.", name)


def _disparities(published_means: list[float]) -> dict[str, float]:
    return {f"s{i}": float(0.7 - 0.54 * ndtri(mean)) for i, mean in enumerate(published_means, start=1)}


# Mean fusion of each stimulus, read off Figure 2A of the 2015 paper and Figure 3A of the 2024 paper.
_MEANS_2015 = [0.1664, 0.1728, 0.1958, 0.2539, 0.2849, 0.3227, 0.4167]
_MEANS_2015 += [0.4258, 0.4506, 0.4831, 0.4855, 0.5479, 0.5812, 0.8057]
_MEANS_2024 = [0.027, 0.043, 0.061, 0.064, 0.085, 0.09, 0.105, 0.106]
_MEANS_2024 += [0.129, 0.182, 0.188, 0.377, 0.448, 0.72, 0.781]

PAPER_LIKE = {
    "2015": Population(_disparities(_MEANS_2015), dispersion=0.9),
    "2024": Population(_disparities(_MEANS_2024), noise_median=0.25, dispersion=0.25),
}
