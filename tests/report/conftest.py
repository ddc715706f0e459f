import pandas as pd
import pytest

import mcgurk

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
            {"$g$": ["<u>多</u>" if rank > 5 else "$少$" for rank in order]}, PEOPLE
        ),
        unnamed_participant_columns=pd.DataFrame({"address": "12 Secret Street"}, PEOPLE),
        simulated=True,
    )


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "results"


@pytest.fixture(scope="session")
def report(awkward, folder):
    return mcgurk.analyze(awkward, out=folder)
