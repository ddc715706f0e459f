"""One person's threshold and place among the calibration's people, in words for the experimenter."""

from bisect import bisect_left
from pathlib import Path

from mcgurk.experiment.adaptive import AdaptiveEstimate
from mcgurk.experiment.study_format import PeopleDocument
from mcgurk.reading.reader import read
from mcgurk.scoring.rules import MIN_ACCURACY
from mcgurk.support.wording import counted, number, percent


def standing_of(
    participant: str, estimate: AdaptiveEstimate, sounds_alone: int, people: PeopleDocument, answers: Path
) -> str:
    """`sounds_alone` is the number of auditory-only trials that the estimate allows for."""
    if not estimate.trials:
        return f"{participant}: no answer to a McGurk clip could be scored, so there is no estimate."
    low, middle, high = (
        bisect_left(people.thresholds, value)
        for value in (estimate.threshold_low, estimate.threshold, estimate.threshold_high)
    )
    count = len(people.thresholds)
    whose = "simulated people" if people.simulated else "people"
    return "\n".join(
        [
            f"{participant}: threshold {number(estimate.threshold)} (95% interval {number(estimate.threshold_low)} to "
            f"{number(estimate.threshold_high)}), from {counted(estimate.trials, 'McGurk trial')}.",
            f"That is higher than {middle:,} of the calibration's {count:,} {whose} ({percent(middle / count)}; "
            f"the interval spans {percent(low / count)} to {percent(high / count)}). A higher threshold means more "
            "fusion.",
            f"It allows for mishearing, as measured on {counted(sounds_alone, 'auditory-only trial')}."
            if sounds_alone
            else "With no auditory-only trials, any mishearing of the sound counts as fusion.",
            _attention(answers),
        ]
    )


def _attention(answers: Path) -> str:
    """By the reader's own count, so that it agrees with a later analysis."""
    audit = read(answers, participant="participant", min_accuracy=0, all_pairs=True).audit
    accuracy = None if audit is None else audit.accuracy.get("accuracy")
    if accuracy is None or accuracy.isna().all():
        return "There were no congruent trials to show whether this person was attending."
    finding = f"Accuracy on congruent trials was {percent(accuracy.iloc[0], 1)}"
    if accuracy.iloc[0] >= MIN_ACCURACY:
        return f"{finding}."
    return f"{finding}, below the {percent(MIN_ACCURACY)} that an analysis asks for, so do not rely on this estimate."
