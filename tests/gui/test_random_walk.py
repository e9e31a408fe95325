"""A seeded user who does anything, mostly without waiting. WALK_ACTIONS sets the length,
and WALK_SEEDS the seeds, as in 3,4,5."""

import os
import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from gmm_explorer.charts.base.marks import Bitmap, Text
from gmm_explorer.charts.runs.attribution import make_bars
from gmm_explorer.charts.scatter.picture import make_picture
from gmm_explorer.charts.text.wording import size, status
from gmm_explorer.engine.results.result import fit_to_the_end
from gmm_explorer.engine.select.selection import Scope
from gmm_explorer.gui.state.tabs import TABS
from gmm_explorer.gui.widgets.card import Card
from gmm_explorer.workspace.archive import open_workspace
from tests.gui.errands import ERRANDS
from tests.gui.user import LEFT, texts, wait_until
from tests.support import assert_same_model, blobs, content, every_kind_of_cell

ACTIONS = int(os.environ.get("WALK_ACTIONS", 100))
SEEDS = [int(seed) for seed in os.environ.get("WALK_SEEDS", "1,2").split(",")]
COMMANDS = """
step step step step_5 step_10 run converge back reset half_steps new_start undo undo redo best
dismiss select_next add_cluster remove_cluster reseed_cluster continue_em continue_kmeans
continue_viterbi boundaries density changed supervised equal_scale likelihood colour_class
colour_uncertainty colour_cluster page_fit page_clusters page_compare page_data next_tab
next_tab last_tab fill pairs turn ellipses colour_none lasso exclude_rows fit_alone copy_rows
put_back select_none next_scene last_scene go_on go_back reveal next_algorithm
continue_variational continue_fixed zoom_in zoom_out fit try_starts forget_runs copy_parameters
undo undo redo find delete_run close_data
paint_copy paint_copy spray erase move sample_100 canvas"""
DATA = ["iris", "old_faithful", "penguins", "allvow", "moons", "survey", "lab", "chapter"]


def act(user, rng, files):
    if rng.random() < 0.3:
        rng.choice(ERRANDS)(user, rng, files)
        QApplication.processEvents()
        return
    window, kind = user.window, rng.random()
    scatter, sidebar = window.scatter, window.sidebar
    explorer, k = user.explorer, rng.randrange(user.mixture.clusters)
    if kind < 0.58:
        user.attempt(rng.choice(COMMANDS.split()))
    elif kind < 0.62:
        explorer.display.open_tab(rng.choice(list(TABS)))
    elif kind < 0.65:
        area = scatter.area()
        pixels = np.array([[rng.random(), rng.random()] for _ in range(4)]) * (
            area.width,
            area.height,
        )
        user.lasso(area.to_data(pixels))
    elif kind < 0.7:
        edits = [
            lambda: explorer.editor.name_cluster(k, rng.choice(["a", "b", "<i>"])),
            lambda: explorer.editor.colour_cluster(k, "#123456"),
            lambda: explorer.editor.move_cluster(k, 0),
            explorer.lesson.add,
            lambda: explorer.loader.transform(
                dict.fromkeys(user.session.dataset.columns[:1], rng.choice(["asinh", None]))
            ),
            lambda: explorer.loader.reselect(missing=rng.choice(["use", "skip"])),
        ]
        if not (user.session.building or user.session.entry.plan):
            (edit := rng.choice(edits))()
            user.may_have_renumbered = edit in edits[:3] or getattr(
                user, "may_have_renumbered", False
            )
    elif kind < 0.82:
        hit_tester = scatter.pointer.hit_tester(scatter.area())
        handles = [
            *hit_tester.centres(),
            *hit_tester.handles(scatter.pointer.active),
            np.array([30, 30]),
        ]
        start = QPoint(*(rng.choice(handles).clip(0, 2000) + scatter.corner()).astype(int))
        end = start + QPoint(rng.randint(-90, 90), rng.randint(-90, 90))
        QTest.mousePress(scatter.viewport(), LEFT, pos=start)
        QTest.mouseMove(scatter.viewport(), end)
        if rng.random() < 0.3:
            user.attempt(rng.choice(COMMANDS.split()))
            QApplication.processEvents()
        QTest.mouseRelease(scatter.viewport(), LEFT, pos=end)
    elif kind < 0.9:
        choice = rng.choice(
            [sidebar.algorithm, sidebar.covariance, sidebar.method, sidebar.x_axis, sidebar.noise]
        )
        choice.setCurrentIndex(rng.randrange(choice.count()))
    elif kind < 0.93:
        sidebar.clusters.setValue(rng.randint(1, 7))
    elif kind < 0.94:
        sidebar.standardize.click()
    elif kind < 0.945:
        sidebar.studies.setCurrentIndex(rng.randrange(sidebar.studies.count()))
    elif kind < 0.95:
        user.explorer.batch_fits.compare(Scope((1, 2), ("diag", "VEV")))
    elif kind < 0.96:
        window.timeline.slider.setValue(rng.randint(0, window.timeline.slider.maximum()))
    elif kind < 0.98:
        user.attempt(rng.choice(DATA))
    else:
        user.explorer.loader.open_path(rng.choice(files))
    QApplication.processEvents()


