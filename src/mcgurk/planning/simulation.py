"""Simulated studies, with the true parameters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcgurk.dataset import Dataset, require_size
from mcgurk.errors import require_choice, require_count, require_seed
from mcgurk.planning.population import PAPER_LIKE
from mcgurk.results import Block, Result
from mcgurk.sampling import Population, draw_people, draw_rates

PAPER_PEOPLE = {"2015": 165, "2024": 80}


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """`participants` (participant, threshold, noise) and `stimuli` (stimulus, disparity) hold the truth."""

    data: Dataset
    participants: pd.DataFrame
    stimuli: pd.DataFrame

    def blocks(self) -> list[Block]:
        return [self.data.describe(), "True values", self.participants, self.stimuli]


def simulate(
    source: str | Population = "2015",
    *,
    people: int | None = None,
    stimuli: int | None = None,
    trials: int = 10,
    seed: int = 0,
) -> Simulation:
    """Draws a study. `stimuli` takes that many, evenly spread over the source's disparities.

    "2015" with its own 14 stimuli has that paper's incomplete design.
    """
    require_seed(seed)
    if isinstance(source, str):
        require_choice("source", source, PAPER_LIKE)
    population = PAPER_LIKE[source] if isinstance(source, str) else source
    people = PAPER_PEOPLE.get(source if isinstance(source, str) else "", 80) if people is None else people
    require_count("people", people, 1, 100_000)
    names, disparity = list(population.disparities), np.array(list(population.disparities.values()))
    if stimuli is not None and stimuli != len(names):
        names = [f"s{i}" for i in range(1, stimuli + 1)]
        disparity = np.quantile(disparity, np.linspace(1, 0, stimuli))
    require_size(people, len(names))
    rng = np.random.default_rng(seed)
    threshold, noise = draw_people(population, people, rng)
    planned = np.full((people, len(names)), trials)
    if source == "2015" and len(names) == 14:
        planned[round(people * 66 / 165) :, [1, 4, 6, 7]] = 0
        planned[round(people * 88 / 165) :, 5] = 0
    fused = rng.binomial(planned, draw_rates(population, threshold, noise, disparity, rng))
    ids = [f"p{i}" for i in range(1, people + 1)]
    data = Dataset.from_matrix(
        fused / trials, planned, participant_ids=ids, stimulus_ids=names, simulated=True
    )
    return Simulation(
        data,
        pd.DataFrame({"participant": ids, "threshold": threshold, "noise": noise}),
        pd.DataFrame({"stimulus": names, "disparity": disparity}),
    )
