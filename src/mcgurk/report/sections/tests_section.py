"""The test of every term: whether the answers changed, and why."""

from collections.abc import Collection

import pandas as pd

from mcgurk.data.contrasts import QUADRATIC
from mcgurk.inference.comparison import Comparison
from mcgurk.inference.explanations import EQUAL_SHIFTS, MISHEARING
from mcgurk.inference.publication import PublicationTables
from mcgurk.inference.units import shown_difference, shown_slope
from mcgurk.report.analyses import Analyses
from mcgurk.report.effect_rows import other_shares
from mcgurk.report.parts import Column, Items, Part, Section, Table, table_file, table_of
from mcgurk.report.sections import groups_in_model
from mcgurk.report.sections.design_section import means_table
from mcgurk.report.shared_columns import page_rows, text_view
from mcgurk.support.errors import listing
from mcgurk.support.notes import CAUTION, at_least, below
from mcgurk.support.results import records
from mcgurk.support.wording import count, fine_percent, number, p_value, percent, text, words

MAIN_PARAMETERS = ("fusion", "threshold", "noise")
# The comparison puts this note among its findings, straight after the one that it limits.
LEVERAGE = "great_leverage"
_POPULATION: dict[str, Column] = {
    "threshold": ("Mean threshold", number),
    "threshold_sd": ("Its SD", number),
    "noise": ("Median noise", number),
    "guessers": ("Guessers", fine_percent),
    "dispersion": ("Dispersion", number),
    "lapse": ("Lapses", fine_percent),
}


def section(study: Analyses) -> Section | None:
    result, tables = study.comparison, study.publication
    if result is None or tables is None:
        return None
    notes = [*result.notes, *groups_in_model.own_notes(study)]
    parts: list[Part] = [
        _introduction(result),
        *_tests(result, tables, "publication"),
        _explanations(result),
        _without_extreme_people(result),
        *groups_in_model.parts(study),
        *_population(result),
        *_exclusions(result),
        Items(below(CAUTION, notes)),
    ]
    if result.with_everyone and (everyone := study.publication_with_everyone):
        opening = "With nobody excluded. "
        parts.append(means_table(result.with_everyone, everyone, "with-everyone-means", opening))
        parts += _tests(result.with_everyone, everyone, "with-everyone", opening)
    kinds = [kind for kind, names in [("groups", result.by), ("conditions", result.conditions)] if names]
    title = f"Do the {' and '.join(kinds)} differ?" if kinds else "The tests"
    cautions = [note for note in at_least(CAUTION, notes) if note.code != LEVERAGE]
    return Section("tests", title, parts, result.findings, cautions, leading=True)


def _introduction(result: Comparison) -> str:
    sentences = ["Whether the answers differ is tested on people's mean shares of each kind of answer."]
    if result.fit:
        sentences.append(
            "Why they differ is tested in the model, where a higher threshold means more fusion of every stimulus."
        )
        if result.fit.shows_noise:
            sentences.append(
                "Higher noise means a flatter curve: less fusion of strong stimuli and more fusion of weak ones."
            )
    sentences.append(
        "Where no reliable difference was found, the interval shows how large one could still be."
    )
    return " ".join(sentences)


def _tests(result: Comparison, tables: PublicationTables, prefix: str, opening: str = "") -> list[Table]:
    rows = page_rows(tables)

    def contrasts(name: str, caption: str, chosen: pd.DataFrame, *, folded: bool = False) -> Table:
        shown = rows.contrasts(chosen)
        file = table_file(f"{prefix}-contrasts")
        return Table(f"{prefix}-{name}", opening + caption, chosen, text_view(shown), shown, file, folded)

    def overall(name: str, caption: str, parameters: Collection[str], *, folded: bool = False) -> Table:
        chosen = rows.needed_overall(parameters)
        shown = rows.overall(chosen)
        file = table_file(f"{prefix}-overall")
        return Table(f"{prefix}-{name}", opening + caption, chosen, text_view(shown), shown, file, folded)

    others = other_shares(tables)
    untold = all(len(shares) == 1 for shares in tables.reported.values())

    def simple(parameters: Collection[str]) -> pd.DataFrame:
        return rows.simple_contrasts(parameters if result.needs_simple_effects else ())

    of_others = pd.concat([rows.main_contrasts(others), simple(others)])
    return [
        overall("overall", "Tests that a term has no effect at all.", MAIN_PARAMETERS),
        contrasts("contrasts", _units(result), rows.main_contrasts(MAIN_PARAMETERS)),
        contrasts(
            "simple", "Simple effects: one factor at each level of the others.", simple(MAIN_PARAMETERS)
        ),
        overall("other-overall", "The other kinds of answer: overall tests.", others, folded=untold),
        contrasts(
            "other", "The other kinds of answer: differences, in percentage points.", of_others, folded=untold
        ),
    ]


