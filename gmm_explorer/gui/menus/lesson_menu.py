"""The Lesson menu."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...charts.text.wording import shortened
from ...workspace.recipes import LESSONS
from ..state.explorer import Explorer
from ..widgets.controls import literal
from .actions import Command, Menu
from .scenes_dialog import ScenesDialog


def lesson_menu(window: QWidget, explorer: Explorer) -> Menu:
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
        )

    items: list[Command | Menu | None] = [
        *(Command(key, title, partial(lesson.open, key)) for key, title in LESSONS.items()),
        None,
        Menu("scenes", "&Go to scene", fill=list_scenes, if_empty="No scenes yet"),
        turn("next_scene", "&Next scene", 1, ".", "later"),
        turn("last_scene", "&Previous scene", -1, ",", "earlier"),
        Command(
            "reveal",
            "Show the &answer",
            lambda: lesson.reveal(not lesson.revealed),
            keys=("R",),
            enabled=lambda: lesson.scene,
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
            enabled=lambda: lesson.scene,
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
            enabled=lambda: lesson.scenes,
        ),
        Command(
            "delete_scenes",
            "De&lete all scenes",
            lesson.delete_all,
            "Take them out of the workspace. The runs stay",
            enabled=lambda: lesson.scenes,
        ),
    ]
    return Menu("lesson", "&Lesson", items)
