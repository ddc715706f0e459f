from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri
from support import REAL_DATA, needs_real_data

import mcgurk


def reference(name):
    return pd.read_csv(Path(__file__).parent / "reference" / f"stepwise-{name}.csv")


@pytest.fixture
def people():
    table = reference("inputs").query("case == 'numeric'")
    return table[["y", "age", "english", "gender"]].reset_index(drop=True)


@pytest.fixture
def regress(fit_with):
    return lambda table, **options: mcgurk.stepwise(
        fit_with(table["y"], people=table.drop(columns="y")), **options
    )


@pytest.mark.parametrize("case", reference("models")["case"])
def test_agrees_with_r(case, regress):
    inputs = reference("inputs").query("case == @case").drop(columns=["case", "simulated"])
    for name, found in regress(inputs).tables.items():
        expected = reference(name).query("case == @case").drop(columns=["case", "r_term"], errors="ignore")
        assert len(found) == len(expected)
        for column in expected:
            if pd.api.types.is_numeric_dtype(expected[column]):
                np.testing.assert_allclose(found[column], expected[column], rtol=1e-7, atol=1e-12)
            else:
                assert list(found[column]) == list(expected[column].fillna(""))


def test_units_and_spelling_change_nothing(people, regress):
    typed = people.assign(age=[f" {1e9 + age:.0f}" for age in people["age"]])
    typed.loc[:5, "gender"] = typed["gender"].str.upper() + " "
    np.testing.assert_allclose(regress(typed).tests["f"], regress(people).tests["f"], rtol=1e-5)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (lambda people: "lab", "the same for all participants"),
        (lambda people: people["age"] * 12, "collinear with 'age',"),
        (lambda people: people["age"] - people["english"], "collinear with 'age', 'english'"),
        (lambda people: [f"name {row}" for row in people.index], "more like an id"),
        (lambda people: [f"pair {row // 2}" for row in people.index], "name the participants"),
        (lambda people: people.index + 1, "repeats the ids"),
        (lambda people: people["age"].where(people.index < 3), "only 3 of 40"),
        (lambda people: [*map(str, people.index[1:]), "old"], "mixes numbers with text ('old')"),
    ],
)
def test_unusable_variable_is_left_out_with_its_reason(people, regress, values, reason):
    result = regress(people.assign(extra=values(people)))
    assert "'extra' is left out" in result.notes[0] and reason in result.notes[0]
    pd.testing.assert_frame_equal(result.models, regress(people).models)


def test_rows_return_when_the_variable_that_they_lack_is_left_out(people, regress):
    assert regress(people.assign(months=12 * people["age"].where(people.index > 4))).models["n"][0] == 40


def test_missing_values_are_counted(people, regress):
    result = regress(people.assign(age=people["age"].where(people.index > 2)))
    assert "3 of 40 participants lack a value of 'age'" in result.notes[0]


def test_the_coarser_of_nested_categories_stays(fit_with):
    stimuli = pd.DataFrame({"auditory": ["ba", "baba", "pa"] * 4, "voiced": ["yes", "yes", "no"] * 4})
    result = mcgurk.stepwise(fit_with(disparity=[1.0, 1.1, 0.2, 1.2, 1.0, 0.3] * 2, stimuli=stimuli))
    assert list(result.coefficients["term"]) == ["intercept", "voiced: yes vs no"]
    assert result.coefficients["b"][1] == pytest.approx(1.075 - 0.25)


@pytest.mark.parametrize(("clips", "levels"), [(2, 4), (5, 2), (4, 4)])
@pytest.mark.parametrize("items", [str, "clip {}".format], ids=["numbers", "words"])
def test_names_of_clips_predict_nothing(clips, levels, items):
    halves = [mcgurk.simulate(people=8, stimuli=clips).data.counts for _ in range(levels)]
    table = pd.concat([half.assign(level=f"l{level}") for level, half in enumerate(halves)])
    table = table.drop(columns="rate").assign(item=[items(name[1:]) for name in table["stimulus"]])
    table = table.assign(word="w" + table["stimulus"], stimulus=table["stimulus"] + table["level"])
    fit = mcgurk.fit(mcgurk.read(table, condition="level"), "least-squares")
    with pytest.raises(
        mcgurk.NotEstimableError, match=r"'item' is left out.*'word' is left out.*name the stimuli"
    ):
        mcgurk.stepwise(fit, covariates=["item", "word"])


def test_too_few_rows_or_no_variables(people, regress):
    with pytest.raises(mcgurk.NotEstimableError, match="at least 5 participants, and there are 4"):
        regress(people[["y", "age", "english"]].head(4))
    with pytest.raises(mcgurk.NotEstimableError, match="no participant or stimulus variables"):
        regress(people[["y"]])


def test_only_named_columns_are_analysed(people, fit_with):
    fit = fit_with(people["y"], people=people[["age", "english"]])
    table = fit.data.participant_variables
    data = replace(
        fit.data, participant_variables=table[["age"]], unnamed_participant_columns=table[["english"]]
    )
    fit = replace(fit, data=data)
    assert set(mcgurk.stepwise(fit).tests["variable"]) == {"age"}
    assert set(mcgurk.stepwise(fit, covariates=["English"]).tests["variable"]) == {"english"}
    with pytest.raises(mcgurk.OptionError, match="'height' is not a variable"):
        mcgurk.stepwise(fit, covariates=["height"])


@given(st.integers(2, 12), st.integers(0, 10_000))
def test_any_small_table_gives_a_regression_or_a_reason(regress, rows, seed):
    rng = np.random.default_rng(seed)
    kinds = [[0, 1, np.nan], ["a", "b", "c", None], [1.5, 2, 7, 9], [True, False]]
    table = pd.DataFrame(
        {f"v{i}": rng.choice(kinds[rng.integers(4)], rows) for i in range(rng.integers(1, 5))}
    )
    try:
        result = regress(table.assign(y=rng.integers(0, 3, rows)))
    except mcgurk.NotEstimableError as error:
        assert "left out" in str(error) or "no regression of threshold" in str(error)
    else:
        assert result.tests["p_value"].between(0, 1).all()
        assert result.steps["bic"].is_monotonic_decreasing


@needs_real_data
def test_published_stimulus_means_select_voicing_alone(fit_with):
    table = pd.read_csv(REAL_DATA / "published-figures" / "2024-stimuli.csv")
    fit = fit_with(disparity=-ndtri(table["observed"]), stimuli=table[["voiced", "talker_japanese"]])
    model = mcgurk.stepwise(fit).models.iloc[0]
    assert (model["selected"], model["df1"], model["df2"]) == ("voiced", 1, 13)
    # The paper's 0.70 is of its fitted disparities; probits of the means stand in for them.
    assert model["r_squared"] == pytest.approx(0.70, abs=0.1)
