import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif

import gmm_explorer as gx
from gmm_explorer.api.fitted_model import Result
from gmm_explorer.charts.base.marks import Area, Text
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.text.wording import percent
from gmm_explorer.core.progress import Cancelled, Monitor
from gmm_explorer.findings.cells import rounded
from gmm_explorer.findings.heat_map import profile_drawing
from gmm_explorer.findings.other_columns import OtherColumns, other_grid
from gmm_explorer.findings.profiles import Profiles, profile_grid
from tests.findings.fits import fitted, shoppers, texts
from tests.support import apart

FITTED = ["spend", "age", "shoe"]


@pytest.fixture(scope="module")
def wine():
    frame = load_wine(as_frame=True).frame
    source, outcome = fitted(frame, label_column="target", init="labels", covariance="diag")
    return (
        frame.drop(columns="target"),
        Result.of(source, outcome).labels,
        Profiles.of(source, outcome),
    )


@pytest.fixture(scope="module")
def shop():
    """The fit, and its table with each row as often as its weight says."""
    frame = shoppers()
    options = {"transform": {"spend": "log"}, "weights_column": "times", "label_column": ""}
    fit = fitted(frame, 3, columns=FITTED, noise="off", **options)
    frame["cluster"] = Result.of(*fit).labels
    return fit, frame.loc[frame.index.repeat(frame.times)]


def test_columns_are_ranked_as_an_analysis_of_variance_ranks_them(wine):
    frame, labels, profiles = wine
    ratios = pd.Series(f_classif(frame, labels)[0], frame.columns).sort_values(ascending=False)
    assert [column.name for column in profiles.columns] == list(ratios.index)
    explained = 2 * ratios / (2 * ratios + len(frame) - 3)
    np.testing.assert_allclose([column.separation for column in profiles.columns], explained)


def test_wine_in_words_and_as_a_table(wine):
    frame, labels, profiles = wine
    assert "high proline" in profiles.words[0]
    assert "low hue" in profiles.words[2]
    grid = profile_grid(profiles, Style())
    headings, sizes, *rows = texts(grid)
    assert headings == ["Mean ± SD", "Cluster 1", "Cluster 2", "Cluster 3", "R²"]
    assert sizes[1] == f"{sum(labels == 0)} ({np.mean(labels == 0):.0%})"
    at, own = [row[0] for row in rows].index("proline"), frame.proline[labels == 0]
    assert rows[at][1] == f"{own.mean():,.0f} ± {own.std():.0f}"
    cell = grid.cell(at + 1, 1)
    assert list(map(float, cell.exact.split("±"))) == pytest.approx([own.mean(), own.std()])
    red, _, blue = bytes.fromhex(cell.fill[1:])
    assert red > blue


def test_gaps_weights_and_transforms_give_what_pandas_gives_in_own_units(shop):
    fit, copies = shop
    profiles, groups = Profiles.of(*fit), copies.groupby("cluster")
    np.testing.assert_array_equal(profiles.sizes, groups.size())
    for column in profiles.columns:
        np.testing.assert_allclose(column.means, groups[column.name].mean())
        np.testing.assert_allclose(column.deviations, groups[column.name].std())
    logs = np.log(copies.spend)
    scores = ((logs - logs.mean()) / logs.std(ddof=0)).groupby(copies.cluster).mean()
    np.testing.assert_allclose(profiles.columns[0].scores, scores)
    frame = profiles.frame()
    assert frame.loc["age", ("Cluster 2", "mean")] == pytest.approx(groups.age.mean()[1])
    assert frame.attrs["size"]["Cluster 3"] == groups.size()[2]


def test_clusters_of_one_name_are_one_segment_and_noise_flattens_nothing():
    rows = np.vstack([apart(300, 2, 3), [[1e6, -1e6]]])
    fit = fitted(rows, 3, ["a", "", "a"], noise="on")
    labels, profiles = Result.of(*fit).labels, Profiles.of(*fit)
    assert [segment.title for segment in profiles.segments] == ["1+3 a", "Cluster 2", "Noise"]
    joined = rows[labels == 0]
    assert profiles.sizes.tolist() == [len(joined), sum(labels == 1), 1]
    column = next(column for column in profiles.columns if column.name == "x1")
    assert column.deviations[0] == pytest.approx(joined[:, 0].std(ddof=1))
    tame = rows[:-1, 0]
    assert column.scores[0] == pytest.approx((joined[:, 0].mean() - tame.mean()) / tame.std())
    assert profiles.words[2] == "rows that fit no cluster"
    assert {row[3] for row in texts(profile_grid(profiles, Style()))[2:]} == {
        "1,000,000.00",
        "−1,000,000.00",
    }


def test_one_cluster_an_empty_one_and_a_middle_one():
    rows = np.random.default_rng(0).normal(size=300) + np.repeat([0, 10, 20], 100)
    assert Profiles.of(*fitted(rows, 1, noise="off")).words == ("all rows",)
    start = gx.Mixture([0, 10, 20, 1e3], np.ones(4), np.full(4, 0.25))
    profiles = Profiles.of(*fitted(rows, init=start, algorithm="viterbi"))
    assert profiles.words == ("low x1", "medium x1", "high x1", "no rows")
    assert [row[4] for row in texts(profile_grid(profiles, Style()))] == [
        "Cluster 4",
        "0 (0%)",
        "–",
    ]


