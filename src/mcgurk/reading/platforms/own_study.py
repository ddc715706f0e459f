"""The studies that `build_experiment` makes: their folder, and their rows from the lab or from JATOS."""

STUDY_FILE = "study.json"
STUDY_FORMAT = "mcgurk-study"
DATA_FOLDER = "data"
