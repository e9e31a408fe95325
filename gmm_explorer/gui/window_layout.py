"""Where the views stand: on each page, when one plot fills the window, and in a presentation."""

from propcache.api import cached_property
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from .panels.panel import Panel
from .panels.reply_bar import ReplyBar
from .panels.tab_bars import TabBars
from .state.explorer import Explorer
from .views import Views
from .widgets.card import Card
from .widgets.controls import column, row, splitter

_SIZE = (1360, 860)
_FRAME = 40  # for the title bar, whose height is unknown until the window shows
_SCATTER_SHARE, _CARD_HEAD = 0.5, 36  # of the window's height, on Fit; the pixels around the plot
_FIVE_ROWS = 140  # the lab's, even where the scatter must give way
_LEVELS_LINE = 14  # under the names of categories, in the headings
_ROOM_FOR_ALL = 820  # the height that holds a note, three plots and the parameters
_MOST_BELOW = 0.42  # of the page's height, elsewhere


class _Slot(QWidget):
    """Shows one view at a time. Those that are hidden have no say in its size."""

    def __init__(self) -> None:
        super().__init__()
        self.view: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)

    def hold(self, view: QWidget | None) -> None:
        if view is not self.view:
            if self.view:
                self.view.hide()
            self.view = view
            if view:
                if view.parent() is not self:
                    self._layout.addWidget(view)
                view.show()
        self.setHidden(not view)


