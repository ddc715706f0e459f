"""What the Experiment view calls the options of `build_experiment`."""

from mcgurk.app.field_names import ANALYSE, FieldNames


class _BuildNames(FieldNames):
    """Some notes look ahead to the analysis, whose options are in another view."""

    def __call__(self, name: str, value: object) -> str:
        if name not in self.labels and name in ANALYSE.labels:
            return f"Analyse's {ANALYSE(name, value)}"
        return super().__call__(name, value)


BUILD = _BuildNames(
    {
        "clips": "Clips",
        "stimuli": "Table of syllables",
        "syllables": "One pair for all the others",
        "calibration": "Calibration",
        "adaptive": "Kind of test",
        "repetitions": "Trials of each McGurk clip",
        "trials": "McGurk trials in all",
        "congruent": "Congruent trials in all",
        "auditory_only": "Trials of the sound alone",
        "visual_only": "Trials of the face alone",
        "practice": "Practice trials",
        "language": "Language",
        "buttons": "Buttons, in order",
        "consent": "Consent text",
        "width": "Width of the clips, in pixels",
        "completion_url": "Completion link",
    }
)
