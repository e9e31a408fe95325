"""The answers of Find clusters as small pictures, and how separate the clusters on screen are."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from ...charts.base.themes import LIGHT, Theme
from ...charts.scatter.ties import spread_out
from ...charts.text.answers import SEPARATIONS, answer_title
from ...core.arrays import Floats, Integers
from ...engine.fit.algorithms import SOFT_EM
from ...engine.results.result import has_quick_answers
from ...engine.select.plan import run_of
from ...workspace.comparison import Comparison
from ..state.explorer import Explorer
from ..widgets.controls import Caption, column, describe, label, row
from ..widgets.style_sheet import SMALL_SIZE
from ..workers import Memo

_DOTS, _MOST_ANSWERS = 400, 3
_HEIGHT, _TITLE, _MARGIN = 78, 18, 6
_WIDEST = 112


class AnswerPicture(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.k, self.current, self._theme = 0, False, LIGHT
        self._spots: Floats = np.empty((0, 2))
        self._labels: Integers = np.empty(0, int)
        self.setFixedHeight(_HEIGHT)
        self.setMaximumWidth(_WIDEST)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        describe(self, "Answer")

    def show_dots(self, spots: Floats, labels: Integers, theme: Theme) -> None:
        """`spots` lie in the unit square."""
        self._spots, self._labels, self._theme = spots, labels, theme
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self._theme, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        area = box.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_TITLE - 2)
        lit = self.current or self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.accent if lit else theme.border), 1 + self.current))
            painter.setBrush(QColor(theme.paper))
            painter.drawRoundedRect(box, 6, 6)
            places = self._spots * (area.width(), -area.height()) + area.bottomLeft().toTuple()
            for k in np.unique(self._labels).tolist():
                pen = QPen(QColor(theme.cluster(k) if k < self.k else theme.axis), 2.2)
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                painter.drawPoints([QPointF(x, y) for x, y in places[self._labels == k].tolist()])
            font = painter.font()
            font.setPixelSize(SMALL_SIZE - 1)
            painter.setFont(font)
            painter.setPen(QColor(theme.text if self.current else theme.muted))
            box.setTop(box.bottom() - _TITLE - 1)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.accessibleName())


class Answers(QWidget):
    """Each part shows only where it has something to say."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._session, self._display = explorer.session, explorer.display
        self._analyses = explorer.analyses
        self._labels: Memo[tuple[Comparison, Integers, list[Integers]]] = Memo(
            explorer.new_worker(), self._refresh
        )
        self._shown: object = None
        self.separation = Caption("muted")
        self.pictures = [AnswerPicture() for _ in range(_MOST_ANSWERS)]
        pictures = row(*((picture, 100) for picture in self.pictures), None, gap=4)
        self._heading = label("Answers", "heading")
        self._heading.setIndent(0)
        self.setLayout(column(self._heading, pictures, self.separation, gap=3))
        for picture in self.pictures:
            picture.clicked.connect(partial(self._choose, picture))
        self._display.changed.connect(self._refresh)
        self._analyses.ready.connect(self._refresh)
        self._refresh()

    def _choose(self, picture: AnswerPicture, _checked: bool = False) -> None:
        if not picture.current:
            self._session.show_answer(picture.k, None if self._session.snapshot.iteration else 0)

    def _refresh(self) -> None:
        entry, found = self._session.entry, self._session.study.answers
        clusters, separation = entry.run.start.clusters, self._analyses.separation(entry)
        self.separation.setText(SEPARATIONS.get(separation, "") if clusters > 1 else "")
        made = self._labels.get(found, partial(_labelled, found)) if found else None
        made = made if made and made[0] is found else None
        # With a scale undone, say, the fit on screen is none of those in the pictures.
        own = entry.found.selection.scope.leaves if entry.found and entry.is_answer else None
        current = clusters if found and own == found.selection.scope.leaves else 0
        projection, theme = self._display.projection, self._display.theme
        if (shown := (made and found, current, projection, theme)) == self._shown:
            return
        self._shown = shown
        ks = found.selection.answers if found and made and found.selection.answers[1:] else ()
        self._heading.setVisible(bool(ks))
        for at, picture in enumerate(self.pictures):
            picture.setVisible(at < len(ks))
        if not made:
            return
        spots = _in_unit_square(projection.spots(entry.points, made[1]))
        for picture, k, labels in zip(self.pictures, ks, made[2], strict=False):
            picture.k, picture.current = k, k == current
            tip = "The answer of Find clusters" if k == ks[0] else "Another way to divide the rows"
            describe(picture, answer_title(k, sliced=ks[0] == 1), tip)
            picture.show_dots(spots, labels, theme)


def _labelled(found: Comparison) -> tuple[Comparison, Integers, list[Integers]]:
    """Some rows, with their clusters under each answer."""
    dataset, selection = found.source.dataset, found.selection
    rows = dataset.points.spread_rows(_DOTS)
    config, labels = replace(found.config, algorithm=SOFT_EM.key, init="best"), []
    for k in selection.answers:
        score, fit = selection.with_k(k)
        if has_quick_answers(dataset):  # the selection has only the way to an alternative
            run = run_of(dataset, config, selection, score).run
            points, judge = run.problem.points.part(rows), run.problem.classifier(run.start)
        else:
            plain = dataset.untreated
            sample = replace(plain, points=plain.points.take(rows), own_units=None)
            points = sample.treated(selection.treatments[k]).points
            judge = SOFT_EM.classifier(fit, np.ones(points.dimensions))
        labels.append(judge.labels(points))
    return found, rows, labels


def _in_unit_square(spots: Floats) -> Floats:
    """One column is piled up like a histogram. A far row is drawn at the edge."""
    if spots.shape[1] > 1:
        spots = np.column_stack([spread_out(axis, at) for at, axis in enumerate(spots.T)])
    low, high = np.quantile(spots, [0.005, 0.995], axis=0)
    spots = ((spots - low) / np.where(high > low, high - low, 1)).clip(0, 1)
    if spots.shape[1] == 1:
        bins = (spots[:, 0] * 24).round()
        heights = np.tril(bins[:, None] == bins).sum(axis=1)
        spots = np.column_stack([bins / 24, heights / heights.max()])
    return spots
