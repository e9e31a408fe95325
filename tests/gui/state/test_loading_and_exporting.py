"""Files in and out of the window."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from gmm_explorer.examples.data_sets import EXAMPLES
from gmm_explorer.exports.model_files.formats import MODEL_FORMATS
from gmm_explorer.gui.menus.figure_dialog import FigureDialog
from tests.gui.user import LEFT, texts
from tests.support import ROOT, assert_same_model

PENGUINS = ROOT / "data" / "penguins.csv"


def opened(launch, path, content=None):
    if content is not None:
        path.write_text(content)
    return launch("old_faithful").click("Step").answer_dialogs_with(path).click("Open")


def test_every_example_opens(launch):
    user = launch()
    for key, example in EXAMPLES.items():
        result = user.trigger(key).window.result()
        fitted = (*result.columns, *result.categories)
        assert (fitted, len(result.priors)) == (example.columns, example.clusters)
    assert not user.trigger("iris").messages


def test_the_labs_starts_gather_in_one_list(launch):
    user = launch().scene("lab", 4).press("End").press(".").press("End").open("runs")
    assert texts(user.window.views.runs.table)["Start"][-2:] == ["Known classes", "Your own"]


def test_drop_and_recent_files(launch):
    user, dropped = launch(), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(PENGUINS)])
    details = (
        QPointF(500, 300),
        Qt.DropAction.CopyAction,
        dropped,
        LEFT,
        Qt.KeyboardModifier.NoModifier,
    )
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(user.window.scatter.viewport(), kind(*details))
    assert user.settle().window.result().rows_skipped == 2
    user.window.close()
    user = launch()
    recent = next(m for m in user.window.findChildren(QMenu) if "recent" in m.title())
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    assert user.settle().window.result().rows_used == 342


def test_paste(launch, faithful):
    user = launch()
    QApplication.clipboard().setText(pd.DataFrame(faithful, columns=["a", "b"]).to_csv(sep="\t"))
    assert user.press("Ctrl+V").window.result().columns == ["a", "b"]


def test_a_failed_load_leaves_the_run(launch, tmp_path):
    user = opened(launch, tmp_path / "<b>empty.csv", "a,b\n")
    assert "Cannot read <b>empty.csv: it has no rows of data" in user.messages
    assert (user.window.result().rows_used, user.window.result().iterations) == (272, 1)


def test_a_cancelled_load_leaves_the_run(launch):
    user = launch("old_faithful").answer_dialogs_with(PENGUINS).click("Open", settle=False)
    assert user.press("Esc").window.result().rows_used == 272


def test_an_ambiguity_is_settled_by_a_button(launch, tmp_path):
    user = opened(launch, tmp_path / "data.csv", "a;b\n1,234;7\n2,500;9\n3,125;8\n4,000;1\n")
    assert "is ambiguous" in user.messages
    assert user.click("1,234 is 1234").session.dataset.points.values[0, 0] == 1234
    assert "ambiguous" not in user.messages


def test_names_with_markup_stay_text(launch, tmp_path):
    rows = "".join(f"{i * i % 11},{i / 3}\n" for i in range(20))
    user = opened(launch, tmp_path / "data.csv", "x < 3,<b>{y}</b> &amp;\n" + rows)
    scatter = user.window.scatter
    assert scatter.x_axis.label.toPlainText().strip() == "x < 3"
    assert scatter.y_axis.label.toPlainText().strip() == "<b>{y}</b> &amp;"


@pytest.mark.parametrize("suffix", MODEL_FORMATS)
def test_an_export_opens_again_as_the_start(launch, tmp_path, suffix):
    user = launch("iris", algorithm="em").press("5")
    saved = user.window.result()
    user.answer_dialogs_with(tmp_path / "model", f"{MODEL_FORMATS[suffix][0]} (*{suffix})")
    user.press("Ctrl+M").press("N").answer_dialogs_with(tmp_path / f"model{suffix}")
    assert_same_model(user.trigger("open_model").window.result(), saved)


def test_a_json_result_replays(launch, tmp_path):
    user = launch(
        "penguins", algorithm="kmeans", standardize=True, columns="body_mass_g,bill_depth_mm"
    )
    saved = user.press("Right", "Right").window.result()
    user.answer_dialogs_with(tmp_path / "run.json").press("Ctrl+M").window.close()
    user = launch("penguins").answer_dialogs_with(tmp_path / "run.json").click("Open")
    replayed = user.click("Replay the run").window.result()
    assert replayed.history == pytest.approx(saved.history, rel=1e-12)
    assert "not the same data" not in user.messages


def test_exports_refuse_the_input_file(launch, tmp_path):
    user = opened(launch, tmp_path / "data.csv", PENGUINS.read_text()).export_the_start(
        "export_assignments"
    )
    assert "it is the input data file" in user.messages
    assert (tmp_path / "data.csv").read_text() == PENGUINS.read_text()


def test_reports_and_snippets(launch, tmp_path):
    user = launch("old_faithful").press("Right", "Right")
    user.answer_dialogs_with(tmp_path / "history.csv").trigger("export_history")
    assert pd.read_csv(tmp_path / "history.csv").criterion.tolist() == user.window.result().history
    names = {}
    exec(user.trigger("copy_python") and QApplication.clipboard().text(), names)
    assert np.array_equal(names["gmm"].means_, user.mixture.means)
    assert "viterb_result_vars = {[" in (
        user.trigger("copy_matlab") and QApplication.clipboard().text()
    )


def test_figures(launch, tmp_path):
    user = launch("old_faithful").press("Right", "Right").answer_dialogs_with(tmp_path / "run")
    dialog = user.trigger("export_figure").window.findChild(FigureDialog)
    user.choose(dialog.panel, "Scatter").choose(dialog.format, "Animated GIF")
    dialog.accept()
    user.settle()
    with Image.open(tmp_path / "run.gif") as animation:
        assert (animation.n_frames, animation.size) == (3, (720, 576))
    user.trigger("copy_curve")
    assert QApplication.clipboard().image().size().toTuple() == (1500, 800)


def test_data_that_arrives_behind_the_dialog_is_not_exported_instead(launch, tmp_path, monkeypatch):
    def dialog(*_):
        user.settle()
        return str(tmp_path / "model.json"), ""

    user = launch("iris").trigger("step")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", dialog)
    user.attempt("old_faithful")
    assert "model.json was not written" in user.trigger("export_model").messages
    assert not (tmp_path / "model.json").exists()


def test_columns_chosen_during_find_clusters_get_the_usual_k(launch):
    user = launch("iris")
    user.attempt("find")
    user.explorer.loader.reselect(columns=user.session.dataset.columns[:2])
    user.explorer.loads.wait()
    assert user.settle().mixture.means.shape == (3, 2)


def test_a_second_export_of_an_applied_model_lets_the_first_finish(launch, tmp_path):
    user = launch("iris").trigger("step").answer_dialogs_with(ROOT / "data" / "iris.csv")
    user.trigger("apply").answer_dialogs_with(tmp_path / "report.html")
    user.click("Export the report…", settle=False).answer_dialogs_with(tmp_path / "rows.csv")
    user.click("Export the assignments…").click("Close")
    assert (tmp_path / "report.html").exists()
    assert (tmp_path / "rows.csv").exists()


def test_no_report_joins_an_applied_model_to_another_fit(launch, tmp_path):
    user = launch("iris").trigger("step").answer_dialogs_with(ROOT / "data" / "iris.csv")
    user.attempt("apply")
    user.attempt("step")  # while the table is read
    user.settle().answer_dialogs_with(tmp_path / "report.html").click("Export the report…")
    assert "report.html was not written" in user.click("Close").messages
