"""The attribution chart and the table of parameters."""

import numpy as np
from numpy.testing import assert_allclose

from gmm_explorer.charts.base.marks import Text
from gmm_explorer.charts.base.placing import LETTER_WIDTH, LINE_HEIGHT
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.themes import LIGHT
from gmm_explorer.charts.base.viewport import Viewport
from gmm_explorer.charts.runs.attribution import attribution_drawing, make_bars
from gmm_explorer.charts.runs.parameters import ParameterColumns
from tests.charts.scatter.test_geometry import Scene
from tests.findings.fits import fitted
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


def test_the_label_of_a_thin_bar_covers_no_digit_of_its_neighbour_s_count():
    rows = np.random.default_rng(0).normal(size=(6000, 2))
    rows[:1200] += 10
    rows[0, 0] = 900
    _, outcome = fitted(rows, 2)
    drawing = attribution_drawing(outcome.run, outcome.snapshot(), Style())
    gaps = []
    for width in range(150, 400, 5):
        viewport = Viewport(drawing.bounds, width, 200)
        words = {m.text: m for m in drawing.chart(viewport).marks if isinstance(m, Text)}
        if (noise := words.get("noise: 1")) and not (count := words["1,199"]).upright:
            gaps.append((noise.place[0] - count.place[0]) * width)
    assert min(gaps) >= (len("1,199") * LETTER_WIDTH + LINE_HEIGHT) / 2
