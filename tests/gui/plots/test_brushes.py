import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from gmm_explorer.charts.base.marks import Text
from gmm_explorer.core.errors import InputError
from gmm_explorer.gui.panels.brush_bar import BrushBar
from gmm_explorer.gui.plots import brushes
from gmm_explorer.gui.state.tabs import TABS
from gmm_explorer.workspace import recipes
from gmm_explorer.workspace.users_runs import runs_by_scene, users_runs
from tests.gui.test_kinds_of_columns import tick
from tests.gui.user import LEFT, texts


def stroke(user, start, end=None):
    return user.drag(user.spot(start), user.spot(end or start))


def points(user):
    return user.session.dataset.points.values.T


def two_blobs(launch):
    user = launch("old_faithful").trigger("canvas")
    user.type_into(user.window.sidebar.clusters, "2")
    return stroke(stroke(user, (3, 3), (4, 4)), (12, 5), (13, 6))


def test_the_fit_answers_each_stroke_while_the_view_stands_still(launch):
    user = launch("old_faithful")
    assert not user.window.findChild(BrushBar)
    assert not user.action("spray").isEnabled()
    user.trigger("canvas").type_into(user.window.sidebar.clusters, "2")
    assert [mark.text for mark in user.marks(Text)] == ["Drag here to paint points"]
    area, undos = user.window.scatter.area(), user.session.undo_stack.count()
    first = points(stroke(user, (3, 3), (4, 4)))
    before = user.mixture
    both = points(stroke(user, (12, 5), (13, 6)))
    assert_array_equal(both[: len(first)], first)
    assert_allclose(user.session.run.start.means, before.means)
    groups = [first.mean(axis=0), both[len(first) :].mean(axis=0)]
    assert_allclose(groups, [(3.3, 3.3), (12.3, 5.3)], atol=0.7)
    assert_allclose(np.sort(user.mixture.means, axis=0), groups, atol=1e-3)
    now = user.window.scatter.area()
    assert_allclose((*now.bounds, now.height), (*area.bounds, area.height))
    assert user.session.undo_stack.count() == undos + 2
    assert [len(study.runs) for study in user.session.workspace.studies] == [1, 1]
    assert_array_equal(points(user.press("Ctrl+Z")), first)
    assert not points(user.press("Ctrl+Z")).size
    assert_array_equal(points(user.press("Ctrl+Y", "Ctrl+Y")), both)


def test_moving_and_erasing_touch_only_the_points_under_the_brush(launch):
    user = two_blobs(launch).press("V")
    old, area, radius = points(user), user.window.scatter.area(), user.explorer.painter.radius
    grip, drop = user.spot((3, 3)), user.spot((7, 1))
    held = np.hypot(*((old - user.place(grip)) * area.scale).T) <= radius
    new = points(user.drag(grip, drop))
    assert held.any()
    assert_array_equal(new[~held], old[~held])
    assert_allclose(new[held], old[held] + user.place(drop) - user.place(grip))
    wiped = np.hypot(*((new - user.place(drop)) * area.scale).T) <= radius
    assert_array_equal(points(user.press("X").drag(drop, drop)), new[~wiped])


def test_erasing_everything_leaves_a_canvas_that_saves_and_keeps_its_options(launch, tmp_path):
    user = two_blobs(launch).press("X")
    user.explorer.painter.set_radius(90)
    assert not points(stroke(user, (2, 3), (14, 6))).size
    with pytest.raises(InputError, match="Paint more points"):
        user.window.result()
    for tab in ("profiles", "runs", "rows", "data", "fit"):
        user.open(tab)
    user.window.save(tmp_path / "blank.gmmw")
    again = stroke(launch(tmp_path / "blank.gmmw"), (3, 3), (9, 4))
    assert again.mixture.clusters == 2
    assert "Converged" in again.status


def test_a_single_column_can_be_erased_and_painted_again(launch):
    user = launch(np.arange(12.0)[:, None], 2).trigger("paint_copy")
    bounds = user.window.scatter.area().bounds
    user.explorer.painter.stroke("erasing", lambda old: old.without(np.ones(12, bool)), bounds)
    for tab in filter(user.explorer.display.offers, TABS):
        user.open(tab).window.grab()
    assert [mark.text for mark in user.open("fit").marks(Text)] == ["Drag here to paint points"]
    assert len(points(stroke(user, (3, bounds[3] / 2), (9, bounds[3] / 2)))) > 10


def test_the_brushes_rest_while_painted_classes_are_fitted_as_a_category(launch):
    user = launch("iris").trigger("paint_copy").trigger("spray")
    label = user.session.dataset.classes.column
    user.explorer.loader.reselect(categories=(label,), label_column="")
    assert list(user.settle().session.dataset.categories) == [label]
    assert not user.explorer.display.tool
    assert not user.action("spray").isEnabled()
    assert user.press("Ctrl+Z").action("spray").isEnabled()


def test_painted_classes_are_saved_and_exported(launch, tmp_path):
    user = two_blobs(launch)
    plain = len(points(user))
    stroke(user.choose(user.window.views.brush_bar.classes, "New class A"), (8, 8))
    user.window.save(tmp_path / "painted.gmmw")
    again = launch(tmp_path / "painted.gmmw")
    assert again.window.views.brush_bar.isVisible()
    again.answer_dialogs_with(tmp_path / "rows.csv").trigger("export_assignments")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert_allclose(rows[["x", "y"]], points(user))
    assert list(rows["class"].fillna("")) == [""] * plain + ["A"] * (len(rows) - plain)