def check_views(user):
    explorer, window, session = user.explorer, user.window, user.session
    while explorer.job:
        explorer.cancel_job()
    explorer.playback.pause()
    if user.settle().session.entry.plan:  # a canvas with too few points has no run to check
        user.trigger("moons")
    explorer.display.open_tab("fit")
    explorer.display.set(pairs=False)
    explorer.playback.set_half_steps(False)
    user.settle()
    snapshot, config = session.snapshot, session.entry.config
    assert snapshot is session.entry.snapshot
    restarted = config.starting_at(session.run.start, "")
    again = fit_to_the_end(
        session.dataset, type(config)(**vars(restarted) | {"max_iter": snapshot.iteration})
    )
    # Renumbered clusters were summed in another order, which moves the last bits.
    if renumbered := getattr(user, "may_have_renumbered", False):
        np.testing.assert_allclose(snapshot.mixture.means, again.run.mixture.means, 1e-5, 1e-5)
    else:
        assert_same_model(snapshot.mixture, again.run.mixture)
    assert np.array_equal(window.result().means, snapshot.mixture.means)
    assert np.array_equal(window.result().priors, snapshot.mixture.shares)
    assert user.status == status(snapshot)
    assert window.timeline.slider.value() == snapshot.iteration
    assert window.sidebar.clusters.value() == snapshot.mixture.clusters
    assert window.sidebar.algorithm.choice == session.run.algorithm.key
    sizes = [size(each) for each in snapshot.sizes]
    assert list(texts(window.parameters.table).values())[1][: len(sizes)] == sizes
    if window.attribution.isVisible():  # a picture takes its place
        labels = {m.text.split()[-1] for m in user.marks(Text, window.attribution) if not m.bold}
        points = session.dataset.points
        counts = np.bincount(snapshot.classifier.labels(points), points.weights)
        assert size(counts.max()) in labels <= set(map(size, counts))
        bars = make_bars(
            session.run, snapshot, explorer.display.style, round(window.attribution.area().width)
        )
        assert np.array_equal(user.marks(Bitmap, window.attribution)[0].image, bars.image)
    if not (explorer.display.style.likelihood or renumbered):
        assert window.curve.curves.values[: snapshot.iteration + 1] == again.run.history
    display, area = explorer.display, window.scatter.area()
    fresh = make_picture(session.dataset, snapshot, display.style, display.projection, area)
    assert np.array_equal(window.scatter.picture.image, fresh.image)


def check_saving(user, path, reopen):
    saved = content(user.window.workspace)
    user.window.save(path)
    assert content(open_workspace(path)) == saved
    if reopen:
        user.answer_dialogs_with(path).trigger("open")
        assert content(user.window.workspace) == saved
        check_views(user)


def check_undo(user):
    if user.action("undo").isEnabled():
        before = content(user.window.workspace)["studies"]
        after = content(user.trigger("undo").trigger("redo").window.workspace)["studies"]
        assert [study["runs"] for study in after] == [study["runs"] for study in before]


def own_menus(user):
    """A plot's own comes with the plot, when that is first shown."""
    return len(user.window.findChildren(QMenu)) - len(user.window.findChildren(Card))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_walk(launch, tmp_path, seed):
    files = [tmp_path / name for name in ("flat.npy", "big.npy", "absent.csv")]
    table = every_kind_of_cell(120)
    for name, part in {
        "cells.csv": table,
        "levels.csv": table[["flag", "word", "mood"]],
        "limits.csv": table[["lead", "label"]],
        "wide.csv": table[["u", "v"]].head(30).T.reset_index(),
    }.items():
        files.append(tmp_path / name)
        part.to_csv(files[-1], index=False)
    np.save(files[0], blobs(300, 1, 2).round())
    hard = blobs(60_000, 4, 4)
    hard[::50, 1], hard[7] = np.nan, 1e6
    np.save(files[1], hard)
    rng, user = random.Random(seed), launch(max_iter=300)
    menus = own_menus(user)
    for count in range(1, ACTIONS + 1):
        act(user, rng, files)
        if rng.random() < 0.15:
            turns = iter(range(30, -1, -1))
            wait_until(lambda turns=turns, user=user: not (next(turns) and user.explorer.busy))
        if count % 25 == 0:
            check_views(user)
            check_undo(user)
            check_saving(user, tmp_path / "walk.gmmw", reopen=count % 75 == 0)
        if count % min(190, ACTIONS - 5) == 0:
            assert own_menus(user) == menus
            user.attempt("converge")
            user.window.close()
            user = launch("iris", max_iter=300)
