"""What `analyze` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mcgurk.report.analyses import Analyses
from mcgurk.support.output import PathLike, write_folder
from mcgurk.support.results import Block


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Report(Analyses):
    """Every analysis, `findings` and cautions (`notes`) in sentences, and `files`: each path's content.

    `least_squares_notes` are the cautions that do not touch findings from the hierarchical model.
    """

    findings: tuple[str, ...]
    notes: tuple[str, ...]
    least_squares_notes: tuple[str, ...]
    files: Mapping[str, bytes]

    def save(self, folder: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
        """Writes all the files or none. It replaces an earlier run's unchanged files, and nothing else."""
        write_folder(folder, self.files, inputs)

    @property
    def warnings(self) -> list[str]:
        """The cautions, and the other analyses that were left out."""
        return [
            *(f"Caution: {note}" for note in self.notes),
            *(
                f"Left out: {title}. {reason}"
                for title, reason in self.left_out.items()
                if not any(reason in note for note in self.notes)
            ),
        ]

    def blocks(self) -> list[Block]:
        return [f"{self.data.describe()}.", *self.findings, *self.warnings]
