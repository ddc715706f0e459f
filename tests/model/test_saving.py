import json
import pickle

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import mcgurk
from mcgurk import DataError, OutputError

FIXTURES = ROOT / "tests" / "fixtures"
IDS = ["007", "7", "1e3", "NA", "=1+1", "<b>x</b>", "だ", "nan"]


@pytest.fixture
def data():
    rates = mcgurk.simulate("2024", people=8, stimuli=3).data.rates.copy()
    rates[0, 1] = np.nan
    variables = pd.DataFrame({"age": [20, np.nan, *range(6)], "group": ["a", None, *"ababab"]}, index=IDS)
    return mcgurk.Dataset.from_matrix(
        rates,
        10,
        participant_ids=IDS,
        stimulus_ids=["1.1", "1.10", "$a_b$"],
        participant_variables=variables,
        unnamed_participant_columns=pd.DataFrame({"address": "private"}, index=IDS),
        simulated=True,
        reading_options={"rule": "fusion"},
    )


@pytest.mark.parametrize("method", ["least-squares", "published", "hierarchical"])
def test_a_fit_comes_back_whole(data, method, tmp_path):
    fit = mcgurk.fit(data, method, seed=3, calibration={"1.1": 1.4, "$a_b$": 0.3, "other": 1})
    fit.save(tmp_path / "fit.json")
    back = mcgurk.load(tmp_path / "fit.json")
    assert (back.method, back.seed, back.calibration, back.notes) == (method, 3, fit.calibration, fit.notes)
    assert (back.data.simulated, back.data.reading_options) == (True, {"rule": "fusion"})
    for table in (
        lambda f: f.participants,
        lambda f: f.stimuli,
        lambda f: f.predict(),
        lambda f: f.data.counts,
        lambda f: f.data.answers,
    ):
        pd.testing.assert_frame_equal(table(back), table(fit))
    pd.testing.assert_frame_equal(back.data.participants, data.participants)
    assert "private" not in (tmp_path / "fit.json").read_text(encoding="utf-8")


@pytest.mark.parametrize("method", ["least-squares", "hierarchical"])
def test_format_1_opens(method):
    path = FIXTURES / f"format-1-{method}.json"
    stored, fit = json.loads(path.read_bytes()), mcgurk.load(path)
    assert stored["format_version"] == 1
    assert fit.participants["threshold"].tolist() == stored["estimates"]["threshold"]
    assert fit.data.participants["group"].tolist() == stored["data"]["participant_variables"]["group"]
    # Scoring the same people on it checks what the stored numbers mean.
    again = mcgurk.fit(fit.data, method, calibration=fit)
    assert again.predicted == pytest.approx(fit.predicted, abs=0.02)


def assert_tables_as_recorded(fit, name):
    """A fixture's .tables.json has the tables that the release which wrote it gave on opening it."""
    data = fit.data
    tables = {
        "participants": fit.participants,
        "stimuli": fit.stimuli,
        "predictions": fit.predict(),
        "population": getattr(fit, "population", None),
        "counts": data.counts,
        "answers": data.answers,
        "controls": data.controls,
        "participant_variables": data.participants,
        "stimulus_variables": data.stimuli,
    }
    for title, columns in json.loads((FIXTURES / f"{name}.tables.json").read_bytes()).items():
        # The stimuli's flags are worked out from the rest, and follow the columns that were recorded.
        later = {*data.conditions, *(["flags"] if title == "stimuli" else [])}
        assert [name for name in tables[title] if name in columns or name not in later] == list(columns)
        for column, recorded in columns.items():
            found = [None if pd.isna(value) else value for value in tables[title][column]]
            assert found == pytest.approx(recorded, abs=1e-6), (title, column)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", ["condition", "variables", "calibration", "lapses", "proportions"])
def test_each_format_gives_the_tables_it_gave_and_can_be_saved_again(version, kind, tmp_path):
    name = f"format-{version}-{kind}"
    assert json.loads((FIXTURES / f"{name}.json").read_bytes())["format_version"] == version
    fit = mcgurk.load(FIXTURES / f"{name}.json")
    assert_tables_as_recorded(fit, name)
    fit.save(tmp_path / "again.json")
    again = mcgurk.load(tmp_path / "again.json")
    assert_tables_as_recorded(again, name)
    assert (again.notes, again.data.levels, again.data.syllables) == (
        fit.notes,
        fit.data.levels,
        fit.data.syllables,
    )


