import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import gmm_explorer as gx
from gmm_explorer.charts.base.style import Style
from gmm_explorer.core import threads
from gmm_explorer.core.progress import Cancelled, Monitor
from gmm_explorer.engine.fit.algorithms import ALGORITHMS
from gmm_explorer.engine.fit.batch import Batch
from gmm_explorer.engine.kernels import passes
from gmm_explorer.engine.model.cluster_names import ClusterNames
from gmm_explorer.engine.results import bootstrap as engine
from gmm_explorer.engine.results.bootstrap import bootstrap
from gmm_explorer.findings.trust import Trust, interval_grid, stability_grid
from tests.findings.fits import fitted, shoppers, texts
from tests.support import apart


def trusted(outcome, resamples=200):
    return Trust.of(bootstrap(outcome, resamples), outcome)


def the_fit_itself(outcome, rng):
    return Batch.of(outcome.run.problem, [outcome.run.mixture])


def test_intervals_agree_with_mclusts():
    """From mclust 6.0: summary(MclustBootstrap(Mclust(faithful, 2, "VVV"), 5000), "ci")."""
    trust = trusted(fitted("old_faithful", 2)[1], 2000)
    short = trust.means[:, 0, 0].argmin()
    ours = np.vstack([trust.priors[short], *trust.means[[short, 1 - short]]])[:, 1:]
    theirs = np.array(
        [[0.3, 0.414], [1.978, 2.093], [53.305, 55.711], [4.224, 4.35], [79.033, 80.877]]
    )
    assert (np.abs(ours - theirs) < 0.06 * np.diff(theirs)).all()


@pytest.mark.parametrize("small", [True, False])
@pytest.mark.parametrize("algorithm", ["em", "kmeans"])
def test_each_refit_is_scikit_learns_on_the_same_rows(faithful, monkeypatch, algorithm, small):
    rows = np.random.default_rng(5).integers(len(faithful), size=len(faithful))
    times = np.bincount(rows, minlength=len(faithful)).astype(float)
    monkeypatch.setattr(engine, "_drawn", lambda _, count, rng: np.tile(times, (count, 1)))
    monkeypatch.setattr(engine, "fresh_starts", the_fit_itself)
    monkeypatch.setattr(engine, "_LEAST_GAIN", 1e-10)
    monkeypatch.setattr(engine, "_LEAST_FRESH_GAIN", 1e-10)
    monkeypatch.setattr(passes, "SMALL_PASS", np.inf if small else 0)
    _, outcome = fitted(faithful, 3, algorithm=algorithm, covariance="tied", noise="off")
    found, fit = bootstrap(outcome, 20), outcome.run.mixture
    if algorithm == "em":
        start = {"weights_init": fit.priors, "precisions_init": np.linalg.inv(fit.vars[0])}
        options = {"covariance_type": "tied", "tol": 1e-13, "reg_covar": 0, "max_iter": 5000}
        peer = GaussianMixture(3, means_init=fit.means, **start, **options).fit(faithful[rows])
        np.testing.assert_allclose(found.shares[-1], peer.weights_, atol=1e-4)
    else:
        peer = KMeans(3, init=fit.means.copy(), tol=0).fit(faithful[rows])
    means = peer.means_ if algorithm == "em" else peer.cluster_centers_
    np.testing.assert_allclose(found.means[-1], means, rtol=1e-4)
    drawn = faithful[times > 0]
    before, after = outcome.model().classifier.labels(drawn.T), peer.predict(drawn)
    jaccard = [
        max(sum((before == k) & (after == j)) / sum((before == k) | (after == j)) for j in range(3))
        for k in range(3)
    ]
    np.testing.assert_allclose(Trust.of(found, outcome).similarities[-1], jaccard)


def test_weights_gaps_and_a_log_give_the_textbook_interval_in_own_units():
    frame = shoppers()
    options = {"transform": {"spend": "log"}, "weights_column": "times", "covariance": "diag"}
    trust = trusted(fitted(frame, 1, columns=["spend", "age"], noise="off", **options)[1], 400)
    copies = frame.loc[frame.index.repeat(frame.times)]
    assert trust.columns == ("spend (via log)", "age")
    for ours, values in (
        (np.log(trust.means[0, 0]), np.log(copies.spend)),
        (trust.means[0, 1], copies.age),
    ):
        expected = values.mean() + np.array([0, -1.96, 1.96]) * values.sem()
        np.testing.assert_allclose(ours, expected, atol=0.4 * values.sem())


def test_halves_of_one_group_are_less_stable_than_their_segment():
    rows = apart(400, 2, 2)
    start = gx.Mixture([[-0.5, 0], [0.5, 0], [9, 0]], [np.eye(2)] * 3, [0.25, 0.25, 0.5])
    _, outcome = fitted(rows, init=start)
    found = bootstrap(outcome)
    _, *halves, whole = texts(stability_grid(Trust.of(found, outcome), Style()))
    assert whole[1] in ("stable", "very stable")  # a refit may halve this one instead
    assert {"doubtful", "unstable"} & {row[1] for row in halves}
    named = Trust.of(found, replace(outcome, naming=ClusterNames(("left", "left"))))
    assert named.stability(0) == pytest.approx((1, 1, 0), abs=0.01)
    headings, priors, first, _ = texts(interval_grid(named, Style()))
    assert headings[1:] == ["1+2 left", "Cluster 3"]
    assert priors[1].startswith(f"{np.mean(rows[:, 0] < 4.5):.3f} (0.")
    assert first[1].startswith(f"{rows[rows[:, 0] < 4.5, 0].mean():z.2f} (".replace("-", "−"))


