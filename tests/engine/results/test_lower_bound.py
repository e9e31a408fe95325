"""The bound along an M step, against SciPy's densities and an M step written out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import xlogy
from scipy.stats import multivariate_normal

from gmm_explorer.charts.base.marks import Dots, Line
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.runs.bound import bound_drawing
from gmm_explorer.engine.results.lower_bound import Climb, has_bound
from gmm_explorer.engine.results.result import fit_to_the_end
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.run.snapshot import take_snapshot
from gmm_explorer.examples.data_sets import EXAMPLES
from gmm_explorer.tables.source import select

POSITIONS = np.linspace(-1, 3, 41)
OLD, NEW = 10, 20


def fitted(data="mouse", spec=None, **options):
    source = EXAMPLES[data].source()
    source = select(source.table, replace(source.spec, **spec or {}))
    return fit_to_the_end(source.dataset, FitConfig(**{"clusters": 3, "init": "points"} | options))


def joint(rows, mixture):
    parts = zip(mixture.priors, mixture.means, mixture.vars, strict=True)
    return np.array(
        [prior * multivariate_normal(mean, var).pdf(rows) for prior, mean, var in parts]
    )


@pytest.mark.parametrize("iteration", [0, 1, 5])
def test_the_curves_and_the_step_are_the_naive_ones(iteration):
    outcome = fitted(init="kmeans")
    rows, climb = outcome.dataset.points.values.T, Climb.at(take_snapshot(outcome.run, iteration))
    shares = [(p := joint(rows, end)) / p.sum(axis=0) for end in (climb.old, climb.new)]
    for position, heights in zip(POSITIONS, climb.heights(POSITIONS).T, strict=True):
        p = joint(rows, climb.mixture(position))
        bounds = [(xlogy(q, p) - xlogy(q, q)).sum() for q in shares]
        np.testing.assert_allclose(heights, [np.log(p.sum(axis=0)).sum(), *bounds], rtol=1e-9)
    top = climb.mixture(1)
    for k, q in enumerate(shares[0]):
        np.testing.assert_allclose(top.priors[k], q.mean())
        np.testing.assert_allclose(top.means[k], np.average(rows, 0, q))
        np.testing.assert_allclose(top.vars[k], np.cov(rows.T, aweights=q, bias=True))


@pytest.mark.parametrize(
    "options",
    [
        *({"covariance": name} for name in ("full", "tied", "diag", "spherical", "EVV")),
        {"algorithm": "fixed", "standardize": True},
        {"noise": "on"},
        {"data": "iris", "spec": {"transforms": (("petal_length", "log"),)}},
        {"data": "iris", "spec": {"columns": ("petal_length",), "weights_column": "sepal_width"}},
    ],
    ids=str,
)
@pytest.mark.parametrize("iteration", [0, 3])
def test_it_touches_lies_below_and_has_its_top_where_the_m_step_goes(options, iteration):
    run = fitted(**options).run
    after_e, after_m = take_snapshot(run, iteration), take_snapshot(run, iteration + 1, False)
    assert has_bound(after_e)
    climb = Climb.at(after_e)
    likelihood, bound, following = heights = climb.heights(POSITIONS)
    np.testing.assert_allclose(Climb.at(after_m).heights(POSITIONS), heights)
    np.testing.assert_allclose([likelihood[OLD], bound[OLD]], run.history[iteration])
    np.testing.assert_allclose([likelihood[NEW], following[NEW]], run.history[iteration + 1])
    assert bound[NEW] == pytest.approx(after_m.criterion)
    assert (np.delete(likelihood - bound, OLD) > 0).all()
    assert bound.argmax() == NEW
    slopes = np.diff(climb.heights(np.array([-1e-4, 1e-4, 1 - 1e-4, 1 + 1e-4]))) / 2e-4
    assert slopes[1, 0] == pytest.approx(slopes[0, 0], rel=1e-4)
    assert abs(slopes[1, 2]) < 1e-4 * slopes[1, 0]


@pytest.mark.parametrize(
    "options",
    [
        *({"algorithm": name} for name in ("kmeans", "viterbi", "variational")),
        {"covariance": "shrunk"},
        {"data": "survey"},
        {"data": "old_faithful", "spec": {"rounding": "use"}},
        {"data": "picture", "max_iter": 0},
    ],
    ids=str,
)
def test_it_is_not_offered_where_it_would_be_untrue_or_slow(options):
    assert not has_bound(fitted(**options).snapshot())


def test_the_drawing_puts_the_step_at_the_runs_own_mean():
    outcome = fitted(init="kmeans")
    snapshot = take_snapshot(outcome.run, 1, False)
    drawing = bound_drawing(outcome.dataset, snapshot, Style())
    marks = drawing.chart(Viewport(drawing.bounds, 800, 500)).marks
    top = [mark for mark in marks if isinstance(mark, Dots)][-1].places[0]
    bound = [mark for mark in marks if isinstance(mark, Line) and len(mark.points) > 2][1].points
    assert drawing.axes[0].name.startswith("Mean y of cluster 3")
    np.testing.assert_allclose(top, [snapshot.mixture.means[2, 1], snapshot.criterion])
    np.testing.assert_allclose(bound[bound[:, 1].argmax()], top)


@pytest.mark.parametrize("clusters", [1, 3, 40])
def test_a_run_at_rest_is_still_drawn(clusters):
    outcome = fitted("old_faithful", clusters=clusters, max_iter=300)
    left, right, bottom, top = bound_drawing(outcome.dataset, outcome.snapshot(), Style()).bounds
    assert -np.inf < left < right < np.inf
    assert -np.inf < bottom < outcome.snapshot().criterion < top < np.inf
