"""Plan's refusals are at the right field, in its name, unit and limits."""

import pytest

pytest.importorskip("shiny")
import mcgurk
from mcgurk.app.plan_work import plan

USUAL = {"source": "2015", "parameter": "fusion", "effect": 15, "people": 80, "test": "raw-rate"}
VISITS = {"conditions": {"visit": ["pre", "post"]}, "term": "group:visit"}
PROPORTIONS = mcgurk.Dataset.from_matrix([[0.9, 0.4], [0.6, 0.1], [0.2, 0.1], [1, 0.8], [0.5, 0.5]])


@pytest.mark.parametrize(
    ("typed", "field", "message"),
    [
        ({"people": None, "power": 0.8}, "power", "For 80%, type 80."),
        ({"people": ""}, "people", "together” has no number. Type a whole number from 6 to 20,000."),
        ({"people": 40.5}, "people", "must be a whole number from 6 to 20,000, not 40.5."),
        ({"effect": ""}, "effect", "points” has no number. Type a number above -39 and below 60."),
        ({"effect": 5000}, "effect", "can change by -40 to +60 points."),
        ({"effect": 0.15}, "effect", "For 15 points, give 15."),
        ({"effect": "", "parameter": "noise"}, "effect", "Type a number above 0.01 and below 100."),
        ({"parameter": "threshold"}, "effect", "use “The effect is on” set to ‘Mean fusion’."),
        ({"level": 5}, "level", "“Significance level” must be a number above 0 and below 0.5, not 5."),
        ({"trials": 0}, "trials", "“Trials of each” must be a whole number from 1 to"),
        ({"stimuli": ""}, "stimuli", "“Stimuli” has no number."),
        (VISITS | {"dropout": 80}, "dropout", "second visit (%)” must be a number from 0 to 70, not 80."),
        (VISITS | {"dropout": 0.2}, "dropout", "For 20%, type 20."),
        (VISITS | {"change_sd": 2}, "change_sd", "in threshold” must be a number from 0 to 0.566, not 2."),
        ({"source": mcgurk.fit(PROPORTIONS), "trials": ""}, "source", "without their numbers of trials"),
    ],
)
def test_a_refusal_speaks_as_its_field_does(typed, field, message):
    with pytest.raises(mcgurk.McGurkError) as refusal:
        plan(USUAL | typed, progress=lambda *step: None)
    assert refusal.value.option == field
    assert message in str(refusal.value)
