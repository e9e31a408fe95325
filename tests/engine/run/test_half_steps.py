"""The criterion between an M and an E step, against its definition."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import xlogy
from scipy.stats import multivariate_normal

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.algorithms import ALGORITHMS
from gmm_explorer.engine.run.snapshot import take_snapshot
from tests.support import blobs, log_joint, responsibilities, start_on


def stepped(data, start, algorithm, steps=4, **options):
    run = gx.Run(data, start, algorithm, **options)
    for _ in range(steps):
        run.step()
    return run


@pytest.mark.parametrize("covariance", ["full", "diag", "VEE"])
@pytest.mark.parametrize("algorithm", ["kmeans", "viterbi", "em", "fixed"])
def test_after_m_it_is_the_new_model_with_the_old_attribution(algorithm, covariance):
    data = blobs(500, 5, 3) + 1e4
    run = stepped(data, start_on(data, 3), algorithm, covariance=covariance)
    for iteration in range(1, 5):
        old, new = run.mixture_at(iteration - 1), run.mixture_at(iteration)
        if algorithm == "kmeans":
            labels = ((data[:, None] - old.means) ** 2).sum(axis=2).argmin(axis=1)
            expected = ((data - new.means[labels]) ** 2).sum()
        else:
            shares = responsibilities(data, old)
            shares = np.eye(3)[shares.argmax(axis=1)] if algorithm == "viterbi" else shares
            expected = (shares * log_joint(data, new) - xlogy(shares, shares)).sum()
        assert take_snapshot(run, iteration, False).criterion == pytest.approx(expected, rel=1e-10)


def test_the_gap_is_the_kl_divergence(faithful):
    run = stepped(faithful, start_on(faithful, 2), "em")
    old, new = (responsibilities(faithful, run.mixture_at(i)) for i in (1, 2))
    assert take_snapshot(run, 2, False).e_gain == pytest.approx((old * np.log(old / new)).sum())


def test_with_gaps_noise_weights_and_a_jacobian():
    """The gap is then the divergence of the clusters and of the missing values together."""
    rng = np.random.default_rng(1)
    data, weights = blobs(120, 2, 2), rng.uniform(0.5, 3, 120)
    gaps = np.zeros((2, 120), bool)
    gaps[1, :40] = True
    points = Points(data.T.copy(), weights, gaps, log_jacobian=-55.0)
    run = stepped(points, start_on(data, 2), "em", 1, noise="on")

    def posterior(model, x, lacks):
        """The shares, and the mean and variance of the second column in each cluster."""
        n = 2 - lacks
        parts = zip(model.shares, model.means, model.vars, strict=True)
        joint = [p * multivariate_normal(m[:n], v[:n, :n]).pdf(x[:n]) for p, m, v in parts]
        joint.append(model.noise_prior / model.noise.sides[:n].prod())
        slopes = model.vars[:, 0, 1] / model.vars[:, 0, 0]
        means = model.means[:, 1] + slopes * (x[0] - model.means[:, 0])
        return joint / np.sum(joint), means, model.vars[:, 1, 1] - slopes * model.vars[:, 0, 1]

    gap = 0
    for x, weight, lacks in zip(data, weights, gaps[1].tolist(), strict=True):
        (p, a, u), (q, b, v) = (posterior(run.mixture_at(i), x, lacks) for i in (0, 1))
        within = (np.log(v / u) + (u + (a - b) ** 2) / v - 1) / 2
        gap += weight * (p @ np.log(p / q) + lacks * p[:2] @ within)
    assert run.halfway(1) == pytest.approx(run.history[1] - gap, rel=1e-10)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_half_gains_on_awkward_data_and_a_lost_value_is_found_again(algorithm):
    rng, data = np.random.default_rng(0), blobs(300, 3, 3, gap=1.5)
    gaps = rng.random((3, 300)) < [[0], [0.2], [0.2]]
    points = Points(data.T.copy(), rng.uniform(0.5, 2, 300), gaps, log_jacobian=20.0)
    run = stepped(points, start_on(data, 3), algorithm, 2, noise="on", standardize=True)
    halves = [run.history[0], run.halfway(1), run.history[1], run.halfway(2), run.history[2]]
    assert (np.diff(halves) * run.algorithm.objective.sign < -1e-3).all()
    run.past.records[2] = replace(run.past.records[2], halfway=np.nan)
    assert run.halfway(2) == halves[3]
