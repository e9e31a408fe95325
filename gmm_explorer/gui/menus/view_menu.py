"""The View menu."""

from collections.abc import Callable
from functools import partial

from ...charts.style import COLOURINGS
from ..panels.tabs import TITLES
from ..plots.curve import CurvePlot
from ..plots.scatter import ScatterPlot
from ..state.explorer import Explorer
from .actions import Command, Menu

_ZOOM_STEP = 1.4
_THEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


def view_menu(
    explorer: Explorer, scatter: ScatterPlot, curve: CurvePlot, reset_layout: Callable[[], None]
) -> Menu:
    display = explorer.display

    def switch(
        name: str, title: str, key: str = "", enabled: Callable[[], object] | None = None
    ) -> Command:
        def is_on() -> bool:
            return bool(getattr(display.style, name))

        def flip() -> None:
            display.set(**{name: not is_on()})

        return Command(name, title, flip, keys=(key,) * bool(key), enabled=enabled, checked=is_on)

    def colouring(key: str, title: str) -> Command:
        return Command(
            f"colour_{key}",
            title,
            partial(display.set, colouring=key),
            enabled=labelled if key == "class" else None,
            checked=lambda: display.style.colouring == key,
        )

    def theme(key: str, title: str) -> Command:
        choose = partial(display.choose_theme, key)
        return Command(
            f"theme_{key}", title, choose, checked=lambda: explorer.preferences.theme == key
        )

    def tab(number: int, key: str) -> Command:
        enabled = labelled if key == "classes" else None
        show = partial(display.open_tab, key)
        return Command(f"tab_{key}", TITLES[key], show, keys=(f"Ctrl+{number}",), enabled=enabled)

    def labelled() -> bool:
        return explorer.analyses.classes is not None

    def planar() -> bool:
        return not display.projection.flat

    def fit() -> None:
        scatter.fit_to_data()
        curve.fit_to_data()

    def dismiss() -> None:
        """One thing at a time, the most pressing first."""
        if explorer.job:
            explorer.cancel_job()
        elif display.style.selected is not None:
            display.select(None)
        elif display.presenting:
            display.set_presenting(False)
        else:
            explorer.notices.withdraw(*explorer.notices.posted)

    overlays = [
        switch("boundaries", "Decision &boundaries", "B"),
        switch("density", "&Density contours", "D", planar),
        switch("changed", "Points that &just changed cluster", "J", planar),
        switch(
            "supervised",
            "&Supervised ellipses",
            "S",
            lambda: labelled() and display.tab != "classes",
        ),
        switch("trails", "&Trails of the means", "T", planar),
        switch("equal_scale", "&Equal scale on both axes", "E", planar),
        None,
        Menu(
            "colouring",
            "&Colour by",
            [colouring(*item) for item in COLOURINGS.items()],
            exclusive=True,
        ),
    ]
    return Menu(
        "view",
        "&View",
        [
            Command("fit", "&Fit to data", fit, "Fit to data", ("F", "Ctrl+0"), "fit"),
            Command("zoom_in", "Zoom &in", partial(scatter.zoom, 1 / _ZOOM_STEP), keys=("+", "=")),
            Command("zoom_out", "Zoom &out", partial(scatter.zoom, _ZOOM_STEP), keys=("-",)),
            Menu("overlays", "O&verlays", overlays, "layers"),
            None,
            switch("likelihood", "Plot the mixture &log-likelihood", "L"),
            switch("other_runs", "Plot other &runs", "O"),
            None,
            Menu("tabs", "T&ab", [tab(*item) for item in enumerate(TITLES, 1)]),
            Menu("theme", "&Theme", [theme(*item) for item in _THEMES.items()], exclusive=True),
            Command(
                "present",
                "&Presentation mode",
                lambda: display.set_presenting(not display.presenting),
                "Large text, and only the plots and the transport",
                ("F11",),
                "close",
                "Leave",
                checked=lambda: display.presenting,
            ),
            Command("reset_layout", "Reset the layo&ut", reset_layout),
            Command("dismiss", "Cancel, deselect or &dismiss", dismiss, keys=("Esc",)),
        ],
    )
