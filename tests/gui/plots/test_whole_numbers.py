"""Part of a number reads as another number, so it is shown whole or not at all."""

import re

import numpy as np
import pytest
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter

from gmm_explorer.charts.base.marks import Text
from gmm_explorer.charts.base.placing import LETTER_WIDTH
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import UNIT_SQUARE, Viewport
from gmm_explorer.charts.runs.attribution import attribution_chart, make_bars
from gmm_explorer.charts.text.wording import shortened
from gmm_explorer.gui.plots.painting import MarkPainter
from gmm_explorer.gui.widgets.controls import elided
from tests.findings.fits import fitted

TEXT = "1+12 size −1,234.5 of 98.7% and 1.5e−12"


def numbers(text):
    return set(re.findall(r"[−\d][−\d,.e%]*", text))


def test_a_shortened_text_has_no_new_number(qapp):
    metrics = QFontMetrics(QFont())
    texts = [shortened(TEXT, most) for most in range(4, 44)]
    texts += [elided(metrics, TEXT, w, middle) for w in range(400) for middle in (False, True)]
    assert set().union(*map(numbers, texts)) == numbers(TEXT)
    assert {TEXT, "1+12 size …"} <= set(texts)


@pytest.mark.parametrize("upright", [False, True])
def test_a_number_at_the_edge_of_a_plot_is_drawn_whole_or_not_at_all(qapp, upright):
    def ink(place, side=100):
        image = QImage(300, 300, QImage.Format.Format_Grayscale8)
        image.fill(255)
        with QPainter(image) as painter:
            painter.translate(100, 100)
            mark = Text(np.array(place), "12,345", "#000000", upright=upright)
            MarkPainter(painter, Viewport(UNIT_SQUARE, side, side), Style()).paint([mark])
        return np.argwhere(np.array(image.constBits()).reshape(300, 300) < 128) - 100

    for place in ((0, 0), (1, 1), (0.5, 1), (1, 0.5), (0.02, 0.98)):
        inside = ink(place)
        assert len(inside) > 20
        assert -1 <= inside.min() <= inside.max() <= 102  # a comma hangs below the line
    assert not len(ink((0.5, 0.5), side=20))
    assert not len(ink((1.6, 0.5)))


@pytest.mark.parametrize(
    ("height", "text"), [(200, "cluster 2: 13"), (90, "no. 2: 13"), (50, "13"), (25, None)]
)
def test_the_attribution_chart_gives_up_words_before_digits(height, text):
    rows = np.random.default_rng(0).normal(size=2013) + np.repeat([0, 50], [2000, 13])
    outcome = fitted(rows, 2, noise="off")[1]
    snapshot = outcome.snapshot()
    bars = make_bars(outcome.run, snapshot, Style(), 400)
    marks = attribution_chart(snapshot, Style(), bars, Viewport(UNIT_SQUARE, 400, height)).marks
    upright = [mark.text for mark in marks if isinstance(mark, Text) and mark.upright]
    assert upright == ([text] if text else [])
    assert all(len(each) * LETTER_WIDTH < height for each in upright)


def test_the_edge_of_a_table_cuts_no_number(launch, monkeypatch):
    user = launch(np.random.default_rng(0).normal(size=(40, 8)), 2).open("rows")
    table, drawn = user.window.views.rows.table, []

    class Recording(QPainter):
        def drawText(self, x, y, width, height, side, text):
            drawn.append((x, width, text))

    monkeypatch.setattr("gmm_explorer.gui.widgets.grid_view.QPainter", Recording)
    bar = table.horizontalScrollBar()
    for place in (0, bar.maximum() // 2, bar.maximum()):
        bar.setValue(place)
        table.grab()
    assert any(text == "…" for *_, text in drawn)
    for x, width, text in drawn:
        if numbers(text):
            assert 0 <= x <= x + width <= table.viewport().width()
            assert table.fontMetrics().horizontalAdvance(text) <= width + 1
