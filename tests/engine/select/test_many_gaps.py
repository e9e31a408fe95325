"""The search sees stand-ins for gaps. Their clumps are no groups."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx


def groups(rng, count, clusters=3):
    truth = rng.integers(clusters, size=count)
    rows = rng.normal(size=(count, 5)) + 0.8 * rng.normal(size=(count, 1))
    return rows + 5 * np.eye(3, 5)[truth] + 10, truth


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_few_rows_have_does_not_cut_the_groups(seed):
    rows, truth = groups(rng := np.random.default_rng(seed), 2000)
    rows[rng.random(2000) < 0.95, 3] = np.nan
    assert adjusted_rand_score(truth, gx.fit(rows).labels) > 0.95


def test_groups_that_only_such_a_column_shows_are_found():
    rows, _ = groups(rng := np.random.default_rng(0), 10_000, clusters=1)
    truth, known = rng.integers(2, size=10_000), rng.random(10_000) < 0.2
    rows[:, 0] = np.where(known, rows[:, 0] + 9 * truth, np.nan)
    assert adjusted_rand_score(truth[known], gx.fit(rows).labels[known]) > 0.95


def test_gaps_in_nearly_half_the_cells_seldom_add_clusters():
    rng, counts = np.random.default_rng(0), []
    for _ in range(10):
        rows, _ = groups(rng, 300)
        gaps = rng.random(rows.shape) < 0.45
        gaps[gaps.all(axis=1), 0] = False
        counts.append(len(gx.fit(np.where(gaps, np.nan, rows)).priors))
    assert counts.count(3) >= 9


def test_complete_rows_that_are_all_alike_do_not_stop_the_search():
    rows = np.zeros((60, 2))
    rows[30:, 0], rows[30:, 1] = np.random.default_rng(0).lognormal(size=30), np.nan
    rows[50:] = rows[50:, ::-1]
    assert len(gx.fit(rows, categories="none").labels) == 60


@pytest.mark.filterwarnings("error")
def test_the_few_rows_that_have_one_column_may_all_lack_another():
    rows, _ = groups(np.random.default_rng(0), 600, clusters=1)
    rows[:100, 0] = rows[100:, 1] = np.nan
    assert not gx.fit(rows).labels.any()


def test_gaps_do_not_bend_the_plane_of_parts_and_their_measured_total(rng):
    for _ in range(3):
        parts = np.c_[rng.normal(120, 30, 2000), rng.lognormal([3.9, 3.2], [0.25, 0.5], (2000, 2))]
        rows = np.c_[parts, parts.sum(axis=1) + rng.normal(0, 4, 2000)].round()
        rows[:, :3][rng.random((2000, 3)) < 0.1] = np.nan
        assert not gx.fit(rows).labels.any()
