"""The files in format_1/ were written by release 1.0.0, and must always open whole."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from sklearn.mixture import GaussianMixture

import gmm_explorer as gx
from gmm_explorer.exports.model_files.formats import is_model_file, write_model
from gmm_explorer.exports.model_files.saved_model import read_model
from tests.support import ROOT

FOLDER = Path(__file__).with_name("format_1")
SAVED = json.loads((FOLDER / "model.json").read_text())


@pytest.mark.parametrize("suffix", ["json", "csv", "npz", "mat"])
def test_the_parameters_of_version_1(suffix):
    path = FOLDER / f"model.{suffix}"
    result = gx.fit("penguins", init_file=path, covariance="tied", max_iter=0)
    for key in ("means", "vars", "priors", "columns"):
        assert np.array_equal(getattr(result, key), SAVED[key])
    assert result.log_likelihood == pytest.approx(SAVED["log_likelihood"], rel=1e-12)
    assert is_model_file(path)


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_the_run_of_version_1_replays(suffix):
    config = read_model(FOLDER / f"model.{suffix}").replay.config
    replayed = gx.fit("penguins", **vars(config))
    assert replayed.history == pytest.approx(SAVED["history"], rel=1e-12)
    assert (replayed.algorithm, replayed.standardize, replayed.seed) == ("viterbi", True, 4)


def test_a_selection_of_version_1():
    path = FOLDER / "selection.json"
    result = gx.fit("old_faithful", init_file=path, covariance="tied", max_iter=0)
    assert result.bic == pytest.approx(json.loads(path.read_text())["bic"], rel=1e-12)


def test_a_table_is_no_model():
    assert not is_model_file(ROOT / "data" / "iris.csv")


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("clusters", [1, 2, 3])
@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_a_scikit_learn_model_is_a_start(tmp_path, faithful, kind, clusters, dtype):
    model = GaussianMixture(clusters, covariance_type=kind, random_state=0)
    model.fit(faithful.astype(dtype))
    arrays = {key: getattr(model, f"{key}_") for key in ("means", "covariances", "weights")}
    np.savez(tmp_path / "a.npz", **{f"{key}_": array for key, array in arrays.items()})
    savemat(tmp_path / "a.mat", arrays)
    (tmp_path / "a.json").write_text(json.dumps(arrays, default=np.ndarray.tolist))
    starts = [{"init_file": tmp_path / f"a.{suffix}"} for suffix in ("npz", "mat", "json")]
    for start in (*starts, {"init": gx.Mixture(*arrays.values())}):
        result = gx.fit(faithful, max_iter=0, **start)
        assert result.log_likelihood / len(faithful) == pytest.approx(model.score(faithful), 1e-4)


@pytest.mark.parametrize(("kind", "first"), [("tied", [2, 1]), ("diag", [2, 0])])
def test_the_named_type_decides_when_k_equals_d(tmp_path, kind, first):
    entries = {"means": [[2, 55], [4, 80]], "covariances": [[2, 1], [1, 2]]}
    (path := tmp_path / "a.json").write_text(json.dumps(entries | {"covariance_type": kind}))
    assert read_model(path).start.arrays["vars"][0, 0].tolist() == first


@pytest.mark.parametrize("columns", [71, 256])
def test_a_wide_csv_model_loads_exactly(tmp_path, columns):
    data = np.random.default_rng(0).normal(size=(600, columns))
    result = gx.fit(data, 1, init="points", max_iter=1)
    write_model(result, path := tmp_path / "model.csv")
    start = read_model(path).start.mixture()
    assert is_model_file(path)
    assert np.array_equal(start.means, result.means)
    assert np.array_equal(start.vars, result.vars)
