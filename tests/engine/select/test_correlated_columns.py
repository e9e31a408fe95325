"""Common factors, such as size, spread the rows more than the groups do."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from benchmarks.random_tables import behind_factors
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.select.preparation import reduced


def indices(draws, *shape, gap=6.5):
    rng = np.random.default_rng(0)
    tables = (behind_factors(rng, *shape, gap) for _ in range(draws))
    return np.array([adjusted_rand_score(labels, gx.fit(rows).labels) for rows, labels in tables])


@pytest.mark.parametrize(
    "shape", [(300, 30, 6, 2), (150, 40, 3, 3), (80, 30, 2, 2), (60, 60, 1, 2), (120, 20, 2, 4)]
)
def test_groups_behind_common_factors_are_found(shape):
    assert (indices(8, *shape) > 0.88).sum() >= 7


@pytest.mark.parametrize("shape", [(300, 30, 6), (150, 40, 3), (80, 20, 2), (60, 30, 1)])
def test_common_factors_alone_make_no_groups(shape):
    rng = np.random.default_rng(0)
    assert not any(gx.fit(behind_factors(rng, *shape, 1, 0)[0]).labels.any() for _ in range(8))


def test_clear_groups_in_few_rows_and_many_columns_are_not_called_one():
    assert (indices(12, 80, 20, 6, 4, gap=7) > 0.4).sum() >= 11


def test_principal_axes_without_any_spread_are_left_out():
    rng = np.random.default_rng(0)
    points = Points(rng.normal(size=(14, 7)) @ rng.normal(size=(7, 20)))
    assert reduced(points, 8).dimensions == 7


def test_columns_that_each_mark_one_group_are_no_bystanders(rng):
    truth = np.arange(120) % 4
    tables = rng.normal(3.2 * np.eye(4)[truth], size=(12, 120, 4))
    assert np.mean([adjusted_rand_score(truth, gx.fit(rows).labels) for rows in tables]) > 0.75
