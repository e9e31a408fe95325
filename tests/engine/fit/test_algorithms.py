"""The three algorithms against scikit-learn, a naive reference and known answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import gmm_explorer as gx
from tests.support import ALGORITHMS, FAMILIES, blobs, log_joint, start_on

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SHAPES = [(700, 1, 3), (40_000, 2, 5), (3000, 7, 4)]


def stepped(data, start, steps, algorithm, **options):
    run = gx.Run(data, start, algorithm, **options)
    for _ in range(steps):
        run.step()
    return run


def packed(matrices, family):
    """Full matrices in scikit-learn's storage for the family."""
    diagonals = matrices.diagonal(axis1=1, axis2=2)
    return {"full": matrices, "tied": matrices[0], "diag": diagonals, "spherical": diagonals[:, 0]}[
        family
    ]


@pytest.mark.parametrize("steps", [1, 5, 25])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_soft_em_equals_scikit_learn(shape, family, steps):
    data = blobs(*shape)
    run = stepped(data, start_on(data, shape[2]), steps, "em", covariance=family)
    theirs = GaussianMixture(
        shape[2],
        covariance_type=family,
        reg_covar=0,
        tol=0,
        max_iter=steps,
        init_params="random",
        means_init=run.start.means,
        weights_init=run.start.priors,
        precisions_init=packed(np.linalg.inv(run.start.vars), family),
    ).fit(data)
    assert_allclose(run.mixture.means, theirs.means_, rtol=1e-8)
    assert_allclose(run.mixture.priors, theirs.weights_, rtol=1e-8)
    assert_allclose(packed(run.mixture.vars, family), theirs.covariances_, rtol=1e-8)
    assert_allclose(run.history[-1], theirs.score(data) * len(data), rtol=1e-10)
    result = gx.fit(data, init=run.mixture, covariance=family, max_iter=0)
    assert_allclose([result.bic, result.aic], [theirs.bic(data), theirs.aic(data)], rtol=1e-10)


@pytest.mark.parametrize("steps", [1, 5, 25])
@pytest.mark.parametrize("shape", SHAPES)
def test_kmeans_equals_scikit_learn(shape, steps):
    data = blobs(*shape)
    start = start_on(data, shape[2])
    run = stepped(data, start, steps, "kmeans")
    theirs = KMeans(shape[2], init=start.means.copy(), n_init=1, max_iter=steps, tol=0).fit(data)
    assert_allclose(run.mixture.means, theirs.cluster_centers_, rtol=1e-8)
    assert_allclose(run.history[-1], theirs.inertia_, rtol=1e-8)


def hard_estimate(data, labels, clusters, family="full"):
    groups = [data[labels == k] for k in range(clusters)]
    priors = np.array([len(group) / len(data) for group in groups])
    vars = np.array([np.atleast_2d(np.cov(group.T, bias=True)) for group in groups])
    eye = np.eye(data.shape[1])
    vars = {
        "full": vars,
        "tied": [np.average(vars, axis=0, weights=priors)] * clusters,
        "diag": vars * eye,
        "spherical": [eye * np.diag(matrix).mean() for matrix in vars],
    }[family]
    return gx.Mixture([group.mean(axis=0) for group in groups], vars, priors)


@pytest.mark.parametrize("steps", [1, 5, 25])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_viterbi_equals_a_naive_reference(shape, family, steps):
    data = blobs(*shape)
    run = stepped(data, start_on(data, shape[2]), steps, "viterbi", covariance=family)
    model = run.start
    for _ in range(steps):
        model = hard_estimate(data, log_joint(data, model).argmax(axis=1), shape[2], family)
    for name in ("means", "vars", "priors"):
        assert_allclose(getattr(run.mixture, name), getattr(model, name), rtol=1e-8)
    assert_allclose(run.history[-1], log_joint(data, model).max(axis=1).sum(), rtol=1e-10)


def test_kmeans_reports_the_vars_of_the_points_that_gave_its_means(iris):
    run = stepped(iris, start_on(iris, 3), 2, "kmeans")
    before = run.mixture_at(1).means
    labels = ((iris[:, None] - before) ** 2).sum(axis=2).argmin(axis=1)
    assert_allclose(run.mixture.vars, hard_estimate(iris, labels, 3).vars, rtol=1e-10)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_log_likelihood_is_that_of_the_reported_model(faithful, algorithm):
    result = gx.fit(faithful, 3, algorithm=algorithm, init="points", max_iter=3)
    expected = logsumexp(log_joint(faithful, result), axis=1).sum()
    assert result.log_likelihood == pytest.approx(expected, rel=1e-12)


def test_old_faithful(faithful):
    result = gx.fit(faithful, 2)
    order = np.argsort(result.priors)
    assert result.log_likelihood == pytest.approx(-1130.26396, abs=1e-5)
    assert result.bic == pytest.approx(2322.19, abs=0.01)
    assert_allclose(result.priors[order], [0.35587, 0.64413], atol=1e-5)
    assert_allclose(result.means[order], [[2.03639, 54.47852], [4.28966, 79.96812]], atol=1e-4)
    expected = [[[0.06917, 0.43517], [0.43517, 33.6973]], [[0.16997, 0.94061], [0.94061, 36.0462]]]
    assert_allclose(result.vars[order], expected, rtol=1e-4)


def test_old_faithful_kmeans_on_z_scores(faithful):
    result = gx.fit(faithful, 2, algorithm="kmeans", standardize=True)
    assert result.history[-1] == pytest.approx(79.576, abs=1e-3)
    assert_allclose(np.sort(result.priors) * 272, [98, 174])
    assert result.means.max() > 70  # in minutes, not z-scores


def test_iris(iris):
    result = gx.fit(iris, 3)
    assert result.log_likelihood == pytest.approx(-180.18548, abs=1e-5)
    assert_allclose(np.sort(result.priors), [0.29919, 0.33333, 0.36747], atol=2e-5)


@pytest.mark.parametrize(("height", "iterations"), [(1.0, 18), (1.5, 50)])
def test_bishops_starts(faithful, height, iterations):
    z = (faithful - faithful.mean(axis=0)) / faithful.std(axis=0)
    run = gx.Run(z, gx.Mixture([[-1.5, height], [1.5, -height]], [np.eye(2)] * 2, [0.5, 0.5]))
    run.converge()
    assert run.history[-1] == pytest.approx(-385.461, abs=1e-3)
    assert run.iteration == pytest.approx(iterations, abs=2)
