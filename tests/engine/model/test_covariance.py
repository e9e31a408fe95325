"""The 14 covariance models: against mclust, and one contract for every algorithm."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

import gmm_explorer as gx
from gmm_explorer.engine.fit import editing
from gmm_explorer.engine.model.covariance import COVARIANCE_MODELS
from gmm_explorer.exports.model_files.formats import write_model
from tests.support import ALGORITHMS, assert_same_model, blobs, load, log_joint, responsibilities

CODES = [model.code for model in COVARIANCE_MODELS.values() if not model.shrunk]
MCLUST = json.loads(Path(__file__).with_name("mclust.json").read_text())["cases"]
STRETCH = np.array([[1, 0.5, 0], [0, 2, 0.3], [0, 0, 7]])


def assert_obeys(code, vars):
    """By the definition, with no code of the engine's."""
    size = vars.shape[1]
    volumes = np.linalg.det(vars) ** (1 / size)
    unit = vars / volumes[:, None, None]
    shapes = np.linalg.eigvalsh(unit) if code[2] == "V" else unit
    if code[0] == "E":
        assert_allclose(volumes, volumes[0], rtol=1e-8)
    if code[1] != "V":
        assert_allclose(shapes - (np.eye(size) if code[1] == "I" else shapes[0]), 0, atol=1e-7)
    if code[2] == "I":
        assert not (vars * (1 - np.eye(size))).any()
    if code[2] == "E":  # symmetric matrices have common axes if they commute
        assert_allclose(unit @ unit[0], unit[0] @ unit, atol=1e-7)


@pytest.mark.parametrize(("case", "code"), [(c, m) for c in MCLUST for m in MCLUST[c]["models"]])
def test_likelihoods_and_parameters_equal_mclusts(case, code):
    rows = load("iris", 4) if case == "iris" else load("old_faithful", 2)
    labels = np.repeat([0, 1, 2], 50) if case == "iris" else rows[:, 0] > 3
    rows = rows[:, 1:] if case == "waiting" else rows
    groups = [rows[labels == label] for label in np.unique(labels)]
    start = gx.Mixture(
        [group.mean(axis=0) for group in groups],
        [np.atleast_2d(np.cov(group.T, bias=True)) for group in groups],
        [len(group) / len(rows) for group in groups],
    )
    result, recorded = (
        gx.fit(rows, init=start, covariance=code, tol=1e-12),
        MCLUST[case]["models"][code],
    )
    assert result.free_parameters == recorded["parameters"]
    # mclust's VVE stops short of the optimum.
    assert (
        -1e-4 < result.log_likelihood - recorded["log_likelihood"] < (2 if code == "VVE" else 1e-4)
    )


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_contract(algorithm, code, tmp_path):
    rows = blobs(300, 3, 3, seed=len(algorithm)) @ STRETCH
    options = {"algorithm": algorithm, "covariance": code.lower()}
    result = gx.fit(rows, 3, init="points", max_iter=12, **options)
    gains = np.diff(result.history) * (-1 if algorithm == "kmeans" else 1)
    assert (gains > -1e-9).all()
    assert gains.max() > 1
    for vars in (result.start.vars, result.vars):
        assert_obeys(code, vars)
    joint, shares = log_joint(rows, result), responsibilities(rows, result)
    assert result.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), rel=1e-12)
    assert result.icl == pytest.approx(result.bic - 2 * np.log(shares.max(axis=1)).sum())
    entropy = -(shares * np.log(shares + 1e-300)).sum()
    assert result.entropy == pytest.approx(1 - entropy / (300 * np.log(3)))

    part = gx.fit(rows, 3, init="points", max_iter=1, **options)
    write_model(part, tmp_path / "model.json")
    assert_same_model(gx.fit(rows, init_file=tmp_path / "model.json", max_iter=0, **options), part)
    assert_same_model(gx.fit(rows, init=part, max_iter=11, **options), result)

    shifted = gx.fit(rows + 1e8, 3, init="points", max_iter=12, **options)
    assert_allclose(shifted.vars, result.vars, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("code", CODES)
def test_edits_stay_within_the_model(iris, code):
    run = gx.Run(iris, gx.fit(iris, 3, init="kmeans", covariance=code).mixture, covariance=code)
    typed = editing.with_covariance_entry(run.problem, run.start, 1, 2, 2, 0.9)
    assert typed.vars[1, 2, 2] == pytest.approx(0.9)
    assert_obeys(code, typed.vars)
    grown = editing.with_cluster(run.problem, typed, iris[0], 3)
    assert_obeys(code, grown.vars)
    assert_allclose(grown.vars[:3], typed.vars, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("code", CODES)
def test_ties_keep_every_model_monotonic_and_within_itself(code):
    rows = np.column_stack(
        [blobs(90, 2, 2), np.repeat([0, 0, 1], 30) * blobs(90, 1, 1)[:, 0]]
    ).round()
    result = gx.fit(rows, 4, init="kmeans++", covariance=code, max_iter=200)
    assert np.diff(result.history).min() > -1e-7
    assert_obeys(code, result.vars)


def test_names_and_one_column(faithful):
    assert gx.fit(faithful, 2, covariance="vvi").covariance == "diag"
    assert gx.fit(faithful, 2, covariance="vev").covariance == "VEV"
    listed = gx.fit(faithful, 2, covariance="EII, full").selection
    assert [score.covariance for score in listed] == ["EII", "full"]
    listed = gx.fit(faithful[:, 0], 2, covariance="all").selection
    assert [score.covariance for score in listed] == ["full", "tied"]
