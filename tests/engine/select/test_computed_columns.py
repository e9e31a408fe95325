"""Columns that follow from others by a formula, and rates whose spread follows a count."""

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from gmm_explorer.engine.select.curved_sheets import curved_sources

FORMULAS = {
    "length": lambda rows: np.linalg.norm(rows, axis=1),
    "deviation": lambda rows: rows.std(axis=1),
    "distance": lambda rows: np.abs(rows[:, 0] - rows[:, 1]),
    "kinked": lambda rows: np.maximum(rows[:, 0], 3 * rows[:, 0]) + np.exp(rows[:, 1] / 2),
}


def sources_in(rows):
    values, size = zscore(rows).T, rows.shape[1]
    return curved_sources(values, 0 * values, np.ones(size, bool), np.zeros(size, bool))


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_a_computed_column_makes_no_groups(rng, formula):
    for _ in range(3):
        rows = rng.normal(size=(1500, 3)) + rng.normal(size=(1500, 1))
        assert not gx.fit(np.c_[rows, formula(rows)].round(3)).labels.any()


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_nor_does_it_hide_them_or_leave_the_model(rng, formula):
    truth = np.arange(900) % 3
    rows = rng.normal(6 * np.eye(3)[truth])
    result = gx.fit(np.c_[rows, formula(rows)].round(3))
    assert result.means.shape == (3, 4)
    assert adjusted_rand_score(truth, result.labels) > 0.95


def test_only_the_columns_in_the_formula_are_its_sources(rng):
    rows = rng.normal(size=(900, 4))
    found = sources_in(np.c_[rows, np.hypot(rows[:, 0], rows[:, 2])])
    assert np.argwhere(found).tolist() == [[4, 0], [4, 2]]


def test_a_measured_column_follows_from_none_however_close_or_bent(rng):
    rows = rng.normal(size=(900, 2))
    close, bent = rng.normal(rows.sum(axis=1), 0.01), rng.normal(rows[:, 0] ** 2, 0.5)
    assert not sources_in(np.c_[rows, close, bent]).any()


def test_nor_does_one_that_is_a_sum_in_all_rows_but_a_small_group(rng):
    rows = rng.normal(size=(1500, 3))
    sums = rng.normal(rows.sum(axis=1) + (np.arange(1500) % 25 == 0), 0.005)
    assert not sources_in(np.c_[rows, sums]).any()


def test_a_sum_is_found_in_values_with_many_digits(rng):
    for _ in range(3):
        sides = rng.lognormal(2 + 0.2 * rng.normal(size=(3000, 1)), 0.1, (3000, 2))
        assert not gx.fit(np.c_[sides, np.pi * sides.prod(axis=1)].round(3)).labels.any()


def test_rates_that_spread_more_in_small_places_are_one_group(rng):
    def counties():
        people, health = np.ceil(rng.lognormal(10, 1.3, 1500)) + 500, rng.normal(size=1500)
        rates = 1e5 * rng.poisson(people * 2e-3 * np.exp(0.1 * health)) / people
        return np.c_[people, rates, rng.lognormal(11 - 0.1 * health, 0.15)].round(1)

    assert sum(gx.fit(counties()).labels.any() for _ in range(8)) <= 1


def test_so_are_averages_of_an_evenly_spread_number_of_tries(rng):
    def batters():
        tries = rng.integers(10, 600, 700)
        return np.c_[tries, rng.binomial(tries, rng.normal(0.26, 0.02, 700)) / tries].round(3)

    assert sum(gx.fit(batters()).labels.any() for _ in range(8)) <= 1
