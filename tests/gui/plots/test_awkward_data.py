"""Every view copes with data that strains the arithmetic of drawing."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import gmm_explorer as gx
from tests.support import assert_same_model, blobs

ROWS = blobs(300, 2, 3)
AWKWARD = {
    "outlier": np.vstack([ROWS, [1e9, 1e9]]),
    "timestamps": ROWS * [1e-3, 1] + [1.7e9, 0],
    "tiny": ROWS * 1e-60,
    "huge": ROWS * 1e60,
    "line": ROWS[:, [0, 0, 0]],
    "three places": np.repeat(ROWS[:3], 40, axis=0),
    "one column with an outlier": np.append(ROWS[:, 0], 1e9),
    "three values": np.repeat([1.0, 2, 3], 9),
}


@pytest.mark.parametrize("algorithm", ["kmeans", "em"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data(launch, name, algorithm):
    options = {"algorithm": algorithm, "init": "kmeans++", "max_iter": 30}
    user = launch(AWKWARD[name], 3, **options).press("B", "D", "J", "L", "E", "End")
    assert_same_model(user.window.result(), gx.fit(AWKWARD[name], 3, **options))
    scatter = user.window.scatter
    assert scatter.picture.image[..., 3].any()
    mean = scatter.pointer.hit_tester(scatter.area()).centres()[0] + scatter.corner()
    spot = QPoint(*mean.round().astype(int))
    user.hover(spot + QPoint(30, 0)).hover(spot).drag(spot, spot + QPoint(25, 0))
    assert len(user.session.study.runs) == 2
    user.trigger("colour_uncertainty").press("+", "+", "-").trigger("copy_all")
    assert user.window.status.word.text() == "Copied the figure"


def test_the_axis_comes_to_rest_where_its_width_decides_its_labels(launch):
    """On equal scales a wider axis shows more of y, whose rounder labels need less width."""
    user = launch(np.random.default_rng(0).uniform(-1, 1, (40, 2)) * [3, 0.3], 2)
    scatter, widths = user.trigger("equal_scale").window.scatter, set()
    for _ in range(60):
        scatter.zoom(1.008)
        areas = []
        for _ in range(6):
            QApplication.processEvents()
            areas.append(scatter.area())
        assert areas[-3] == areas[-2] == areas[-1]
        widths.add(scatter.y_axis.width())
    assert len(widths) > 1


def test_an_error_in_a_repaint_is_reported_and_ends_nothing(launch, qtbot, monkeypatch):
    user = launch("old_faithful")
    with qtbot.capture_exceptions() as caught, monkeypatch.context() as patch:
        patch.setattr(user.window.scatter, "chart", lambda _: np.empty(0)[0])
        user.window.grab()
    assert {kind for kind, *_ in caught} == {IndexError}
    assert user.trigger("step").session.snapshot.iteration == 1
