"""The page's messages name its fields, and its files name flags."""

import pickle
import re

import pytest

pytest.importorskip("shiny")
from htmltools import Tag

from mcgurk import McGurkError, OptionError
from mcgurk.app import analyse, plan, plan_work
from mcgurk.app.field_names import ANALYSE, making_files
from mcgurk.app.inspection import inspect
from mcgurk.app.plan_fields import plan_fields
from mcgurk.app.request import FormRequest
from mcgurk.support.remedies import current_spelling, option


def tags_in(tag):
    return [tag, *(each for child in tag.children if isinstance(child, Tag) for each in tags_in(child))]


def label_of(field):
    labels = (
        each.children[0] for each in tags_in(field) if each.has_class("control-label") and each.children
    )
    return field.attrs.get("data-title") or next(labels, None)


@pytest.mark.parametrize(("view", "names"), [(analyse.view, ANALYSE), (plan.view, plan_fields("fusion"))])
def test_every_label_is_on_the_page(view, names):
    fields = {
        tag.attrs["data-option"]: label_of(tag) for tag in tags_in(view()) if "data-option" in tag.attrs
    }
    assert names.labels.items() <= fields.items()


def test_files_get_flags_and_the_page_gets_labels():
    with making_files(ANALYSE) as relabelled:
        message = f"Use {option('missing', '')}, {option('participants')} or {option('seed')} for '--by'."
        elsewhere = pickle.loads(pickle.dumps(current_spelling()))("participant", None)
    assert message == """Use --missing=, --participants or --seed for '--by'."""
    assert relabelled(message) == (
        "Use “Missing values” set to ‘NA is a syllable’, “Participants” or the command line's --seed for '--by'."
    )
    assert relabelled(elsewhere) == "“Participant”"
    with (
        pytest.raises(McGurkError, match=re.escape("Set “Compare groups by”.")) as error,
        making_files(ANALYSE),
    ):
        raise OptionError(f"Set {option('by')}.", "by")
    assert error.value.option == "by"


@pytest.mark.parametrize("name", ["rt", "absent"])
def test_a_wrong_variable_is_reported_at_its_own_field(tmp_path, name):
    (path := tmp_path / "data.csv").write_text("id,stimulus,response,rt\n1,AbaVga,da,1\n1,AbaVga,ba,2\n")
    request = FormRequest((path,), covariates=(name,))
    problem = inspect((request, [])).problem
    assert problem.option == "covariates"
    assert re.search("“(Condition|Participants)”", str(problem))


@pytest.mark.parametrize(
    ("least", "ending"),
    [
        ("", "has no number. Type a number from 0 to 100."),
        (150, "must be a number from 0 to 100, not 150."),
        (-7, "must be a number from 0 to 100, not -7."),
        (0.9, "is a percentage, and 0.9 looks like a share. For 90%, type 90."),
    ],
)
def test_the_least_accuracy_is_refused_in_percent(least, ending):
    request = FormRequest(options={"min_accuracy": least})
    problem = inspect((request, [])).problem
    assert (problem.option, str(problem)) == ("min_accuracy", f"“{ANALYSE.labels['min_accuracy']}” {ending}")


def test_limits_that_only_the_library_knows_come_in_the_unit_of_the_field():
    wanted = {"parameter": "fusion", "effect": 15, "power": 100, "level": 0.07, "test": "raw-rate"}
    with pytest.raises(McGurkError) as error:
        plan_work.plan(wanted, progress=lambda *step: None)
    assert str(error.value) == "“Power wanted (%)” must be a number above 7 and below 100, not 100."
