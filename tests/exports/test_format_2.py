"""The models in format_2/ were written by commit 475df81, and must always open whole.

doses.csv is generated. predicted.json is what that commit's model said of its rows.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import own_data
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.exports.model_files.saved_model import read_model
from gmm_explorer.workspace.runs import RunEntry

FOLDER = Path(__file__).with_name("format_2")
SAVED = json.loads((FOLDER / "model.json").read_text())
PREDICTED = json.loads((FOLDER / "predicted.json").read_text())


@pytest.mark.parametrize("suffix", ["json", "csv", "npz", "mat"])
def test_the_model_is_whole(suffix):
    saved = read_model(FOLDER / f"model.{suffix}")
    model = gx.load(saved.path)
    for key in ("means", "vars", "priors", "noise_prior"):
        assert np.allclose(getattr(model, key), SAVED[key], rtol=1e-14, atol=0)
    assert model.noise_prior > 0
    assert saved.naming.names == ("low", "hög")
    assert {name: how.kind for name, how in saved.transforms.items()} == {
        "dose": "log",
        "count": "sqrt",
    }
    assert saved.missing_codes == ((None, -999),)


@pytest.mark.filterwarnings("ignore:Took -999", "ignore:.*fit no cluster")
@pytest.mark.parametrize("suffix", ["json", "csv", "npz", "mat"])
def test_it_predicts_as_it_did(suffix):
    model, data = gx.load(FOLDER / f"model.{suffix}"), FOLDER / "doses.csv"
    assert model.predict(data).tolist() == PREDICTED["labels"]
    assert model.score_samples(data) == pytest.approx(PREDICTED["log_densities"], rel=1e-10)


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_it_finds_its_data_and_its_run_replays(suffix):
    saved = read_model(FOLDER / f"model.{suffix}")
    assert SAVED["format_version"] == 2
    source = own_data(saved).source()
    run = RunEntry.begin(source, Plan(saved.replay.config), None).run
    assert list(run.history) == pytest.approx(SAVED["history"], rel=1e-10)
