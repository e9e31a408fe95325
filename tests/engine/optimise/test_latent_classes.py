"""The search on tables of categories alone, against a naive EM from many starts."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import gmm_explorer as gx


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(5)
    chances = rng.uniform(0.05, 0.95, (4, 8))
    return rng.random((600, 8)) < chances[rng.integers(4, size=600)]


def fit(answers, clusters, **options):
    return gx.fit(pd.DataFrame(np.where(answers, "yes", "no")), clusters, **options)


def naive_best(answers, clusters, starts=12):
    shares = np.random.default_rng(0).dirichlet(np.ones(clusters), (starts, len(answers)))
    for _ in range(300):
        sizes = shares.sum(axis=1)[:, None]
        chances = (answers.T @ shares / sizes).clip(1e-12, 1 - 1e-12)
        logs = answers @ np.log(chances) + ~answers @ np.log(1 - chances)
        logs += np.log(sizes / len(answers))
        totals = logsumexp(logs, axis=2, keepdims=True)
        shares = np.exp(logs - totals)
    return totals.sum(axis=(1, 2)).max()


def test_a_range_and_each_k_alone_reach_the_best_of_many_starts(answers):
    ranged = {score.k: score.log_likelihood for score in fit(answers, "1-5").selection}
    for clusters in range(1, 5):
        best = naive_best(answers, clusters)
        assert ranged[clusters] == pytest.approx(best, abs=0.1)
        assert fit(answers, clusters).log_likelihood == pytest.approx(best, abs=0.1)


def test_a_pattern_with_its_count_as_weight_gives_the_same_fit(answers):
    patterns, counts = np.unique(answers, axis=0, return_counts=True)
    weighted = fit(patterns, 3, weights=counts)
    assert weighted.log_likelihood == pytest.approx(fit(answers, 3).log_likelihood, abs=0.01)


def test_as_many_classes_as_patterns():
    answers = np.array([[0, 0, 1], [1, 1, 0], [1, 0, 1]], bool).repeat(20, axis=0)
    assert fit(answers, 3).log_likelihood == pytest.approx(60 * np.log(1 / 3), abs=1e-3)
