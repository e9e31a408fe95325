"""What people do to a table neither makes groups nor hides them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from gmm_explorer.engine.data.outliers import APART, rows_against_the_grain
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.select.sampling import at_most


def test_rows_that_are_odd_only_as_a_whole_hide_no_groups_and_are_noise(rng):
    truth = np.arange(150) % 3
    rows = rng.normal(4 * rng.normal(size=(150, 1)) + 2.5 * np.eye(3, 8)[truth], 0.5)
    rows[:3] = 4 * rng.normal(size=(3, 8))
    result = gx.fit(rows)
    assert len(result.priors) == 3
    assert adjusted_rand_score(np.r_[[3] * 3, truth[3:]], result.labels) > 0.95


@pytest.mark.parametrize("cuts", [[0.3], [-0.7, 0, 0.7]])
def test_a_flag_or_band_made_from_a_column_does_not_cut_its_groups(rng, cuts):
    truth = np.arange(300) % 2
    rows = rng.normal(size=(300, 3)) + rng.normal(size=(300, 1)) + np.outer(truth, [0, 7, -3])
    result = gx.fit(np.c_[rows, np.searchsorted(cuts, rows[:, 0])])
    assert adjusted_rand_score(truth, result.labels) > 0.95


@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize("centre", [np.nanmean, np.nanmedian])
def test_gaps_that_were_filled_with_the_centre_make_no_groups(rng, centre, decimals):
    rows = rng.normal(50 + 8 * rng.normal(size=(2001, 1)), 3, (2001, 3)).round(decimals)
    rows[rng.random(rows.shape) < 0.1] = np.nan
    assert not gx.fit(np.where(np.isnan(rows), centre(rows, axis=0), rows)).labels.any()


def test_a_tight_group_in_the_middle_is_no_filler(rng):
    truth = np.arange(600) % 3
    column = rng.normal(40 * truth, np.where(truth == 1, 0.4, 5)).round()
    assert adjusted_rand_score(truth, gx.fit(column[:, None]).labels) > 0.95


@pytest.mark.parametrize("factor", [0, 2.54])
def test_a_few_far_rows_do_not_make_one_group_of_the_rest(factor):
    rows, truth = load_breast_cancer(return_X_y=True)
    rows = rows[:, :10].copy()
    rows[:15] *= factor
    assert adjusted_rand_score(truth[15:], gx.fit(rows).labels[15:]) > 0.5


def test_a_row_with_two_cells_swapped_is_noise_beside_one_group(rng):
    rows = rng.multivariate_normal([66, 170], [[180, 92], [92, 80]], 200).round()
    rows[0] = 166, 60
    result = gx.fit(rows)
    assert len(result.priors) == 1
    assert np.flatnonzero(result.labels).tolist() == [0]
    np.testing.assert_allclose(result.vars[0], np.cov(rows[1:].T), rtol=0.05)


@pytest.mark.parametrize("codes", [[0, 5, 25, 100], [10001, 10002, 60601, 94103]])
def test_an_unrelated_code_does_not_repeat_each_group(rng, codes):
    truth = np.arange(400) % 3
    rows = np.c_[rng.normal(5 * np.eye(3)[truth]), rng.choice(codes, 400)]
    assert adjusted_rand_score(truth, gx.fit(rows).labels) > 0.95


def test_nor_does_an_unrelated_question_with_its_follow_ups(rng):
    truth, smokes = np.arange(400) % 3, rng.random(400) < 0.4
    table = pd.DataFrame(rng.normal(5 * np.eye(3)[truth]), columns=["a", "b", "c"])
    for name, answers in (("what", ["pipe", "cigar"]), ("when", ["daily", "weekly", "seldom"])):
        table[name] = np.where(smokes, rng.choice(answers, 400), "does not smoke")
    assert adjusted_rand_score(truth, gx.fit(table, categories="all").labels) > 0.95


def test_nor_do_facts_that_were_looked_up_for_thirty_regions(rng):
    truth, facts = np.arange(600) % 3, rng.lognormal(3, 1, (30, 3)).round(1)
    rows = np.c_[rng.normal(5 * np.eye(3)[truth]), rng.choice(facts, 600)]
    assert adjusted_rand_score(truth, gx.fit(rows).labels) > 0.95


def test_samples_of_a_long_table_do_not_depend_on_its_order(rng):
    rows = rng.normal(size=(3000, 3))
    some, others = (at_most(Points.from_rows(own), 500) for own in (rows, rng.permutation(rows)))
    assert some.count == 500
    np.testing.assert_array_equal(some.values, others.values)


def test_slices_of_a_table_with_gaps_do_not_depend_on_its_order(rng):
    rows, order = (
        (3 * rng.normal(size=(200, 3)) + rng.normal(size=(200, 1))).round(),
        np.arange(200),
    )
    rows[:60, 1:][rng.random((60, 2)) < 0.7] = np.nan
    rng.shuffle(order)
    first, second = (gx.fit(own).alternatives[-1].labels for own in (rows, rows[order]))
    assert adjusted_rand_score(first[order], second) == 1


@pytest.mark.parametrize("count", [200, 30_000])
@pytest.mark.parametrize("reach", [2, 1e6])
def test_a_row_far_off_a_thin_cloud_is_noise_in_a_table_of_any_length(rng, count, reach):
    rows = rng.normal(size=(count, 1)) + rng.normal(size=(count, 3)) / 10
    rows[0] = reach, -reach, reach
    result = gx.fit(rows)
    assert np.flatnonzero(result.labels).tolist() == [0]
    spreads = np.linalg.eigvalsh([result.vars[0], np.cov(rows[1:].T)])
    np.testing.assert_allclose(*spreads, rtol=0.05)


def test_a_column_that_is_nearly_always_zero_hides_no_groups(rng):
    for _ in range(8):
        truth, claims = np.arange(2000) % 3, (rng.random(2000) < 0.004) * rng.lognormal(5, 1, 2000)
        result = gx.fit(np.c_[rng.normal(6 * np.eye(3)[truth]), claims])
        assert adjusted_rand_score(truth, result.labels) > 0.9


@pytest.mark.parametrize(("spread", "code"), [(0.8, 0), (0.33, 0.5)])
def test_values_below_a_limit_written_as_zero_or_half_of_it_make_no_groups(rng, spread, code):
    rows = np.exp(spread * (rng.normal(size=(2000, 4)) + 0.8 * rng.normal(size=(2000, 1))))
    limits = np.quantile(rows, 0.3, axis=0)
    assert not gx.fit(np.where(rows < limits, code * limits, rows).round(3)).labels.any()


def test_rare_counts_in_a_long_table_are_no_small_clusters(rng):
    rows = rng.normal(size=(20_000, 3)) + rng.normal(size=(20_000, 1))
    assert not gx.fit(np.c_[rows, rng.poisson(0.02, (20_000, 6))]).labels.any()


@pytest.mark.parametrize("added", ["lowest and highest", "corrected copy"])
def test_a_column_that_repeats_cells_of_its_row_makes_no_groups(rng, added):
    rows = (rng.normal(size=(2000, 4)) + rng.normal(size=(2000, 1))).round(2)
    more = np.c_[rows.min(axis=1), rows.max(axis=1)]
    if added == "corrected copy":
        more = rows[:, 0] + (rng.random(2000) < 0.05) * rng.normal(size=2000)
    assert len(gx.fit(np.c_[rows, 2.54 * more]).priors) == 1


@pytest.mark.parametrize("typical", [1, 1000])
@pytest.mark.parametrize("clusters", [1, 3])
def test_the_heavy_rows_of_a_small_survey_are_no_clusters(rng, typical, clusters):
    rows = rng.normal(7 * np.eye(3)[np.arange(200) % clusters] + rng.normal(size=(200, 1)))
    weights = (typical * rng.lognormal(0, 1, 200)).round(3 if typical == 1 else 0)
    assert len(gx.fit(rows, weights=weights).priors) == clusters


@pytest.mark.filterwarnings("error")
def test_a_column_over_forty_orders_of_magnitude_overflows_nothing(rng):
    assert len(gx.fit(np.r_[rng.integers(1, 60, 300), 1e20, 1e40][:, None]).priors) == 1


@pytest.mark.parametrize(
    ("count", "columns", "k", "distance"), [(200, 2, 1, 15), (2000, 12, 1, 15), (600, 12, 2, 40)]
)
def test_a_handful_of_far_rows_is_a_cluster_of_its_own(rng, count, columns, k, distance):
    truth = np.r_[np.arange(count) % k, [k] * 6]
    for _ in range(4):
        axes = np.linalg.qr(rng.normal(size=(columns, 2)))[0].T
        centres = np.r_[np.outer(7 * np.arange(k), axes[0]), distance * axes[1:]]
        result = gx.fit(centres[truth] + rng.normal(size=(len(truth), columns)))
        assert adjusted_rand_score(truth, result.labels) > 0.98


def test_noise_for_a_few_far_rows_takes_no_tail_of_the_cloud(rng):
    for _ in range(20):
        rows = rng.normal(size=(84, 3))
        rows[:4] += 25
        assert np.flatnonzero(gx.fit(rows).labels < 0).tolist() == [0, 1, 2, 3]


def test_no_row_of_a_far_handful_lies_apart_by_itself(rng):
    for _ in range(20):
        rows = rng.normal(size=(12, 300))
        rows[:, :6] += 10
        assert not rows_against_the_grain(rows, np.zeros(12), APART).size


def test_the_rows_that_are_not_zero_are_no_noise(rng):
    for _ in range(5):
        older = rng.integers(2, size=(600, 1))
        rows = np.c_[3 * older + rng.normal(size=(600, 2)), rng.integers(1, 6, (600, 3))].round()
        some = rng.random(600) < 0.05 + 0.1 * older[:, 0]
        assert gx.fit(np.c_[rows, some * rng.choice([1, 2, 3, 7, 12], 600)]).noise_prior == 0


def test_undoing_the_scales_does_not_change_whether_there_are_groups(rng):
    for _ in range(3):
        rows = np.exp(3 * rng.normal(size=(200, 1)) + rng.normal(size=(200, 2)))
        assert len(gx.fit(rows, transform="none").priors) == len(gx.fit(rows).priors) == 1


def test_an_even_background_is_noise_though_it_has_a_third_of_the_rows(rng):
    groups = rng.normal(size=(700, 3)) + 12 * np.eye(3)[rng.integers(3, size=700)]
    result = gx.fit(np.vstack([groups, rng.uniform(-20, 30, (300, 3))]))
    assert len(result.priors) == 3
    assert result.noise_prior == pytest.approx(0.3, abs=0.02)


def test_no_noise_is_left_once_its_rows_are_a_cluster(rng):
    rows = rng.normal(size=(400, 5))
    rows[::2] += 6
    rows[:8] = rng.normal(0, 2, (8, 5)) + 40 * (-1) ** np.arange(5)
    result = gx.fit(rows)
    assert len(result.priors) == 3
    assert result.noise_prior == 0


def test_small_rows_beside_huge_ones_are_sampled_alike_in_any_order(rng):
    rows = np.vstack([rng.lognormal(18, 1, (300, 2)), rng.normal(size=(300, 2))])
    some, others = (at_most(Points.from_rows(own), 200) for own in (rows, rng.permutation(rows)))
    np.testing.assert_array_equal(some.values, others.values)
