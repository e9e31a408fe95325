"""The messages, each with its remedies. They have two lines of their own, so nothing moves."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QSizePolicy, QWidget

from ..state.explorer import Explorer
from ..state.notices import Notice, Topic
from ..widgets.controls import column, frame, label, link, plain_tip, row, small_button
from ..widgets.icons import icon

_HEIGHT, _LEAST_WORDS = 42, 180  # pixels
_URGENCY = ("error", "warning", "info")


class _Words(QLabel):
    """As much of a text as there is room for."""

    def __init__(self, text: str, brief: str) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._brief = brief or text
        self.setObjectName("message")
        self.setAccessibleName(text)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def cut(self) -> bool:
        return self.text() != self.accessibleName()

    def resizeEvent(self, event: QResizeEvent) -> None:
        whole, metrics = self.accessibleName(), self.fontMetrics()
        room, words = QRect(0, 0, self.width() - 2, 0), self._brief[:1000].split(" ")
        starts = (" ".join(words[:count]) + " …" for count in range(len(words) - 1, 0, -1))
        texts = (whole, self._brief, *starts)
        height = max(self.height(), metrics.height())
        fitting = (
            t
            for t in texts
            if metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, t).height() <= height
        )
        self.setText(next(fitting, whole))
        self.setToolTip(plain_tip(whole if self.cut else ""))


def _is_cut(message: QFrame) -> bool:
    hidden = (button.isHidden() for button in message.findChildren(QAbstractButton))
    return any(words.cut for words in message.findChildren(_Words)) or any(hidden)


def _make_room(message: QFrame) -> None:
    """The last links give way to the words, rather than all be clipped. The sheet has them."""
    (words,), layout = message.findChildren(_Words), message.layout()
    links = [button for button in message.findChildren(QAbstractButton) if button.text()]
    wanted = min(_LEAST_WORDS, words.fontMetrics().horizontalAdvance(words.accessibleName()))
    assert layout
    for count in reversed(range(len(links) + 1)):
        for at, each in enumerate(links):
            each.setVisible(at < count)
        layout.activate()
        if words.width() >= wanted:
            break


class MessageBar(QWidget):
    """What does not fit is in a sheet that unfolds over the plots. An error unfolds by itself."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__(accessibleName="Messages")
        self._notices, self._display = explorer.notices, explorer.display
        self._rows: list[QFrame] = []
        self._error: Notice | None = None
        self.sheet: QFrame | None = None
        self._layout = column(gap=2)
        self.more = link("More", "Show the messages in full", self.unfold)
        self.setLayout(row((self._layout, 1), self.more, gap=0))
        self._notices.changed.connect(self._refresh)
        self._display.restyled.connect(self._refresh)
        explorer.session.changed.connect(self._fold)  # the user has gone on
        self._refresh()

    def unfold(self) -> None:
        self._fold()
        rows = column(*(self._row(*posted, whole=True) for posted in self._posted), gap=3)
        less = column(link("Less", "Fold the messages away", self._fold), None)
        self.sheet = sheet = frame("card", row((rows, 1), less, margin=4))
        sheet.setParent(self.window())
        sheet.ensurePolished()
        corner = self.mapTo(self.window(), QPoint(0, 0))
        height = min(sheet.heightForWidth(self.width()), self.window().height() - corner.y())
        sheet.setGeometry(corner.x(), corner.y(), self.width(), max(height, self.height()))
        sheet.show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer_more()
        if self.sheet:
            self.unfold()

    @property
    def _posted(self) -> list[tuple[Topic, Notice]]:
        posted = self._notices.posted.items()
        return sorted(
            posted,
            key=lambda item: (
                item[0] not in ("error", "engine"),
                _URGENCY.index(item[1].level),
                item[0] != "found",
                item[0] != "treatment",
                item[0] == "data",
            ),
        )

    def _fold(self) -> None:
        if self.sheet:
            self.sheet.hide()
            self.sheet.deleteLater()
            self.sheet = None

    def _refresh(self) -> None:
        self.setFixedHeight(round(_HEIGHT * self._display.style.zoom))
        for old in self._rows:
            old.hide()
            old.deleteLater()
        error, before = self._notices.posted.get("error"), self._error
        self._rows = [
            self._row(*posted, whole=False) for posted in self._posted[: 1 if error else 2]
        ]
        for new in self._rows:
            self._layout.addWidget(new)
        self._error, unfolded = error, self.sheet and error is before
        self._fold()
        if self._offer_more() and (unfolded or (error and error is not before and self._cut)):
            self.unfold()

    @property
    def _cut(self) -> bool:
        return any(map(_is_cut, self._rows))

    def _offer_more(self) -> bool:
        """What was found takes both lines, rather than be cut short above a lesser message."""
        wanted = self._show_rows(len(self._rows))
        if self._rows[1:] and self._posted[0][0] == "found" and _is_cut(self._rows[0]):
            return self._show_rows(1)
        return wanted

    def _show_rows(self, count: int) -> bool:
        for at, shown in enumerate(self._rows):
            shown.setVisible(at < count)
        hidden = len(self._notices.posted) - count
        self.more.setText(f"{hidden} more" if hidden else "More")
        self._show_more(bool(hidden))
        self._show_more(wanted := bool(hidden) or self._cut)
        return wanted

    def _show_more(self, visible: bool) -> None:
        self.more.setVisible(visible)
        if layout := self.layout():
            layout.activate()
        for message in self._rows:
            if message.isVisible():
                _make_room(message)

    def _row(self, topic: Topic, notice: Notice, whole: bool) -> QFrame:
        text = label(notice.text, wrap=True) if whole else _Words(notice.text, notice.brief)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumWidth(100)  # a long path must not widen the window
        close = small_button("Dismiss", "Dismiss this message")
        close.setIcon(icon("close", "#7f8a9b"))
        close.setMaximumHeight(20)
        close.clicked.connect(partial(self._dismiss, topic))
        remedies = [link(remedy.title, "", remedy.apply) for remedy in notice.remedies]
        layout = row((text, 1), *remedies, close, gap=2)
        layout.setContentsMargins(8, 4 * whole, 2, 4 * whole)
        made = frame(notice.level, layout)
        if not whole:
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        return made

    def _dismiss(self, topic: Topic, _checked: bool = False) -> None:
        self._notices.withdraw(topic)
