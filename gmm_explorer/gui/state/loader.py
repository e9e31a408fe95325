"""Opening data. A load that fails or is cancelled leaves everything as it was."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...charts.style import Style
from ...engine.config import FitConfig
from ...engine.errors import InputError
from ...engine.progress import stage
from ...examples.data_sets import Example, is_bundled
from ...examples.scenes import Scene
from ...request import Request
from ...tables.readers.formats import read_clipboard, read_table
from ...tables.source import Source, select
from ...tables.table import AmbiguityError, ReadOptions, Table
from ..workers import Worker
from .display import Display
from .notices import Notice, Notices, Remedy
from .opening import Opening, possible_clusters, sharing_points
from .playback import Playback
from .preferences import Preferences
from .session import Session
from .shelf import Shelf, Work

_LONGEST_ACCOUNT = 320  # characters; the Data tab has the rest
_SCENE_SWITCHES = ("colouring", "boundaries", "density", "changed", "supervised", "equal_scale")


class Loader(QObject):
    settled = Signal()  # a load has ended, one way or another

    def __init__(
        self,
        parent: QObject,
        worker: Worker,
        session: Session,
        playback: Playback,
        display: Display,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        super().__init__(parent)
        self._worker, self._session, self._playback = worker, session, playback
        self._display, self._notices, self._preferences = display, notices, preferences
        self._scene: Scene | None = None
        self.shelf = Shelf(session, notices, self._show)
        worker.changed.connect(self._announce_end)
        self._welcome(session.source)

    def open_path(self, path: Path, options: ReadOptions | None = None) -> None:
        self._read(path.name, partial(read_table, path), options or ReadOptions())

    def paste(self, text: str) -> None:
        self._read("the clipboard", partial(read_clipboard, text), ReadOptions())

    def open_part(self, part: str) -> None:
        """Another sheet or variable of the same file."""
        if path := self._session.source.table.path:
            self.open_path(path, ReadOptions(part))

    def open_request(self, request: Request) -> None:
        def work() -> Opening:
            config = request.config()
            return Opening.of(request.source(config), config)

        self._worker.start(work, self.arrive, title=f"Opening {request.data}")

    def open_example(self, example: Example) -> None:
        config = self._fresh_settings(example.clusters)
        self._worker.start(
            lambda: Opening.of(example.source(), config),
            self.arrive,
            title=f"Opening {example.title}",
        )

    def open_scene(self, scene: Scene) -> None:
        """A scene on the data that is open joins its runs, so that they can be compared."""

        def work() -> Opening:
            table = scene.table()
            same = (table.name, table.path) == (old.table.name, old.table.path)
            source = select(old.table if same else table)
            return Opening.of(sharing_points(source, old) or source, scene.config)

        def arrive(opening: Opening) -> None:
            self.arrive(opening)
            self._stage(scene)
            self._notices.withdraw("data")
            self._notices.post("scene", Notice("info", scene.text))

        old = self._session.source
        self._worker.start(work, arrive, title="Opening the scene")

    def reselect(self, columns: Sequence[str], label_column: str) -> None:
        def work() -> Opening | Source:
            source = select(old.table, columns, label_column)
            clusters = possible_clusters(source.dataset, config.clusters or 1)
            return sharing_points(source, old) or Opening.of(
                source, replace(config, clusters=clusters)
            )

        def arrive(found: Opening | Source) -> None:
            if isinstance(found, Source):
                self._session.relabel(found)
            else:
                self.arrive(found)

        old, config = self._session.source, self._session.drawn_settings
        self._worker.start(work, arrive, title="Choosing the columns")

    def arrive(self, opening: Opening) -> None:
        session, source = self._session, opening.source
        if source.dataset.points is session.dataset.points:
            self._notices.withdraw("scene", "model")
            session.relabel(source)
            session.introduce(opening.entry)
            return
        self.shelf.put_away()
        self._show(Work(source, opening.entry, []))

    def _show(self, work: Work) -> None:
        self._worker.cancel()
        self._notices.withdraw("scene", "model")
        self._stage(None)
        self._session.open(work.source, work.entry, work.entries)
        self._welcome(work.source)

    def _fresh_settings(self, clusters: int | None) -> FitConfig:
        """What suited the last data, or came with a scene, would mislead on other data."""
        config = self._session.drawn_settings
        return replace(config, clusters=clusters, covariance="full", standardize=False)

    def _stage(self, scene: Scene | None) -> None:
        """Set a scene's switches, or take those of the last one back."""
        if scene or self._scene:
            plain = {switch: getattr(Style(), switch) for switch in _SCENE_SWITCHES}
            self._display.set(**plain | dict.fromkeys(scene.overlays if scene else (), True))
            self._playback.set_half_steps(bool(scene and scene.half_steps))
        self._scene = scene

    def _read(self, name: str, read: Callable[[ReadOptions], Table], options: ReadOptions) -> None:
        def work() -> Opening:
            with stage(0, 1):
                table = read(options)
            return Opening.of(select(table), config)

        def failed(error: InputError) -> None:
            if not isinstance(error, AmbiguityError):
                self._notices.refuse(error)
                return
            answers = tuple(
                Remedy(
                    title,
                    partial(self._read, name, read, replace(options, **{error.option: value})),
                )
                for title, value in error.answers.items()
            )
            self._notices.post("error", Notice("warning", error.question, answers))

        config = self._fresh_settings(None)
        self._worker.start(work, self.arrive, title=f"Opening {name}", failed=failed)

    def _welcome(self, source: Source) -> None:
        """Say what was left out. The examples come with their columns chosen."""
        dataset, table = source.dataset, source.table
        own = not is_bundled(table)
        if own and table.path:
            self._preferences.add_recent(table.path)
        text = " ".join([*dataset.warnings, *(dataset.notes if own else ())])
        if not text:
            self._notices.withdraw("data")
            return
        if len(text) > _LONGEST_ACCOUNT:
            text = text[:_LONGEST_ACCOUNT].rpartition(" ")[0] + " …"
        remedy = Remedy("Show data", partial(self._display.tab_wanted.emit, "data"))
        self._notices.post(
            "data", Notice("warning" if dataset.warnings else "info", text, (remedy,))
        )

    def _announce_end(self) -> None:
        if not self._worker.busy:
            self.settled.emit()