def test_a_condition_of_format_1_becomes_levels_with_items_to_pair():
    data = mcgurk.load(FIXTURES / "format-1-condition.json").data
    assert data.levels == {"visit": ("pre", "post")}
    cells = data.counts.merge(data.stimuli)
    assert len(cells) == 7 * 3 * 2
    assert (cells["stimulus"] == cells["item"] + " | " + cells["visit"]).all()


def test_syllables_of_format_1_come_from_variables_or_names():
    from_variables = mcgurk.load(FIXTURES / "format-1-variables.json").data.syllables
    assert from_variables == {
        "s1": ("ba", "ga", "da"),
        "s2": ("ba", "ka", "da"),
        "s3": ("ba", "ga", "da, la"),
    }
    from_names = mcgurk.load(FIXTURES / "format-1-calibration.json").data.syllables
    assert from_names == {"AbaVga": ("ba", "ga", ""), "AbaVka": ("ba", "ka", "")}


@pytest.mark.parametrize("rule", ["fusion", "non-auditory"])
def test_conditions_categories_and_controls_come_back_but_no_typed_answer(tmp_path, rule):
    trials = mcgurk.simulate(people=6, stimuli=3).trials[["participant", "stimulus", "response"]]
    trials = trials.assign(auditory="ba", visual="ga")
    trials.loc[::7, "response"] = ["gah", "zaza", "bada", "ba da da"] * 6 + ["my name is Kim"] * 2
    controls = trials.drop_duplicates("participant").assign(stimulus="alone", visual="", response="bah")
    trials = pd.concat([trials, controls.assign(stimulus="both", visual="ba"), controls], ignore_index=True)
    trials = trials.assign(
        noise=np.resize(["quiet", "babble"], len(trials)), soa=np.resize([0, -100, 50], len(trials))
    )
    data = mcgurk.read(trials.assign(address="private"), condition=["noise", "soa"], rule=rule)
    mcgurk.fit(data).save(tmp_path / "fit.json")
    back = mcgurk.load(tmp_path / "fit.json").data
    assert (data.answers[["auditory", "fusion", "visual", "other"]].sum() > 0).all() and len(data.unisensory)
    for table in ("answers", "counts", "controls", "unisensory"):
        pd.testing.assert_frame_equal(getattr(back, table), getattr(data, table), check_exact=True)
    assert (back.levels, back.syllables) == (data.levels, data.syllables)
    text = (tmp_path / "fit.json").read_text(encoding="utf-8")
    assert not any(word in text for word in ("zaza", "Kim", "bah", "private", "address"))


def test_flags_and_the_reason_for_the_method_come_back(tmp_path):
    fit = mcgurk.fit(mcgurk.Dataset.from_matrix(mcgurk.simulate(people=30, stimuli=8).data.rates))
    fit.save(tmp_path / "fit.json")
    back = mcgurk.load(tmp_path / "fit.json")
    assert back.flags["minima disagree on threshold"].any()
    assert (back.reason, repr(back), back.notes) == ("no_trials", repr(fit), fit.notes)


@pytest.mark.parametrize("method", ["least-squares", "hierarchical"])
def test_a_calibration_cannot_be_changed_and_fits_pickle(data, method):
    given = {"1.1": 1.4, "$a_b$": 0.3}
    fit = mcgurk.fit(data, method, calibration=given)
    table = fit.participants
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        with pytest.raises(TypeError):
            each.calibration["1.1"] = 0
        with pytest.raises(TypeError):
            each.calibration.clear()
        assert each.calibration == given
        assert each.participants.equals(table)


def test_a_newer_format_says_to_upgrade_and_is_not_overwritten(data, tmp_path):
    path = tmp_path / "fit.json"
    path.write_text(json.dumps({"format": "mcgurk-fit", "format_version": 3, "package_version": "9.0"}))
    with pytest.raises(DataError, match="Upgrade"):
        mcgurk.load(path)
    with pytest.raises(OutputError):
        mcgurk.fit(data, "least-squares").save(path)


def test_saving_replaces_a_fit_but_no_other_file(data, tmp_path):
    fit, other = mcgurk.fit(data, "least-squares"), tmp_path / "trials.csv"
    other.write_text("precious")
    with pytest.raises(OutputError, match="left as"):
        fit.save(other)
    fit.save(tmp_path / "fit.json")
    fit.save(tmp_path / "fit.json")
    assert other.read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fit.json", "trials.csv"]
