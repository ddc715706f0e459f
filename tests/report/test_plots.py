import io
import logging
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from clinic import clinical_study
from designs import crossed
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.stats import norm

import mcgurk
from mcgurk import plot
from mcgurk.data.naming import Labels
from mcgurk.inference.scores import Misfits, person_scores
from mcgurk.plot import lettering
from mcgurk.plot.drawing import Chart, house_style
from mcgurk.report.papers_page import fit_section, papers_page
from mcgurk.report.sections import design_section, people_section, report_page

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def fit():
    return mcgurk.fit(mcgurk.simulate(people=40, stimuli=8).data, "least-squares")


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=40)


def marks(ax, marker):
    return np.vstack([line.get_xydata() for line in ax.lines if line.get_marker() == marker])


def test_every_function_draws_on_the_axes_given_and_labels_simulated_data(report, conditions, caplog):
    fit, before = report.fit, matplotlib.rcParams.copy()
    calls = {
        "answer_shares": (mcgurk.example_data(), {}),
        "encoding": (fit, {"participants": ["山田太郎", "$a_b$", "_p"], "stimulus": "ば＋が"}),
        "error_reduction": (report.reduced_models, {}),
        "fusion_curve": (fit, {"participant": "007"}),
        "held_out_error": (report.leave_one_out, {}),
        "predictor": (fit, {"parameter": "threshold", "variable": "$G$"}),
        "two_studies": (mcgurk.agreement(fit, fit), {}),
        "condition_disparities": (mcgurk.compare_conditions(conditions), {}),
        "covariate_sizes": (report.covariates, {"parameter": "noise"}),
        "design_answers": (mcgurk.compare(mcgurk.example_data(), by="group"), {}),
        "sense_means": (mcgurk.senses(clinical_study(), by="group"), {}),
        "design_means": (report.comparison, {}),
        "group_curves": (report.groups, {}),
        "group_differences": (report.groups, {"parameter": "noise"}),
        "group_encoding": (report.groups, {"stimulus": "1.10"}),
        "rate_spread": (report.checks, {}),
        "reliabilities": (report.reliability, {}),
        **{f"{name}_intervals": (report.hierarchical, {}) for name in ("threshold", "noise", "disparity")},
    }
    for name in sorted(set(plot.__all__) - {"gaussians", "power_curve", "power_figure"}):
        source, options = calls.get(name, (fit, {}))
        ax = Figure().add_subplot()
        assert getattr(plot, name)(source, ax=ax, **options) is ax
        assert ax.has_data()
        assert [text.get_text() for text in ax.figure.texts] == ["Simulated data"]
        drawn(ax.figure)
    assert dict.__eq__(matplotlib.rcParams, before)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_drawing_needs_no_pyplot():
    script = (
        "import io, sys, mcgurk\n"
        "data = mcgurk.Dataset.from_matrix([[0.56, 0.38], [0.88, 0.28]])\n"
        "mcgurk.plot.fusion_map(mcgurk.analyze(data).fit).figure.savefig(io.BytesIO())\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (finished.returncode, finished.stdout) == (0, b""), finished.stderr


@pytest.mark.parametrize(
    ("threshold", "noise", "disparity"), [(0.7, 0.3, 0.5), (0.2, 1, 1.4), (0.501, 0.001, 0.5)]
)
def test_the_shaded_area_is_the_chance_of_fusion(threshold, noise, disparity):
    ax = plot.gaussians({"one": (threshold, noise)}, disparity=disparity)
    x, y = ax.collections[0].get_paths()[0].vertices.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    assert area == pytest.approx(norm.cdf(threshold, disparity, noise), abs=0.003)
    assert ax.figure.texts == []


def test_a_fusion_curve_has_the_data_the_model_and_a_reversed_axis(fit):
    ax = plot.fusion_curve(fit, participant="p3")
    x, y = ax.lines[0].get_data()
    assert y == pytest.approx(norm.cdf(fit.threshold[2], x, fit.noise[2]))
    assert marks(ax, "o") == pytest.approx(np.column_stack([fit.disparity, fit.data.rates[2]]))
    assert ax.xaxis_inverted()


@pytest.mark.parametrize(("draw", "axis"), [(plot.stimulus_means, 0), (plot.participant_means, 1)])
def test_means_are_sorted_and_named(fit, draw, axis):
    ax = draw(fit)
    ids = [fit.data.stimulus_ids, fit.data.participant_ids][axis]
    means = dict(zip(ids, fit.data.rates.mean(axis=axis), strict=True))
    assert marks(ax, "o")[:, 1] == pytest.approx(sorted(means.values()))
    assert [means[label.get_text()] for label in ax.get_xticklabels()] == pytest.approx(
        sorted(means.values())
    )


def test_map_cells_lie_under_their_names(fit):
    for draw, cells in [
        (plot.fusion_map, fit.data.rates),
        (plot.residual_map, fit.data.rates - fit.predicted),
    ]:
        ax = draw(fit)
        people = [fit.data.participant_ids.index(label.get_text()) for label in ax.get_xticklabels()]
        stimuli = [fit.data.stimulus_ids.index(label.get_text()) for label in ax.get_yticklabels()]
        assert ax.images[0].get_array().data == pytest.approx(100 * cells[people][:, stimuli].T)


def test_unmeasured_values_never_look_measured(fit):
    measured = fit.noise_measured
    assert 0 < measured.sum() < len(measured)
    ax = plot.noise_against_fusion(fit)
    assert marks(ax, "o")[:, 1] == pytest.approx(fit.noise[measured])
    assert marks(ax, "x")[:, 1] == pytest.approx(fit.noise[~measured])
    blue, stacked = (patch.get_data().values.sum() for patch in plot.noises(fit).patches)
    assert (blue, stacked) == (measured.sum(), len(measured))
    flagged = fit.data.participant_ids[measured.argmin()]
    assert plot.fusion_curve(fit, participant=flagged).lines[0].get_linestyle() == ":"


@pytest.mark.parametrize("parameter", ["threshold", "noise"])
def test_each_interval_stands_over_its_persons_name(report, parameter):
    ax = getattr(plot, f"{parameter}_intervals")(report.hierarchical)
    people = report.hierarchical.participants.sort_values(parameter, kind="stable")
    strokes = marks(ax, "None").reshape(-1, 3, 2)
    ends = strokes[strokes[:, 0, 0].argsort(), :2, 1]
    assert ends == pytest.approx(people[[f"{parameter}_low", f"{parameter}_high"]].to_numpy())
    assert ax.get_xticklabels()[people["participant"].tolist().index("007")].get_text() == "007"


def test_group_figures_show_the_comparison(report):
    result = report.groups
    ax = plot.group_curves(result)
    for marker, name in zip("os", result.groups["group"], strict=True):
        seen = result.stimuli[result.stimuli["group"] == name][["disparity", "observed"]]
        assert marks(ax, marker)[: len(seen)] == pytest.approx(seen.to_numpy())
    assert ax.xaxis_inverted()
    ratio = marks(plot.group_differences(result, parameter="noise"), "o")[0, 0]
    assert ratio == pytest.approx(result.groups["noise"][1] / result.groups["noise"][0])


def test_unknown_names_are_refused(fit):
    with pytest.raises(mcgurk.OptionError, match="no participant 'nobody'"):
        plot.fusion_curve(fit, participant="nobody")
    with pytest.raises(mcgurk.OptionError, match="no stimulus 's99'"):
        plot.encoding(fit, participants="p1", stimulus="s99")
    with pytest.raises(mcgurk.NotEstimableError, match="no audit"):
        plot.answer_shares(fit.data)
    with pytest.raises(mcgurk.OptionError, match="hierarchical"):
        plot.noise_intervals(fit)
    with pytest.raises(mcgurk.OptionError, match="Expected a Fit, not a Dataset"):
        plot.fusion_map(fit.data)


def test_japanese_is_kept_when_a_font_has_it(report):
    if "Noto Sans CJK JP" not in font_manager.get_font_names():
        pytest.skip("no Japanese font is installed")
    assert "山田太郎" in [label.get_text() for label in plot.participant_means(report.fit).get_xticklabels()]


def test_japanese_is_romanised_when_no_font_has_it(report, monkeypatch):
    monkeypatch.setattr(lettering, "FALLBACK_FONTS", ("DejaVu Sans", "A Font That Nobody Has"))
    ax = plot.participant_means(report.fit)
    assert {"sakura", "$a_b$", "<b>x</b>"} <= {label.get_text() for label in ax.get_xticklabels()}
    drawn(ax.figure)


@given(st.text(max_size=12))
def test_any_text_can_be_drawn_without_warning(text):
    (label,), plain = lettering.lettered([text])
    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, label, **plain)
    drawn(figure)


