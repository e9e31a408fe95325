"""Every guess about a file can be seen and undone."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from scipy.io import savemat

from gmm_explorer.gui.menus.reading_dialog import ReadingDialog
from gmm_explorer.gui.panels.data import ReadingPanel
from gmm_explorer.gui.panels.data_ratings import RatingDialog
from gmm_explorer.tables.table import ReadOptions
from tests.gui.user import texts
from tests.support import ROOT, apart

ROWS = apart(60, 2, 2).round(2).tolist()


def opened(launch, path, content=None, encoding="utf-8"):
    if content is not None:
        path.write_bytes(content.encode(encoding))
    return launch(init="points").answer_dialogs_with(path).click("Open").open("data")


def test_one_click_changes_a_role(launch):
    user = opened(launch, ROOT / "data" / "penguins.csv").click("Step")
    columns = user.window.views.columns.table
    listed = texts(columns)
    assert listed["Missing"][listed["Column"].index("body_mass_g")] == "0.6%"
    assert max(columns.grid.cell(2, 4).bars) == 1
    result = user.click_cell(columns, listed["Column"].index("island"), 1).window.result()
    assert (result.label_column, result.iterations) == ("island", 1)
    assert "body_mass_g" not in user.click_cell(columns, 5, 0).window.result().columns
    assert "body_mass_g" in user.press("Space").window.result().columns


def test_skipped_rows_say_why_and_totals_can_be_put_back(launch, tmp_path):
    lines = [f"p{at},{x + 9},{y + 9}" for at, (x, y) in enumerate(ROWS)]
    total = "Total,{:.2f},{:.2f}".format(*(np.array(ROWS) + 9).sum(axis=0))
    user = opened(launch, tmp_path / "a.csv", "\n".join(["name,x,y", *lines, total]))
    rows = user.window.views.rows
    skipped = user.choose(rows.kind, "Not fitted").window.views.rows.table
    assert (texts(skipped)["Line"], skipped.grid.cell(0, 1).tip) == (
        ["62"],
        "it holds totals",
    )
    assert user.click("Fit the totals too").session.dataset.points.count == 61


def test_the_reading_is_shown_and_can_be_changed(launch, tmp_path):
    body = "".join(f"{x};{y}\n" for x, y in ROWS)
    user = opened(launch, tmp_path / "a.csv", f"длина;вес\n{body}", "cp1251")
    reading = user.window.views.reading.reading
    assert (reading.separator.currentText(), reading.header_line.value()) == ("Semicolon", 1)
    assert user.choose(reading.encoding, "Cyrillic").session.dataset.columns == ("длина", "вес")
    (tmp_path / "a.csv").unlink()
    assert user.type_into(reading.header_line, "2").session.dataset.points.count == 59
    assert len(user.session.workspace.studies) == 2  # the example, and one reading of the file
    assert user.press("Ctrl+Z").session.dataset.columns == ("длина", "вес")


def test_missing_codes_are_shown_and_can_be_switched_off(launch, tmp_path):
    body = "".join(f"{x},{y if at % 9 else -999}\n" for at, (x, y) in enumerate(ROWS))
    user = opened(launch, tmp_path / "a.csv", f"x,y\n{body}")
    assert user.window.views.reading.codes.text() == "-999"
    assert user.session.dataset.points.bounds[0].min() > -99
    assert (
        user.type_into(user.window.views.reading.codes, "none")
        .session.dataset.points.bounds[0]
        .min()
        == -999
    )


def test_choosing_a_variable(launch, tmp_path, vowels):
    savemat(tmp_path / "vowels.mat", {"a": vowels[:70], "allvow": vowels})
    user = opened(launch, tmp_path / "vowels.mat")
    assert user.window.result().rows_used == 20_000
    assert user.choose(user.window.views.reading.reading.parts, "a").window.result().rows_used == 70


def test_a_file_that_cannot_be_read_offers_the_settings(launch, tmp_path):
    body = "".join(f"{x};{y}\n" for x, y in ROWS)
    (path := tmp_path / "a.csv").write_text(f"x;y\n{body}")
    user = launch(init="points")
    user.explorer.loader.open_path(path, ReadOptions(separator="|"))
    dialog = user.settle().click("Choose how to read it…").window.findChild(ReadingDialog)
    user.choose(dialog.settings.separator, "Semicolon")
    dialog.accept()
    assert user.settle().session.dataset.columns == ("x", "y")


def test_the_chosen_format_beats_the_suggested_suffix(launch, tmp_path):
    launch("iris").answer_dialogs_with(tmp_path / "a.json", "MATLAB (*.mat)").press(
        "Right", "Ctrl+M"
    )
    assert [path.name for path in tmp_path.glob("a.*")] == ["a.mat"]


def test_the_order_of_a_scale_is_shown_changed_and_kept(launch, tmp_path):
    steps = ["Never", "Sometimes", "Always"]
    body = "".join(f"{steps[at % 3]},{x},{y}\n" for at, (x, y) in enumerate(ROWS))
    user = opened(launch, tmp_path / "a.csv", f"q,x,y\n{body}")
    assert user.window.views.columns.steps.text() == "q: Never < Sometimes < Always"
    dialog = user.click("Order of words…").window.findChild(RatingDialog)
    user.click("Reverse").click("Down")
    QTest.mouseClick(dialog.buttons.buttons()[0], Qt.MouseButton.LeftButton)
    assert user.settle().window.views.columns.steps.text() == "q: Sometimes < Always < Never"
    user.answer_dialogs_with(path := tmp_path / "a.gmmw").trigger("save")
    again = launch(path).open("data")
    assert again.session.source.numbers(0)[:3].tolist() == [3, 1, 2]
    assert (
        "q" in again.click_cell(again.window.views.columns.table, 0, 2).session.dataset.categories
    )


def test_the_reading_settings_do_not_widen_the_window(launch):
    user = launch(ROOT / "data" / "penguins.csv").open("data")
    shown, unseen = user.window.findChild(ReadingPanel), ReadingPanel(user.explorer)
    unseen.setParent(user.window)
    assert unseen.minimumSizeHint().width() <= shown.minimumSizeHint().width()


def test_unfitted_words_with_few_values_are_listed_as_a_category(launch, tmp_path):
    rows = (f"{row % 7}.5,{row % 11}.25,{'ab'[row % 2]},{'uvw'[row % 3]}\n" for row in range(60))
    (path := tmp_path / "own.csv").write_text("height,width,kind,drink\n" + "".join(rows))
    table = launch(path).open("data").window.views.columns.table
    assert "a category" in [table.grid.cell(3, at).text for at in range(table.grid.columns)]
