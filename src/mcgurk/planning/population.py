"""Populations like those of the two papers."""

from scipy.special import ndtri

from mcgurk.sampling import Population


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
