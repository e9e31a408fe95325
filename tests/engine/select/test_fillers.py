import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from gmm_explorer.engine.select.fillers import fillers


def related(rng, rows, columns):
    return 0.8 * rng.normal(size=(rows, 1)) + 0.6 * rng.normal(size=(rows, columns))


def absent(rows):
    return fillers(rows.T, np.zeros(len(rows.T)), np.zeros(rows.T.shape, np.int8)).T


def test_rows_that_bought_none_are_no_twin_of_each_segment(rng):
    truth = np.arange(900) % 3
    centres = np.array([[0, 0, 0, 0], [3, 5, -4, 2], [6, -3, -5, 5]])[truth]
    spend = np.exp(4 + 0.3 * rng.normal(centres)).round(2)
    spend[rng.random(900) < 0.3, 0] = 0
    result = gx.fit(spend)
    assert len(result.priors) == 3
    assert adjusted_rand_score(truth, result.labels) > 0.95
    assert result.rows_used == 900
    assert (gx.fit(spend[::-1, ::-1] * 100).labels[::-1] == result.labels).mean() > 0.99


def test_one_population_with_amounts_that_are_often_zero_stays_whole(rng):
    spend = np.exp(4 + 0.7 * related(rng, 1000, 4)).round(2)
    assert not gx.fit(spend * (rng.random(spend.shape) < 0.7)).labels.any()


@pytest.mark.parametrize("side", [1, -1])
def test_only_a_pile_that_is_no_tail_is_absent(rng, side):
    rows = np.exp(0.7 * related(rng, 600, 4))
    rows[:, 0] = (rows[:, 0] - 0.7).clip(0)
    rows[none := rng.random(600) < 0.3, 1] = 0
    assert (absent(side * rows) == np.outer(none, [0, 1, 0, 0])).all()


def test_zeros_that_go_together_mark_a_segment(rng):
    spend, abstains = np.exp(0.7 * related(rng, 600, 4)), np.arange(600) % 3 == 0
    spend[abstains, :2] = 0
    assert not absent(spend).any()
    assert adjusted_rand_score(abstains, gx.fit(spend).labels) > 0.9


def test_a_wide_table_of_unrelated_cut_off_columns_keeps_its_tails(rng):
    assert absent(rng.normal(0.5, size=(150, 100)).clip(0)).any(axis=0).mean() < 0.05


def test_a_default_value_off_the_centre_is_a_gap_unless_it_marks_a_group(rng):
    rows, left = 50 + 4 * related(rng, 1000, 4).round(3), rng.random(1000) < 0.3
    rows[left, 0] = 47
    assert (absent(rows)[:, 0] == (rows[:, 0] == 47)).all()
    assert not gx.fit(rows).labels.any()
    rows[left, 1] += 10
    assert not absent(rows).any()


@pytest.mark.parametrize("seed", [1, 2])
def test_every_cluster_of_an_alternative_wins_rows(seed):
    rng = np.random.default_rng(seed)
    centres = np.array([[0, 0, 0], [5, 4, -4]])[np.arange(1500) % 2]
    spend = np.exp(4 + 0.4 * rng.normal(centres)).round(2)
    spend[rng.random(1500) < 0.35, 0] = 0
    for other in gx.fit(spend).alternatives:
        assert np.bincount(other.labels, minlength=len(other.priors)).min() > 1
