import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Text
from gmm_explorer.workspace.archive import open_workspace
from tests.gui.user import LEFT, texts
from tests.support import apart, content

SHORT = [[1.45, 41], [3.2, 41], [3.2, 75], [1.45, 75]]


@pytest.fixture
def user(launch):
    return launch("old_faithful", algorithm="em").press("End")


def picked(user):
    return np.flatnonzero(user.explorer.display.view.picked.mask).tolist()


def listed(user):
    table = user.session.source.table
    places = texts(user.window.views.rows.table)[table.line_word.capitalize()]
    return [int(place.replace(",", "")) - table.lines[0] for place in places]


def sort_by(user, column):
    header = user.window.views.rows.table.horizontalHeader()
    QTest.mouseClick(
        header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 15, 8)
    )
    return user.settle()


def test_rows_have_what_the_export_has_and_sort_and_filter(user, tmp_path, faithful):
    user.answer_dialogs_with(tmp_path / "rows.csv").trigger("export_assignments").open("rows")
    rows, exported = user.window.views.rows, pd.read_csv(tmp_path / "rows.csv")
    shown = texts(rows.table)
    assert shown["Cluster"] == exported.cluster.astype(str).tolist()
    certainty = exported.filter(like="responsibility").max(axis=1)
    assert shown["Certainty"] == [f"{each:.1%}" for each in certainty]
    assert [float(text.rstrip(" !")) for text in shown["Distance"]] == pytest.approx(
        exported.distance, abs=0.006
    )
    assert listed(sort_by(user, 5)) == np.argsort(faithful[:, 1], stable=True).tolist()
    assert listed(sort_by(user, 5)) == np.argsort(-faithful[:, 1], stable=True).tolist()
    user.type_into(rows.filter, "Waiting >= 60 and certainty < 99.9%")
    assert (
        sorted(listed(user))
        == np.flatnonzero((faithful[:, 1] >= 60) & (certainty < 0.999)).tolist()
    )
    assert (
        "no column “wait”" in user.type_into(rows.filter, "wait > 3").window.views.rows.count.text()
    )


def test_words_are_found_and_sorted(launch):
    user = launch("penguins").open("rows")
    rows = user.window.views.rows
    assert set(texts(user.type_into(rows.filter, "torg").window.views.rows.table)["island"]) == {
        "Torgersen"
    }
    assert len(listed(user.type_into(rows.filter, "species != gentoo"))) == 344 - 124
    species = texts(sort_by(sort_by(user, 4), 4).window.views.rows.table)["species"]
    assert species == sorted(species, reverse=True)


def test_the_lasso_the_chart_and_the_table_pick_the_same_points(user, faithful):
    short = np.flatnonzero((faithful[:, 0] < 3.2) & (faithful[:, 1] < 75)).tolist()
    assert picked(user.lasso(SHORT)) == short
    assert user.window.status.chosen.text() == f"{len(short)} rows"
    assert listed(user.open("rows")) == short
    user.click_cell(user.window.views.rows.table, 2, 0)
    assert picked(user.press("Shift+Down")) == short[2:4]
    assert listed(user) == short  # the list does not shrink under the pointer
    assert np.allclose(user.window.scatter.picture.ringed, faithful[short[2:4]])
    chart, labels = user.open("fit").window.attribution, user.window.result().labels
    edge = np.mean(labels == 0)
    QTest.mousePress(chart.viewport(), LEFT, pos=user.spot([edge, 0.5], chart))
    QTest.mouseMove(chart.viewport(), end := user.spot([1.02, 0.5], chart))
    QTest.mouseRelease(chart.viewport(), LEFT, pos=end)
    assert len(set(picked(user.settle())) ^ set(np.flatnonzero(labels == 1))) <= 1
    assert not user.press("Esc").explorer.display.view.picked


def test_excluding_refits_equals_the_option_saves_and_undoes(user, tmp_path):
    before = user.window.result()
    user.lasso([[3.7, 86.5], [5.2, 86.5], [5.2, 98], [3.7, 98]])
    rows = [row + 1 for row in picked(user)]
    after = user.click("Exclude").window.result()
    expected = gx.fit("old_faithful", 2, exclude_rows=rows)
    assert after.rows_used == expected.rows_used == 272 - len(rows) < 272
    assert after.log_likelihood == pytest.approx(expected.log_likelihood, abs=1e-3)
    assert (after.labels[np.subtract(rows, 1)] == -1).all()
    user.lasso(SHORT).window.save(tmp_path / "a.gmmw")
    assert content(open_workspace(tmp_path / "a.gmmw")) == content(user.window.workspace)
    assert user.trigger("put_back").window.result().rows_used == 272
    assert user.press("Ctrl+Z", "Ctrl+Z").window.result().history == before.history


def test_a_cluster_is_copied_exported_fitted_alone_or_excluded(launch, tmp_path):
    rows = np.vstack([apart(200, 2, 2), apart(150, 2, 1) + 500])
    user = launch(rows, 2, algorithm="em", init="kmeans").press("End")
    near = int(user.mixture.means[:, 0].argmin())
    user.press(*"C" * (near + 1)).click("Copy")
    assert len(QApplication.clipboard().text().splitlines()) == 201
    user.answer_dialogs_with(tmp_path / "part.csv").click("Export…")
    assert np.allclose(pd.read_csv(tmp_path / "part.csv").iloc[:, :2], rows[:200])
    alone = user.click("Fit alone").window.result()
    assert (alone.rows_used, len(alone.priors)) == (200, 2)
    rest = user.press("Ctrl+Z").click("Exclude").window.result()
    assert (rest.rows_used, len(rest.priors)) == (150, 1)


def test_excluding_everything_is_refused(user):
    user.open("rows").window.views.rows.table.setFocus()
    assert "exclude every row" in user.press("Ctrl+A").click("Exclude").messages
    assert user.window.result().rows_used == 272


@pytest.mark.parametrize("algorithm", ["em", "viterbi", "kmeans"])
def test_the_charts_numbers_are_its_widths_and_the_exported_counts(launch, algorithm):
    user = launch(algorithm=algorithm).press("5")
    counts, chart = np.bincount(user.window.result().labels), user.window.attribution
    written = [text for text in user.marks(Text, chart) if not text.bold]
    assert [text.text.split()[-1] for text in written] == [f"{count:,}" for count in counts]
    middles = (np.cumsum(counts) - counts / 2) / counts.sum()
    assert [text.place[0] for text in written] == pytest.approx(middles, abs=0.012)


def test_ctrl_adds_to_the_selection(user):
    first = picked(user.lasso(SHORT))
    held = Qt.KeyboardModifier.ControlModifier
    user.press("A").lasso([[3.7, 86.5], [5.2, 86.5], [5.2, 98], [3.7, 98]], held)
    assert set(first) < set(picked(user))


def test_rows_come_back_with_a_column_that_was_constant_without_them(launch):
    rows = np.column_stack([apart(100, 2, 2), np.append(np.zeros(50), np.arange(50))])
    user = launch(rows, 2, algorithm="em").press("End")
    user.explorer.display.pick_points(np.arange(100) < 50)
    assert len(user.click("Fit alone").window.result().columns) == 2
    assert len(user.trigger("put_back").window.result().columns) == 3
