from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import lognorm, multivariate_normal

import gmm_explorer as gx
from gmm_explorer.engine.model.covariance import MCLUST_MODELS

CENTRES = np.array([[0.0, 0], [9, 1], [4, 9]])


def groups(count=100, size=2, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.tile(CENTRES, size)[:, :size]
    mixing = np.eye(size) + 0.3 * rng.standard_normal((size, size))
    return centres.repeat(count, axis=0) + rng.standard_normal((3 * count, size)) @ mixing


def holed(rows, share=0.2):
    rows = np.where(np.random.default_rng(1).random(rows.shape) < share, np.nan, rows)
    return rows[~np.isnan(rows).all(axis=1)]


def naive_step(rows, model):
    """The log-likelihood, and the next means, vars and priors, a row at a time."""
    clusters, size = model.means.shape
    logs = np.full((len(rows), clusters + 1), -np.inf)
    filled, spread = (
        np.zeros((len(rows), clusters, size)),
        np.zeros((len(rows), clusters, size, size)),
    )
    for (n, row), k in product(enumerate(rows), range(clusters)):
        has, mean, var = ~np.isnan(row), model.means[k], model.vars[k]
        known = var[np.ix_(has, has)]
        logs[n, k] = np.log(model.priors[k]) + multivariate_normal.logpdf(
            row[has], mean[has], known
        )
        slopes = var[:, has] @ np.linalg.inv(known)
        filled[n, k], spread[n, k] = mean + slopes @ (row - mean)[has], var - slopes @ var[has]
        if model.noise_prior:
            logs[n, -1] = np.log(model.noise_prior / np.prod(model.noise_sides[has]))
    totals = logsumexp(logs, axis=1, keepdims=True)
    shares = np.exp(logs - totals)[:, :-1]
    sizes = shares.sum(axis=0)
    means = np.einsum("nk,nkd->kd", shares, filled) / sizes[:, None]
    squares = np.einsum("nki,nkj->nkij", filled - means, filled - means) + spread
    vars = np.einsum("nk,nkij->kij", shares, squares) / sizes[:, None, None]
    return totals.sum(), means, vars, sizes / len(rows)


@pytest.mark.parametrize("noise", ["off", "on"])
@pytest.mark.parametrize(("size", "share"), [(2, 0), (2, 0.2), (3, 0.2), (7, 0.3)])
def test_a_step_is_that_of_the_naive_reference(size, share, noise):
    rows = holed(groups(40, size), share)
    start, after = (gx.fit(rows, 3, init="kmeans", noise=noise, max_iter=n) for n in (0, 1))
    likelihood, means, vars, priors = naive_step(rows, start)
    assert start.log_likelihood == pytest.approx(likelihood, rel=1e-11)
    for ours, theirs in ((after.means, means), (after.vars, vars), (after.priors, priors)):
        assert_allclose(ours, theirs, atol=1e-9)
    assert after.priors.sum() + after.noise_prior == pytest.approx(1)


@pytest.mark.parametrize("algorithm", ["em", "viterbi"])
@pytest.mark.parametrize("model", MCLUST_MODELS)
def test_everything_at_once_is_monotonic(model, algorithm):
    rows = holed(groups(40, 3))
    options = {"noise": "on", "weights": 1 + np.arange(len(rows)) % 3, "transform": {"x1": "asinh"}}
    result = gx.fit(
        rows, 3, algorithm=algorithm, covariance=model, init="kmeans", max_iter=40, **options
    )
    assert np.diff(result.history).min() > -1e-8
    assert result.history[-1] > result.history[0]


def test_kmeans_ends_at_the_means_of_what_is_there():
    rows = holed(groups())
    result = gx.fit(rows, 3, algorithm="kmeans")
    expected = [np.nanmean(rows[result.labels == k], axis=0) for k in range(3)]
    assert_allclose(result.means, expected, atol=1e-4)
    expected = [np.nanvar(rows[result.labels == k], axis=0) for k in range(3)]
    assert_allclose(result.vars.diagonal(axis1=1, axis2=2), expected, rtol=1e-3)


def test_only_an_empty_row_is_skipped():
    rows = np.vstack([holed(groups(40, 6), 0.25), [np.nan] * 6])
    result, skipping = gx.fit(rows), gx.fit(rows, 1, missing="skip")
    assert (len(result.priors), result.rows_skipped) == (3, 1)
    assert_array_equal(result.labels < 0, np.isnan(rows).all(axis=1))
    assert_array_equal(skipping.labels < 0, np.isnan(rows).any(axis=1))


@pytest.mark.parametrize("clusters", [3, "1-6", None])
@pytest.mark.parametrize("far", [400, -3e4, 1e30])
def test_a_wild_row_goes_to_noise_and_is_named(clusters, far):
    rows = groups()
    result, clean = gx.fit(np.vstack([rows, [far, 3]]), clusters), gx.fit(rows, clusters)
    assert_allclose(np.sort(result.means, axis=0), np.sort(clean.means, axis=0), atol=0.03)
    assert np.flatnonzero(result.labels < 0).tolist() == [300]
    assert "Noise takes 1 row: row 301." in result.warnings
    assert (result.format_version, clean.format_version, clean.noise_prior) == (2, 1, 0)


def test_a_long_tail_or_a_named_start_gets_no_noise():
    assert gx.fit(np.random.default_rng(0).lognormal(size=(2000, 2)), 2).noise_prior == 0
    assert gx.fit(np.vstack([groups(), [400, 3]]), 3, init="kmeans").noise_prior == 0


def test_find_clusters_finds_clutter():
    clutter = np.random.default_rng(3).uniform(-15, 25, (100, 2))
    result = gx.fit(np.vstack([groups(), clutter]))
    assert len(result.priors) == 3
    assert result.noise_prior == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("algorithm", ["em", "viterbi", "kmeans"])
@pytest.mark.parametrize(
    "options", [{"init": "heuristic"}, {"init": "kmeans++"}, {"standardize": True}]
)
def test_a_weight_is_so_many_copies(algorithm, options):
    rows, weights = groups(30), np.arange(90) % 4
    weighted = gx.fit(rows, 3, weights=weights, algorithm=algorithm, **options)
    copied = gx.fit(rows.repeat(weights, axis=0), 3, algorithm=algorithm, **options)
    for key in ("means", "vars", "priors", "bic", "icl"):
        assert_allclose(getattr(weighted, key), getattr(copied, key), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("total", [0.5, 1, 2.5])
def test_weights_that_are_shares_fit_a_given_k_but_cannot_choose_it(total):
    options = {"weights": np.full(300, total / 300)}
    means = [np.sort(gx.fit(groups(), 3, **given).means, axis=0) for given in (options, {})]
    assert_allclose(*means, atol=1e-4)
    with pytest.raises(gx.InputError, match="The weights add up to"):
        gx.fit(groups(), **options)


def test_the_weighted_mean():
    frame = pd.DataFrame({"x": [0.0, 10], "n": [9, 1]})
    assert gx.fit(frame, 1, weights_column="n").means[0, 0] == pytest.approx(1)
    with pytest.raises(gx.InputError, match="row 2 of “n” is -1"):
        gx.fit(frame.assign(n=[9, -1]), 1, weights_column="n")


def test_a_transformed_likelihood_is_in_the_datas_units():
    values = np.random.default_rng(0).lognormal(3, 1, 500)
    result, logs = gx.fit(values, transform={"x1": "log"}), np.log(values)
    densities = lognorm.logpdf(values, logs.std(), scale=np.exp(logs.mean()))
    assert (len(result.priors), result.transforms) == (1, {"x1": "log"})
    assert_allclose([result.log_likelihood, result.history[-1]], densities.sum())
    assert_allclose(result.score_samples(values), densities)
    with pytest.raises(gx.InputError, match="is 0 in row 501, which has no log"):
        gx.fit(np.append(values, 0), transform={"x1": "log"})


@pytest.mark.parametrize(
    ("model", "bic", "prior"),
    [("VVV", 4354.753, 0.2547), ("EEE", 4322.3418, 0.2554), ("VEI", 4335.7186, 0.2554)],
)
def test_noise_fits_are_those_of_mclust(model, bic, prior):
    """Recorded from mclust 6.0, with `Vinv` from the data's box."""
    rows = np.vstack([groups(), np.random.default_rng(3).uniform(-15, 25, (100, 2))])
    result = gx.fit(rows, 3, covariance=model, noise="on")
    assert_allclose([result.bic, result.noise_prior], [bic, prior], atol=2e-3)


@pytest.mark.parametrize("kind", ["sqrt", "asinh"])
def test_a_transform_sets_no_count_but_zero_apart(kind):
    counts = np.random.default_rng(0).poisson([2, 9], (400, 2))
    assert len(gx.fit(counts, transform={"x1": kind}).priors) <= 2
