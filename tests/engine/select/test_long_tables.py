"""The search sees a sample. Every answer that it offers must hold for all the rows."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def customers(rng, count):
    kind = rng.choice(3, count, p=[0.6, 0.3, 0.1])
    incomes = rng.lognormal(np.array([10, 11.2, 12.5])[kind], 0.3).round(2)
    ages = rng.normal(np.array([30, 55, 42])[kind], 5).round()
    shoes, luck = rng.normal(40, 3, count).round(2), rng.random(count).round(4)
    return pd.DataFrame({"income": incomes, "age": ages, "shoe": shoes, "luck": luck})


def test_no_alternative_is_the_answer_with_a_few_crumbs():
    for seed in range(9, 12):
        result = gx.fit(customers(np.random.default_rng(seed), 30_000))
        assert len(result.priors) == 3
        answers = result, *result.alternatives
        assert min(np.bincount(a.labels, minlength=len(a.priors)).min() for a in answers) > 300


def test_groups_within_groups_are_both_answers(rng):
    kind = np.arange(30_000) % 6
    result = gx.fit(rng.normal(np.c_[kind // 2 * 30, kind % 2 * 6 + kind // 2 % 2 * 30]))
    assert {3, 6} <= {len(answer.priors) for answer in (result, *result.alternatives)}


def test_slices_of_one_group_keep_its_far_row_as_noise(rng):
    for _ in range(3):
        rows = rng.normal(size=(12_000, 3)) + rng.normal(size=(12_000, 1))
        rows[7000, 1] = 700
        result = gx.fit(rows)
        assert {len(other.priors) for other in result.alternatives} in ({2}, {3}, {2, 3})
        assert all(answer.labels[7000] == -1 for answer in (result, *result.alternatives))


def test_weights_do_not_make_bystanders_look_related(rng):
    for _ in range(3):
        table = customers(rng, 15_000)
        weights = np.where(table.age > 45, 3, 1) * rng.uniform(0.3, 1.5, 15_000)
        assert gx.fit(table, weights=weights).unrelated_columns == ["shoe", "luck"]


def test_clusters_are_not_called_clear_if_one_lies_within_another(rng):
    rows = rng.normal(size=(2000, 2)) + 12 * (np.arange(2000) % 2)[:, None]
    start = gx.Mixture([[0, 0], [0, 0], [12, 12]], [np.eye(2)] * 3, [0.4, 0.1, 0.5])
    assert gx.fit(rows, init=start).separation == "overlapping"
