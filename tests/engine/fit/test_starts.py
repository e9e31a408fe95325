import numpy as np
import pytest
from numpy.testing import assert_allclose

import gmm_explorer as gx
from gmm_explorer.engine.run.given_start import GivenStart
from tests.support import assert_same_model

EYE = [[1, 0], [0, 1]]
MEANS = [[2, 55], [4, 80]]


def start(data, clusters=None, **options):
    return gx.fit(data, clusters, max_iter=0, **options)


@pytest.mark.parametrize("init", ["heuristic", "points", "kmeans++", "kmeans", "best"])
def test_the_seed_decides_the_start(iris, init):
    first, again, other = (start(iris, 4, init=init, seed=seed) for seed in (1, 1, 2))
    assert_same_model(first, again)
    assert not np.array_equal(first.means, other.means)


def test_the_heuristic_draws_from_the_datas_own_gaussian(vowels):
    drawn = start(vowels, 256, init="heuristic")
    assert_allclose(drawn.vars[0], np.cov(vowels.T))
    assert_allclose(drawn.priors, 1 / 256)
    assert_allclose(np.cov(drawn.means.T), np.cov(vowels.T), rtol=0.25)


@pytest.mark.parametrize("init", ["points", "kmeans++"])
def test_means_on_rows_are_distinct(init):
    data = np.repeat([[0.0, 0], [1, 5], [7, 2]], [5000, 1, 1], axis=0)
    assert sorted(start(data, 3, init=init).means.tolist()) == [[0, 0], [1, 5], [7, 2]]


def test_the_kmeans_start_is_a_fixed_point_of_kmeans(iris):
    begun = start(iris, 3, init="kmeans")
    assert_allclose(gx.fit(iris, init=begun, algorithm="kmeans").means, begun.means)


def test_labels_give_the_supervised_estimate(iris):
    begun, groups = start("iris", init="labels"), iris.reshape(3, 50, 4)
    assert_allclose(begun.means, groups.mean(axis=1))
    assert_allclose(begun.vars, [np.cov(group.T, bias=True) for group in groups])


def test_missing_vars_and_priors_come_from_the_data(faithful):
    begun = start(faithful, init=GivenStart({"means": MEANS}))
    assert_allclose(begun.vars, [np.cov(faithful.T)] * 2)
    assert begun.priors.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (([[2, 55], [4, np.nan]],), "mean of cluster 2 must be finite"),
        (([[2, 55, 1], [4, 80, 1]],), "3 values each, but the data has 2"),
        ((MEANS, [EYE]), "one matrix for each mean"),
        ((MEANS, [EYE, np.eye(3)]), "cluster 2 has shape"),
        ((MEANS, [EYE, [[1, 0.5], [0.2, 1]]]), "cluster 2 is not symmetric"),
        ((MEANS, [[[1, 2], [2, 1]], EYE]), "cluster 1 is not positive definite"),
        ((MEANS, [EYE, [[np.inf, 0], [0, 1]]]), "cluster 2 is not finite"),
        ((MEANS, None, [1.5, -0.5]), "prior of cluster 1"),
        ((MEANS, None, [0.5, 0.2]), "add up to 0.7"),
        ((MEANS, None, [1]), "2 means but 1 priors"),
    ],
)
def test_a_bad_start_is_refused_by_name(faithful, given, message):
    with pytest.raises(gx.InputError, match=message):
        start(
            faithful, init=GivenStart(dict(zip(("means", "vars", "priors"), given, strict=False)))
        )
