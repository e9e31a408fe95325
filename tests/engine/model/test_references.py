"""Categories, held labels and limits against StepMix, mclust and direct maximisation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from stepmix import StepMix

import gmm_explorer as gx
from gmm_explorer.examples.data_sets import FOLDER

SSC = json.loads(Path(__file__).with_name("mclust_ssc.json").read_text(encoding="utf-8"))["models"]
ROWS, ITEMS = 400, 6


@pytest.mark.parametrize("numbers", [0, 2])
@pytest.mark.parametrize("untidy", [False, True], ids=["plain", "gaps and weights"])
def test_latent_classes_and_mixed_models_equal_stepmix(numbers, untidy):
    rng = np.random.default_rng(0)
    truth = rng.choice(3, (ROWS, 1), p=[0.5, 0.3, 0.2])
    codes = np.where(rng.random((ROWS, ITEMS)) < 0.5, rng.integers(3, size=(ROWS, ITEMS)), truth)
    cells = np.hstack([codes, rng.normal(size=(ROWS, numbers)) + 2 * truth])
    cells[rng.random(cells.shape) < 0.1 * untidy] = np.nan
    weights = 1.0 + untidy * (np.arange(ROWS) % 3)
    parts = {"items": {"model": "categorical_nan", "n_columns": ITEMS}}
    if numbers:
        parts["numbers"] = {"model": "gaussian_diag_nan", "n_columns": numbers}
    peer = StepMix(3, measurement=parts, n_init=2, abs_tol=1e-12, random_state=0, progress_bar=0)
    peer.fit(cells, sample_weight=weights)

    frame = pd.DataFrame(cells, columns=list("abcdefuv")[: ITEMS + numbers])
    result = gx.fit(
        frame, 3, categories="a,b,c,d,e,f", covariance="diag", weights=weights, tol=1e-13
    )
    theirs = peer.get_parameters()
    mine, other = np.argsort(result.priors), np.argsort(theirs["weights"])
    assert result.log_likelihood == pytest.approx(
        peer.score(cells, sample_weight=weights) * weights.sum(), abs=1e-3
    )
    assert result.free_parameters == peer.n_parameters
    assert_allclose(
        result.responsibilities[:, mine], peer.predict_proba(cells)[:, other], atol=1e-3
    )
    shares = np.hstack([own["probabilities"] for own in result.categories.values()])
    assert_allclose(shares[mine], theirs["measurement"]["items"]["pis"][other], atol=1e-3)
    if numbers:
        means = theirs["measurement"]["numbers"]["means"]
        assert_allclose(result.means[mine], means[other], atol=1e-3)


@pytest.mark.parametrize("model", SSC)
def test_held_labels_equal_mclust_ssc(model):
    table = pd.read_csv(FOLDER / "iris.csv")
    table["species"] = table["species"].where(table.index % 10 == 0)
    options, recorded = {"hold_labels": True, "covariance": model, "tol": 1e-13}, SSC[model]
    # mclust has one start, which for some models ends at a lower maximum than the search does.
    assert gx.fit(table, 3, **options).log_likelihood > recorded["log_likelihood"] - 1e-4
    start = gx.Mixture(recorded["means"], recorded["vars"], recorded["priors"])
    result = gx.fit(table, init=start, **options)
    assert result.log_likelihood == pytest.approx(recorded["log_likelihood"], abs=1e-4)
    assert result.free_parameters == recorded["parameters"]
    assert_allclose(result.priors, recorded["priors"], atol=1e-3)
    assert_allclose(result.means, recorded["means"], atol=1e-3)


@pytest.mark.parametrize("transform", [None, "log"])
def test_a_fit_with_limits_is_the_maximum_of_the_censored_likelihood(transform):
    rng = np.random.default_rng(0)
    x = rng.normal(size=ROWS) + 3 * (second := rng.random(ROWS) < 0.4)
    y = 0.5 * x + rng.normal(size=ROWS) + 2 * second
    below, above, y = y < -0.3, y > 4.2, y.clip(-0.3, 4.2)

    def cost(parameters):
        """A cluster is a normal x, and a normal y about a line in x."""
        share, total = stats.logistic.cdf(parameters[0]), 0
        for prior, own in zip((share, 1 - share), parameters[1:].reshape(2, 5), strict=True):
            given = own[2] + own[3] * (x - own[0]), np.exp(own[4])
            tails = [stats.norm.cdf(y, *given), stats.norm.sf(y, *given)]
            cell = np.select([below, above], tails, stats.norm.pdf(y, *given))
            total += prior * stats.norm.pdf(x, own[0], np.exp(own[1])) * cell
        return -np.log(total).sum()

    best = optimize.minimize(cost, [0, 0, 0, 0, 0, 0, 3, 0, 3, 0, 0])
    signs, written = np.select([below, above], ["<", ">"], ""), np.exp(y) if transform else y
    frame = pd.DataFrame({"x": x, "y": [f"{s}{v}" for s, v in zip(signs, written, strict=True)]})
    result = gx.fit(frame, 2, tol=1e-13, transform={"y": transform} if transform else None)
    jacobian = -y[~below & ~above].sum() if transform else 0
    order, direct = np.argsort(result.means[:, 0]), best.x[1:].reshape(2, 5)
    assert result.log_likelihood == pytest.approx(jacobian - best.fun, abs=1e-5)
    assert_allclose(result.means[order], direct[:, [0, 2]], atol=1e-4)
    assert_allclose(result.vars[order, 0, 1], direct[:, 3] * np.exp(2 * direct[:, 1]), atol=1e-4)
