import pickle

import numpy as np
import pandas as pd
import pytest
from clinic import clinical_study
from designs import crossed
from matplotlib.text import Text

import mcgurk
from mcgurk import plot
from mcgurk.data.naming import Labels

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def data():
    people = {"Group": ["CI", "NH", "ci", "CI"], "tested": ["pre", "late"] * 2, "age": [20, 31, 100, 45]}
    return mcgurk.Dataset.from_matrix(
        np.full((4, 3, 2, 2), 0.5),
        10,
        stimulus_ids=["1.1", "1.10", "Ba:ga"],
        levels={"visit": ["pre", "post"], "soa": ["−100 ms", "100 ms"]},
        participant_variables=pd.DataFrame(people),
        unnamed_participant_columns=pd.DataFrame({"musician": [0, 1, 0, 1], "note": ["NH", "", "", ""]}),
    )


def test_names_are_matched_in_any_case_and_numbers_by_value(data):
    given = {" group": "Hearing", "ci": "Implant", "NH": "Typical", "Visit: PRE": "Before", -100.0: "Early"}
    given |= {"1.10": "Second", "ba:ga": "Third", "musician:1": "Plays", "age": "Age  (years)"}
    labels = pickle.loads(pickle.dumps(Labels.of(data, given)))
    assert list(map(labels.variable, ["Group", "age", "visit"])) == ["Hearing", "Age (years)", "visit"]
    assert [labels.level("Group", level) for level in ("CI", "ci", "NH")] == ["Implant", "Implant", "Typical"]
    assert [labels.level(name, "pre") for name in ("visit", "tested")] == ["Before", "pre"]
    assert [labels.level("soa", level) for level in data.levels["soa"]] == ["Early", "100 ms"]
    assert labels.level("musician", 1.0) == "Plays"
    assert list(map(labels.stimulus, data.stimulus_ids)) == ["1.1", "Second", "Third"]
    assert Labels.of(data, None) == Labels.of(data, {}) == Labels()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"grup": "x"}, "'grup' is not.*'Group', with the levels 'CI', 'NH'.*the stimuli '1.1'.*'musician'"),
        ({"visit:CI": "x"}, "'visit:CI' is not"),
        ({"pre": "x"}, "Write one of 'visit:pre', 'tested:pre'"),
        ({"1.100": "x"}, "'stimulus:1.1', 'stimulus:1.10'"),
        ({"CI": " "}, "has no text"),
        ({"CI": None}, "has no text"),
        ({"CI": "x", "NH": "x"}, "'CI' and 'NH' would both be called 'x'"),
        ({"CI": "NH"}, "would both be called 'NH'"),
        ({"1.1": "1.10"}, "the stimuli '1.1' and '1.10'"),
        ({"CI": "x", "group:ci": "y"}, "two labels"),
        (["CI"], "must pair"),
    ],
)
def test_a_doubtful_label_is_refused(data, given, message):
    with pytest.raises(mcgurk.OptionError, match=message) as refusal:
        Labels.of(data, given)
    assert refusal.value.option == "labels"


def shown(ax, *labels):
    """Whether the figure has each label, as plain text."""
    texts = [text.get_text() for text in ax.figure.findobj(Text) if not text.get_parse_math()]
    return all(any(label in text for text in texts) for label in labels)


def test_labels_change_a_designs_words_and_not_its_positions():
    data = crossed(noise=["a", "b"], soa=["-400", "0", "50"])
    result = mcgurk.compare(data, by="group")
    given = {"group": "$G$", "control": "Zed", "patient": "_A", "soa": "Lag", -400: "9", "noise:b": "Loud"}
    plain = plot.design_means(result)
    for labels in (given, Labels.of(data, given)):
        ax = plot.design_means(result, labels=labels)
        assert shown(ax, "$G$", "Zed", "_A", "Lag", "Loud")
        for panel, before in zip(ax.child_axes, plain.child_axes, strict=True):
            assert [text.get_text() for text in panel.get_xticklabels()] == ["9", "0", "50"]
            assert panel.get_xticks().tolist() == [-400, 0, 50]
            for line, old in zip(panel.lines, before.lines, strict=True):
                np.testing.assert_array_equal(line.get_xydata(), old.get_xydata())


def test_one_mapping_serves_every_figure():
    data = mcgurk.example_data()
    fit, groups = mcgurk.fit(data), mcgurk.compare_groups(data, "group")
    first, second = groups.groups["group"]
    labels = {"group": "Kind", first: "$1$", second: "$2$", "mcgurk12": "$s$", "age": "Years"}
    for draw in (plot.fusion_map, plot.residual_map, plot.stimulus_means, plot.disparity_intervals):
        assert shown(draw(fit, labels=labels), "$s$")
    assert shown(plot.answer_shares(data, labels=labels), "$s$")
    assert shown(plot.predictor(fit, parameter="noise", variable="group", labels=labels), "Kind", "$1$")
    assert shown(plot.group_curves(groups, labels=labels), "$1$", "$2$")
    assert shown(plot.group_differences(groups, parameter="noise", labels=labels), "$2$")
    assert shown(plot.group_encoding(groups, stimulus="mcgurk12", labels=labels), "$1$", "$2$")
    assert shown(plot.design_answers(mcgurk.compare(data, by="group"), labels=labels), "$1$", "$2$")
    effects = mcgurk.regress(data, ["age", "group"]).hierarchical
    assert shown(plot.covariate_sizes(effects, parameter="noise", labels=labels), "Years", "Kind: $2$ vs $1$")


def test_conditions_and_senses_are_labelled():
    conditions = mcgurk.compare_conditions(crossed(soa=["0", "50"]))
    assert shown(plot.condition_disparities(conditions, labels={"soa": "Lag"}), "Lag 0", "Lag 50")
    senses = mcgurk.senses(clinical_study(), by="group")
    assert shown(plot.sense_means(senses, labels={senses.means["group"][0]: "First"}), "First")
