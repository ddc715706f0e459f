"""The method section, which the report's page shows too."""

from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript import data_method
from mcgurk.report.manuscript.prose import Prose
from mcgurk.report.manuscript.references import PAPER_2015, Reference
from mcgurk.report.manuscript.statistics_method import statistics


def method_of(study: Analyses) -> dict[str, list[str]]:
    """The paragraphs under each heading."""
    prose = Prose.of(study)
    return {
        "Participants": data_method.participants(study, prose),
        "Stimuli and Design": data_method.stimuli(study, prose),
        "Scoring": data_method.scoring(study, prose),
        "Statistical Analysis": statistics(study, prose),
    }


def references_of(study: Analyses) -> list[Reference]:
    return [PAPER_2015] if study.reports_a_model else []
