"""Tables whose columns are a grid of pixels."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gmm_explorer.api.request import Request
from gmm_explorer.charts.base.marks import Bitmap
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import UNIT_SQUARE, Viewport
from gmm_explorer.charts.runs.mean_pictures import mean_pictures, mean_pictures_drawing
from gmm_explorer.cli.commands import run
from gmm_explorer.engine.data.pixel_grid import PixelGrid

CELLS = [(row, column) for row in range(3) for column in range(4)]


@pytest.mark.parametrize(
    ("names", "shape"),
    [
        ([f"pixel_{r}_{c}" for r, c in CELLS], (3, 4)),
        ([f"{r + 1}x{c + 1}" for r, c in CELLS], (3, 4)),
        ([f"Pixel{at + 1}" for at in range(16)], (4, 4)),
        ([f"px_{at}" for at in range(9)], (3, 3)),
    ],
)
def test_names_place_the_pixels_in_any_order(names, shape):
    grid = PixelGrid.among(["label", *reversed(names)])
    assert (grid.height, grid.width) == shape
    assert [grid.places[name] for name in names] == list(range(len(names)))


@pytest.mark.parametrize(
    "names",
    [
        [f"q{r}_{c}" for r, c in CELLS],
        [f"x{at}" for at in range(16)],
        [f"pixel{at}" for at in range(12)],
        ["2x4", "4x4", "9x12"],
        ["pixel_0_0", "pixel_9999_9999"],
    ],
)
def test_other_names_are_no_picture(names):
    assert PixelGrid.among(names) is None


def two_kinds(ink):
    """Pictures of 3 × 4 with an empty corner, in shuffled columns, beside another number."""
    rng, kinds = np.random.default_rng(0), np.arange(200) % 2
    chances = np.where((np.arange(12) % 4 < 2) == kinds[:, None], 0.95, 0.05)
    pictures = rng.binomial(ink, chances) * (np.arange(12) > 0)
    frame = pd.DataFrame(pictures, columns=[f"pixel_{r}_{c}" for r, c in CELLS])
    return frame.sample(frac=1, axis=1, random_state=0).assign(mass=rng.normal(900, 1, 200))


@pytest.mark.parametrize("ink", [1, 255])
def test_a_picture_is_the_mean_of_its_clusters_rows(ink):
    frame = two_kinds(ink)
    request = Request(frame, 2, init="kmeans", algorithm="viterbi", covariance="diag")
    outcome = request.fit(request.source())
    assert bool(outcome.dataset.categories) == (ink == 1)
    rows = frame[[f"pixel_{r}_{c}" for r, c in CELLS]].to_numpy(float, copy=True)
    rows[:, 1:] = (rows[:, 1:] - rows[:, 1:].min()) / np.ptp(rows[:, 1:])
    labels = outcome.run.problem.classifier(outcome.run.mixture).labels(outcome.dataset.points)
    means = [rows[labels == k].mean(axis=0).reshape(3, 4) for k in range(2)]
    np.testing.assert_allclose(mean_pictures(outcome.dataset, outcome.run.mixture), means)
    drawing = mean_pictures_drawing(outcome.dataset, outcome.snapshot(), Style())
    marks = drawing.chart(Viewport(UNIT_SQUARE, 600, 300)).marks
    last = [mark for mark in marks if isinstance(mark, Bitmap)][-1].image[..., 0]
    drawn = last[:: len(last) // 3, :: len(last) // 3]
    np.testing.assert_allclose((255 - drawn) / (255 - 0x1B), means[1], atol=0.01)


@pytest.mark.parametrize("name", ["means.png", "means.gif"])
def test_the_pictures_export(tmp_path, name):
    two_kinds(1).mask(np.eye(200, 13, dtype=bool)).to_csv(data := tmp_path / "a.csv", index=False)
    figure = ["--figure", str(tmp_path / name), "--panel", "picture", "--dpi", "50"]
    run(["fit", str(data), "-k", "2", "--init", "points", *figure])
    with Image.open(tmp_path / name) as image:
        assert (np.asarray(image.convert("L")) < 90).mean() > 0.1
