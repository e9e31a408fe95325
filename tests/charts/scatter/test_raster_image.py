"""The compiled recolouring, against the same in floating point."""

import numpy as np
import pytest

from gmm_explorer.api.request import Request
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.scatter.projection import Projection
from gmm_explorer.charts.scatter.raster import rasterise


@pytest.mark.parametrize(
    "shape", [(3000, 2), (70_000, 2), (3000, 1)], ids=["dots", "dense", "bars"]
)
def test_a_pixel_is_the_weighted_mean_of_its_points(shape):
    rng = np.random.default_rng(0)
    dataset = Request(rng.normal(size=shape)).source().dataset
    projection = Projection.of(dataset, np.ones(shape[1]))
    raster = rasterise(dataset.points, projection, Viewport((-4, 4, -4, 4), 300, 200))
    colours = rng.integers(256, size=(3, len(raster.rows))).astype(np.float32)
    sources, slots, weights = raster.mixing()
    expected = colours[:, sources] if sources.size else colours
    if weights.size:
        sums = [np.bincount(slots, weights * channel) for channel in expected]
        expected = np.array(sums) / np.bincount(slots, weights)

    pixels = raster.image(colours).reshape(-1, 4)
    np.testing.assert_array_equal(pixels[raster.covered, :3], np.floor(expected).T)
    np.testing.assert_array_equal(pixels[raster.covered, 3], raster.opacity)
    assert not np.delete(pixels, raster.covered, axis=0).any()

    plain = np.tile(np.float32([[10], [120], [250]]), len(raster.rows))
    np.testing.assert_array_equal(raster.silhouette((10, 120, 250)), raster.image(plain))
