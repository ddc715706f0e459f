import pandas as pd
import pytest
from support import REAL_DATA, needs_real_data, run

from mcgurk import DataError, compare, senses
from mcgurk.reading.reader import read

pytestmark = needs_real_data
GAU = REAL_DATA / "gau-2016" / "trials.csv"


def test_gau_agrees_with_its_authors_trial_by_trial():
    trials = pd.read_csv(GAU).query("trial_type == 2").rename_axis("row").reset_index()
    counts = read(trials, participant="row", rule="expected-fusion").counts
    ours = dict(zip(counts.participant.astype(int), counts.fused, strict=True))
    assert ours == {row.row: row.respcat == 0 for row in trials.itertuples() if row.respcat != 999}


@pytest.mark.parametrize(("rule", "fused"), [("expected-fusion", 2631), ("fusion", 2655)])
def test_gau_totals(rule, fused):
    counts = read(GAU, where="trial_type=2", rule=rule).counts
    assert (counts.fused.sum(), counts.trials.sum()) == (fused, 3740)


def test_lindborg_as_its_counts_of_each_answer():
    folder = REAL_DATA / "lindborg-2021"
    data = read(folder / "answers.csv", condition=["timing", "clarity"], min_accuracy=0)
    result = compare(data)
    means = result.means.groupby("timing")[["visual", "fusion"]].mean().loc[["synchronous", "asynchronous"]]
    assert means.to_numpy().ravel() == pytest.approx([0.482, 0.277, 0.268, 0.293], abs=0.0006)
    effects = result.effects.query("term == 'timing'").set_index("parameter")
    assert (effects.estimate / effects.se)["visual"] == pytest.approx(-7.10, abs=0.005)
    assert effects.p_value["fusion"] == pytest.approx(0.55, abs=0.005)
    assert senses(data).means.set_index("clarity").mishearing["Ahi"] == pytest.approx(0.155)
    counts = pd.read_csv(folder / "counts.csv").pivot(index="participant", columns="stimulus", values="n_D")
    scored = read(folder / "counts.csv", fused="n_D")
    assert (scored.rates == counts[list(scored.stimulus_ids)].to_numpy() / 25).all()


def test_gau_exclusion_and_context():
    assert len(read(GAU).audit.excluded) == 7
    data = read(GAU, where="trial_type=2", rule="expected-fusion", condition="block_type")
    sums = data.counts.groupby("block_type")[["fused", "trials"]].sum()
    assert (sums.fused / sums.trials).round(3).tolist() == [0.730, 0.677]


@pytest.mark.parametrize("options", [{}, {"response": "Fullresp", "missing": ""}])
def test_politzer_ahles(options):
    path = REAL_DATA / "politzer-ahles-2019" / "trials.csv"
    data = read(path, rule="non-auditory", min_accuracy=0, variables="group", **options)
    assert data.rates.shape == (124, 56)
    assert data.participants.Group.value_counts().tolist() == [62, 62]
    assert data.audit.rows["count"].sum() == 15805


def test_lindborg():
    path = REAL_DATA / "lindborg-2021" / "counts.csv"
    data = read(path, fused="n_D")
    assert (data.rates.shape, data.fused.sum()) == ((16, 10), pd.read_csv(path).n_D.sum())


def test_one_file_per_person():
    folder = REAL_DATA / "one-file-per-person"
    data = read(folder, response="Sound", fusion="BA", where="StimType=oddball")
    rows = pd.concat(pd.read_csv(path, sep="\t") for path in folder.iterdir()).query("StimType == 'oddball'")
    assert data.rates.shape == (48, 3)
    assert (data.counts.fused.sum(), data.trials.sum()) == (
        (rows.Sound == "BA").sum(),
        (rows.Sound != "none").sum(),
    )


def test_psychopy_exports():
    folder = REAL_DATA / "psychopy-exports"
    with pytest.raises(DataError, match="stimulus="):
        read(folder)
    data = read(folder, stimulus="audioFileIdx", response="StimResponseKey.keys", fusion=1)
    assert (data.participant_ids, data.audit.no_data) == (("9999",), ("test",))


@pytest.mark.parametrize(
    "words",
    [
        "one-file-per-person --response Sound --fusion BA --where StimType=oddball",
        "politzer-ahles-2019/trials.csv --response Fullresp --missing= --rule non-auditory --min-accuracy 0",
    ],
)
def test_raw_files_go_through_analyze(tmp_path, words):
    source, *options = words.split()
    assert run("analyze", REAL_DATA / source, *options, "--out", tmp_path).exit_code == 0
    assert (tmp_path / "report.html").exists()
