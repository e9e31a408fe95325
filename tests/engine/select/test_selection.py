"""Find clusters: the true groups, however many, skewed, rounded or rare."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.algorithms import SOFT_EM
from gmm_explorer.engine.fit.problem import Problem
from gmm_explorer.engine.select.model_search import evaluated

DATA = Path(__file__).parents[3] / "data"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def groups(centres, each, draw):
    centres = np.asarray(centres, float)
    return centres.repeat(each, axis=0) + draw(size=(len(centres) * each, centres.shape[1]))


def found(rows):
    return len(gx.fit(rows).priors)


def test_vowels():
    assert found(pd.read_csv(DATA / "allvow.csv")[["F1", "F2"]]) == 5


def test_penguins():
    assert found(pd.read_csv(DATA / "penguins.csv").filter(regex="_mm|_g").dropna()) == 3


def test_wine():
    rows, labels = load_wine(return_X_y=True)
    result = gx.fit(pd.DataFrame(rows).add_prefix("c").assign(label=labels))
    assert len(result.priors) == 3
    assert result.adjusted_rand_index > 0.8


@pytest.mark.parametrize("shape", [(300, 1), (1000, 2), (200, 5)])
def test_one_gaussian_is_one_cluster_and_widens_nothing(rng, shape):
    result = gx.fit(rng.normal(size=shape))
    assert len(result.priors) == 1
    assert max(score.k for score in result.selection) == 9


def test_rounding_makes_no_clusters(rng):
    assert found(rng.normal(10, 1.5, size=(500, 2)).round()) == 1


def test_a_repeated_value_is_a_cluster(rng):
    assert found(np.append(rng.normal(size=150), np.full(50, 10.0))) == 2


def test_more_columns_than_rows(rng):
    assert found(groups([[0] * 40, [3] * 40], 10, rng.normal)) == 2


def test_a_column_of_totals(rng):
    rows = groups([[0, 0], [7, 0], [3, 7]], 60, rng.normal)
    assert found(np.column_stack([rows, rows.sum(axis=1)])) == 3


def test_skewed_groups_are_not_sliced(rng):
    assert found(groups([[0, 0], [16, 0], [8, 16]], 400, lambda size: rng.gamma(3, size=size))) == 3


def test_flat_groups_are_not_sliced(rng):
    assert found(groups([[0, 0], [1.3, 0], [0, 1.3]], 500, rng.uniform)) == 3


def test_overlapping_groups_are_told_apart_where_icl_sees_one(rng):
    result = gx.fit(groups([[0, 0], [3, 0], [1.5, 2.6]], 300, rng.normal))
    assert len(result.priors) == 3
    assert min(result.selection, key=lambda score: score.icl).k == 1


def test_a_far_group_does_not_hide_two_near_ones(rng):
    assert found(groups([[0, 0], [4.5, 0], [1e4, 1e4]], 200, rng.normal)) == 3


def test_many_evenly_spread_groups(rng):
    assert found(groups(5.5 * np.indices((5, 5)).reshape(2, -1).T, 50, rng.normal)) == 25


def test_a_tiny_cluster_that_the_sample_missed(rng):
    rows = np.vstack([groups([[0, 0], [8, 0]], 50_000, rng.normal), rng.normal(14, size=(10, 2))])
    result = gx.fit(rows)
    assert len(result.priors) == 3
    assert result.means[-1] == pytest.approx([14, 14], abs=1)


def test_the_lowest_overall_wins_and_is_never_below_bic(rng):
    result = gx.fit(groups([[0, 0], [5, 0]], 100, rng.normal))
    best = min((s for s in result.selection if not s.degenerate), key=lambda s: s.overall)
    assert (best.k, best.covariance) == (len(result.priors), result.covariance)
    assert all(score.overall >= score.bic for score in result.selection)


@pytest.mark.parametrize(
    ("means", "priors"), [([[0, 0], [0, 0]], [0.5, 0.5]), ([[0, 0], [1e50, 0]], [1, 0])]
)
def test_twin_and_empty_clusters_have_a_score(rng, means, priors):
    problem = Problem.on(Points.from_rows(rng.normal(size=(50, 2))), SOFT_EM)
    mixture = gx.Mixture(means, [np.eye(2)] * 2, priors)
    assert np.isfinite(evaluated(problem, mixture, ["x", "y"]).overall)
