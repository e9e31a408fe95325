"""Variational Bayes against scikit-learn, and soft EM with a fixed variance against K-means."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import multigammaln
from sklearn.cluster import KMeans
from sklearn.mixture import BayesianGaussianMixture

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.model.covariance import MCLUST_MODELS
from gmm_explorer.engine.run.snapshot import take_snapshot
from tests.engine.fit.test_algorithms import packed, stepped
from tests.support import blobs, responsibilities, start_on

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def scikit_learn_from(shares, data, steps, concentration, family):
    """Its first M step is from these responsibilities."""

    class Started(BayesianGaussianMixture):
        def _initialize_parameters(self, data, *_, **__):
            self._initialize(data, shares)

    return Started(
        n_components=shares.shape[1],
        covariance_type=family,
        weight_concentration_prior_type="dirichlet_distribution",
        weight_concentration_prior=concentration,
        reg_covar=0,
        tol=0,
        max_iter=steps - 1,
    ).fit(data)


@pytest.mark.parametrize("family", ["full", "diag", "spherical"])
@pytest.mark.parametrize(("size", "concentration"), [(1, 1.0), (2, 1e-3), (5, 10.0)])
def test_variational_equals_scikit_learn(size, concentration, family):
    data, options = blobs(400, size, 3), {"concentration": concentration, "covariance": family}
    run = stepped(data, start_on(data, 5), 30, "variational", **options)
    first = run.problem.classifier(run.start).attribute(data.T).responsibilities.T
    theirs = scikit_learn_from(first, data, 30, concentration, family)
    assert_allclose(run.mixture.means, theirs.means_, rtol=1e-7)
    assert_allclose(run.mixture.priors, theirs.weights_, rtol=1e-7)
    assert_allclose(packed(run.mixture.vars, family), theirs.covariances_, rtol=1e-7)
    ours = run.problem.classifier(run.mixture).attribute(data.T).responsibilities.T
    assert_allclose(ours, theirs.predict_proba(data), atol=1e-8)
    if family == "full":  # theirs is the bound after M, without its constants
        assert (
            np.ptp(np.subtract(list(map(run.halfway, range(2, 31))), theirs.lower_bounds_)) < 1e-7
        )


def test_the_bound_of_one_cluster_is_the_exact_evidence(iris):
    count, size = iris.shape
    prior, freedom = np.cov(iris.T), size + count
    evidence = (
        multigammaln(freedom / 2, size)
        - multigammaln(size / 2, size)
        + size / 2 * np.linalg.slogdet(prior)[1]
        - freedom / 2 * np.linalg.slogdet(count * prior)[1]
        - size / 2 * (count * np.log(np.pi) + np.log(1 + count))
    )
    assert gx.fit(iris, 1, algorithm="variational").history[-1] == pytest.approx(evidence)


@pytest.mark.parametrize("init", ["best", "heuristic", "points", "kmeans++", "kmeans"])
def test_two_of_six_remain_on_old_faithful(faithful, init):
    result = gx.fit(faithful, 6, algorithm="variational", init=init)
    assert_allclose(np.sort(result.priors), [0, 0, 0, 0, 0.357, 0.643], atol=0.002)
    assert result.converged
    assert not result.warnings


def test_a_large_concentration_keeps_every_cluster(faithful):
    run = gx.Run(faithful, start_on(faithful, 6), "variational", concentration=10)
    run.converge()
    assert not take_snapshot(run, run.iteration).faded.any()


@pytest.mark.parametrize("covariance", MCLUST_MODELS)
def test_the_bound_never_falls(covariance):
    rng, data = np.random.default_rng(0), blobs(200, 3, 3)
    data[:, 2] = data[:, 0] + data[:, 1]
    points = Points(data.T.copy(), gaps=rng.random((3, 200)) < [[0], [0.1], [0]])
    start = gx.Mixture(data[:5], np.eye(3), [0.2] * 5)
    run = stepped(points, start, 25, "variational", covariance=covariance, noise="on")
    assert np.diff(run.history).min() > -1e-7


def test_a_weight_counts_as_copies(faithful):
    weights, start = np.arange(272) % 3 + 1, start_on(faithful, 4)
    weighted = stepped(Points(faithful.T.copy(), weights * 1.0), start, 9, "variational")
    copied = stepped(faithful.repeat(weights, axis=0), start, 9, "variational")
    assert_allclose(weighted.history, copied.history)


def test_fixed_variance_equals_a_naive_reference(iris):
    run = stepped(iris, start_on(iris, 3), 5, "fixed", epsilon=0.5, standardize=True)
    model = gx.Mixture(run.start.means, np.diag(0.5 * iris.var(axis=0)), run.start.priors)
    for _ in range(5):
        shares = responsibilities(iris, model)
        means = shares.T @ iris / shares.sum(axis=0)[:, None]
        model = gx.Mixture(means, model.vars, shares.mean(axis=0))
    for name in ("means", "vars", "priors"):
        assert_allclose(getattr(run.mixture, name), getattr(model, name), rtol=1e-10)


def test_it_turns_into_kmeans_as_epsilon_shrinks():
    data = blobs(600, 2, 4, gap=2)
    start = start_on(data, 4)
    theirs = KMeans(4, init=start.means.copy(), n_init=1, tol=0).fit(data)
    errors = []
    for epsilon in (1, 0.03, 1e-9):
        result = gx.fit(data, init=start, algorithm="fixed", epsilon=epsilon)
        errors.append(np.abs(result.means - theirs.cluster_centers_).max())
    assert errors[0] > errors[1] > 1e-10 > errors[2]
    assert (result.labels == theirs.labels_).all()
    assert -2 * epsilon * result.log_likelihood == pytest.approx(theirs.inertia_, rel=1e-6)


def test_the_search_keeps_the_variance_fixed(iris):
    result = gx.fit(iris, 3, algorithm="fixed", epsilon=1e-6)
    assert_allclose(result.vars, [1e-6 * np.eye(4)] * 3)
    assert -2e-6 * result.log_likelihood == pytest.approx(78.851, abs=0.01)  # K-means' best J


@pytest.mark.parametrize("name", ["epsilon", "concentration"])
@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, "big", True])
def test_a_bad_value_is_refused(faithful, name, value):
    algorithm = "fixed" if name == "epsilon" else "variational"
    with pytest.raises(gx.InputError, match=f"The {name} must be a number from"):
        gx.fit(faithful, 2, algorithm=algorithm, **{name: value})
