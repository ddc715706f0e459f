import io
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import norm

import mcgurk
from mcgurk.plot import drawing
from mcgurk.report import files
from mcgurk.workflow import analysing

PEOPLE = [
    "山田太郎",
    "さくら",
    "<b>x</b>",
    "<script>document.title='run'</script>",
    "=1+1",
    "$a_b$",
    "007",
    "7",
]
PEOPLE += ["<r>x</r>", "_p", "http://localhost/p", "a very long participant identifier that goes on and on"]
STIMULI = ["$a_b$", "$\\nonsense$", "ば＋が", "<i>s</i>", "1.10", "a_long_file_name_talker3_AbaVga_final.mp4"]


@pytest.fixture(scope="session")
def awkward():
    """Simulated data whose ids could be taken for something else, and a predictor of threshold."""
    truth = mcgurk.simulate("2024", people=len(PEOPLE), stimuli=len(STIMULI), seed=2)
    order = truth.data.rates.mean(axis=1).argsort().argsort()
    return mcgurk.Dataset.from_matrix(
        truth.data.rates,
        truth.data.trials,
        participant_ids=PEOPLE,
        stimulus_ids=STIMULI,
        participant_variables=pd.DataFrame(
            {
                "$g$": ["<u>多</u>" if rank > 5 else "$少$" for rank in order],
                "age": np.arange(len(PEOPLE)) * 7 % 13 + 20,
            },
            PEOPLE,
        ),
        unnamed_participant_columns=pd.DataFrame({"address": "12 Secret Street"}, PEOPLE),
        simulated=True,
    )


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "results"


def shorten(patch):
    """The random-cell hold-outs get 3 runs in place of 25."""
    for name in ("cross_validate", "reduced_models"):
        patch.setattr(analysing, name, partial(getattr(analysing, name), runs=3))


@pytest.fixture(scope="session")
def report(awkward, folder):
    with pytest.MonkeyPatch.context() as patch:
        shorten(patch)
        return mcgurk.analyze(awkward, out=folder, by="$g$")


@pytest.fixture(scope="session")
def conditions():
    """Simulated people whose disparities are all 0.3 higher in noise."""
    truth = mcgurk.simulate("2024", people=20, stimuli=4).participants
    rng = np.random.default_rng(0)
    rows = [
        (
            person.participant,
            stimulus,
            level,
            rng.binomial(20, norm.cdf(person.threshold, disparity + shift, 0.4)),
            20,
        )
        for person in truth.itertuples()
        for stimulus, disparity in [("$a$", 0.2), ("が", 0.6), ("c", 0.9)]
        for level, shift in [("quiet", 0), ("<b>noise</b>", 0.3)]
    ]
    table = pd.DataFrame(rows, columns=["participant", "stimulus", "level", "fused", "trials"])
    return replace(mcgurk.read(table, condition="level"), simulated=True)


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of words and tables: figures are blank."""
    blank = io.BytesIO()
    Image.new("L", (1, 1)).save(blank, "png")
    monkeypatch.setattr(files, "render", lambda _: drawing.Picture(blank.getvalue(), b"", (1, 1)))


@pytest.fixture
def few_runs(monkeypatch):
    shorten(monkeypatch)


@pytest.fixture
def quick(undrawn, few_runs, monkeypatch):
    """Also without the slower hold-out."""
    hold_out = analysing.cross_validate
    monkeypatch.setattr(
        analysing,
        "cross_validate",
        lambda data, **options: (
            None if options.get("scheme") == "leave-one-out" else hold_out(data, **options)
        ),
    )
