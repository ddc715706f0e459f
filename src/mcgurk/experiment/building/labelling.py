"""What each clip says and shows: from a table, a calibration or its name."""

from collections.abc import Sequence

import pandas as pd

from mcgurk.data.dataset import Dataset, Spoken
from mcgurk.experiment.marking import GivenSyllables, spoken_in
from mcgurk.reading.columns.names import candidates
from mcgurk.reading.columns.side_tables import joined
from mcgurk.reading.files.loading import load_one
from mcgurk.reading.options import Options
from mcgurk.reading.table import Column
from mcgurk.scoring.sounds import sound_of
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.output import PathLike
from mcgurk.support.remedies import option


def syllables_of_clips(
    names: list[str],
    table: PathLike | pd.DataFrame | None,
    given: GivenSyllables,
    calibrated: Dataset | None,
    notes: list[Note],
) -> dict[str, Spoken]:
    found = spoken_in(names, calibrated, given, simulated=calibrated is not None and calibrated.simulated)
    if table is not None:
        found |= _in_table(names, table, notes)
    if unknown := [name for name in names if name not in found]:
        raise OptionError(
            f"The syllables of {listing(unknown)} are not known, so the answers could not be scored. Name each clip "
            f"like AbaVga_2.mp4, for auditory ba with visual ga, or give a table ({option('stimuli')}) with the "
            "columns stimulus, auditory and visual.",
            "stimuli",
        )
    return {name: found[name] for name in names}


def _in_table(names: list[str], source: PathLike | pd.DataFrame, notes: list[Note]) -> dict[str, Spoken]:
    whole = load_one(source, Options.of(), "stimuli")
    of_joining: list[Note] = []
    table = joined(whole, Column.of(names), "stimulus", None, of_joining)
    notes += [
        _listed_without_a_clip(each.fields["ids"]) for each in of_joining if each.code == "ids_not_in_data"
    ]

    def cells(role: str) -> list[str]:
        column = next((name for group in candidates(role, table.names) for name in group), None)
        if column is None and role != "expected":
            raise DataError(
                f"{whole.title} has no column '{role}'. It needs stimulus, auditory and visual, and has "
                f"{whole.listed}.",
                "stimuli",
            )
        return [""] * len(names) if column is None else list(table[column].texts())

    found = {}
    for name, *row in zip(names, cells("auditory"), cells("visual"), cells("expected"), strict=True):
        spoken = Spoken(*row)
        if sound_of(spoken.auditory) and sound_of(spoken.visual):
            found[name] = spoken
        elif spoken.auditory or spoken.visual:
            raise DataError(
                f"{whole.title} gives '{name}' the syllables '{spoken.auditory}' and '{spoken.visual}'. Every clip "
                "needs an auditory and a visual one, such as ba and ga.",
                "stimuli",
            )
    return found


@note(CAUTION)
def _listed_without_a_clip(names: Sequence[str]) -> str:
    return f"The table lists {listing(names)}, for which the folder has no clip. Check the names."
