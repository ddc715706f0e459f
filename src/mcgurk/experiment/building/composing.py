"""Which trials a study has, what the answers can be, and how long it takes."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, islice, zip_longest
from math import ceil
from statistics import fmean

from mcgurk.data.dataset import Spoken
from mcgurk.experiment.building.videos import MAX_MEGABYTES, MEGABYTE, Video
from mcgurk.experiment.marking import pair_of
from mcgurk.experiment.study_format import MEDIA_FOLDER, Modality, Procedure, Showing, StudyClip
from mcgurk.scoring.rules import CATEGORIES
from mcgurk.scoring.scorer import Scorer, plain
from mcgurk.support.errors import DataError, OptionError, listing
from mcgurk.support.notes import CAUTION, Note, note
from mcgurk.support.remedies import option

OTHER_BUTTON = "other"
_MOST_BUTTONS = 20
# Guesses, not measurements: the consent, instructions and sound check; and pressing Play and answering once.
_SECONDS_TO_BEGIN = 180
_SECONDS_TO_TYPE = 3.0
_SECONDS_TO_CHOOSE = 2.0
# A taller picture would push the answer off a laptop's screen.
_NARROWEST_ASPECT = 4 / 3


def spread(clips: Mapping[str, Spoken], trials: int, modality: Modality) -> list[Showing]:
    """As evenly as can be. The clips take turns by syllable, so that a few trials still cover each."""
    by_syllable = defaultdict(list)
    for name, spoken in clips.items():
        by_syllable[pair_of(spoken).heard].append(name)
    in_turn = [name for names in zip_longest(*by_syllable.values()) for name in names if name is not None]
    return [Showing(name, modality, times) for name, times in Counter(islice(cycle(in_turn), trials)).items()]


def warm_up(congruent: Mapping[str, Spoken], mcgurk: Mapping[str, Spoken], trials: int) -> list[Showing]:
    """Trials for the sound check or the practice. Nobody meets the illusion before the test."""
    return spread(congruent, trials, "audiovisual") if congruent else spread(mcgurk, trials, "auditory")


def study_clips(videos: Mapping[str, Video], spoken: Mapping[str, Spoken]) -> list[StudyClip]:
    """Files are numbered: any name is then safe in an address, and none tells the participant a syllable."""
    megabytes = sum(video.path.stat().st_size for video in videos.values()) / MEGABYTE
    if megabytes > MAX_MEGABYTES:
        raise DataError(
            f"The clips come to {megabytes:,.0f} MB, and a browser is given up to {MAX_MEGABYTES} MB. Make them "
            "smaller or shorter, or use fewer.",
            "clips",
        )
    clips = []
    for number, (name, video) in enumerate(videos.items(), start=1):
        content = video.path.read_bytes()
        clips.append(
            StudyClip(
                name=name,
                file=f"{MEDIA_FOLDER}/{number:03}{video.suffix}",
                auditory=spoken[name].auditory,
                visual=spoken[name].visual,
                expected_fusion=spoken[name].expected,
                congruent=pair_of(spoken[name]).congruent,
                bytes=len(content),
                sha256=hashlib.sha256(content).hexdigest(),
            )
        )
    return clips


def height_for(videos: Iterable[Video], width: int) -> int:
    return round(width / max(_NARROWEST_ASPECT, min(video.aspect for video in videos)))


def checked_buttons(given: str | Iterable[str], clips: Mapping[str, Spoken], notes: list[Note]) -> list[str]:
    """Each must be scorable, and each clip's sound must be among them, or attentive people would be excluded."""
    labels = [str(label).strip() for label in (given.split(",") if isinstance(given, str) else given)]
    labels = [OTHER_BUTTON if plain(label) == OTHER_BUTTON else label for label in labels]
    if not labels:
        return []
    if not 2 <= len(set(map(plain, labels))) == len(labels) <= _MOST_BUTTONS:
        raise OptionError(
            f"{option('buttons')} takes 2 to {_MOST_BUTTONS} different answers, not {listing(labels)}.",
            "buttons",
        )
    pairs = {name: pair_of(spoken) for name, spoken in clips.items()}
    scorer = Scorer("expected-fusion", pairs=pairs.values())
    syllables = [label for label in labels if label != OTHER_BUTTON]
    if wrong := [
        label
        for label in syllables
        if all(isinstance(scorer.meaning(label, pair), str) for pair in pairs.values())
    ]:
        raise OptionError(
            f"The buttons {listing(wrong)} could not be scored. A button is a syllable, a word of the clips, or "
            f"'{OTHER_BUTTON}'.",
            "buttons",
        )

    def lacking(category: str, names: Iterable[str]) -> list[str]:
        place = CATEGORIES.index(category)
        return [
            name
            for name in names
            if not any(
                scorer.shares(scorer.meaning(each, pairs[name]), pairs[name])[place] == 1
                for each in syllables
            )
        ]

    if unheard := lacking("auditory", clips):
        sounds = dict.fromkeys(clips[name].auditory for name in unheard)
        raise OptionError(
            f"No button says {listing(sounds)}, so nobody could give the sound of {listing(unheard, 4)} as their "
            f"answer. Add to {option('buttons')}, or take those clips out.",
            "buttons",
        )
    if unfused := lacking("fusion", [name for name in clips if not pairs[name].congruent]):
        notes.append(_no_button_for_the_fusion(unfused))
    return labels


def minutes_of(procedure: Procedure, videos: Mapping[str, Video]) -> int:
    answering = _SECONDS_TO_CHOOSE if procedure.buttons else _SECONDS_TO_TYPE
    chosen_adaptively = fmean(videos[clip.name].seconds for clip in procedure.clips if not clip.congruent)
    seconds = sum(
        each.repetitions
        * (answering + (chosen_adaptively if each.clip is None else videos[each.clip].seconds))
        for each in (*procedure.practice, *procedure.trials)
    )
    return ceil((_SECONDS_TO_BEGIN + seconds) / 60)


@note(CAUTION)
def _no_button_for_the_fusion(names: Sequence[str]) -> str:
    return f"No button is the expected fusion of {listing(names)}, such as da for auditory ba with visual ga."
