import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.algorithms import SOFT_EM
from gmm_explorer.engine.fit.batch import Batch
from gmm_explorer.engine.fit.problem import Problem
from gmm_explorer.engine.optimise.validity import faults


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(("place", "fault"), [(1e6, 0), (4.0, 1)])
def test_only_a_far_outlier_may_keep_a_cluster_to_itself(columns, place, fault):
    rows = np.random.default_rng(0).normal(size=(100, columns))
    rows[0] = place
    fit = gx.Mixture([np.zeros(columns), rows[0]], [np.eye(columns)] * 2, [0.99, 0.01])
    batch = Batch.of(Problem.on(Points.from_rows(rows), SOFT_EM), [fit])
    assert faults(batch).tolist() == [[0, fault]]
