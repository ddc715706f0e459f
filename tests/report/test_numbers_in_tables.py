"""Every number in the findings and in the manuscript's results is in a table, and each test's are in one row."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from reading_reports import manuscript_rows, page_tables, under
from scipy.special import expit
from support import REAL_DATA, needs_real_data

import mcgurk

pytestmark = pytest.mark.usefixtures("quick")

# Counts of things are whole, and are tested apart. Every statistic has decimals or is a percentage.
FIGURE = re.compile(r"(?<![\w.])−?(?:\d*\.\d+(?:e−\d+)?|\d+(?=%)(?!% CI))")
IN_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*p [=<][^()]*\)")
APA_TEST = re.compile(r"(?:(?:differences?|ratios?|b|estimate) = [^=]*?, t\(|F\().*?\d(?=\.(?: |\n|$))")
APA_MEAN = re.compile(r"M = [^)]*\)")
CONDITIONS = [
    {},
    {"visit": ["pre", "post"]},
    {"soa": [0, 100, 300]},
    {"visit": ["pre", "post"], "time": ["9:00", "17:00"]},
]


def generated(seed):
    """Trials from a logistic rule that is not our model, in a design drawn at random."""
    rng = np.random.default_rng(seed)
    groups = ["control", "patient", "sibling"][: [2, 1, 3, 2, 2][seed % 5]]
    conditions = CONDITIONS[seed % 4]
    strengths = np.linspace(-2, 2, [4, 1, 4, 2, 5, 3][seed % 6])
    cells = list(product(groups, *conditions.values()))
    shifts = dict(zip(cells, rng.normal(0, rng.choice([0.2, 1.5]), len(cells)), strict=True))
    mishears, excludes, drops_out, has_gap, differs, has_outlier = rng.random(6) < [
        0.4,
        0.3,
        0.3,
        0.2,
        0.2,
        0.3,
    ]
    rows = []
    for person in range(9 * len(groups)):
        group, own, slope = groups[person % len(groups)], rng.normal(), rng.lognormal(0, 0.3)
        is_last = group == groups[-1] and len(groups) > 1
        age = 500 if has_outlier and person == 0 else round(40 + 8 * own + rng.normal(0, 8))
        about, misheard = (f"p{person}", group, age), 0.4 * (mishears and is_last)
        for place, levels in enumerate(product(*conditions.values())):
            if place == 1 and ((drops_out and person == 2) or (has_gap and is_last)):
                continue
            for stimulus, strength in enumerate(strengths):
                if differs and is_last and stimulus == 0 and len(strengths) > 2:
                    continue
                fusion = misheard + (1 - misheard) * expit(own + shifts[group, *levels] + slope * strength)
                visual = (1 - fusion) * (0.5 if is_last else 0.1)
                answers = rng.choice(["da", "ga", "ba"], 8, p=[fusion, visual, 1 - fusion - visual])
                rows += [(*about, *levels, f"s{stimulus}", "ba", "ga", answer) for answer in answers]
            heard = rng.choice(["da", "ba"], 8, p=[misheard, 1 - misheard]) if mishears else []
            rows += [(*about, *levels, "sound", "ba", "", answer) for answer in heard]
            check = "ma" if excludes and is_last and person < 3 * len(groups) else "ba"
            rows += [(*about, *levels, "check", "ba", "ba", check)] * 2
    columns = ["participant", "group", "age", *conditions, "stimulus", "auditory", "visual", "response"]
    rule = rng.choice(["fusion", "fusion", "non-auditory"])
    data = mcgurk.read(
        pd.DataFrame(rows, columns=columns), condition=list(conditions), variables=["age"], rule=rule
    )
    return data, {
        "by": "group" if len(groups) > 1 else None,
        "covariates": "age" if rng.random() < 0.4 else None,
    }


def figures(text):
    """Without users' quoted names, or the limit of accuracy, which is a setting. APA style drops leading zeros."""
    text = re.sub(r"(?<!\w)'.*?'(?!\w)|below \d+%", "", text)
    return {re.sub(r"^(−?)0\.", r"\1.", each) for each in FIGURE.findall(text)}


def assert_found(text, clauses, rows, others=()):
    rows = [figures(" ".join(row)) for row in rows]
    anywhere = set().union(*rows, *(figures(" ".join(row)) for row in others))
    for sentence in re.split(r"(?<=\.)\s+(?=[A-Z])", text):
        assert figures(sentence) <= anywhere, sentence
    for clause in clauses:
        assert any(figures(clause) <= row for row in rows), clause


def check(report):
    on_page = [row for rows in page_tables(report).values() for row in rows]
    findings, results = " ".join(report.findings), under(report, "Results")
    assert figures(findings)
    assert_found(findings, IN_BRACKETS.findall(findings), on_page)
    tests = APA_TEST.findall(results)
    assert len(tests) == len(re.findall(r"95% CI|F\(", results))
    assert_found(results, [*tests, *APA_MEAN.findall(results)], manuscript_rows(report), on_page)

    # The words agree with the numbers beside them.
    for verdict, test in re.findall(
        r"(was higher|was lower|did not differ significantly)(.*?p [=<] [\d.]+)", results
    ):
        p = float(test.rsplit(" ", 1)[1].rstrip("."))
        assert p >= 0.05 if verdict.startswith("did") else p <= 0.05
        if verdict.startswith("was"):
            assert (verdict == "was lower") == bool(re.search(r"t\([\d.]+\) = −", test)), test
    for software in ("'group'", "--", "_", "reliably", "nan", "None"):
        assert not re.search(rf"(?<![a-z]){software}(?![a-z])", under(report, "Method") + results)


@pytest.mark.parametrize("seed", range(24))
def test_in_generated_designs(seed):
    data, options = generated(seed)
    check(mcgurk.analyze(data, **options))


@pytest.mark.parametrize("name", ["standard", "clinical"])
def test_in_the_examples(name):
    check(mcgurk.analyze(mcgurk.example_data(name), by="group"))


@needs_real_data
def test_in_gau():
    options = {"where": "trial_type=2", "rule": "expected-fusion", "condition": "block_type"}
    check(mcgurk.analyze(mcgurk.read(REAL_DATA / "gau-2016/trials.csv", **options)))


def test_the_check_notices_a_number_from_the_wrong_row():
    rows = [["12.5", "[1.0, 24.0]", "0.031"], ["3.5", "[−2.0, 9.0]", "0.200"]]
    sentence = "Fusion rose (difference 12.5 points, 95% CI 1.0 to 24.0; p = 0.200)."
    with pytest.raises(AssertionError):
        assert_found(sentence, IN_BRACKETS.findall(sentence), rows)