def _units(result: Comparison) -> str:
    effects = result.effects
    shows_noise = bool(result.fit and result.fit.shows_noise)
    sentences = [
        "The first level less the second. Fusion is in percentage points"
        + (", and noise is a ratio." if shows_noise else "."),
        "d is the effect in SDs between people.",
    ]
    if len(result.by) + len(result.conditions) > 1:
        sentences.append("An interaction is a difference of differences.")
    if effects["level"].str.contains(QUADRATIC).any():
        sentences.append(
            "A linear trend is the fitted rise from the lowest numeric level to the highest, and a quadratic one how "
            "far the ends lie above the middle."
        )
    if effects["level"].eq("").any():
        log = ", on the natural logarithm of noise," if shows_noise else ""
        sentences.append(f"A slope is for one unit of the covariate{log} and its d for one SD.")
    return " ".join(sentences)


def _explanations(result: Comparison) -> Table:
    rows = result.explanations.dropna(subset="value")

    def figures(explanation: str, value: float, reference_value: float, p: float) -> tuple[str, str, str]:
        if explanation == MISHEARING:
            return (
                "Fused with the sound alone",
                f"{fine_percent(value)} against {fine_percent(reference_value)}",
                "",
            )
        if explanation == EQUAL_SHIFTS:
            return "Interaction that equal shifts give, in points", shown_difference("fusion", value), ""
        return "Ratio of the SDs of thresholds", number(value), p_value(p)

    cells = [(term, *figures(*rest)) for term, *rest in rows.to_numpy(object).tolist()]
    shown = pd.DataFrame(cells, columns=["term", "measure", "estimate", "p_value"])
    shown = shown.loc[:, shown.ne("").any()]
    name = "comparison-explanations"
    return Table(
        name, "What else could explain the answers.", rows, text_view(shown), shown, table_file(name)
    )


def _without_extreme_people(result: Comparison) -> Table:
    rows = pd.DataFrame(
        {
            "term": note.fields["covariate"],
            "without": listing(note.fields["participants"]),
            "their_weight": note.fields["share"],
            "parameter": parameter,
            **test,
        }
        for note in result.notes
        if note.code == LEVERAGE
        for parameter, test in note.fields["without"].items()
    )
    shown = pd.DataFrame(
        {
            "term": row.term,
            "without": row.without,
            "their_weight": percent(row.their_weight),
            "measure": words(row.parameter),
            "estimate": shown_slope(row.parameter, row.estimate),
            "interval": f"[{shown_slope(row.parameter, row.low)}, {shown_slope(row.parameter, row.high)}]",
            "p_value": p_value(row.p_value),
        }
        for row in records(rows)
    )
    view = text_view(shown) | {"without": ("Without", text)}
    return Table("slopes-without", "Slopes without the people on whom they rest.", rows, view, shown)


def _population(result: Comparison) -> list[Table]:
    if result.fit is None or not result.fit.factors:
        return []
    rows = result.fit.population
    view: dict[str, Column] = {
        column: (factor.name, text) for column, factor in zip(rows, result.fit.factors, strict=False)
    }
    view |= {name: column for name, column in _POPULATION.items() if name in rows}
    scale = (
        "The calibration sets the scale."
        if result.fit.calibration
        else "The reference's threshold is set, not estimated."
    )
    return [Table("population", f"Each part of the design in the model. {scale}", rows, view, folded=True)]


def _exclusions(result: Comparison) -> list[Table]:
    if result.exclusions.empty:
        return []
    *groups, tested, excluded, share = result.exclusions.columns
    view: dict[str, Column] = {column: (name, text) for column, name in zip(groups, result.by, strict=False)}
    view |= {tested: ("Tested", count), excluded: ("Excluded", count), share: ("Share", percent)}
    caption = "Exclusions for congruent accuracy."
    return [table_of(result, "comparison", "exclusions", caption, view, folded=result.with_everyone is None)]
