import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.charts.base.marks import BADGE_RADIUS, Area, Line, Text
from gmm_explorer.charts.base.placing import badge_pixels, clear_places, stacked
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.runs.attribution import make_bars
from gmm_explorer.charts.runs.parameters import ParameterColumns
from gmm_explorer.charts.runs.run_drawings import RunDrawings, Setting, first_projection
from gmm_explorer.charts.scatter.hit_testing import points_within
from gmm_explorer.charts.scatter.projection import Projection
from gmm_explorer.charts.scatter.raster import rasterise
from gmm_explorer.charts.scatter.separation import separating_plane
from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.row_set import RowSet
from tests.support import blobs


def fitted(*arguments, **options):
    request = Request(*arguments, **options)
    return request.fit(request.source())


def scatter(outcome):
    drawing = RunDrawings(outcome, Setting()).of("scatter", outcome.snapshot())
    return drawing.chart(Viewport(drawing.bounds, 600, 400)).marks


def test_the_separating_plane_is_fishers():
    rows, classes = load_wine(return_X_y=True)
    groups = [rows[classes == k] for k in range(3)]
    moments = [[g.mean(axis=0) for g in groups], [np.cov(g.T, bias=True) for g in groups]]
    mixture = gx.Mixture(*moments, np.bincount(classes) / len(rows))
    ours = rows @ separating_plane(mixture, len(rows)).T
    theirs = LinearDiscriminantAnalysis().fit_transform(rows, classes)
    assert (np.abs(np.diag(np.corrcoef(ours.T, theirs.T)[:2, 2:])) > 0.999).all()


@pytest.mark.parametrize("count", [452, 200_000])
def test_a_pile_of_ties_knows_its_count_and_grows_with_it(count):
    rows = np.random.default_rng(0).binomial(4, 0.4, (count, 2)).astype(float)
    dataset = Request(rows).source().dataset
    raster = rasterise(
        dataset.points, Projection.of(dataset, np.ones(2)), Viewport((-1, 5, -1, 5), 600, 400)
    )
    true = [(rows == rows[row]).all(axis=1).sum() for row in raster.rows]
    assert raster.piles.counts.tolist() == true
    assert (np.diff(raster.piles.radii[np.argsort(true)]) >= 0).all()
    assert raster.piles.radii.max() > 2.5 * raster.piles.radii.min()


def test_ties_on_a_grid_are_numbered():
    rows = np.random.default_rng(0).integers(1, 6, (452, 2)).astype(float)
    numbers = [m.text for m in scatter(fitted(rows, 1)) if isinstance(m, Text) and not m.bold]
    assert (len(numbers), sum(map(int, numbers))) == (25, 452)


def test_kmeans_has_cells_of_the_nearest_points_and_no_ellipses():
    outcome = fitted("old_faithful", 4, algorithm="kmeans", standardize=True)
    marks, rows = scatter(outcome), outcome.dataset.points.values.T
    inside = [Path(mark.points).contains_points(rows) for mark in marks if isinstance(mark, Area)]
    scale = rows.std(axis=0)
    nearest = cdist(rows / scale, outcome.run.mixture.means / scale).argmin(axis=1)
    assert np.array_equal(inside, nearest == np.arange(4)[:, None])
    assert max(len(mark.points) for mark in marks if isinstance(mark, Line)) < 12


@pytest.mark.parametrize("seed", range(5))
def test_badges_and_labels_keep_apart(seed):
    centres = np.random.default_rng(seed).normal(100, 6, (9, 2))
    centres[1] = centres[0]
    assert pdist(badge_pixels(centres, 1)).min() >= 2 * BADGE_RADIUS - 0.5
    heights = stacked(centres[:, 0], 15, 0, 140)
    assert pdist(heights[:, None]).min() >= 15 - 1e-9
    assert 0 <= heights.min() <= heights.max() <= 140


def test_the_lasso_agrees_with_matplotlib_to_a_pixel():
    dataset = Request(blobs(50_000, 2, 3)).source().dataset
    rows = dataset.points.values.T
    view = Viewport(tuple(np.array(dataset.points.bounds).T.ravel()), 600, 400)
    loop = np.array([[-50, 30], [550, 60], [200, 200], [580, 390], [20, 450.0]])
    ours = points_within(dataset.points, Projection.of(dataset, np.ones(2)), view, loop)
    assert 0.1 < ours.mean() < 0.95
    assert (ours != Path(loop).contains_points(view.to_pixels(rows))).mean() < 0.01