def test_shortened_names_stay_apart():
    names = ["short", *(f"experiment_two_{middle}_take_one_final.mp4" for middle in ("face", "pix", "pix2"))]
    short = lettering.shortened(names)
    assert short[:2] == ["short", "…wo_face_ta…"]
    assert len(set(short)) == len(names)


def assert_legible(figure):
    """Nothing runs off the figure, and level or upright names do not run into each other."""
    figure.draw_without_rendering()
    inches = figure.get_tightbbox()
    assert min(inches.min) >= 0
    assert (inches.max <= figure.get_size_inches()).all()
    for ax in figure.axes:
        for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
            assert all(label.get_size() >= 5.5 for label in labels)
            boxes = [label.get_window_extent().padded(-2) for label in labels if label.get_rotation() != 45]
            assert not any(box.overlaps(next_box) for box, next_box in pairwise(boxes))


def test_numeric_levels_lie_on_a_numeric_axis_with_each_mean_and_person():
    result = mcgurk.compare(crossed(soa=["-400", "-100", "0", "50"]), by="group")
    ax = plot.design_means(result)
    assert ax.get_xticks().tolist() == [-400, -100, 0, 50]
    for marker, group in zip("os", ["control", "patient"], strict=True):
        x, y = marks(ax, marker).T
        assert x == pytest.approx([-400, -100, 0, 50], abs=10)
        assert y == pytest.approx(result.means.set_index("group")["fusion"][group].to_numpy())
    assert sorted(marks(ax, ".")[:, 1]) == sorted(result.participants["fusion"])
    strokes = [line for line in ax.lines if line.get_marker() == "None" and line.get_gid() != "people"]
    ends = np.concatenate([line.get_ydata() for line in strokes]).reshape(-1, 3)[:, :2]
    assert ends == pytest.approx(result.means[["fusion_low", "fusion_high"]].to_numpy())


