"""How a calibration's names find the stimuli of new data."""

import pytest

from mcgurk.model.calibration import disparities_of


@pytest.mark.parametrize(
    ("calibrated", "stimuli", "expected"),
    [
        (["s1", "S2"], ["clips/s1.mp4", "s2"], ["clips/s1.mp4", "s2"]),
        (["old\\\\S1.avi"], ["s1"], ["s1"]),
        (["s1", "s1.mp4"], ["s1.mp4"], ["s1", "s1.mp4"]),
        (["s1"], ["anna/s1.mp4", "ben/s1.mp4"], ["s1"]),
        (["anna/s1.mp4", "ben/s1.mp4"], ["s1"], ["anna/s1.mp4", "ben/s1.mp4"]),
        (["1.1"], ["1.10"], ["1.1"]),
    ],
)
def test_names_match_without_folder_and_extension_unless_that_is_ambiguous(calibrated, stimuli, expected):
    values = [0.5, 1.0][: len(calibrated)]
    found = disparities_of(dict(zip(calibrated, values, strict=True)), stimuli)
    assert list(found.items()) == list(zip(expected, values, strict=True))
