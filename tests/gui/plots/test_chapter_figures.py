"""The scenes after Bishop's figures 9.5, 9.10 and 9.14 show what their texts say."""

import numpy as np
import pytest

from gmm_explorer.charts.base.marks import Bitmap, Line, Text
from gmm_explorer.charts.runs.mean_pictures import mean_pictures
from gmm_explorer.engine.results.metrics import compare
from gmm_explorer.gui.menus.figure_dialog import FigureDialog
from gmm_explorer.workspace.recipes import recipes


def at(user, title):
    user.explorer.playback.set_speed(60)
    return user.scene("chapter", 1 + [title in r["title"] for r in recipes("chapter")].index(True))


def confusion(session):
    dataset = session.dataset
    return compare(dataset.points, session.snapshot.classifier, dataset.classes).confusion


def test_a_sample_loses_its_labels_and_gets_responsibilities(launch):
    user = at(launch(), "9.5a")
    session = user.explorer.session
    points = session.dataset.points

    def colours():
        image = user.marks(Bitmap)[0].image
        return len(np.unique(image[image[..., 3] > 150][:, :3] // 24, axis=0))

    assert session.dataset.truth.priors.tolist() == [0.5, 0.3, 0.2]
    assert not session.workspace.own_tables  # or saving the lesson would ask about it
    assert user.explorer.display.style.colouring == "class"
    labelled = colours()
    user.press("PgDown", "PgDown")
    assert not user.marks(Line) + user.marks(Text)
    assert colours() < labelled
    user.press("PgDown", "PgDown")
    assert colours() > labelled
    assert session.dataset.points is points
    assert 1 - confusion(session).max(axis=1).sum() / 500 == pytest.approx(0.07, abs=0.01)


def test_the_digits_sharpen_from_grey(launch):
    user = at(launch(), "digits")
    session, blurs = user.explorer.session, []
    for presses in (0, 1, 1, 1):
        user.press(*["PgDown"] * presses)
        pictures = mean_pictures(session.dataset, session.snapshot.mixture)
        blurs.append((pictures * (1 - pictures)).mean())
        assert len(user.marks(Bitmap, user.window.views.picture)) == 12 + 3

    assert (np.diff(blurs) < 0).all()
    assert blurs[-1] < blurs[0] / 2
    assert sorted(confusion(session).argmax(axis=1)) == [0, 1, 2]
    assert confusion(session).max(axis=1).sum() / 541 == pytest.approx(0.95, abs=0.005)


def test_the_bound_follows_the_half_steps(launch):
    user = at(launch(), "9.14")
    plot = user.window.views.bound
    for step in "EME":
        assert plot.isVisible()
        assert plot.chart(plot.area()).title.startswith(f"After {step}")
        value = f"{user.explorer.session.snapshot.criterion:,.1f}".replace("-", "−")
        assert any(value in text.text for text in user.marks(Text, plot))
        user.press("PgDown")


def test_any_soft_run_in_half_steps_has_its_bound_and_exports_it(launch, tmp_path):
    user = launch("iris", algorithm="em", init="points")
    display = user.explorer.display
    assert "bound" not in [user.press("W") and display.filled for _ in range(4)]
    user.press("H", *"WWWW")
    assert display.filled == "bound"
    assert [user.press("H") and display.filled for _ in range(2)] == ["", "bound"]
    user.answer_dialogs_with(tmp_path / "bound.svg")
    user.pick(user.window.views.card("bound").menu, "Export or copy this plot…")
    dialog = user.window.findChild(FigureDialog)
    user.choose(dialog.format, "SVG")
    dialog.accept()
    user.settle()
    assert "the bound touches the likelihood" in (tmp_path / "bound.svg").read_text()
