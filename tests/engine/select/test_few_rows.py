from itertools import product
from math import factorial

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from gmm_explorer.engine.fit.batch import Moments
from gmm_explorer.engine.select.few_rows import _wilks_tails, log_chance


def test_a_sum_done_by_hand_has_its_two_groups():
    rows = [[1.0, 2.0], [1.2, 2.1], [0.9, 2.4], [8.0, 5.0], [8.3, 5.5], [7.9, 5.2]]
    result = gx.fit(rows)
    assert result.separation == "clear"
    np.testing.assert_allclose(result.means, [np.mean(rows[:3], 0), np.mean(rows[3:], 0)])


@pytest.mark.parametrize(("k", "each", "columns"), [(3, 3, 2), (4, 3, 3), (5, 4, 6), (3, 4, 1)])
def test_samples_in_triplicate_are_groups(rng, k, each, columns):
    truth = np.arange(k).repeat(each)
    centres = 30.0 * np.array([rng.permutation(k) for _ in range(columns)]).T
    result = gx.fit(centres[truth] + rng.normal(size=(len(truth), columns)) - 40)
    assert adjusted_rand_score(truth, result.labels) == 1


@pytest.mark.parametrize("far_spread", [1, 2])
def test_a_close_pair_of_small_groups_is_no_flat_cloud(far_spread):
    rng, truth = np.random.default_rng(0), np.arange(60) % 3
    centres = np.array([[0, 0, 0], [3, 3, 1], [10, -4, 7]])[truth]
    spreads = np.where(truth == 2, far_spread, 1)[:, None]
    found = [len(gx.fit(rng.normal(centres, spreads)).priors) for _ in range(30)]
    assert found.count(3) >= 24


def test_a_far_row_hides_no_small_groups(rng):
    truth = np.arange(12) % 2
    rows = rng.normal(size=(12, 2)) + 15 * truth[:, None] - 5
    rows[0] = 90, -70
    result = gx.fit(rows)
    assert result.labels[0] == -1
    assert adjusted_rand_score(truth[1:], result.labels[1:]) == 1


def test_a_gap_hides_no_small_groups(rng):
    truth = np.arange(12) % 3
    rows = rng.normal(size=(12, 4)) + 15 * np.eye(3, 4)[truth] + 12 * truth[:, None] - 5
    rows[0, 0] = np.nan
    assert adjusted_rand_score(truth, gx.fit(rows).labels) == 1


def test_a_few_rows_of_one_cloud_stay_whole(rng):
    sizes = product(range(8, 13), [1, 2, 3, 4] * 6)
    assert np.mean([len(gx.fit(rng.normal(size=size)).priors) == 1 for size in sizes]) >= 0.95


def test_a_chance_gap_does_not_cut_a_small_group(rng):
    truth = np.arange(2).repeat(8)
    tables = (rng.normal(size=(16, 2)) + 20 * truth[:, None] - 5 for _ in range(60))
    assert {len(gx.fit(table).priors) for table in tables} == {2}


def test_in_one_column_the_chance_is_that_of_anova_for_every_cut(rng):
    groups = rng.normal([[0], [5], [9]], size=(3, 4))
    moments = Moments(np.full(3, 4.0), groups.mean(1)[:, None], groups.var(1)[:, None, None])
    expected = stats.f_oneway(*groups).pvalue * 3**12 / factorial(3)
    assert log_chance(moments) == pytest.approx(np.log(expected))


@pytest.mark.parametrize(("columns", "k"), [(1, 2), (2, 2), (1, 3), (3, 2), (3, 4), (5, 5)])
def test_the_tails_of_lambda_are_those_of_a_product_of_betas(rng, columns, k):
    draws = rng.beta((14 - k - np.arange(columns)) / 2, (k - 1) / 2, (200_000, columns)).prod(1)
    tails = _wilks_tails(np.quantile(draws, [0.01, 0.2]), np.full(2, columns), 14, k)
    np.testing.assert_allclose(tails, [0.01, 0.2], rtol=0.08)