def test_a_cluster_of_three_in_a_hundred_thousand_stays_visible():
    rows = np.vstack([blobs(100_000, 2, 1), np.full((3, 2), 900) + np.eye(3, 2)])
    start = gx.Mixture([rows[0], rows[-1]], [np.eye(2)] * 2, [0.5, 0.5])
    outcome = fitted(rows, init=start, algorithm="viterbi")
    bars = make_bars(outcome.run, outcome.snapshot(), Style(), 400)
    assert bars.counts.tolist() == [100_000, 3]
    assert np.diff(bars.edges)[1] * 400 >= 4
    assert np.flatnonzero(bars.points_between(outcome.snapshot(), bars.edges[1], 1)).tolist() == [
        100_000,
        100_001,
        100_002,
    ]


def test_rows_are_named_as_ranges():
    assert str(RowSet.parse(" 3, 7–9,8,12-12", 12)) == "3,7-9,12"
    assert RowSet.parse([1, 2], 3) == RowSet.parse(np.array([True, True, False]), 3)
    for wrong in ("0", "5-3", "13", "a", [1.5]):
        with pytest.raises(InputError):
            RowSet.parse(wrong, 12)


def test_labels_leave_the_points_and_each_other():
    room, sizes = np.array([400, 300]), np.tile([70.0, 15.0], (5, 1))
    spots = np.random.default_rng(0).uniform((250, 130), (400, 170), (900, 2))
    centres = clear_places(np.tile([392.0, 150.0], (5, 1)), sizes, spots.T, room)
    assert cdist(centres / sizes[0], spots / sizes[0], "chebyshev").min() >= 0.5
    assert pdist(centres / sizes[0], "chebyshev").min() > 0.99
    assert ((centres >= sizes / 2) & (centres <= room - sizes / 2)).all()


@pytest.mark.parametrize("apart", [0, 1.5])
def test_among_many_columns_the_view_shows_a_gap_only_where_there_is_one(apart):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 100)) + rng.normal(size=(60, 100))
    rows[::2] += 2 * apart * rng.normal(size=100)
    outcome = fitted(rows, 2, algorithm="kmeans")
    points = outcome.dataset.points
    along = first_projection(outcome).coordinates(points, slice(None))[0]
    labels = outcome.model().classifier.labels(points)
    first, second = along[labels == 0], along[labels == 1]
    margin = abs(first.mean() - second.mean()) / (first.std() + second.std())
    assert margin > 4 if apart else margin < 2


def test_no_cluster_hides_behind_another_where_a_plane_can_show_all():
    means = np.array([[20.0, 0, 0], [0, 20, 0], [-10, -10, 4], [-10, -10.5, -4]])
    plane = separating_plane(gx.Mixture(means, [np.eye(3)] * 4, [0.25] * 4), 1000)
    assert pdist(means @ plane.T).min() > 6
    assert plane @ plane.T == pytest.approx(np.eye(2), abs=0.01)


def test_the_bars_of_dozens_of_clusters_are_not_covered_with_words():
    rows = np.arange(40).repeat(10)[:, None] + np.random.default_rng(0).normal(0, 0.05, (400, 1))
    outcome = fitted(rows, 40)
    drawing = RunDrawings(outcome, Setting()).of("attribution", outcome.snapshot())

    def words(width):
        marks = drawing.chart(Viewport(drawing.bounds, width, 200)).marks
        return [mark for mark in marks if isinstance(mark, Text) and not mark.bold]

    assert (len(words(400)), len(words(1600))) == (0, 40)


def test_a_mean_that_only_far_rows_lift_from_zero_reads_as_zero():
    mixture = gx.Mixture([[2e-12, 2e-12]], [np.diag([0.08, 1e-24])], [1.0])
    texts = [ParameterColumns("ab").entry(mixture, 0, at)[1] for at in (1, 2)]
    assert texts == ["0", "2.0000e−12"]