@pytest.mark.parametrize("further", [["a", "b"], [f"a rather long level {n}" for n in range(5)]])
def test_further_factors_get_panels(further):
    data = crossed(noise=further, soa=["-100", "0", "100"])
    result = mcgurk.compare(data, by="group")
    ax = plot.design_means(result)
    assert len(ax.child_axes) == len(further)
    for panel, level in zip(ax.child_axes, further, strict=True):
        expected = result.means["fusion"][
            (result.means["group"] == "control") & (result.means["noise"] == level)
        ]
        assert marks(panel, "o")[:, 1] == pytest.approx(expected.to_numpy())
    with house_style():
        (chart,) = design_section.charts(result, Labels())
        assert_legible(chart.draw())


def test_the_reports_figures_hold_long_ids(report):
    charts = [*report_page(report).parts(Chart), *papers_page(report).parts(Chart)]
    assert "predictors" in [chart.name for chart in charts]
    with house_style():
        for chart in charts:
            assert_legible(chart.draw())


@pytest.mark.parametrize(("people", "stimuli"), [(2, 2), (60, 100), (2000, 14)])
def test_figures_stay_legible_at_any_size(people, stimuli):
    fit = mcgurk.fit(mcgurk.simulate(people=people, stimuli=stimuli).data, "least-squares")
    section = fit_section.section(SimpleNamespace(fit=fit, fit_error=mcgurk.fit_error(fit), labels=Labels()))
    with house_style():
        for chart in (part for part in section.parts if isinstance(part, Chart)):
            assert_legible(chart.draw())


@pytest.mark.parametrize(("people", "stimuli"), [(5, 3), (2000, 14)])
def test_intervals_stay_legible_at_any_size(people, stimuli):
    fit = mcgurk.fit(mcgurk.simulate(people=people, stimuli=stimuli).data, "hierarchical")
    charts = people_section.charts(person_scores(fit.data, None, fit, Misfits()), Labels())
    assert len(charts) == 2
    with house_style():
        for chart in charts:
            assert_legible(chart.draw())


@pytest.fixture(scope="module")
def gappy():
    """Everyone lacks some stimuli, and the first half all lack the first."""
    data = mcgurk.simulate(people=30, stimuli=8, seed=2).data
    rates = np.where(np.random.default_rng(0).random(data.rates.shape) < 0.3, np.nan, data.rates)
    rates[:15, 0] = np.nan
    groups = {"group": ["a"] * 15 + ["b"] * 15}
    return mcgurk.Dataset.from_matrix(rates, 10, participant_variables=groups)


