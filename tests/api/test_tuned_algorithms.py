"""Variational Bayes and the fixed variance through the command line, model files and workspaces."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace

TUNED = [{"algorithm": "variational", "concentration": 5}, {"algorithm": "fixed", "epsilon": 3}]


@pytest.mark.parametrize("suffix", [".json", ".npz", ".mat"])
@pytest.mark.parametrize("options", TUNED)
def test_a_saved_model_predicts_as_the_result_does(faithful, tmp_path, options, suffix):
    result = gx.fit(faithful, 4, init="points", weights=np.arange(272) % 2 + 1, **options)
    result.save(path := tmp_path / f"model{suffix}")
    assert_allclose(gx.load(path).predict_proba(faithful), result.responsibilities, atol=1e-12)


@pytest.mark.parametrize("options", TUNED)
def test_a_reopened_run_has_its_half_steps_and_goes_on_alike(tmp_path, options):
    plan = Plan(FitConfig(3, init="points", **options))
    entry = RunEntry.begin(Request("old_faithful").source(), plan, 3)
    save_workspace(Workspace.of(entry), tmp_path / "work.gmmw")
    opened = open_workspace(tmp_path / "work.gmmw").study.entry.run
    for run in (entry.run, opened):
        run.step()
    assert [r.halfway for r in opened.past.records[1:]] == [*map(entry.run.halfway, range(1, 5))]


def test_epsilon_on_the_command_line(capsys):
    main(["fit", "old_faithful", "-k", "2", "--algorithm", "fixed", "--epsilon", "0.5"])
    assert json.loads(capsys.readouterr().out)["vars"] == [[[0.5, 0], [0, 0.5]]] * 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epsilon": 1}, "option of the algorithm “fixed”"),
        ({"concentration": 1}, "option of the algorithm “variational”"),
        ({"algorithm": "fixed", "covariance": "diag"}, "cannot go with a covariance model"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(faithful, options, words):
    with pytest.raises(gx.InputError, match=words):
        gx.fit(faithful, 2, **options)
