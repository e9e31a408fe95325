import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from gmm_explorer.charts.base.themes import THEMES, rgb
from gmm_explorer.charts.runs.collapse import lone_cluster, shrunk_likelihoods
from gmm_explorer.charts.runs.half_steps import step_colours
from gmm_explorer.engine.run.snapshot import take_snapshot
from tests.examples.test_scenes import played


def test_each_tenfold_shrinking_adds_the_same_to_the_true_likelihood():
    run = played("collapse").run
    snapshot, rows = take_snapshot(run, run.iteration), run.problem.points.values.T
    assert (lone_cluster(take_snapshot(run, 1)), lone_cluster(snapshot)) == (None, 2)
    mixture, powers = snapshot.mixture, np.array([0, 1, 5, 99, 100])
    means = [*mixture.means[:2], (2.383, 71)]
    drawn = shrunk_likelihoods(snapshot, 2, powers)
    for power, value in zip(powers, drawn, strict=True):
        vars = [*mixture.vars[:2], mixture.vars[2] / 100.0**power]
        logs = [multivariate_normal(m, v).logpdf(rows) for m, v in zip(means, vars, strict=True)]
        true = logsumexp(np.transpose(logs) + np.log(mixture.priors), axis=1).sum()
        assert value == pytest.approx(true, abs=1e-6)
    assert drawn[-1] - drawn[-2] == pytest.approx(4.6, abs=0.01)


@pytest.mark.parametrize("theme", THEMES.values())
def test_e_and_m_are_far_from_the_first_clusters_colours(theme):
    clusters = np.array(list(map(rgb, theme.clusters[:6])))
    for colour in step_colours(theme).values():
        assert np.linalg.norm(clusters - rgb(colour), axis=1).min() > 70