def test_many_blocks_far_from_the_origin_lose_no_digit_and_can_be_cancelled():
    rows = 1.7e12 + apart(140_000, 1, 2)[:, 0]
    rows.sort()
    start = gx.Mixture([1.7e12, 1.7e12 + 9], [1, 1], [0.5, 0.5])
    fit = fitted(rows, init=start, max_iter=0)
    expected = pd.Series(rows - 1.7e12).groupby(Result.of(*fit).labels).std()
    np.testing.assert_allclose(Profiles.of(*fit).columns[0].deviations, expected, rtol=1e-10)
    monitor = Monitor()
    monitor.cancel()
    with monitor.watching(), pytest.raises(Cancelled):
        Profiles.of(*fit)


@pytest.mark.parametrize(("columns", "clusters"), [(1, 1), (13, 3), (256, 40)])
def test_the_heat_map_stays_inside_a_small_plot_and_says_what_it_leaves_out(columns, clusters):
    rows = apart(400, columns, clusters)
    fit = fitted(rows, clusters, init="heuristic", algorithm="kmeans", covariance="diag")
    profiles = Profiles.of(*fit)
    drawing = profile_drawing(profiles, Style())
    viewport = Viewport(drawing.bounds, 450, 270)
    chart = drawing.chart(viewport)
    for mark in chart.marks:
        places = mark.points if isinstance(mark, Area) else [mark.place]
        assert all(viewport.holds(viewport.to_pixels(place)) for place in places)
    written = [mark.text for mark in chart.marks if isinstance(mark, Text)]
    named = [column.name for column in profiles.columns if column.name in written]
    assert named == [column.name for column in profiles.columns[: len(named)]]
    assert len(named) == columns or f"best {len(named)} of 256 columns" in chart.caption
    assert ("of 40 clusters" in chart.caption) == (clusters == 40)
    if clusters == 3:
        assert f"{profiles.columns[0].scores.max():+.1f}" in written


def test_other_columns_hold_numbers_and_categories_but_no_identifier(shop):
    fit, copies = shop
    found = OtherColumns.of(*fit)
    assert [column.name for column in found.columns] == ["visits", "plan", "town"]
    visits, plan, town = found.columns
    # Hardly a row is in doubt, so the correction is slight.
    np.testing.assert_allclose(visits.means, copies.groupby("cluster").visits.mean(), atol=0.01)
    shares = pd.crosstab(copies.plan, copies.cluster, normalize="columns")
    np.testing.assert_allclose(plan.shares, shares.loc[list(plan.levels)], atol=0.005)
    assert plan.separation == pytest.approx(
        (copies.plan == "gold").groupby(copies.cluster).transform("mean").var()
        / (copies.plan == "gold").var(),
        abs=0.005,
    )
    assert town.levels[0] == copies.town.mode()[0]
    assert town.levels[-1] == f"{copies.town.nunique() - 7} others"
    np.testing.assert_allclose(town.shares.sum(axis=0), 1)
    assert [
        "plan: gold",
        *(f"{share:.0%}" for share in plan.shares[plan.levels.index("gold")]),
    ] in [row[:4] for row in texts(other_grid(found, Style()))]


def test_a_code_for_missing_is_no_value_of_another_column():
    frame = pd.DataFrame(
        {"x": apart(200, 1, 2)[:, 0], "income": np.tile([10.5, 20.5, -999, 30.5], 50)}
    )
    found = OtherColumns.of(*fitted(frame, 1, columns=["x"], missing_codes=[-999]))
    assert found.columns[0].means == pytest.approx([20.5])


@pytest.mark.parametrize(
    ("value", "spread", "text"),
    [
        (13.7447, 0.46, "13.74"),
        (-0.001, 0.5, "0.00"),
        (1115.7, 221, "1,116"),
        (1.2341e-12, 2e-14, "1.234e−12"),
        (-0.1, 0, "−0.1"),
    ],
)
def test_numbers_keep_the_digits_that_their_spread_supports(value, spread, text):
    assert rounded(value, spread) == text


def test_only_none_and_all_are_0_and_100_percent():
    assert (percent(1 / 200), percent(199 / 200)) == ("<1%", ">99%")
    assert list(map(percent, [0, 0.001, 0.5, 0.999, 1])) == ["0%", "<1%", "50%", ">99%", "100%"]


def test_a_map_that_leaves_clusters_out_says_so_first():
    rows = np.arange(40).repeat(10)[:, None] + np.random.default_rng(0).normal(0, 0.05, (400, 2))
    drawing = profile_drawing(Profiles.of(*fitted(rows, 40)), Style())
    assert drawing.chart(Viewport(drawing.bounds, 300, 300)).caption.startswith("largest")


def test_the_spread_of_the_noise_does_not_round_a_cluster_away():
    rows = np.random.default_rng(0).normal(0.3, 0.05, size=(300, 2))
    rows[:2, 0] = 4000, 90_000
    source, outcome = fitted(rows)
    grid = profile_grid(Profiles.of(source, outcome), Style())
    own = rows[2:, 0]
    assert f"{own.mean():.3f} ± {own.std(ddof=1):.3f}" in [row[1] for row in texts(grid)]