def test_a_copy_has_the_axes_on_screen_and_leaves_the_data_alone(launch):
    user = launch("penguins", transform={"body_mass_g": "log"}, algorithm="em")
    user.choose(user.window.sidebar.x_axis, "body_mass_g")
    original, means = user.session.source, user.mixture.means
    shown = original.dataset.points.values[[3, 0]].T
    user.trigger("paint_copy")
    assert user.session.dataset.scale_names == ("log(body_mass_g)", "bill_length_mm")
    assert_array_equal(points(user), shown)
    assert_allclose(user.mixture.means, means[:, [3, 0]])
    stroke(user, (np.log(5000), 38))
    painted = user.session.source.table.column("body_mass_g").numbers[len(shown) :]
    assert painted.mean() == pytest.approx(5000, rel=0.05)
    user.choose(user.window.sidebar.studies, "penguins")
    assert user.session.source is original
    assert not user.explorer.display.tool
    assert not (user.window.views.brush_bar.isVisible())


def test_painting_in_a_histogram_stops_at_the_limit(launch, monkeypatch):
    monkeypatch.setattr(brushes, "MAX_PAINTED", 280)
    user = launch("old_faithful", columns="waiting").trigger("paint_copy")
    stroke(user, (65, 0.01))
    assert points(user).shape == (280, 1)
    assert points(user)[272:].mean() == pytest.approx(65, abs=3)
    assert "may have 280 points" in user.messages


def test_a_stroke_is_dropped_if_the_data_changes_under_it(launch):
    user = launch("old_faithful").press("End").trigger("canvas")
    user.drag(user.spot((3, 3)), user.spot((4, 4)), release=False).press("Ctrl+Z")
    QTest.mouseRelease(user.window.scatter.viewport(), LEFT, pos=QPoint(200, 200))
    assert [study.table.row_count for study in user.settle().session.workspace.studies] == [272]


def test_a_sample_knows_its_true_classes_and_parameters(launch, tmp_path):
    user = launch("old_faithful", algorithm="em", init="kmeans").press("End")
    model = user.mixture
    user.trigger("sample_10000").press("End").window.save(tmp_path / "sample.gmmw")
    again = launch(tmp_path / "sample.gmmw").open("classes")
    codes = again.session.dataset.classes.codes
    for k in range(2):
        assert_allclose(points(again)[codes == k].mean(axis=0), model.means[k], rtol=0.01)
        assert_allclose(np.cov(points(again)[codes == k].T), model.vars[k], rtol=0.25)
    table = pd.DataFrame(texts(again.window.views.classes.parameters))
    true = table[table["Estimate"] == "true"]
    assert_allclose(true["Mean waiting"].astype(float), model.means[:, 1], rtol=1e-4)
    assert "true parameters" in again.window.scatter.drawn.caption
    again.explorer.loader.transform({"waiting": "log"})
    assert again.settle().session.dataset.truth is None


def test_a_lessons_recipe_can_stage_an_empty_canvas(launch, monkeypatch):
    words = dict.fromkeys(("title", "question", "answer"), "Paint")
    scene = words | {"data": "canvas", "runs": [{"clusters": 2, "algorithm": "kmeans"}]}
    monkeypatch.setattr(recipes, "recipes", lambda lesson: [scene])
    user = stroke(launch().trigger("lab"), (3, 3), (9, 4))
    assert (user.session.config.algorithm, user.mixture.clusters) == ("kmeans", 2)
    assert "Converged" in user.status
    assert user.explorer.lesson.scene.study.table.row_count == 0


def classed_blobs(launch):
    user = launch("old_faithful").trigger("canvas")
    for name, place in (("A", (3, 3)), ("", (4, 4)), ("B", (12, 5)), ("", (13, 6))):
        user.explorer.painter.choose_class(name)
        stroke(user, place)
    return user


@pytest.mark.parametrize(
    ("untick", "lost"), [(("y", "Fit"), "“y”"), (("class", "Classes"), "“class”"), ((), "5 rows")]
)
def test_a_stroke_deletes_nothing_that_the_fit_leaves_out(launch, untick, lost):
    user = classed_blobs(launch)
    if untick:
        tick(user.open("data"), *untick).open("fit")
    else:
        user.explorer.display.pick_points(np.arange(len(points(user))) < 5)
        user.trigger("exclude_rows")
    table = user.session.source.table
    middle = user.window.scatter.viewport().rect().center()
    assert user.drag(middle, middle).session.source.table is table
    assert lost in user.messages


def test_labels_stay_held_from_stroke_to_stroke(launch):
    user = classed_blobs(launch).open("data").click("Hold labels").open("fit")
    user.explorer.painter.choose_class("C")
    assert stroke(user, (8, 8)).session.dataset.held_classes.names == ("A", "B", "C")
    user.trigger("erase").explorer.painter.set_radius(90)
    stroke(stroke(user, (2, 2), (5, 5)), (8, 8))
    assert user.session.dataset.held_classes.names == ("B",)
    assert "error" not in user.explorer.notices.posted


def test_what_is_painted_in_a_scene_is_handed_in(launch, monkeypatch):
    words = dict.fromkeys(("title", "question", "answer"), "Paint")
    scene = words | {"data": "canvas", "runs": [{"clusters": 2, "algorithm": "em"}]}
    monkeypatch.setattr(recipes, "recipes", lambda lesson: [scene])
    user = stroke(two_blobs(launch).trigger("lab"), (3, 3), (9, 4))
    stroke(user.trigger("leave_lesson"), (5, 7))
    assert users_runs(user.window.workspace) == {user.session.study.table: [user.session.entry]}
    assert runs_by_scene(user.window.workspace) == [[user.session.entry]]