def in_order_of(values, ids, labels):
    shown = [values[list(ids).index(label.get_text())] for label in labels]
    return len(shown) == len(ids) and (np.diff(shown) > -1e-9).all()


@pytest.mark.parametrize("method", ["least-squares", "hierarchical"])
def test_sorted_axes_are_in_the_order_that_they_state(gappy, method):
    fit = mcgurk.fit(gappy, method)
    people, stimuli = gappy.participant_ids, gappy.stimulus_ids
    for draw in (plot.fusion_map, plot.residual_map, plot.participant_means):
        ax = draw(fit)
        assert ax.get_xlabel() == "Participants, from least to most fusion"
        assert in_order_of(np.nanmean(gappy.rates, axis=1), people, ax.get_xticklabels())
    assert in_order_of(fit.disparity, stimuli, plot.fusion_map(fit).get_yticklabels())
    assert in_order_of(np.nanmean(gappy.rates, axis=0), stimuli, plot.stimulus_means(fit).get_xticklabels())
    if method == "hierarchical":
        assert in_order_of(fit.disparity, stimuli, plot.disparity_intervals(fit).get_xticklabels())
        assert in_order_of(fit.threshold, people, plot.threshold_intervals(fit).get_xticklabels())
        assert in_order_of(fit.noise, people, plot.noise_intervals(fit).get_xticklabels())


def test_a_groups_encoding_is_of_the_stimulus_named_though_a_group_never_saw_it(gappy):
    result = mcgurk.compare_groups(gappy, "group")
    for name, rows in result.stimuli.groupby("stimulus"):
        assert (
            plot.group_encoding(result, stimulus=name).lines[-1].get_xdata()[0] == rows["disparity"].iloc[0]
        )


def test_a_crowd_is_merged_and_nobody_is_left_out():
    fit = mcgurk.fit(mcgurk.simulate(people=1600, stimuli=5).data)
    ax = plot.fusion_map(fit)
    columns = ax.images[0].get_array().data.mean(axis=0)
    assert columns == pytest.approx(100 * np.sort(fit.data.rates.mean(axis=1)).reshape(-1, 2).mean(axis=1))
    assert ax.get_xlabel().endswith("averaged 2 at a time")
    strokes = marks(plot.threshold_intervals(fit), "None").reshape(-1, 3, 2)
    for place, person in enumerate(fit.participants.sort_values("threshold", kind="stable").itertuples()):
        low, high = strokes[abs(strokes[:, 0, 0] - place) < 1, :2, 1].T
        assert ((low <= person.threshold_low) & (high >= person.threshold_high)).any()


def test_thin_lines_join_each_persons_own_points():
    result = mcgurk.compare(crossed(visit=["pre", "post"]), by="group")
    lines = [line for line in plot.design_means(result).lines if line.get_gid() == "people"]
    joined = np.concatenate([line.get_ydata() for line in lines]).reshape(-1, 3)[:, :2]
    pairs = result.participants.pivot(index="participant", columns="visit", values="fusion")[["pre", "post"]]
    assert sorted(joined.tolist()) == sorted(pairs.to_numpy().tolist())


def test_a_long_label_is_broken_between_words():
    label = "Adults who have used a cochlear implant for five years"
    ax = plot.design_means(mcgurk.compare(mcgurk.example_data(), by="group"), labels={"B": label})
    shown = ax.get_xticklabels()[1].get_text()
    assert "\n" in shown
    assert shown.split() == label.split()


@pytest.mark.parametrize(("rule", "word"), [("non-auditory", "non-auditory"), ("neither", "neither-sense")])
def test_figures_name_what_a_wide_rule_counted(rule, word):
    data = mcgurk.example_data()
    data = replace(data, reading_options={**data.reading_options, "rule": rule})
    fit, groups = mcgurk.fit(data), mcgurk.compare_groups(data, "group")
    for ax in [
        *(draw(fit) for draw in (plot.fusion_map, plot.residual_map, plot.noise_against_fusion)),
        *(draw(fit) for draw in (plot.stimulus_means, plot.participant_means)),
        plot.fusion_curve(fit, participant="p01"),
        plot.encoding(fit, participants=["p01", "p02"], stimulus="mcgurk12"),
        plot.design_means(mcgurk.compare(data, by="group")),
        plot.group_curves(groups),
        plot.group_encoding(groups, stimulus="mcgurk12"),
    ]:
        said = " ".join(text.get_text() for text in ax.figure.findobj(Text)).lower()
        assert word in said
        assert "fusion" not in said
