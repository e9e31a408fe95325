"""Half steps on the curve and in the formulas, and the sliders for ε and the concentration."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from gmm_explorer.charts.base.marks import Area, Line
from gmm_explorer.charts.runs.half_steps import step_colours
from gmm_explorer.gui.panels.formulas import FormulaPanel
from gmm_explorer.gui.panels.tuning import TuningPanel
from tests.gui.user import LEFT
from tests.support import assert_same_model


def drag(user, slider, *shares):
    """Gives the snapshot at each stop on the way."""
    spots = [QPoint(round(share * (slider.width() - 1)), slider.height() // 2) for share in shares]
    QTest.mousePress(slider, LEFT, pos=spots[0])
    seen = []
    for spot in spots:
        QTest.mouseMove(slider, spot)
        seen.append(user.settle().session.snapshot)
    QTest.mouseRelease(slider, LEFT, pos=spots[-1])
    user.settle()
    return seen


def test_the_curve_shows_each_half_and_the_gap(launch):
    user = launch("old_faithful", 2, algorithm="em").trigger("half_steps")
    for _ in range(3):
        user.trigger("step")
    run, curve = user.session.run, user.window.curve
    assert "lower bound" in user.status
    assert "KL gap" in user.status
    ink = step_colours(user.explorer.display.style.theme)["M"]
    climbs = [line.points.tolist() for line in user.marks(Line, curve) if line.colour == ink]
    assert climbs == [[[i - 1, run.history[i - 1]], [i - 0.5, run.halfway(i)]] for i in (1, 2)]
    assert user.marks(Area, curve)[-1].points[1:, 1].tolist() == [run.halfway(2), run.history[2]]


def test_the_formula_of_the_step_just_made_stands_out(launch):
    user = launch("old_faithful", 2, algorithm="em").trigger("half_steps")
    panel = FormulaPanel(user.explorer)
    panel.setParent(user.window)
    panel.resize(1000, 0)
    panel.show()
    height, colours = panel.height(), step_colours(user.explorer.display.style.theme)
    for letter, other, left, right in (("M", "E", 40, 360), ("E", "M", 410, 670)):
        user.trigger("step")
        image = panel.grab().toImage()
        inks = {image.pixelColor(x, y).name() for x in range(left, right) for y in range(30, 110)}
        assert colours[letter] in inks
        assert colours[other] not in inks
        assert panel.words.startswith(f"{letter} step")
        assert panel.height() == height
    assert panel.numbers is None
    user.click_at(user.session.dataset.points.values[:, 0])
    assert [row[0] for row in panel.numbers.rows] == ["1", "2"]


def test_dragging_epsilon_keeps_the_place_and_is_one_undo_step(launch, faithful):
    user = launch("old_faithful", 3, algorithm="fixed", standardize=True).trigger("step")
    before, runs = user.trigger("step").mixture, len(user.session.study.runs)
    seen = drag(user, user.window.findChild(TuningPanel).slider, 1.0, 0.5, 0.0)
    sure = [s.classifier.attribute(faithful.T).responsibilities.max(axis=0).mean() for s in seen]
    assert sure[0] < 0.6 < sure[1] < 0.999 < sure[2]
    assert [snapshot.iteration for snapshot in seen] == [2, 2, 2]
    assert user.mixture.vars[0].diagonal() == pytest.approx(1e-5 * faithful.var(axis=0))
    assert len(user.session.study.runs) == runs
    assert_same_model(user.trigger("undo").mixture, before)
    assert user.window.findChild(TuningPanel).value.text() == "0.1"


def test_the_concentration_decides_how_many_clusters_remain(launch):
    user = launch("old_faithful", 6, algorithm="em")
    tuning = user.window.findChild(TuningPanel)
    assert not tuning.isVisible()
    user.choose(user.window.sidebar.algorithm, "Variational").trigger("converge")
    assert "4 of 6 clusters faded" in user.status
    assert "starved" not in user.messages
    drag(user, tuning.slider, 0.71)
    assert tuning.value.text() == "10"
    assert "Converged" in user.status
    assert np.all(user.session.snapshot.sizes > 5)