@pytest.mark.parametrize("small", [True, False])
def test_fresh_starts_shake_slices_of_one_group_but_no_real_groups(monkeypatch, small):
    monkeypatch.setattr(passes, "SMALL_PASS", np.inf if small else 0)
    groups = trusted(fitted(apart(300, 2, 3), 3, algorithm="kmeans")[1], 30)
    assert all(groups.stability(at) == (1, 1, 0) for at in range(3))
    assert np.ptp(groups.means, axis=2).max() < 0.6
    _, slices = fitted(apart(2000, 2, 1), 3, algorithm="kmeans")
    shaken = trusted(slices, 30)
    assert np.ptp(shaken.means, axis=2).max() < 2  # no cluster has taken another's number
    monkeypatch.setattr(engine, "fresh_starts", the_fit_itself)
    assert shaken.similarities.mean() < trusted(slices, 30).similarities.mean() - 0.02


@pytest.mark.parametrize(("clusters", "stretch"), [(3, 1), (2, 10)])
@pytest.mark.parametrize("algorithm", ["em", "kmeans"])
def test_slices_of_one_cloud_are_never_stable(algorithm, clusters, stretch):
    rows = np.random.default_rng(0).normal(size=(600, 2)) * [stretch, 1]
    trust = trusted(fitted(rows, clusters, algorithm=algorithm)[1], 40)
    assert {trust.verdict(at) for at in range(clusters)} == {"a slice"}
    if (algorithm, stretch) == ("em", 1):
        assert trust.similarities.mean() < 0.6


def test_real_groups_that_kmeans_misses_still_come_back():
    rng = np.random.default_rng(0)
    along, side = 10 * rng.normal(size=400), rng.normal(size=400) / 4 + 3 * (np.arange(400) % 2)
    trust = trusted(fitted(np.column_stack([along + side, along - side]), 2)[1], 40)
    assert [trust.verdict(at) for at in range(2)] == ["very stable"] * 2


def test_an_interval_without_width_has_few_digits():
    rng = np.random.default_rng(0)
    group = np.arange(300) % 2
    rows = np.column_stack([np.where(group, 0.7, 0.1), rng.normal(size=300) + 9 * group])
    _, outcome = fitted(rows, 2, categories="none")
    cells = np.ravel(texts(interval_grid(trusted(outcome, 40), Style())))
    assert not any(re.search(r"\d{8}|e[-−]\d", cell) for cell in cells)


def test_noise_has_a_prior_but_no_mean_and_an_empty_cluster_nothing():
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.normal(size=300), rng.uniform(-50, 50, 60)])
    _, outcome = fitted(rows, init=gx.Mixture([0, 1e4], [1, 1], [0.5, 0.5]), noise="on")
    trust = trusted(outcome)
    assert trust.priors[2, 1] < 60 / 360 < trust.priors[2, 2]
    assert texts(interval_grid(trust, Style()))[2][2:] == ["–", "–"]
    assert texts(stability_grid(trust, Style()))[2] == ["Cluster 2", "no rows", "–", "–", "–"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithms_refits_centre_on_its_own_fit(algorithm):
    trust = trusted(fitted("old_faithful", 2, algorithm=algorithm)[1], 60)
    fit, low, high = np.moveaxis(trust.means, 2, 0)
    assert (np.abs(fit - (low + high) / 2) < 0.25 * (high - low)).all()


def test_the_seed_decides_the_result_and_the_threads_do_not(monkeypatch):
    _, outcome = fitted("iris", 3)
    first = bootstrap(outcome, 250, seed=3)
    monkeypatch.setattr(threads, "thread_count", lambda: 1)
    np.testing.assert_array_equal(first.means, bootstrap(outcome, 250, seed=3).means)
    assert len(np.unique(first.means[:, 0, 0])) > 200
    assert not np.array_equal(first.means, bootstrap(outcome, 250, seed=4).means)


def test_progress_cancel_and_refusals():
    _, outcome = fitted("iris", 3)
    monitor = Monitor()
    with monitor.watching():
        bootstrap(outcome, 20)
        assert monitor.fraction == 1
        monitor.cancel()
        with pytest.raises(Cancelled):
            bootstrap(outcome)
    for resamples, seed, message in ((5, 0, "from 20 up"), (10**9, 0, "limit"), (50, -1, "seed")):
        with pytest.raises(gx.InputError, match=message):
            bootstrap(outcome, resamples, seed)
    with pytest.raises(gx.InputError, match="convergence first"):
        bootstrap(fitted("iris", 3, init="heuristic", max_iter=1)[1])


@pytest.mark.parametrize("scattered", [10, 30, 80])
def test_scattered_rows_do_not_make_plain_groups_look_shaky(scattered):
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(450, 2)) + np.repeat([[0, 0], [7, 3]], [250, 200], axis=0)
    rows = np.vstack([groups, rng.uniform(-25, 25, (scattered, 2))])
    trust = trusted(fitted(rows, 2, noise="on")[1], 60)
    assert min(trust.stability(at)[0] for at in range(2)) > 0.97
