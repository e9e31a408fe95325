"""The Lesson menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...charts.text.wording import shortened
from ...workspace.recipes import LESSONS
from ..state.explorer import Explorer
from ..widgets.controls import literal
from .actions import Command, Menu
from .file_dialogs import FileDialogs
from .scenes_dialog import ScenesDialog


def lesson_menu(window: QWidget, explorer: Explorer, files: FileDialogs) -> Menu:
    lesson, playback = explorer.lesson, explorer.playback

    def list_scenes(menu: QMenu) -> None:
        for at, scene in enumerate(lesson.scenes):
            action = menu.addAction(
                literal(f"{at + 1}. {shortened(scene.title, 60)}"), partial(lesson.go_to, at)
            )
            action.setCheckable(True)
            action.setChecked(at == lesson.index)

    def edit(at: int) -> None:
        ScenesDialog(window, explorer, at).open()

    def hand_in() -> None:
        from .lesson_exports import HandInDialog

        HandInDialog(window, explorer, files).open()

    def hand_out() -> None:
        from .lesson_exports import HandOutDialog

        HandOutDialog(window, explorer, files).open()

    def has_scenes() -> bool:
        return bool(lesson.scenes)

    def staged() -> bool:
        return lesson.scene is not None

    def turn(key: str, title: str, by: int, keys: str, icon: str) -> Command:
        enabled = lambda: lesson.neighbour(by) is not None  # noqa: E731
        return Command(
            key,
            title,
            partial(lesson.turn, by),
            title.replace("&", ""),
            (keys,),
            icon,
            enabled=enabled,
            offered=has_scenes,
        )

    items: list[Command | Menu | None] = [
        *(Command(key, title, partial(lesson.open, key)) for key, title in LESSONS.items()),
        None,
        Menu("scenes", "&Go to scene", fill=list_scenes, offered=has_scenes),
        turn("next_scene", "&Next scene", 1, ".", "later"),
        turn("last_scene", "&Previous scene", -1, ",", "earlier"),
        Command(
            "reveal",
            "Show the &answer",
            lambda: lesson.reveal(not lesson.revealed),
            keys=("R",),
            enabled=lambda: lesson.scene and lesson.scene.answer,
            offered=staged,
        ),
        Command(
            "go_on",
            "Step, then answer, then next scene",
            lesson.go_on,
            keys=("PgDown",),
            enabled=lambda: playback.can_advance or lesson.scene,
        ),
        Command(
            "go_back",
            "Back, then previous scene",
            lesson.go_back,
            keys=("PgUp",),
            enabled=lambda: playback.can_go_back or lesson.scene,
        ),
        Command(
            "leave_lesson",
            "&Close the lesson",
            lesson.leave,
            "Close the lesson. Its scenes stay in the Lesson menu",
            icon="close",
            offered=staged,
        ),
        Command(
            "hand_in",
            "Hand &in…",
            hand_in,
            "One web page with your name, your answers and the runs that you made",
            enabled=lambda: explorer.exporter.free,
            offered=lambda: (
                explorer.session.workspace.replies
                or any(scene.takes_reply for scene in lesson.scenes)
            ),
        ),
        None,
        Command(
            "add_scene",
            "A&dd this state as a scene…",
            lambda: edit(lesson.add()),
            "The data, the run and the view as they are now",
            enabled=lambda: not (explorer.session.building or explorer.session.entry.plan),
        ),
        Command(
            "edit_scenes",
            "&Edit the scenes…",
            lambda: edit(lesson.index or 0),
            offered=has_scenes,
        ),
        Command(
            "hand_out",
            "Hand &out the lesson…",
            hand_out,
            "A file with the scenes and the data that they use, and nothing else",
            enabled=lambda: explorer.exporter.free,
            offered=has_scenes,
        ),
        Command(
            "delete_scenes",
            "De&lete all scenes",
            lesson.delete_all,
            "Take them out of the workspace. The runs stay",
            offered=has_scenes,
        ),
    ]
    return Menu("lesson", "&Lesson", items)
