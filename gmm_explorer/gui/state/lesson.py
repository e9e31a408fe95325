"""Going through the workspace's scenes, and making them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from ...core.wording import counted
from ...workspace.recipes import scenes_of
from ...workspace.scene import Scene
from ...workspace.workspace import Workspace
from ..workers import Worker
from .display import Display
from .notices import Notice, Notices, Remedy
from .playback import Playback
from .session import Session
from .tuner import Tuner

_INVITATION = "New here? The lab leads through five starts and five questions. Or just press Step."


class Lesson(QObject):
    changed = Signal()  # the answer is shown or hidden

    def __init__(
        self,
        parent: QObject,
        worker: Worker,
        session: Session,
        display: Display,
        playback: Playback,
        tuner: Tuner,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._worker, self._session, self._display = worker, session, display
        self._playback, self._tuner, self._notices = playback, tuner, notices
        self.revealed = False
        self._watched: tuple[int | None, bool] = session.workspace.scene, self._ended
        session.changed.connect(self._follow)
        session.opened.connect(self._offer_the_start)
        self._offer_the_start()
        if session.workspace.placeholder:
            remedy = Remedy("Start the lab", partial(self.open, "lab"))
            notices.post("lab", Notice("info", _INVITATION, (remedy,)))

    @property
    def scenes(self) -> tuple[Scene, ...]:
        return self._session.workspace.scenes

    @property
    def index(self) -> int | None:
        return self._session.workspace.scene

    @property
    def scene(self) -> Scene | None:
        return None if self.index is None else self.scenes[self.index]

    def open(self, bundled: str) -> None:
        """Scenes of the user's own stay, after those of the lesson."""

        def arrive(scenes: tuple[Scene, ...]) -> None:
            if own := self._own_scenes:
                self._notices.confirm("Your own scenes follow the lesson's")
            self._stage(
                replace(self._session.workspace, scenes=scenes + own), 0, "opening the lesson"
            )

        work = partial(scenes_of, bundled, self._session.workspace)
        self._worker.start(work, arrive, title="Preparing the lesson")

    def go_to(self, index: int) -> None:
        self._stage(self._session.workspace, index, "the change of scene")

    def neighbour(self, by: int) -> int | None:
        index = (0 if by > 0 else -1) if self.index is None else self.index + by
        return index if 0 <= index < len(self.scenes) else None

    def turn(self, by: int) -> None:
        if (index := self.neighbour(by)) is not None:
            self.go_to(index)

    def go_on(self) -> None:
        """For a presenter's one button: play to the next stop, or shrink ε; then answer; then
        the next scene. A press on the way to a stop goes there at once."""
        playback, scene = self._playback, self.scene
        if not scene:
            playback.step()
            return
        epsilon = self._session.run.algorithm.variance
        first = scene.study.entry.run.algorithm.variance
        if playback.can_advance:
            stop = min((stop for stop in scene.stops if stop > playback.moment), default=None)
            if not playback.running:
                playback.play_to(stop)
            elif stop:
                playback.seek(stop)
            else:
                playback.converge()
        elif epsilon and first and epsilon > first / 50:
            self._tuner.tune(float(f"{epsilon / 5:.1g}"))
        elif scene.answer and not self.revealed:
            self.reveal(True)
        else:
            self.turn(1)

    def go_back(self) -> None:
        """To the stop before, to the scene's start, and then to the scene before."""
        playback, scene = self._playback, self.scene
        if not scene:
            playback.back()
            return
        staged = scene.study.entry.snapshot
        start = staged.iteration - (not staged.attributed) / 2
        if earlier := [stop for stop in (start, *scene.stops) if start <= stop < playback.moment]:
            playback.seek(max(earlier))
        else:
            self.turn(-1)

    def set_stops(self, at: int, stops: tuple[float, ...], batch: object) -> None:
        self._replace("the scene's stops", at, replace(self.scenes[at], stops=stops), batch)

    def delete_all(self) -> None:
        self._rewrite("deleting the scenes", (), None)

    def reveal(self, shown: bool) -> None:
        self.revealed = shown
        self.changed.emit()

    def leave(self) -> None:
        self._playback.pause()
        self._session.amend(self._session.workspace.unstaged())
        self._playback.end_stray_half()

    def add(self) -> int:
        """The present state, after the scene on stage. Gives its place."""
        old = self.scenes if self.scene or self._own_scenes else ()  # or a new lesson begins
        at = len(old) if self.index is None else self.index + 1
        scene = replace(self._present(), title=f"Scene {len(old) + 1}")
        self._rewrite("adding the scene", (*old[:at], scene, *old[at:]), at)
        return at

    def retake(self, at: int) -> None:
        now = self._present()
        new = replace(self.scenes[at], study=now.study, tab=now.tab, filled=now.filled)
        self._replace("the scene's new state", at, new)

    def reword(self, at: int, texts: tuple[str, str, str], batch: object) -> None:
        title, question, answer = (" ".join(text.split()) for text in texts)
        scene = replace(self.scenes[at], title=title, question=question, answer=answer)
        self._replace("the scene's note", at, scene, batch)

    def move(self, at: int, to: int) -> None:
        order = list(range(len(self.scenes)))
        order.insert(to, order.pop(at))
        staged = None if self.index is None else order.index(self.index)
        self._rewrite("moving the scene", tuple(self.scenes[old] for old in order), staged)

    def remove(self, at: int) -> None:
        staged = None if self.index in (None, at) else (self.index or 0) - ((self.index or 0) > at)
        self._rewrite("removing the scene", self.scenes[:at] + self.scenes[at + 1 :], staged)

    @property
    def _own_scenes(self) -> tuple[Scene, ...]:
        return tuple(scene for scene in self.scenes if not scene.bundled)

    def _offer_the_start(self) -> None:
        self._notices.withdraw("lesson")
        if self.scenes and self.index != 0:
            text = f"This file is a lesson of {counted(len(self.scenes), 'scene')}."
            remedy = Remedy("Start at scene 1", partial(self.go_to, 0))
            self._notices.post("lesson", Notice("info", text, (remedy,)))

    def _present(self) -> Scene:
        display = self._display
        self._playback.pause()
        return Scene.of(self._session.study, display.tab, display.filled, display.page == "compare")

    def _replace(self, title: str, at: int, scene: Scene, batch: object = None) -> None:
        self._rewrite(title, (*self.scenes[:at], scene, *self.scenes[at + 1 :]), self.index, batch)

    def _rewrite(
        self, title: str, scenes: tuple[Scene, ...], staged: int | None, batch: object = None
    ) -> None:
        """Any change makes the whole lesson the user's own, so that no other takes its place."""
        scenes = tuple(replace(scene, bundled=False) for scene in scenes)
        workspace = self._session.workspace
        workspace = workspace.unstaged() if staged is None else workspace.keeping_own_view()
        workspace = replace(workspace, scenes=scenes, scene=staged, placeholder=False)
        self._session.commit(title, workspace, batch)
        self._playback.end_stray_half()

    def _stage(self, workspace: Workspace, index: int, title: str) -> None:
        self._session.prepare_to_travel()
        self._display.take_tool(self._display.tool)
        self._session.commit(title, workspace.staging(index))
        self._session.resume()
        self.reveal(False)

    @property
    def _ended(self) -> bool:
        snapshot = self._session.snapshot
        return bool(snapshot.stop_reason) and not self._playback.can_advance

    def _follow(self) -> None:
        """The answer comes out when a run that the scene left unfinished reaches its end."""
        (index, ended), self._watched = self._watched, (self.index, self._ended)
        if not self._session.workspace.placeholder or self._session.study.runs[1:]:
            self._notices.withdraw("lab")
        if index != self.index:
            self._notices.withdraw("lesson")
            self.reveal(False)
        elif (
            self.scene
            and self._ended
            and not ended
            and self.scene.is_about(self._session.entry)
            and not self.scene.study.entry.snapshot.stop_reason
        ):
            self.reveal(True)
