import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from gmm_explorer.api.request import Request
from gmm_explorer.engine.results.result import Outcome
from gmm_explorer.engine.run.run import build_run
from gmm_explorer.exports.history import write_history


def test_half_steps_have_a_row_after_each_m_and_each_e(tmp_path):
    request = Request("old_faithful", 2, init="points")
    dataset = request.source().dataset
    run = build_run(dataset, request.config())
    run.converge(3)
    outcome = Outcome(dataset, run, 3, attributed=False)
    write_history(outcome, tmp_path / "whole.csv")
    write_history(outcome, tmp_path / "halves.csv", half_steps=True)
    whole, halves = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("whole", "halves"))
    assert "".join(halves.iteration.astype(str) + halves.step) == "0E1M1E2M2E3M"
    assert_allclose(halves[::2].drop(columns="step"), whole)
    assert (np.diff(halves.criterion) > 0).all()
    after_m = halves[1::2]
    assert_allclose(after_m.log_likelihood, run.history[1:])
    assert_allclose(after_m.size_1, whole.size_1)
