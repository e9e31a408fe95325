"""The attribution chart and the table of parameters."""

from numpy.testing import assert_allclose

from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.themes import LIGHT
from gmm_explorer.charts.runs.attribution import make_bars
from gmm_explorer.charts.runs.parameters import ParameterColumns
from tests.charts.scatter.test_geometry import Scene
from tests.support import responsibilities


def test_each_colour_fills_its_share_of_the_attribution_chart():
    scene = Scene("iris")
    image = make_bars(scene.run, scene.snapshot, Style(), 150).image[..., :3]
    areas = [(image == colour).all(axis=2).mean() for colour in LIGHT.palette(3)]
    assert_allclose(areas, responsibilities(scene.rows, scene.mixture).mean(axis=0), atol=0.002)


def test_the_table_has_every_covariance_once():
    columns = ParameterColumns("abcd")
    pairs = [columns.heading(at) for at in range(9, len(columns))]
    assert sorted(pairs) == [f"Cov {a}, {b}" for a in "abcd" for b in "abcd" if a < b]
