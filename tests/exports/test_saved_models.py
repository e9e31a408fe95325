"""The files in format_1/ were written by release 1.0.0, and must always open whole."""

import json
from pathlib import Path

import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer.exports.saved_models import is_model_file, read_model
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
