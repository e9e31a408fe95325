"""The View menu."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...charts.base.style import COLOURINGS
from ..plots.curve import CurvePlot
from ..plots.scatter import ScatterPlot
from ..state.explorer import Explorer
from ..state.tabs import PAGES, PLOTS, TABS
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

    def page(number: int, key: str) -> Command:
        return Command(
            f"page_{key}", PAGES[key], partial(display.open_page, key), keys=(f"Ctrl+{number}",)
        )

    def next_tab(by: int) -> None:
        tabs = list(filter(display.offers, TABS))
        display.open_tab(tabs[(tabs.index(display.tab) + by) % len(tabs)])

    def fill_next() -> None:
        plots = [key for key in PLOTS if PLOTS[key][1] == display.tab and key != "pairs"]
        plots = list(filter(display.can_draw, plots))
        turn = ["", *dict.fromkeys([display.hero, *(key for key in plots if key != "scatter")])]
        turn = turn[:-1] if turn[-1] == "rival" and not display.rival else turn
        display.fill(
            turn[(turn.index(display.filled) + 1) % len(turn)] if display.filled in turn else ""
        )

    def labelled() -> bool:
        return explorer.session.dataset.few_classes is not None

    def many_columns() -> bool:
        return len(explorer.session.dataset.columns) > 2

    def planar() -> bool:
        return not display.projection.flat

    def numeric() -> bool:
        return not display.projection.levels

    def fit() -> None:
        scatter.fit_to_data()
        curve.fit_to_data()

    def dismiss() -> None:
        """One thing at a time, the most pressing first."""
        if explorer.job:
            explorer.cancel_job()
        elif display.tool:
            display.take_tool("")
        elif explorer.picking.title:
            explorer.picking.clear()
        elif display.filled:
            display.fill("")
        elif display.presenting:
            display.set_presenting(False)
        else:
            explorer.notices.withdraw(*explorer.notices.posted)

    overlays = [
        switch("ellipses", "E&llipses, or K-means' cells", "I"),
        switch("inner_ellipses", "&Inner ellipses, at 1σ", "", planar),
        switch(
            "directions", "Di&rections of the columns", "", lambda: display.projection.directions
        ),
        switch("boundaries", "Decision &boundaries", "B", numeric),
        switch("density", "&Density contours", "D", lambda: planar() and numeric()),
        switch("changed", "Points that &just changed cluster", "J", planar),
        switch(
            "supervised",
            "&Supervised ellipses",
            "S",
            lambda: labelled() and display.tab != "classes",
        ),
        switch(
            "trails",
            "&Trails of the means",
            "T",
            lambda: planar() and display.tab in ("fit", "side"),
        ),
        switch("equal_scale", "&Equal scale on both axes", "E", planar),
        None,
        Menu(
            "colouring",
            "&Colour by",
            [colouring(*item) for item in COLOURINGS.items()],
            exclusive=True,
        ),
    ]
    curves = [
        switch("likelihood", "Plot the mixture &log-likelihood", "L"),
        switch("other_runs", "Plot other &runs", "O"),
    ]
    zooms = [
        Command("fit", "&Fit to data", fit, "Undo the zoom", ("F", "Ctrl+0"), "fit"),
        Command("zoom_in", "Zoom &in", partial(scatter.zoom, 1 / _ZOOM_STEP), keys=("+", "=")),
        Command("zoom_out", "Zoom &out", partial(scatter.zoom, _ZOOM_STEP), keys=("-",)),
        Command("fill", "Fill the &window with each plot in turn", fill_next, keys=("W",)),
    ]
    planes = [
        replace(
            switch("pairs", "&Matrix of pairs", "M", many_columns),
            icon="pairs",
            tip="All pairs of the most telling columns",
        ),
        Command(
            "turn",
            "&Turn to the clusters",
            explorer.editor.turn_to_the_clusters,
            "Look from where the clusters on screen lie farthest apart",
            enabled=lambda: many_columns() and not display.style.bare,
        ),
    ]
    pages = [
        *(page(*item) for item in enumerate(PAGES, 1)),
        None,
        Command("next_tab", "&Next tab", partial(next_tab, 1), keys=("]", "Ctrl+PgDown")),
        Command("last_tab", "&Previous tab", partial(next_tab, -1), keys=("[", "Ctrl+PgUp")),
        Command("dismiss", "Cancel, deselect or &dismiss", dismiss, keys=("Esc",)),
    ]
    looks = [
        *(theme(*item) for item in _THEMES.items()),
        None,
        Command("reset_layout", "Reset the la&yout", reset_layout),
    ]
    items: list[Command | Menu | None] = [
        Menu("overlays", "&Overlays", overlays),
        Menu("curves", "&Curve", curves),
        Menu("planes", "Co&lumns", planes, offered=many_columns),
        Menu("zoom", "&Zoom", zooms),
        None,
        Menu("pages", "Pa&ge", pages),
        Menu("appearance", "&Appearance", looks, exclusive=True),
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
    ]
    return Menu("view", "&View", items)
