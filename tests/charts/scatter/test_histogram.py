import numpy as np
import pytest

from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.scatter.raster import _bars
from gmm_explorer.engine.data.points import Points


@pytest.mark.parametrize(("first", "step"), [(60, 1), (60.5, 1), (-1.2, 0.1), (0, 3), (2, 0.25)])
def test_the_bars_of_rounded_values_stand_over_them_and_are_level(first, step):
    values = first + step * (np.arange(1200) % 12)
    viewport = Viewport((first - 2 * step, first + 13 * step, 0, 0.2 / step), 600, 100)
    raster = _bars(Points(values[None]), viewport)
    heights = np.bincount(raster.covered % 600, minlength=600)
    assert np.flatnonzero(heights)[[0, -1]] == pytest.approx([60, 540], abs=2)
    assert len(set(heights) - {0}) == 1
