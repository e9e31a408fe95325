"""What is drawn lies where the maths puts it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm

from gmm_explorer.api.request import Request
from gmm_explorer.charts.base.marks import Line
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.themes import LIGHT, rgb
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.runs.attribution import make_bars
from gmm_explorer.charts.scatter.layers import scatter_chart
from gmm_explorer.charts.scatter.picture import make_picture
from gmm_explorer.charts.scatter.projection import PRINCIPAL, Projection
from gmm_explorer.charts.scatter.raster import data_bounds
from gmm_explorer.charts.scatter.shapes import shapes_of
from gmm_explorer.engine.model.mixture import Mixture
from gmm_explorer.engine.run.snapshot import take_snapshot
from tests.support import ALGORITHMS, blobs, log_joint, responsibilities


class Scene:
    def __init__(self, data, clusters=None, axes=(0, 1), **options):
        request = Request(data, clusters, **{"init": "kmeans++", "max_iter": 4} | options)
        outcome = request.fit(request.source())
        self.dataset, self.run = outcome.dataset, outcome.run
        self.snapshot = take_snapshot(self.run, outcome.iteration)
        self.mixture, self.rows = self.snapshot.mixture, self.dataset.points.values.T
        self.projection = Projection.of(self.dataset, self.run.problem.scale, axes)
        bounds = data_bounds(self.dataset.points, self.projection, self.mixture.means)
        self.viewport = Viewport(bounds, 600, 500)

    def picture(self, **style):
        return make_picture(
            self.dataset, self.snapshot, Style(**style), self.projection, self.viewport
        )

    def attribute(self, places):
        if self.run.algorithm.objective.is_likelihood:
            return log_joint(places, self.mixture).argmax(axis=1)
        return ((places[:, None] - self.mixture.means) ** 2).sum(axis=2).argmin(axis=1)


def sigmas(points, mean, covariance):
    return np.sqrt(((points - mean) * np.linalg.solve(covariance, (points - mean).T).T).sum(axis=1))


@given(st.floats(-0.999, 0.999), st.integers(-6, 6), st.integers(-6, 6))
def test_ellipses_lie_at_one_and_two_sigma(correlation, x_power, y_power):
    spread = 10.0 ** np.array([x_power, y_power])
    covariance = np.outer(spread, spread) * [[1, correlation], [correlation, 1]]
    shapes = shapes_of(Mixture([spread], [covariance], [1]), Viewport((0, 1, 0, 1), 500, 500))
    assert_allclose(sigmas(shapes.inner[0], spread, covariance), 1, rtol=1e-8)
    assert_allclose(sigmas(shapes.outer[0], spread, covariance), 2, rtol=1e-8)


@pytest.mark.parametrize("axes", [(3, 1), PRINCIPAL])
def test_projected_ellipses_are_those_of_the_projected_classes(iris, axes):
    scene = Scene("iris", axes=axes, init="labels", max_iter=0)
    if axes == PRINCIPAL:
        centred = iris - iris.mean(axis=0)
        leading = centred @ np.linalg.svd(centred).Vh[:2].T
        assert_allclose(np.abs(scene.projection.places(iris)), np.abs(leading), atol=1e-9)
    chart = scatter_chart(
        scene.snapshot,
        Style(inner_ellipses=True, directions=False),
        scene.projection,
        scene.viewport,
        None,
    )
    lines = [mark.points for mark in chart.marks if isinstance(mark, Line)]
    for k, group in enumerate(scene.projection.places(iris).reshape(3, 50, 2)):
        moments = group.mean(axis=0), np.cov(group.T, bias=True)
        assert_allclose(
            [sigmas(line, *moments).mean() for line in lines[2 * k : 2 * k + 2]], [1, 2]
        )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_boundaries_are_exactly_where_the_attribution_changes(algorithm):
    scene = Scene("allvow", algorithm=algorithm)
    view, lines = scene.viewport, scene.picture(boundaries=True).boundaries
    drawn = view.to_pixels(np.vstack(lines))
    ring = 1.5 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    around = scene.attribute(view.to_data(drawn[:, None] + ring).reshape(-1, 2)).reshape(-1, 4)
    assert (np.ptp(around, axis=1) > 0).all()
    for y in range(20, 500, 40):
        pixels = np.column_stack([np.arange(600), np.full(600, y)])
        for crossing in pixels[1:][np.diff(scene.attribute(view.to_data(pixels))) != 0]:
            assert np.hypot(*(drawn - crossing).T).min() < 5
    bends = [np.linalg.svd(line - line[0]).S[1] for line in lines]
    assert (max(bends) < 1e-6) == (algorithm == "kmeans")


def test_contours_follow_the_density():
    scene = Scene("old_faithful")
    contours = scene.picture(density=True).contours
    assert len(contours) >= 5
    for line in contours:
        assert np.ptp(np.logaddexp.reduce(log_joint(line, scene.mixture), axis=1)) < 0.05


def test_a_lone_dot_has_the_blend_of_its_responsibilities():
    scene = Scene("old_faithful", init="heuristic", max_iter=7)
    image, pixels = scene.picture().image, scene.viewport.to_pixels(scene.rows)
    lone = np.sort(np.linalg.norm(pixels[:, None] - pixels, axis=2), axis=1)[:, 1] > 10
    x, y = pixels[lone].astype(int).T
    assert lone.sum() > 20
    assert_allclose(
        image[y, x, :3],
        responsibilities(scene.rows[lone], scene.mixture) @ LIGHT.palette(2),
        atol=1,
    )


def test_every_one_of_very_many_points_is_drawn():
    scene = Scene(blobs(200_000, 2, 4), 4, algorithm="kmeans")
    image = scene.picture().image
    x, y = scene.viewport.to_pixels(scene.rows).astype(int).T
    assert (image[y, x, 3] > 0).all()
    assert np.count_nonzero(image[..., 3]) == len(np.unique(y * 600 + x))
    assert (image[y, x, :3] == LIGHT.palette(4)[scene.attribute(scene.rows)]).all(
        axis=1
    ).mean() > 0.99


def test_thousands_of_points_on_one_spot_keep_their_colour():
    scene = Scene(np.repeat([[0.0, 0], [1, 1]], 20_000, axis=0), 2, algorithm="kmeans")
    x, y = scene.viewport.to_pixels(scene.mixture.means[0]).astype(int)
    assert scene.picture().image[y, x].tolist() == [*rgb(LIGHT.cluster(0)), 208]


def test_the_points_that_just_changed_are_ringed_and_capped():
    scene = Scene("old_faithful", algorithm="viterbi", init="heuristic", max_iter=2)
    before = log_joint(scene.rows, scene.run.mixture_at(1)).argmax(axis=1)
    changed = before != scene.attribute(scene.rows)
    assert changed.sum() == scene.snapshot.changed > 0
    ringed = scene.picture(changed=True).changed.round(6)
    assert sorted(ringed.tolist()) == sorted(scene.rows[changed].tolist())
    image = make_bars(scene.run, scene.snapshot, Style(), 272).image
    assert (image[0, :, 3] == 255).sum() == changed.sum()


def test_one_column_is_a_density_under_weighted_bells():
    scene = Scene("old_faithful", columns="waiting")
    shapes, view = shapes_of(scene.mixture, scene.viewport), scene.viewport
    x, mixture = shapes.total[:, 0], scene.mixture
    bells = mixture.priors[:, None] * norm.pdf(x, mixture.means, np.sqrt(mixture.vars[:, 0]))
    assert_allclose(shapes.inner[..., 1], bells)
    assert_allclose(shapes.total[:, 1], bells.sum(axis=0))
    area = np.count_nonzero(scene.picture().image[..., 3]) / abs(view.scale.prod())
    assert area == pytest.approx(1, abs=0.07)  # the gaps between the bars take a little
