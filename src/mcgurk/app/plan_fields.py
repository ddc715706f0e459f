"""What the Plan view calls the options of `power`."""

from mcgurk.app.field_names import FieldNames

PARAMETER_NAMES = {"fusion": "Mean fusion", "threshold": "Threshold", "noise": "Sensory noise"}
TEST_NAMES = {"hierarchical": "Hierarchical model, beside raw rates", "raw-rate": "Raw rates only (quick)"}
PAPER_NAMES = {"2015": "Like those of the 2015 paper", "2024": "Like those of the 2024 paper"}
TERM_NAMES = {
    "group:visit": "Group × visit: unequal change",
    "visit": "Visit: both groups change",
    "group": "Group: a lasting difference",
}
_EFFECT_LABELS = {
    "fusion": "Difference, in percentage points",
    "threshold": "Difference in threshold",
    "noise": "Ratio of noise",
}


def plan_fields(parameter: str) -> FieldNames:
    """The size of the effect is labelled in the units of the parameter."""
    labels = {
        "conditions": "Your study",
        "term": "What you will test",
        "parameter": "The effect is on",
        "effect": _EFFECT_LABELS[parameter],
        "people": "People in both groups together",
        "power": "Power wanted (%)",
        "dropout": "People who miss the second visit (%)",
        "source": "People and stimuli",
        "stimuli": "Stimuli",
        "trials": "Trials of each",
        "test": "Test",
        "level": "Significance level",
        "change_sd": "SD of people's changes in threshold",
        "studies": "Precision",
    }
    menus = {"parameter": PARAMETER_NAMES, "test": TEST_NAMES, "source": PAPER_NAMES}
    choices = {name: dict[object, str](menu.items()) for name, menu in menus.items()}
    return FieldNames(labels, choices, percentages=["power", "dropout"])
