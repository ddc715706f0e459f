"""Random draws from the model: the one simulator behind examples, checks, planning and validation."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mcgurk.model.equation import fusion_matrix, with_lapses, with_mishearing
from mcgurk.model.hierarchical.normals import Normals
from mcgurk.support.arrays import Array
from mcgurk.support.errors import OptionError

_LEAST_SD = 1e-9  # stands in for none, which has no logarithm
_LEAST_RATE = 1e-12  # a beta distribution cannot have a mean of 0 or 1
_MOST_LOG_NOISE_SD = 5
_MOST_TRIALS_ONE_BY_ONE = 30


@dataclass(frozen=True)
class Population:
    """Stimuli, and the people to simulate on them. Threshold and log noise are bivariate normal.

    Parameters
    ----------
    disparities : mapping
        Stimulus to disparity.
    threshold_mean, threshold_sd : float, default 0.7 and 0.4
        Of people's thresholds.
    noise_median, log_noise_sd : float, default 0.3 and 0.6
        Of people's noise.
    correlation : float, default 0
        Of threshold with log noise.
    dispersion : float, default 0
        θ: a person's own rate on a stimulus is Beta(μ / θ, (1 − μ) / θ) around the model's μ.
    lapse : float, default 0
        The share of trials that are answered at random.
    mishearing : float, default 0
        The mean rate of fusion answers to the sound alone, in a simulated study that is given no other.

    Examples
    --------
    >>> people = mcgurk.Population({"strong": 0.3, "weak": 1.1}, dispersion=0.25)
    >>> study = mcgurk.simulate(people, people=40)
    """

    disparities: Mapping[str, float]
    threshold_mean: float = 0.7
    threshold_sd: float = 0.4
    noise_median: float = 0.3
    log_noise_sd: float = 0.6
    correlation: float = 0.0
    dispersion: float = 0.0
    lapse: float = 0.0
    mishearing: float = 0.0

    def __post_init__(self) -> None:
        # Stimuli that are numbered have their numbers as names, as in a Dataset.
        object.__setattr__(self, "disparities", {str(name): each for name, each in self.disparities.items()})
        rules = {
            "disparities": len(self.disparities) > 0 and np.isfinite(list(self.disparities.values())).all(),
            "threshold_mean": np.isfinite(self.threshold_mean),
            "threshold_sd": 0 <= self.threshold_sd < np.inf,
            "noise_median": 0 < self.noise_median < np.inf,
            "log_noise_sd": 0 <= self.log_noise_sd <= _MOST_LOG_NOISE_SD,
            "correlation": -1 < self.correlation < 1,
            "dispersion": 0 <= self.dispersion < np.inf,
            "lapse": 0 <= self.lapse < 1,
            "mishearing": 0 <= self.mishearing <= 1,
        }
        for name, holds in rules.items():
            if not holds:
                raise OptionError(f"A population cannot have {name} = {getattr(self, name)}.", name)

    def mean_fusion(
        self, threshold_shift: Array, log_noise_shift: Array, misheard: Array | None = None
    ) -> Array:
        """Gives the average fusion of people like these, with their means moved.

        Parameters
        ----------
        threshold_shift, log_noise_shift : ndarray
            Pairs of shifts, as two arrays of one length.
        misheard : ndarray, optional
            With each pair, the mean rate of fusion answers to the sound alone.

        Returns
        -------
        ndarray
            Shifts × stimuli.

        Examples
        --------
        >>> mcgurk.Population({"clip": 0.7}).mean_fusion(np.zeros(1), np.zeros(1)).round(2)
        array([[0.5]])
        """
        columns = np.broadcast_arrays(
            self.threshold_mean + threshold_shift[:, None],
            np.log(self.noise_median) + log_noise_shift[:, None],
            np.log(max(self.threshold_sd, _LEAST_SD)),
            np.log(max(self.log_noise_sd, _LEAST_SD)),
            np.arctanh(self.correlation),
        )
        disparity = np.array(list(self.disparities.values()), dtype=float)
        means = Normals(*columns).mean_fusion(disparity)
        return with_lapses(
            with_mishearing(means, None if misheard is None else misheard[:, None]), self.lapse
        )

    def people_at(self, first: Array, second: Array) -> tuple[Array, Array]:
        """Turns independent standard normal scores into people.

        Parameters
        ----------
        first, second : ndarray
            Two scores for each person.

        Returns
        -------
        threshold, noise : ndarray

        Examples
        --------
        >>> mcgurk.Population({"clip": 0.7}).people_at(np.zeros(1), np.zeros(1))
        (array([0.7]), array([0.3]))
        """
        mixed = self.correlation * first + np.sqrt(1 - self.correlation**2) * second
        threshold = self.threshold_mean + self.threshold_sd * first
        return threshold, self.noise_median * np.exp(self.log_noise_sd * mixed)


def draw_people(population: Population, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    return population.people_at(*rng.standard_normal((2, count)))


def draw_rates(
    population: Population,
    threshold: Array,
    noise: Array,
    disparity: Array,
    rng: np.random.Generator,
    misheard: Array | None = None,
) -> Array:
    """Each person's own long-run rate on each stimulus. As in the likelihood: mishearing, dispersion, then lapses."""
    probability = with_mishearing(fusion_matrix(threshold, noise, disparity), misheard)
    return _own_rates(population, probability, rng)


def draw_fusions(
    population: Population, probability: Array, trials: Array, rng: np.random.Generator
) -> Array:
    """Counts of fusions in whole numbers of `trials`, for those who need no long-run rates.

    `probability` allows for mishearing, but not for dispersion or lapses.
    """
    if trials.max() > _MOST_TRIALS_ONE_BY_ONE:
        return rng.binomial(trials.astype(int), _own_rates(population, probability, rng)).astype(float)
    # Pólya's urn gives the same beta-binomial, far faster: each fusion makes the next more likely.
    dispersion = population.dispersion
    chance, trials = probability.astype(np.float32), trials.astype(np.float32)
    fusions = np.zeros_like(chance)
    for trial in range(int(trials.max())):
        draw = rng.random(chance.shape, np.float32)
        draw *= 1 + trial * dispersion
        fusions += (draw < chance + dispersion * fusions) & (trial < trials)
    if not population.lapse:
        return fusions.astype(float)
    # Half the lapses happen to give the other answer.
    lost, gained = (
        rng.binomial(each.astype(int), population.lapse / 2) for each in (fusions, trials - fusions)
    )
    return fusions - lost + gained


def _own_rates(population: Population, probability: Array, rng: np.random.Generator) -> Array:
    rate = np.clip(probability, _LEAST_RATE, 1 - _LEAST_RATE)
    if population.dispersion > 0:
        rate = rng.beta(rate / population.dispersion, (1 - rate) / population.dispersion)
    return with_lapses(rate, population.lapse)
