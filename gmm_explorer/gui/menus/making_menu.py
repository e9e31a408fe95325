"""The commands that make data by hand."""

from functools import partial

from ..state.explorer import Explorer
from .actions import Command, Menu

_SAMPLE_SIZES = (30, 100, 1000, 10_000)
_BRUSHES = {
    "spray": ("&Paint points", "Spray points", "P"),
    "erase": ("&Erase points", "Erase the points under the brush", "X"),
    "move": ("&Move points", "Drag the points under the brush", "V"),
}


def making_commands(explorer: Explorer) -> list[Command | Menu]:
    painter, display = explorer.painter, explorer.display

    def brush(key: str, title: str, tip: str, shortcut: str) -> Command:
        return Command(
            key,
            title,
            partial(display.take_tool, key),
            tip,
            (shortcut,),
            key,
            enabled=lambda: painter.on_canvas,
            checked=lambda: display.tool == key,
        )

    def sample(size: int) -> Command:
        return Command(
            f"sample_{size}",
            f"{size:,} points",
            partial(painter.draw_sample, size),
            "A new data set that knows its true classes and parameters",
            enabled=lambda: not display.style.bare,
        )

    return [
        Command("canvas", "Paint on an &empty canvas", painter.new_canvas),
        Command(
            "paint_copy",
            "Paint on a &copy of this data",
            painter.paint_on_copy,
            "The points as the scatter shows them. The data itself stays as it is",
        ),
        Menu(
            "brushes",
            "&Brush",
            [brush(key, *words) for key, words in _BRUSHES.items()],
            offered=lambda: painter.on_canvas,
        ),
        Menu("sample", "Draw a &sample from this model", list(map(sample, _SAMPLE_SIZES))),
    ]