class WindowLayout(QObject):
    def __init__(
        self,
        window: QMainWindow,
        explorer: Explorer,
        views: Views,
        *,
        sidebar: QWidget,
        messages: QWidget,
        timeline: QWidget,
    ) -> None:
        super().__init__(window)
        self._window, self._views, self._sidebar = window, views, sidebar
        self._display, self._preferences = explorer.display, explorer.preferences
        self._lesson, self._notices = explorer.lesson, explorer.notices
        self._session = explorer.session
        self._timeline, self._note, self._reply = timeline, _Slot(), _Slot()
        self._presenting, self._state = False, window.windowState()
        self._staged = self._folded = False
        self._arranged: object = None
        self._sized: object = None
        self._filling: Card | None = None
        self._shares: dict[str, float] = {}
        self._left, self._right, self._below = _Slot(), _Slot(), _Slot()
        for slot in (self._left, self._right):
            slot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            slot.setMinimumSize(220, 150)
        self._across = splitter(Qt.Orientation.Horizontal, self._left, self._right)
        self._across.splitterMoved.connect(self._note_share)
        self._page = splitter(Qt.Orientation.Vertical, self._across, self._below)
        self._page.setStretchFactor(0, 1)
        self._page.installEventFilter(self)
        self._whole, self.bars, centre = QWidget(), TabBars(self._display), QWidget()
        self._whole.setLayout(column())
        header = row(column(None, self.bars.pages, None, gap=0), (messages, 1), gap=10)
        self._header = QWidget()
        self._header.setLayout(header)
        tabs = row(self.bars.tabs, None)
        pages = column(
            self._header,
            column(self._note, self._reply, gap=2),
            tabs,
            (self._page, 1),
            (self._whole, 1),
            timeline,
            gap=4,
        )
        centre.setLayout(row(sidebar, (pages, 1)))
        centre.setContentsMargins(8, 4, 8, 0)
        window.setCentralWidget(centre)
        self.reset()
        window.restoreGeometry(self._preferences.geometry)
        self._display.restyled.connect(self._follow_mode)
        self._display.changed.connect(self._arrange)
        self._notices.changed.connect(self._place_note)

    @cached_property
    def reply_bar(self) -> ReplyBar:
        views = self._views
        return views.keep(ReplyBar(views.explorer, views.commands.by_key, self._take_keys_back))

    def _take_keys_back(self) -> None:
        (self._views.scatter if self._views.scatter.isVisible() else self._window).setFocus()

    def reset(self) -> None:
        room = self._window.screen().availableSize()
        if self._window.isVisible():
            self._display.set_presenting(False)
            self._window.showNormal()
        self._window.resize(min(_SIZE[0], room.width()), min(_SIZE[1], room.height() - _FRAME))
        self._shares, self._arranged, self._sized = {}, None, None
        self._arrange()

    def save(self) -> None:
        if not self._presenting:
            self._preferences.geometry = self._window.saveGeometry()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._size_below()
        return False

    def _arrange(self) -> None:
        display = self._display
        self.bars.refresh()
        self._place_note()
        left, right, below = self._views.places()
        if self._presenting and below is self._views.parameters:
            below = None
        state = display.tab, left, right, below, display.filled, self._presenting, self._views.share
        if (arranged := (*state, display.can_draw("collapse"))) == self._arranged:
            return
        self._arranged = arranged
        if self._filling:
            self._filling.move_to(None)
        self._page.setHidden(bool(display.filled))
        self._whole.setHidden(not display.filled)
        self._sidebar.setHidden(bool(display.filled) or self._presenting)
        if below and below.parent() is not self._below:
            below.refreshed.connect(self._size_below)
        for slot, view in ((self._left, left), (self._right, right), (self._below, below)):
            slot.hold(view)
        # Large formulas leave no room for two charts. The curve is the one that they explain.
        lecturing = self._presenting and display.tab == "fit" and below is not None
        if display.tab == "fit":
            self._views.choose_charts(lecturing)
        share = self._shares.get(display.tab, 0.5 if lecturing else self._views.share)
        self._across.setSizes([round(10_000 * share), round(10_000 * (1 - share))])
        self._size_below()
        self._filling = self._views.card(display.filled) if display.filled else None
        if self._filling:
            self._filling.move_to(self._whole.layout())

    def _place_note(self) -> None:
        """At a projector the note stands in for the pages' bar and the messages, for the room."""
        staged = self._lesson.scene is not None
        if staged != self._staged:
            self._staged = staged
            self._make_room_for_note()
        self._note.hold(self._views.scene_bar if staged else None)
        asks = self._lesson.scene and self._lesson.scene.takes_reply and not self._presenting
        self._reply.hold(self.reply_bar if asks else None)
        self._header.setHidden(staged and self._presenting)
        if self._header.isHidden() and (error := self._notices.posted.get("error")):
            self._notices.said.emit(error.text)

    def _make_room_for_note(self) -> None:
        """In a low window the parameters fold away for a lesson, and come back after it."""
        fold = self._views.parameters.fold
        if self._staged and fold.isChecked() and self._window.height() < _ROOM_FOR_ALL:
            self._folded = True
            fold.setChecked(False)
        elif self._folded:
            self._folded = False
            fold.setChecked(True)

    def _size_below(self) -> None:
        """As tall as it wants to be, while the plots keep their room. A drag of the handle holds
        until one of these changes."""
        if not isinstance(below := self._below.view, Panel):
            return
        room = self._page.height() - self._page.handleWidth()
        most = _MOST_BELOW * room
        if self._display.tab == "fit":
            most = room - _SCATTER_SHARE * self._window.height() - _CARD_HEAD
            most = max(most, _FIVE_ROWS + _LEVELS_LINE * bool(self._session.dataset.categories))
        least = max(below.minimumSizeHint().height(), below.minimumHeight())
        height = round(max(least, min(below.wanted_height, most)))
        if (below, height, room) != self._sized:
            self._sized = below, height, room
            self._page.setSizes([room - height, height])

    def _note_share(self) -> None:
        left, right = self._across.sizes()
        self._shares[self._display.tab] = left / (left + right)

    def _follow_mode(self) -> None:
        presenting = self._display.presenting
        if presenting == self._presenting:
            return
        if presenting:
            self.save()
            self._state = self._window.windowState()
        self._presenting = presenting
        self._window.menuBar().setVisible(not presenting)
        self._timeline.setVisible(not presenting)
        self._arrange()
        self._window.setWindowState(Qt.WindowState.WindowFullScreen if presenting else self._state)
