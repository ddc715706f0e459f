"""What a study's answers say about each term of its design: first whether they changed, and then why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from mcgurk.data.cells import ANSWERS
from mcgurk.data.contrasts import Contrast, Term, describe_place, simple_terms_of, terms_of
from mcgurk.data.design import StudyDesign
from mcgurk.model.calibration import Calibration
from mcgurk.model.group_model import GroupModel, estimate_groups
from mcgurk.scoring.rules import restated_by_fusion
from mcgurk.support.arrays import Array, Mask
from mcgurk.support.errors import McGurkError, NotEstimableError, OptionError
from mcgurk.support.sandwich import Coefficients, JointTest
from mcgurk.support.statistics import holm
from mcgurk.support.wording import LEVEL

SHARES = ("fusion", "auditory", "visual", "other")
# Without trial counts, rates are taken to move in steps of this size.
_USUAL_STEP = 0.1


class Effect(NamedTuple):
    """One contrast of one parameter. `within` is empty, except for a simple effect."""

    term: str
    within: str
    level: str
    reference: str
    parameter: str
    estimate: float
    low: float
    high: float
    se: float
    df: float
    p_value: float
    p_holm: float


class Overall(NamedTuple):
    """The test that a term has no effect at all on a parameter."""

    term: str
    parameter: str
    f: float
    df1: float
    df2: float
    p_value: float


@dataclass(frozen=True)
class Evidence:
    """Everything is computed on first use, so that a simulation pays only for the tests that it runs."""

    design: StudyDesign
    calibration: Calibration | None = None

    @cached_property
    def terms(self) -> list[Term]:
        return terms_of(self.design)

    @cached_property
    def simple_terms(self) -> list[Term]:
        return simple_terms_of(self.design)

    @cached_property
    def model_or_reason(self) -> GroupModel | McGurkError:
        try:
            return estimate_groups(self.design, self.calibration)
        except (NotEstimableError, OptionError) as error:
            if isinstance(error, OptionError) and error.option != "trials":
                raise
            return error

    @property
    def model(self) -> GroupModel | None:
        found = self.model_or_reason
        return found if isinstance(found, GroupModel) else None

    def require_model(self) -> GroupModel:
        if isinstance(found := self.model_or_reason, McGurkError):
            raise found
        return found

    @cached_property
    def with_everyone(self) -> "Evidence | None":
        """Of the same design with nobody excluded, where the exclusions call for that."""
        return None

    @property
    def on_common_stimuli(self) -> bool:
        """Whether the model has to put the cells' fusion on common stimuli, and can."""
        return bool(self.design.confounded) and self.model is not None

    @cached_property
    def observed(self) -> dict[str, Array]:
        """Each row's mean share of each kind of answer that the data tell apart."""
        design, cells = self.design, self.design.data.cells
        shares = {"fusion": design.row_means(cells.rate)}
        if cells.answers is not None and cells.trials is not None:
            shares |= {
                name: design.row_means(cells.answers[:, ANSWERS.index(name)] / cells.trials)
                for name in SHARES[1:]
            }
        return shares

    @property
    def shares(self) -> list[str]:
        return ["fusion"] if self.on_common_stimuli else list(self.observed)

    @property
    def parameters(self) -> list[str]:
        if self.model is None:
            return self.shares
        return [*self.shares, "threshold", *(["noise"] if self.model.shows_noise else [])]

    @property
    def quotable(self) -> list[str]:
        """Those of threshold and noise that a sentence may speak of: none if the model did not converge."""
        if self.model is None or not self.model.converged:
            return []
        return [parameter for parameter in self.parameters if parameter not in SHARES]

    @cached_property
    def _known(self) -> dict[str, Coefficients]:
        return {}

    def coefficients(self, parameter: str) -> Coefficients:
        if parameter not in self._known:
            found = (
                self._of_share(parameter)
                if parameter in SHARES
                else self.require_model().coefficients(parameter)
            )
            self._known[parameter] = found
        return self._known[parameter]

    def plain(self, share: str, added: Array | float = 0.0) -> Coefficients:
        """Of people's mean shares, whichever stimuli they saw."""
        trials = self.design.data.cells.trials
        step = _USUAL_STEP if trials is None else len(self.design.cell) / trials.sum()
        return self.design.sandwich.regress(self.observed[share] + added, step)

    def _of_share(self, share: str) -> Coefficients:
        if not self.on_common_stimuli:
            return self.plain(share)
        changes, of_changes = self.require_model().to_common_stimuli()
        found = self.plain(share, changes)
        return found._replace(influence=found.influence + of_changes.influence, held=of_changes.held)

    def means(self, weights: Array) -> dict[str, Array]:
        """For rows of weights on the cells: each share with _low and _high, and with _observed if it is adjusted."""
        design = self.design
        columns: dict[str, Array] = {}
        for share, observed in self.observed.items():
            tested = share in self.shares
            coefficients = self.coefficients(share) if tested else self.plain(share)
            found = design.sandwich.tests(coefficients, design.on_cells(weights))
            ends = np.clip([found.estimate, found.low, found.high], 0, 1)
            columns |= dict(zip([share, f"{share}_low", f"{share}_high"], ends, strict=True))
            if design.covariates or (tested and self.on_common_stimuli):
                columns[f"{share}_observed"] = weights @ design.cell_means(observed)
        return columns

    def total_sd(self, parameter: str) -> float:
        """Of threshold or log noise between the people of a cell, with the part that the covariates explain."""
        cells = len(self.design.cells)
        explained = self.design.matrix[:, cells:] @ self.coefficients(parameter).values[cells:]
        return float(np.hypot(self.require_model().spread(parameter), explained.std()))

    def reported_shares(self, term: Term) -> tuple[str, ...]:
        """Fusion always. Another share when it is reliable allowing for the three, and not just fusion's mirror."""
        occurring = [share for share in self.shares if self.observed[share].any()]
        if len(occurring) <= 2 and "fusion" in occurring:
            return ("fusion",)
        others = [
            share for share in occurring if share not in ("fusion", restated_by_fusion(self.design.data.rule))
        ]
        tests = {share: self.joint_test(term, share) for share in others}
        return (
            "fusion",
            *(share for share, test in tests.items() if test and test.p_value < LEVEL / len(others)),
        )

    def can_compare(self, term: Term) -> bool:
        return self.on_common_stimuli or not self.design.confounded.intersection(term.factors)

    def determined(self, parameter: str, contrasts: Array) -> Mask:
        """False for a contrast of threshold or noise that takes a cell or category whose answers never vary."""
        if parameter in SHARES:
            return np.ones(len(contrasts), bool)
        return np.abs(contrasts) @ self.require_model().unmeasured < 1e-12

    def joint_test(self, term: Term, parameter: str) -> JointTest | None:
        if (
            term.joint is None
            or not self.can_compare(term)
            or not self.determined(parameter, term.joint).all()
        ):
            return None
        repeated = any(self.design.factors[position].within for position in term.factors)
        return self.design.sandwich.joint_test(self.coefficients(parameter), term.joint, repeated=repeated)

    def overall(self, terms: Sequence[Term], effects: Sequence[Effect]) -> list[Overall]:
        """`effects` are those of the same terms. The test of a term with one contrast is among them already."""
        known = {
            (row.term, row.parameter): JointTest((row.estimate / row.se) ** 2, 1.0, row.df, row.p_value)
            for row in effects
        }
        rows = []
        for term, parameter in product(terms, self.parameters):
            is_single = term.joint is not None and len(term.joint) == 1
            test = known.get((term.name, parameter)) if is_single else self.joint_test(term, parameter)
            if test:
                rows.append(Overall(term.name, parameter, *test))
        return rows

    def effects(self, terms: Sequence[Term], only: Sequence[str] | None = None) -> list[Effect]:
        """Of all parameters, or `only` some.

        Holm's correction is over a term's contrasts of one parameter, for simple effects at all levels together.
        """
        families: dict[object, list[tuple[Term, Contrast]]] = defaultdict(list)
        for term in filter(self.can_compare, terms):
            for contrast in term.contrasts:
                families[term.name, *term.at, contrast.is_trend].append((term, contrast))
        if not families:
            return []
        chosen = list(chain(*families.values()))
        family = np.repeat(np.arange(len(families)), list(map(len, families.values())))
        contrasts = np.array([contrast.weights for _, contrast in chosen])
        labels = [
            (term.name, describe_place(self.design, term.at), contrast.level, contrast.reference)
            for term, contrast in chosen
        ]
        by_family: list[list[Effect]] = [[] for _ in families]
        for parameter in self.parameters:
            kept = np.flatnonzero(self.determined(parameter, contrasts))
            if not len(kept) or (only and parameter not in only):
                continue
            tests = self.design.sandwich.tests(self.coefficients(parameter), contrasts[kept])
            adjusted = tests.p_value.copy()
            for shared in np.flatnonzero(np.bincount(family[kept]) > 1):
                members = family[kept] == shared
                adjusted[members] = holm(tests.p_value[members])
            for position, numbers in zip(
                kept.tolist(), np.column_stack([*tests, adjusted]).tolist(), strict=True
            ):
                by_family[family[position]].append(Effect(*labels[position], parameter, *numbers))
        return list(chain(*by_family))

    def from_equal_shifts(self, term: Term) -> Array:
        """Each cell's mean fusion if thresholds had no such interaction, and nothing else differed between cells."""
        assert term.joint is not None
        cells = len(self.design.cells)
        interaction = term.joint[:, :cells]
        threshold = self.coefficients("threshold").values[:cells]
        return self.require_model().fusion_from_thresholds(
            threshold - np.linalg.pinv(interaction) @ interaction @ threshold
        )
