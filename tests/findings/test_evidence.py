"""Corrected outcomes, cut-offs and the profile plot, against StepMix, mclust and known truths."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Line, Text
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.cli import main
from gmm_explorer.core.errors import InputError
from gmm_explorer.engine.results.bootstrap import bootstrap, refitted
from gmm_explorer.exports.report.subject import Report, Subject
from gmm_explorer.findings.cut_offs import cut_offs
from gmm_explorer.findings.heat_map import profile_drawing
from gmm_explorer.findings.other_columns import OtherColumns, other_grid
from gmm_explorer.findings.profile_lines import ProfileLines
from gmm_explorer.findings.profile_plot import profile_plot
from gmm_explorer.findings.profiles import Profiles, profile_grid
from tests.findings.fits import fitted, shoppers, texts
from tests.support import apart

CLUSTERS = ["Cluster 1", "Cluster 2"]
ITEMS = [f"q{n}" for n in range(6)]


def overlapping(seed, count=400, gap=2.5):
    """About one row in ten lies on the wrong side. `y` and `kind` differ between the groups."""
    rng = np.random.default_rng(seed)
    group = (rng.random(count) < 0.4).astype(int)
    frame = pd.DataFrame({"x": gap * group + rng.normal(size=count)})
    frame["y"] = 2 * group + rng.normal(size=count)
    frame["kind"] = np.where(rng.random(count) < 0.2 + 0.6 * group, "b", "a")
    return frame, group, rng


def options(gap=2.5):
    start = gx.Mixture([0, gap], [1, 1], [0.6, 0.4])
    return {"columns": ["x"], "init": start, "covariance": "tied", "noise": "off"}


def answers(rng, group):
    yes = rng.random((len(group), len(ITEMS))) < (0.3 + 0.4 * group)[:, None]
    return pd.DataFrame(np.where(yes, "yes", "no"), columns=ITEMS)


@pytest.mark.parametrize("kind", ["numbers", "categories"])
def test_the_corrected_means_are_those_of_stepmix(kind):
    from stepmix.stepmix import StepMix

    frame, group, rng = overlapping(0, 1500)
    frame.loc[rng.random(len(frame)) < 0.1, "y"] = np.nan
    if kind == "numbers":
        rows, measurement = frame[["x"]], "gaussian_diag"
        result = gx.fit(frame, **options() | {"covariance": "full"}, tol=1e-13, max_iter=5000)
    else:
        items = answers(rng, group)
        rows, measurement = (items == "yes").astype(int), "binary"
        result = gx.fit(frame.join(items), 2, columns=ITEMS, tol=1e-12)
    theirs = StepMix(
        2,
        n_steps=3,
        correction="BCH",
        measurement=measurement,
        structural="gaussian_diag_nan",
        abs_tol=1e-13,
        max_iter=5000,
        random_state=0,
        progress_bar=0,
    ).fit(rows, frame[["y"]])
    means = np.sort(theirs.get_parameters()["structural"]["means"].ravel())
    assert np.sort(result.outcomes().loc["y", CLUSTERS]) == pytest.approx(means, abs=2e-3)


def test_the_correction_restores_the_difference_and_a_fitted_column_has_no_p():
    frame, _, _ = overlapping(1, 20_000)
    frame["coded"] = (frame.kind == "b").astype(int)
    result = gx.fit(frame, **options())
    found = result.outcomes()
    assert np.diff(frame.y.groupby(result.labels).mean())[0] < 1.65
    assert found.loc["y", CLUSTERS].tolist() == pytest.approx([0, 2], abs=0.06)
    for row in ("kind: b", "coded"):
        assert found.loc[row, CLUSTERS].tolist() == pytest.approx([0.2, 0.8], abs=0.02)
    assert (found.p[["y", "kind", "coded"]] < 1e-10).all()
    assert "x" not in found.index
    rows = texts(other_grid(OtherColumns.of(result._source, result._outcome), Style()))
    assert (rows[0][-1], rows[1][-1]) == ("p", "<0.001")


def test_where_no_row_is_in_doubt_the_tests_are_welchs_and_pearsons():
    frame, group, rng = overlapping(2, 80, gap=40)
    frame["y"] = rng.normal(size=80) * (1 + group)
    found = gx.fit(frame, **options(40)).outcomes()
    welch = stats.ttest_ind(frame.y[group == 0], frame.y[group == 1], equal_var=False)
    pearson = stats.chi2_contingency(pd.crosstab(frame.kind, group), correction=False)
    assert found.p[["y", "kind"]].tolist() == pytest.approx([welch.pvalue, pearson.pvalue], 1e-6)


@pytest.mark.parametrize("setting", ["plain", "sampled", "noise", "grouped", "categories"])
def test_one_true_null_in_twenty_is_rejected(setting):
    frame, group, rng = overlapping(3, 600)
    frame, asked, names = frame[["x"]].copy(), options(), ()
    if setting == "sampled":
        frame["w"] = rng.lognormal(3, 0.5, len(frame))
        asked["weights"] = "w"
    elif setting == "noise":
        frame.loc[:29, "x"] = rng.uniform(-15, 15, 30)
        asked = {"columns": ["x"], "clusters": 2, "covariance": "tied", "noise": "on"}
    elif setting == "grouped":
        frame.loc[:149, "x"] = 5 + rng.normal(size=150)
        asked["init"], names = gx.Mixture([0, 2.5, 5], [1] * 3, [0.4, 0.3, 0.3]), ("", "a", "a")
    elif setting == "categories":
        frame, asked = answers(rng, group), {"columns": ITEMS, "clusters": 2}
    numbers = pd.DataFrame(rng.normal(size=(600, 300))).add_prefix("number ")
    levels = pd.DataFrame(rng.choice(list("aabc"), (600, 300))).add_prefix("kind ")
    nulls = numbers.join(levels).mask(rng.random((600, 600)) < 0.1)
    found = OtherColumns.of(*fitted(frame.join(nulls), names=names, **asked)).frame().p.dropna()
    for kind in ("number", "kind"):
        p = found[found.index.str.startswith(kind)]
        assert len(p) == 300
        assert 0.02 <= (p < 0.05).mean() <= 0.085
        assert stats.kstest(p, "uniform").pvalue > 0.001


def test_a_whole_weight_is_so_many_rows():
    frame, _, rng = overlapping(4, 200)
    frame["y"], frame["w"] = rng.normal(size=200), rng.integers(1, 4, 200)
    copies = frame.loc[frame.index.repeat(frame.w)].drop(columns="w")
    weighted = gx.fit(frame, weights="w", **options()).outcomes()
    pd.testing.assert_frame_equal(weighted, gx.fit(copies, **options()).outcomes(), rtol=1e-4)


def test_one_cluster_has_no_test_and_k_means_says_that_it_is_not_corrected():
    frame = overlapping(5)[0]
    assert gx.fit(frame, 1, columns=["x"]).outcomes().p.isna().all()
    result = gx.fit(frame, 2, columns=["x"], algorithm="kmeans")
    means = frame.y.groupby(result.labels).mean().tolist()
    assert result.outcomes().loc["y", CLUSTERS].tolist() == pytest.approx(means)
    assert "BCH" not in OtherColumns.of(result._source, result._outcome).caption
    cut = result.cut_offs(50).iloc[0]
    assert cut.low < cut.value < cut.high
    assert np.isnan(cut.grey_low)
    assert gx.fit(frame[["x"]], 2).outcomes().empty


def test_intervals_cover_the_truth_where_clusters_overlap():
    true_cut, covered = 1.25 + np.log(0.6 / 0.4) / 2.5, []
    for seed in range(100):
        _, outcome = fitted(overlapping(seed)[0][["x"]], **options())
        refits = refitted(outcome, 100, seed)
        (cut,) = cut_offs(outcome, refits)
        means = ProfileLines.of(outcome, refits).strips[0].figures[:, 0, 1:]
        ends = np.vstack([cut.interval, means])
        covered.append((ends[:, 0] < [true_cut, 0, 2.5]) & (ends[:, 1] > [true_cut, 0, 2.5]))
    assert np.mean(covered, axis=0).min() >= 0.87
    assert 0.9 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(
    "setting", ["plain", "log", "rounded", "noise", "weights", "grouped", "viterbi"]
)
def test_the_grey_zone_ends_where_a_cluster_reaches_nine_in_ten(setting):
    frame, _, rng = overlapping(6, 800, gap=4)
    frame, asked, names = frame[["x"]].copy(), {"clusters": 2, "noise": "off"}, ()
    if setting == "log":
        frame["x"], asked["transform"] = np.exp(frame.x), {"x": "log"}
    elif setting == "rounded":
        frame["x"], asked["rounding"] = (2 * frame.x).round(), "use"
    elif setting == "noise":
        frame.loc[:19, "x"], asked["noise"] = rng.uniform(-20, 20, 20), "on"
    elif setting == "weights":
        asked["weights"] = rng.integers(1, 4, 800)
    elif setting == "grouped":
        frame.loc[:199, "x"] = 8 + rng.normal(size=200)
        asked, names = {"init": gx.Mixture([0, 4, 8], [1] * 3, [0.4, 0.3, 0.3])}, ("", "a", "a")
    elif setting == "viterbi":
        asked["algorithm"] = "viterbi"
    source, outcome = fitted(frame, names=names, covariance="tied", **asked)
    result = gx.Result.of(source, outcome)
    found = result.cut_offs(bootstrap=40)
    assert ((found.low < found.value) & (found.value < found.high)).all()
    (cut,) = found[(found.below != "Noise") & (found.above != "Noise")].itertuples()
    assert cut.grey_low < cut.low < cut.high < cut.grey_high
    if setting != "viterbi":
        shares = result.predict_proba(pd.DataFrame({"x": [cut.grey_low, cut.grey_high]}))
        assert shares.max(axis=1) == pytest.approx(0.9)


def test_cut_offs_say_what_they_need():
    with pytest.raises(InputError, match="one numeric column"):
        gx.fit("iris", 3).cut_offs()
    one = gx.fit("old_faithful", 2, columns=["waiting"])
    assert one.cut_offs(bootstrap=None).low.isna().all()
    assert gx.fit("old_faithful", 1, columns=["waiting"]).cut_offs().empty


@pytest.mark.parametrize("algorithm", ["em", "kmeans"])
def test_the_plot_has_the_intervals_of_the_bootstrap(algorithm):
    _, outcome = fitted("iris", 3, algorithm=algorithm)
    assert np.array_equal(refitted(outcome, 40).means, bootstrap(outcome, 40).means)


def test_the_lines_are_the_models_means_and_probabilities():
    columns = ["spend", "age", "plan"]
    _, outcome = fitted(shoppers(), 3, columns=columns, transform={"spend": "log"}, noise="off")
    mixture, lines = outcome.model().mixture, ProfileLines.of(outcome, refitted(outcome, 40))
    numbers, levels = lines.strips
    logs = np.log(shoppers().spend)
    scores = (mixture.means[:, 0] - logs.mean()) / logs.std(ddof=0)
    assert numbers.figures[:, 0, 0] == pytest.approx(scores, abs=1e-3)
    assert levels.titles == ("plan: gold",)
    fit, low, high = levels.figures[:, 0].T
    assert fit == pytest.approx(mixture.probabilities[:, 1])
    assert ((low < fit) & (fit < high)).all()


@pytest.mark.parametrize(("columns", "clusters"), [(1, 1), (13, 3), (256, 40)])
def test_the_plot_stays_inside_a_small_area_and_says_what_it_leaves_out(columns, clusters):
    rows = apart(400, columns, clusters)
    _, outcome = fitted(rows, clusters, init="heuristic", algorithm="kmeans", covariance="diag")
    drawing = profile_plot(ProfileLines.of(outcome, None), Style())
    viewport = Viewport(drawing.bounds, 450, 270)
    chart = drawing.chart(viewport)
    for mark in chart.marks:
        places = [mark.place] if isinstance(mark, Text) else mark.points
        assert all(viewport.holds(viewport.to_pixels(place)) for place in places)
    assert ("of 256 columns" in chart.caption) == (columns == 256)
    assert ("largest" in chart.caption) == (clusters == 40)
    drawn = [m for m in chart.marks if isinstance(m, Line) and len(m.points) == 13]
    assert len(drawn) == 3 * (columns == 13)


def test_the_plot_is_exported_from_python_and_the_command_line(tmp_path):
    def words(path):
        return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]

    result = gx.fit("survey", 3)
    result.figure(tmp_path / "a.svg", "profile_plot", size="16x9cm", bootstrap=50)
    command = "fit survey -k 3 --panel profile_plot --size 16x9cm --bootstrap 50 --figure"
    assert main([*command.split(), str(tmp_path / "b.svg")]) == 0
    assert words(tmp_path / "a.svg") == words(tmp_path / "b.svg")
    assert {"Probability", "95% intervals"} <= set(words(tmp_path / "a.svg"))
    with pytest.raises(InputError, match="not animated"):
        result.figure(tmp_path / "a.gif", "profile_plot")
    with pytest.raises(InputError, match="There is no plot “lines”"):
        result.figure(tmp_path / "a.png", "lines")


def test_the_report_has_them_all(tmp_path):
    frame = overlapping(7)[0]
    gx.fit(frame, **options()).report(tmp_path / "one.html")
    page = (tmp_path / "one.html").read_text("utf-8")
    assert all(words in page for words in ("95% interval", "Grey zone", "(BCH)", "&lt;0.001"))
    gx.fit("survey", 3).report(tmp_path / "survey.html", bootstrap=30)
    page = (tmp_path / "survey.html").read_text("utf-8")
    assert "probabilities, with 95% intervals from 30 bootstrap refits" in page


def test_the_correction_invents_no_level_and_no_impossible_mean():
    rng, group = np.random.default_rng(0), np.arange(900) % 3
    frame = pd.DataFrame({"x": rng.normal(size=900) + 4 * group})
    frame["top"] = np.where(frame.x > 7, "yes", "no")
    frame["excess"] = (frame.x - 7).clip(lower=0)
    result = gx.fit(frame, 3, columns=["x"])
    found = result.outcomes().drop(columns="p")
    assert found.loc["excess"].min() == 0
    assert found.loc["top: yes"].iloc[result.means[:, 0].argmin()] == 0


def test_one_cluster_and_noise_have_nothing_to_compare():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("xyz"))
    frame.loc[:9, "x"] = np.arange(10) * 9 + 20
    fit = fitted(frame, 1, columns=["x", "y"], noise="on")
    others = OtherColumns.of(*fit)
    for grid in other_grid(others, Style()), profile_grid(Profiles.of(*fit), Style()):
        assert texts(grid)[0][1:] == ["Cluster 1", "Noise"]
    assert "differ" not in others.caption


def test_levels_that_a_plot_leaves_out_are_not_counted_as_columns():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"q{at}": rng.choice(list("uvwxy"), 300) for at in range(12)})
    source, outcome = fitted(frame, 2)
    for drawing in (
        profile_plot(ProfileLines.of(outcome, None), Style()),
        profile_drawing(Profiles.of(source, outcome), Style()),
    ):
        assert drawing.chart(Viewport(drawing.bounds, 450, 270)).caption.endswith(" of 60")


def test_a_report_on_many_columns_makes_the_fit_table_only_if_asked():
    assert Subject(Report(*fitted(apart(400, 60, 1), 1))).fit_table is None
    assert Subject(Report(*fitted(apart(400, 2, 1), 1))).fit_table


def test_the_plot_s_axis_has_room_for_long_numbers():
    _, outcome = fitted(1e6 + 1e5 * apart(400, 2, 2)[:, [0, 0]] + apart(400, 2, 1) * 1e3, 2)
    drawing = profile_plot(ProfileLines.of(outcome, None), Style())
    viewport = Viewport(drawing.bounds, 600, 400)
    words = [mark for mark in drawing.chart(viewport).marks if isinstance(mark, Text)]
    (name,) = (viewport.to_pixels(mark.place)[0] for mark in words if mark.text == "Mean")
    ticks = [mark for mark in words if mark.text.endswith(",000")]
    assert ticks
    assert all(viewport.to_pixels(t.place)[0] - 6.5 * len(t.text) > name + 6 for t in ticks)
