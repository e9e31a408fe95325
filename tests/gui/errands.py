"""For the random walk: what takes a page, a menu or a dialog. Each uses only what is offered."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLineEdit, QPlainTextEdit

from gmm_explorer.gui.menus.applied_dialog import AppliedDialog
from gmm_explorer.gui.menus.lesson_exports import HandInDialog, HandOutDialog
from gmm_explorer.gui.menus.scenes_dialog import ScenesDialog
from gmm_explorer.gui.panels.data_ratings import RatingDialog
from gmm_explorer.gui.widgets.card import Card
from gmm_explorer.workspace.archive import open_workspace
from gmm_explorer.workspace.users_runs import users_runs
from tests.gui.user import LEFT, wait_until


def _show(user, tab):
    user.explorer.display.fill("")
    user.explorer.display.open_tab(tab)
    QApplication.processEvents()


def _press_any(widget, rng):
    buttons = [b for b in widget.findChildren(QAbstractButton) if b.isVisible() and b.isEnabled()]
    if buttons := [b for b in buttons if not b.accessibleName().endswith("…")]:
        rng.choice(buttons).click()


def _dialog(user, kind):
    return next((d for d in user.window.findChildren(kind) if d.isVisible()), None)


def _wait_for_the_export(user):
    wait_until(
        lambda: user.explorer.exporter.free or (user.session.entry.plan and not user.explorer.busy)
    )


def _finish(user):
    _wait_for_the_export(user)
    for dialog in user.window.findChildren(QDialog):
        if dialog.isVisible():
            dialog.reject()


def _cancel_jobs(user):
    """What is waited for next should not have to queue behind a search of the large table."""
    while user.explorer.job:
        user.explorer.cancel_job()
    user.explorer.playback.pause()


def _in_a_lesson(user, rng):
    if not user.explorer.lesson.scenes:
        _cancel_jobs(user)
        user.trigger(rng.choice(["lab", "lab", "chapter"]))
    return user.explorer.lesson


def open_a_table(user, rng, files):
    _cancel_jobs(user)
    user.explorer.loader.open_path(rng.choice(files[3:]))
    user.settle()


def tick_a_column(user, rng, files):
    _show(user, "data")
    view = user.window.views.columns.table
    grid = view.grid
    cells = [(row, at) for row in range(min(grid.rows, 12)) for at in range(grid.columns)]
    if cells := [cell for cell in cells if grid.cell(*cell).ticked is not None]:
        view.scrollTo(index := view.model().index(*rng.choice(cells)))
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())


def change_the_reading(user, rng, files):
    """Transposing, rounding, held labels, gaps and the unfitted categories."""
    _show(user, "data")
    if user.session.source.table.row_count < 1000:
        _press_any(user.window.views.reading, rng)


def order_words(user, rng, files):
    _show(user, "data")
    if (order := user.window.views.columns.order).isVisible():
        order.click()
        dialog = _dialog(user, RatingDialog)
        dialog.columns.setCurrentIndex(rng.randrange(dialog.columns.count()))
        _press_any(dialog, rng)
        if dialog.isVisible():
            dialog.accept()


def take_a_remedy(user, rng, files):
    """Among them are the slices, and the choices that Find clusters made."""
    posted = user.explorer.notices.posted.values()
    remedies = [r for notice in posted for r in notice.remedies if not r.title.endswith("…")]
    if remedies:
        rng.choice(remedies).apply()


def choose_an_answer(user, rng, files):
    if user.session.dataset.points.count < 1000 and user.action("find").isEnabled():
        _cancel_jobs(user)
        user.trigger("find")
    _press_any(user.window.sidebar.answers, rng)


def tabulate(user, rng, files):
    """The second press tests each K, and whatever comes next may interrupt that."""
    _show(user, "choose_k")
    _cancel_jobs(user)
    button = user.window.views.choose_k.indices
    QApplication.processEvents()
    button.click()
    if user.session.dataset.points.count < 400:
        user.settle()
        button.click()


def use_a_plots_menu(user, rng, files):
    if user.explorer.display.offers(tab := rng.choice(["fit", "heat_map", "heat_map", "runs"])):
        _show(user, tab)
    if cards := [card for card in user.window.findChildren(Card) if card.content.isVisible()]:
        (menu := rng.choice(cards).menu).aboutToShow.emit()
        actions = [a for a in menu.actions() if a.isVisible() and not a.text().endswith("…")]
        if actions:
            rng.choice(actions).trigger()
    user.window.grab()


def use_more_options(user, rng, files):
    sidebar = user.window.sidebar
    for button in sidebar.findChildren(QAbstractButton):
        if button.accessibleName() == "More options":
            button.click()
    if sidebar.seed.isVisible():
        sidebar.seed.setValue(rng.randrange(9))
    if sidebar.tolerance.isVisible():
        sidebar.tolerance.setCurrentIndex(rng.randrange(sidebar.tolerance.count()))


def apply_the_model(user, rng, files):
    own = user.session.source.table.path
    user.answer_dialogs_with(own if own and rng.random() < 0.7 else rng.choice(files))
    user.attempt("apply")
    _wait_for_the_export(user)
    if dialog := _dialog(user, AppliedDialog):
        dialog.grab()
    _finish(user)


def resample(user, rng, files):
    if user.session.dataset.points.count < 400 and user.mixture.clusters < 5:
        _cancel_jobs(user)
        _show(user, "trust")
        user.window.views.trust.start.click()
        user.settle().attempt(rng.choice(["back", "reset", "select_next"]))


def tune(user, rng, files):
    slider = user.window.sidebar.tuning.slider
    if not slider.isVisible():
        user.attempt(rng.choice(["continue_fixed", "continue_variational"]))
    if slider.isVisible() and slider.isEnabled():
        slider.setValue(rng.randint(0, slider.maximum()))


def open_the_model_again(user, rng, files):
    path = files[0].with_name("model").with_suffix(rng.choice([".json", ".npz", ".csv"]))
    if user.session.snapshot.iteration and user.session.dataset.points.count < 1000:
        user.answer_dialogs_with(path).attempt("export_model")
        _finish(user)
    if path.exists():
        user.answer_dialogs_with(path).attempt("open_model")


def present(user, rng, files):
    lesson = _in_a_lesson(user, rng)
    lesson.go_to(rng.randrange(len(lesson.scenes)))
    for _ in range(rng.randrange(4)):
        QApplication.processEvents()
        user.attempt(rng.choice(["go_on", "go_on", "go_back"]))


def type_stops(user, rng, files):
    user.attempt("add_scene")
    if dialog := _dialog(user, ScenesDialog):
        box = next(b for b in dialog.findChildren(QLineEdit) if "Stops" in b.accessibleName())
        box.selectAll()
        QTest.keyClicks(box, rng.choice(["1, 2.5", "0.5 400", "3", "x"]))
        QTest.keyClick(box, Qt.Key.Key_Tab)
    _finish(user)


def type_an_answer(user, rng, files):
    boxes = user.window.findChildren(QPlainTextEdit)
    for box in (b for b in boxes if b.isVisible() and b.accessibleName() == "Your answer"):
        QTest.keyClicks(box, words := rng.choice(["It rose. ", "<b>n", "5 0"]))
        QTest.keyClick(box, Qt.Key.Key_Escape)
        assert any(words in reply.text for reply in user.session.workspace.replies)


def hand_in(user, rng, files):
    user.answer_dialogs_with(path := files[0].with_name("hand-in.html"))
    path.unlink(missing_ok=True)
    # It draws each of the user's runs, which is slow after a long walk.
    if sum(map(len, users_runs(user.session.workspace).values())) < 8:
        user.attempt("hand_in")
    if dialog := _dialog(user, HandInDialog):
        dialog.name.setText("A <student>")
        dialog.export.click()
        _finish(user)
        assert "A &lt;student&gt;" in path.read_text(encoding="utf-8")


def hand_out(user, rng, files):
    user.answer_dialogs_with(path := files[0].with_name("hand-out.gmmw"))
    path.unlink(missing_ok=True)
    _in_a_lesson(user, rng)
    user.attempt("hand_out")
    if dialog := _dialog(user, HandOutDialog):
        stops = [scene.stops for scene in user.explorer.lesson.scenes]
        dialog.export.click()
        _finish(user)
        assert path.exists(), user.messages
        given = open_workspace(path)
        assert [(s.stops, s.answer) for s in given.scenes] == [(each, "") for each in stops]
        assert not given.replies


ERRANDS = [
    *[open_a_table, tick_a_column, change_the_reading, take_a_remedy, use_a_plots_menu] * 3,
    *[present, type_an_answer, order_words] * 2,
    *[choose_an_answer, tabulate, use_more_options, apply_the_model],
    *[type_stops, hand_in, hand_out, resample, tune, open_the_model_again],
]
