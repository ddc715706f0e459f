import json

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
    ):
        pd.testing.assert_frame_equal(table(back), table(fit))
    pd.testing.assert_frame_equal(back.data.participants, data.participants)
    assert "private" not in (tmp_path / "fit.json").read_text()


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


def test_a_newer_format_says_to_upgrade_and_is_not_overwritten(data, tmp_path):
    path = tmp_path / "fit.json"
    path.write_text(json.dumps({"format": "mcgurk-fit", "format_version": 2, "package_version": "9.0"}))
    with pytest.raises(DataError, match="Upgrade"):
        mcgurk.load(path)
    with pytest.raises(OutputError):
        mcgurk.fit(data, "least-squares").save(path)


def test_damaged_files_get_a_clear_error(tmp_path):
    path, whole = tmp_path / "fit.json", (FIXTURES / "format-1-hierarchical.json").read_bytes()
    damaged = [whole[: len(whole) * part // 5] for part in range(5)] + [b"[]", b"\xff\xfe\x00"]
    for section, key in [
        ("estimates", "noise"),
        ("data", "rates"),
        ("hierarchical", "shared"),
        ("settings", "method"),
    ]:
        for value in (None, [1], "x"):
            document = json.loads(whole)
            document[section][key] = value
            damaged.append(json.dumps(document).encode())
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(DataError, match=r"fit\.json"):
            mcgurk.load(path)


def test_saving_replaces_a_fit_but_no_other_file(data, tmp_path):
    fit, other = mcgurk.fit(data, "least-squares"), tmp_path / "trials.csv"
    other.write_text("precious")
    with pytest.raises(OutputError, match="left as"):
        fit.save(other)
    fit.save(tmp_path / "fit.json")
    fit.save(tmp_path / "fit.json")
    assert other.read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fit.json", "trials.csv"]
