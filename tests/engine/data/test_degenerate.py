"""Awkward data gets a finite, right answer."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gmm_explorer as gx
from tests.support import ALGORITHMS, FAMILIES, apart, blobs

every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def in_order(result):
    order = np.argsort(result.means[:, 0])
    return result.means[order], result.vars[order], result.priors[order]


@every_algorithm
@pytest.mark.parametrize(("unit", "offset"), [(1e-6, 0), (1e6, 0), (1, 1e9)])
def test_units_and_offsets_do_not_matter(faithful, algorithm, unit, offset):
    plain = gx.fit(faithful, 2, algorithm=algorithm)
    moved = gx.fit(faithful * unit + offset, 2, algorithm=algorithm)
    (means, vars, priors), expected = in_order(moved), in_order(plain)
    assert_allclose((means - offset) / unit, expected[0], rtol=1e-5)
    assert_allclose(vars / unit**2, expected[1], rtol=1e-4)
    assert_allclose(priors, expected[2], rtol=1e-4)
    assert not moved.warnings


@every_algorithm
@pytest.mark.parametrize("init", ["best", "kmeans"])
def test_tight_clusters_far_apart(algorithm, init):
    groups = np.random.default_rng(0).normal(size=(3, 200, 2)) + 1e4 * np.arange(3)[:, None, None]
    result = gx.fit(np.vstack(groups), 3, algorithm=algorithm, init=init)
    assert_allclose(in_order(result)[1], [np.cov(g.T, bias=True) for g in groups], rtol=1e-8)
    assert not result.warnings


@every_algorithm
def test_a_wild_outlier_leaves_the_other_clusters_alone(faithful, algorithm):
    result = gx.fit(np.vstack([faithful, [1e9, 1e9]]), 3, algorithm=algorithm, noise="off")
    expected = in_order(gx.fit(faithful, 2, algorithm=algorithm))
    assert_allclose(in_order(result)[0][:2], expected[0], rtol=1e-4)
    assert_allclose(in_order(result)[1][:2], expected[1], rtol=1e-3)
    faults = [warning for warning in result.warnings if "no harm" not in warning]
    assert [warning.split(": ")[0][-12:] for warning in faults] == ["is collapsed"]


@every_algorithm
@pytest.mark.parametrize("family", FAMILIES)
def test_repeated_points(algorithm, family):
    places = np.array([[0.0, 1], [4, 7], [9, 2]])
    result = gx.fit(
        np.repeat(places, [10, 20, 30], axis=0), 3, algorithm=algorithm, covariance=family
    )
    assert_allclose(in_order(result)[0], places, atol=1e-12)
    assert_allclose(in_order(result)[2], [1 / 6, 1 / 3, 1 / 2])
    assert np.isfinite(result.log_likelihood)
    assert sum("collapsed" in warning for warning in result.warnings) == 3


@every_algorithm
@pytest.mark.parametrize("slope", [1, -2.5])
def test_points_on_a_line_are_clustered_along_it(faithful, algorithm, slope):
    along = faithful[:, 0]
    result = gx.fit(np.column_stack([along, slope * along]), 2, algorithm=algorithm)
    expected = gx.fit(along, 2, algorithm=algorithm)
    # Viterbi-EM has two optima here that differ in one row.
    slack = 5e-3 if algorithm == "viterbi" else 1e-4
    assert_allclose(in_order(result)[0][:, :1], in_order(expected)[0], rtol=slack)
    assert "line or plane" in result.warnings[0]


@every_algorithm
def test_one_cluster_is_the_sample_estimate(iris, algorithm):
    result = gx.fit(iris, 1, algorithm=algorithm)
    assert_allclose(result.means[0], iris.mean(axis=0))
    assert_allclose(result.vars[0], np.cov(iris.T, bias=True))


@every_algorithm
def test_an_empty_cluster_keeps_its_place_and_shape(faithful, algorithm):
    start = gx.Mixture([[2, 55], [4, 80], [900, 900]], [np.diag([1, 30])] * 3, [1 / 3] * 3)
    result = gx.fit(faithful, algorithm=algorithm, init=start)
    assert result.priors[2] == 0
    assert_allclose(result.means[2], [900, 900])
    assert_allclose(result.vars[2], np.diag([1, 30]))
    assert result.warnings[0].startswith("Cluster 3 is empty")


def test_more_clusters_than_distinct_rows():
    with pytest.raises(gx.InputError, match="only 2 distinct rows"):
        gx.fit([[0, 1], [2, 3]] * 50, 3)


def test_a_constant_column_is_left_out_and_named():
    data = blobs(200, 2, 2)
    result = gx.fit(np.insert(data, 1, 7.0, axis=1), 2)
    assert result.columns == ["x1", "x3"]
    assert "x2" in result.warnings[0]
    assert result.log_likelihood == gx.fit(data, 2).log_likelihood


def zero_spend():
    rng = np.random.default_rng(0)
    spend = np.concatenate([np.zeros(70), rng.normal(30, 5, 70), rng.normal(70, 8, 60)])
    return pd.DataFrame({"spend": spend, "age": rng.normal(40, 9, 200)}).round(1)


def test_a_cluster_on_a_tie_is_real_and_its_column_is_named():
    result = gx.fit(zero_spend(), 3)
    assert_allclose(np.sort(result.means[:, 0]), [0, 30, 70], atol=2)
    assert [w.partition(": ")[2] for w in result.warnings] == [
        "its points all have the same “spend”."
    ]


def test_a_total_column_is_named_once():
    table = pd.DataFrame(apart(150, 3, 3).round(2), columns=["a", "b", "c"])
    result = gx.fit(table.assign(total=table.a + table.b), "1-5")
    assert (len(result.priors), len(result.warnings)) == (3, 1)
    assert "“a”, “b”, “total” depend on each other" in result.warnings[0]


def test_a_sum_done_by_hand_is_the_textbooks():
    corner = np.array([[1.0, 1], [2, 1], [1, 2]])
    result = gx.fit(np.vstack([corner, corner + 7]), 2, algorithm="viterbi", init="kmeans")
    assert_allclose(result.vars[0], np.cov(corner.T, bias=True))


@pytest.mark.parametrize("algorithm", ["viterbi", "em"])
@pytest.mark.parametrize("row", [[1e30, 79], [9.97e36, 9.97e36], [-1e99, 1e50]])
@pytest.mark.parametrize("family", [*FAMILIES, "VVE", "EEV"])
def test_a_fill_value_never_makes_the_curve_fall(faithful, algorithm, row, family):
    for seed in range(3):
        options = {"algorithm": algorithm, "covariance": family, "seed": seed, "max_iter": 60}
        result = gx.fit(np.vstack([faithful, row]), 3, init="heuristic", **options)
        assert np.diff(result.history).min() > -1e-6
        assert result.mixture.clusters == 3
        assert not any("depend" in warning for warning in result.warnings)


@pytest.mark.parametrize("clusters", [3, "auto"])
def test_one_numbering_whatever_the_seed_and_the_order(clusters):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(120, 2)) + np.repeat([[0, 0], [12, 3], [5, 14]], 40, axis=0)
    first = gx.fit(rows, clusters)
    for seed in range(1, 5):
        again = gx.fit(rng.permutation(rows)[:, ::-1], clusters, seed=seed)
        assert_allclose(again.means[:, ::-1], first.means, atol=1e-3)
    assert (np.diff(gx.fit(rows[10:-20], 3).priors) < 0).all()
    assert (np.diff(gx.fit(rows[10:, 0], 3).means[:, 0]) > 0).all()
