import numpy as np
import pytest

from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.algorithms import KMEANS
from gmm_explorer.engine.fit.batch import optimum
from gmm_explorer.engine.fit.problem import Problem


@pytest.mark.parametrize(("columns", "clusters"), [(1, 2), (2, 2), (2, 9), (9, 3), (9, 9)])
def test_a_batch_gives_whole_scatters_whatever_its_passes_summed(columns, clusters):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(700, columns)) @ rng.normal(size=(columns, columns))
    problem = Problem.on(Points(rows.T.copy()), KMEANS)
    fit = optimum(problem, problem.around(rows[:clusters].copy()), 5)
    labels = problem.classifier(fit.mixture()).labels(problem.points)
    for k, (size, mean, scatter) in enumerate(zip(*fit.moments().take(0), strict=True)):
        members = rows[labels == k]
        assert size == len(members)
        np.testing.assert_allclose(mean, members.mean(axis=0), atol=1e-12)
        np.testing.assert_allclose(scatter, np.atleast_2d(np.cov(members.T, ddof=0)), atol=1e-11)
