"""At 1280 × 720, what Find clusters says and draws is there in full."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from gmm_explorer.charts.base.marks import Line
from gmm_explorer.charts.text.answers import treatments
from gmm_explorer.engine.data.dataset import Treatment
from gmm_explorer.engine.data.transforms import Transform
from gmm_explorer.gui.state.notices import Notice, Remedy
from tests.gui.user import texts
from tests.support import ROOT


def written(folder, rows):
    pd.DataFrame(rows).rename(columns="abcdef".__getitem__).to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


def with_typos(folder, count):
    """One group with gaps, and wild values from line 13 on."""
    rows = np.random.default_rng(0).normal(size=(200, 3)) @ np.triu(np.ones((3, 3)))
    rows[11 : 11 + count, 0], rows[20:30, 2] = [40, -60, 90, -120][:count], np.nan
    return written(folder, rows)


@pytest.mark.parametrize("typos", [1, 4])
def test_a_verdict_with_three_links_is_shown_whole(launch, tmp_path, typos):
    bar = launch(with_typos(tmp_path, typos)).press("End").window.messages
    verdict = next(label for label in bar.findChildren(QLabel) if label.isVisible())
    assert verdict.text() == verdict.accessibleName()
    assert verdict.text().startswith("One group and noise")
    assert bar.more.text() == "1 more"


def test_in_a_narrow_window_links_give_way_whole_and_come_back(launch, tmp_path):
    user = launch(with_typos(tmp_path, 1)).press("End")
    bar, size = user.window.messages, user.window.size()

    def links():
        buttons = user.settle().window.messages.findChildren(QAbstractButton)
        return [each for each in buttons if each.isVisible() and each.text()]

    before = [each.text() for each in links()]
    user.window.resize(1000, 680)
    assert all(each.width() >= each.sizeHint().width() for each in links())
    assert bar.more.isVisible()
    user.window.resize(size)
    assert [each.text() for each in links()] == before
    user.window.resize(1000, 680)
    assert user.settle().click("Show the noise").explorer.display.tab == "rows"


def test_the_noise_is_listed_under_the_number_that_names_it(launch, tmp_path):
    user = launch(with_typos(tmp_path, 1)).press("End")
    assert "Noise takes 1 row: line 13." in user.messages
    rows = user.click("Show the noise").window.views.rows
    assert texts(rows.table)["Line"] == ["13"]
    user.choose(rows.kind, "All rows").type_into(rows.filter, "line = 13")
    assert texts(rows.table)["Cluster"] == ["Noise"]


def test_the_remark_beside_the_models_is_shown_whole(launch, tmp_path):
    logs = np.random.default_rng(0).normal(size=(300, 2))
    logs[::2] += 4
    panel = launch(written(tmp_path, np.exp(logs))).open("choose_k").window.views.choose_k
    remarks = panel.remarks
    assert remarks.fontMetrics().horizontalAdvance(remarks.text()) > remarks.width()
    assert 0 < remarks.heightForWidth(remarks.width()) <= remarks.height()
    assert panel.table.viewport().height() >= 4 * panel.table.rowHeight(0)


def with_a_narrow_group(folder, width):
    rng = np.random.default_rng(0)
    return written(folder, np.r_[rng.normal(0, 4, 200), rng.normal(20.3, width, 100)])


def highest_curve(user):
    return max(np.max(line.points[:, 1]) for line in user.marks(Line))


def test_a_density_stays_below_the_top_of_its_plot(launch, tmp_path):
    user = launch(with_a_narrow_group(tmp_path, 0.15), 2, init="kmeans++")
    for key in ("Right", "Left", "End"):
        assert highest_curve(user.press(key)) < user.window.scatter.area().bounds[3]
    assert highest_curve(user) == pytest.approx(1 / 3 / 0.15 / np.sqrt(2 * np.pi), rel=0.15)


def test_a_spike_that_would_flatten_the_bars_is_said_to_be_cut(launch, tmp_path):
    user = launch(with_a_narrow_group(tmp_path, 0.005), 2, init="kmeans++").press("End")
    assert highest_curve(user) > 10 * user.window.scatter.area().bounds[3]
    assert "A peak runs past the top" in user.window.scatter.caption.text()


def test_one_row_among_very_many_is_not_rounded_away(launch, tmp_path):
    rows = np.random.default_rng(0).normal(size=(30_000, 2))
    rows[5, 0] = 900
    user = launch(written(tmp_path, rows))
    assert texts(user.window.parameters.table)["Prior"][1].endswith("e−05")
    assert "e−05" in repr(user.window.result())
    views = user.open("profiles").window.views
    assert texts(views.cluster_list.table)["Share"] == [">99.9%", "<0.1%"]
    user.open("trust").click("Run the bootstrap")
    assert texts(views.trust.tables[-1])["Noise"][0].startswith("0.00003 (")


def test_a_swatch_stays_beside_its_figure_in_a_column_half_out_of_view(launch):
    user = launch("iris", algorithm="em", init="kmeans").press("End").open("profiles")
    table = user.window.views.profiles.tables[-1]
    table.setColumnWidth(1, table.viewport().width() - table.columnWidth(0) + 30)
    image, ink = table.viewport().grab().toImage(), table.grid.cell(0, 1).swatch.lower()
    inked = [x for x in range(image.width()) if image.pixelColor(x, 10).name() == ink]
    figure = table.fontMetrics().horizontalAdvance(table.grid.cell(0, 1).text)
    assert inked
    assert max(inked) < image.width() - figure


def test_the_sheet_has_a_long_account_of_the_data_to_its_end(launch, tmp_path):
    rng = np.random.default_rng(0)
    names = [f"{what} at the first visit to the clinic" for what in "ABCDEF"]
    frame = pd.DataFrame(rng.normal(size=(90, 6)), columns=names).mask(rng.random((90, 6)) < 0.05)
    frame.assign(site="Oslo").to_csv(tmp_path / "t.csv", index=False)
    user = launch(tmp_path / "t.csv")
    assert all(note in user.messages for note in user.session.dataset.notes)
    for words in user.window.messages.sheet.findChildren(QLabel):
        assert words.heightForWidth(words.width()) <= words.height()


def test_a_word_that_is_cut_in_the_status_bar_is_whole_in_its_tip(launch, tmp_path):
    name = "the penguins of the Palmer archipelago, second attempt"
    user = launch("iris").press("End").answer_dialogs_with(tmp_path / name).press("Ctrl+S")
    word = user.window.status.word
    assert "…" in word.text()
    assert name in word.toolTip()


def test_all_that_find_clusters_chose_is_told_beside_its_three_links(launch):
    user = launch(ROOT / "data" / "iris.csv")
    names = tuple(f"answer to question {at}" for at in "abcdefghijklmn")
    taken = Treatment(dict.fromkeys(names[:2], Transform("log")), True, names[2:])
    text, brief, ways = treatments(Treatment(), taken)
    remedies = tuple(Remedy(way, lambda: None) for way in ways.values())
    user.explorer.notices.post("treatment", Notice("info", text, remedies, brief))
    bar = user.settle().window.messages
    shown = bar.findChildren(QLabel) + bar.findChildren(QAbstractButton)
    shown = {each.text() for each in shown if each.isVisible()}
    assert {"2 columns rescaled, 12 set aside, some as intervals.", *ways.values()} <= shown
    assert len(ways) == 3
    assert all(name in user.messages for name in names)


def test_a_heading_on_a_shifted_scale_keeps_its_columns_name(launch):
    frame = pd.DataFrame({"sessions_per_week_z": np.random.default_rng(0).lognormal(size=99) - 2})
    user = launch(frame, 2, transform={"sessions_per_week_z": "asinh:0.006495:-2.55576"})
    assert "Mean shifted asinh(sessions_per_week_z)" in texts(user.window.parameters.table)
