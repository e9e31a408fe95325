"""The last climb on large data ends where EM does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.batch import optimum
from gmm_explorer.engine.kernels import passes
from gmm_explorer.engine.optimise import quasi_newton
from gmm_explorer.engine.optimise.noise import noise_on
from gmm_explorer.engine.run.config import FitConfig
from tests.support import blobs, start_on


@pytest.fixture(autouse=True)
def _on_small_data_too(monkeypatch):
    monkeypatch.setattr(quasi_newton, "_LEAST_WORK", 0)


def near_the_top(problem, rows, clusters, noise=None):
    start = problem.conform(start_on(rows, clusters)).replace(noise=noise)
    return optimum(problem, start, 100, 1e-5).mixture()


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "VEV"])
@pytest.mark.parametrize("trouble", ["none", "offset", "gaps", "weights", "noise"])
def test_it_ends_where_plain_steps_do(covariance, trouble):
    rng, rows = np.random.default_rng(1), blobs(3000, 3, 3, gap=2) * [1, 1e3, 1e-3]
    rows += 1e6 if trouble == "offset" else 0
    if trouble == "noise":
        rows[:100] = rng.uniform(2 * rows.min(axis=0), 2 * rows.max(axis=0), (100, 3))
    gaps = (rng.random((3, 3000)) < [[0.2], [0.2], [0]]) if trouble == "gaps" else None
    weights = rng.uniform(0, 3, 3000) if trouble == "weights" else None
    problem = FitConfig(covariance=covariance).problem(Points(rows.T.copy(), weights, gaps))
    start = near_the_top(problem, rows, 3, noise_on(problem.points) if trouble == "noise" else None)
    plain = optimum(problem, start, 5000, 1e-12)
    climbed = quasi_newton.converged(problem, start, 1000, 1e-10)
    assert climbed.costs[0] == pytest.approx(plain.costs[0], abs=1e-3)
    assert_allclose(climbed.mixture().shares, plain.mixture().shares, atol=1e-3)


def test_it_crosses_a_ridge_in_far_fewer_passes_to_a_fixed_point_of_scikit_learn(monkeypatch):
    rows = blobs(20_000, 2, 4, gap=1.5)
    problem = FitConfig().problem(Points.from_rows(rows))
    start, made, make_pass = near_the_top(problem, rows, 4), [], passes.make_pass
    monkeypatch.setattr(passes, "_CHUNK_WORK", 1_000_000)  # so that Python makes each pass
    monkeypatch.setattr(passes, "make_pass", lambda *given: made.append(1) or make_pass(*given))
    climbed, few = quasi_newton.converged(problem, start, 5000, 1e-9), len(made)
    assert climbed.costs[0] < optimum(problem, start, 5000, 1e-9).costs[0] + 0.01
    assert 2 * few < len(made) - few
    top = climbed.mixture()
    begun = {"weights_init": top.priors, "means_init": top.means}
    peer = GaussianMixture(4, reg_covar=0, precisions_init=np.linalg.inv(top.vars), **begun)
    assert peer.fit(rows).score(rows) * len(rows) == pytest.approx(-climbed.costs[0], abs=1e-3)


def test_a_collapse_is_left_to_plain_steps():
    rows = np.vstack([blobs(2000, 2, 2), [[20.0, 20.0]] * 500])
    problem = FitConfig().problem(Points.from_rows(rows))
    start = problem.around(rows[[0, 5, -1]])
    climbed = quasi_newton.converged(problem, start, 1000, 1e-9).mixture()
    assert climbed.collapsed.tolist() == [False, False, True]
    assert climbed.priors[2] == pytest.approx(0.2)


@pytest.mark.parametrize(("size", "gap"), [((60, 4, 4), 1), ((150, 2, 3), 1), ((60, 2, 4), 2)])
def test_a_shrunk_fit_does_not_stop_where_its_gain_passes_through_zero(size, gap):
    rows = blobs(*size, gap=gap)
    problem = FitConfig(covariance="shrunk").problem(Points.from_rows(rows))
    start = problem.conform(start_on(rows, size[2]))
    end = quasi_newton.converged(problem, start, 2000, 1e-6).mixture()
    assert_allclose(end.means, optimum(problem, start, 2000, 1e-13).mixture().means, atol=0.01)
