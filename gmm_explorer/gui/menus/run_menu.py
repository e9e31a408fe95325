"""The Run menu."""

from collections.abc import Callable
from functools import partial

from ...core.wording import counted
from ...engine.fit.algorithms import ALGORITHMS
from ..state.batch_fits import TRIED_STARTS
from ..state.explorer import Explorer
from ..state.playback import SPEEDS
from .actions import Command, Menu


def run_menu(explorer: Explorer, rename: Callable[[], None]) -> Menu:
    session, playback, batch_fits = explorer.session, explorer.playback, explorer.batch_fits
    forward = partial(Command, enabled=lambda: playback.can_advance)
    backward = partial(Command, enabled=lambda: playback.can_go_back)

    def try_starts() -> None:
        explorer.display.open_tab("runs")
        batch_fits.try_starts()

    def next_algorithm() -> None:
        keys = list(ALGORITHMS)
        session.change(algorithm=keys[(keys.index(session.config.algorithm) + 1) % len(keys)])

    def is_other(algorithm: str) -> bool:
        return algorithm != session.run.algorithm.key and not session.entry.plan

    def next_speed(faster: bool) -> float | None:
        if faster:
            return min((speed for speed in SPEEDS if speed > playback.speed), default=None)
        return max((speed for speed in SPEEDS if speed < playback.speed), default=None)

    def speed(key: str, title: str, faster: bool) -> Command:
        return Command(
            key,
            title,
            lambda: playback.set_speed(next_speed(faster) or playback.speed),
            "How fast Run steps",
            enabled=partial(next_speed, faster),
        )

    handovers = [
        Command(
            f"continue_{key}",
            algorithm.title,
            partial(explorer.editor.continue_with, key),
            algorithm.summary,
            enabled=partial(is_other, key),
        )
        for key, algorithm in ALGORITHMS.items()
    ]
    again = Command(
        "next_algorithm", "Next al&gorithm, from the same start", next_algorithm, keys=("G",)
    )
    pace = [
        forward("step_5", "&5 steps", partial(playback.step, 5), keys=("5",)),
        forward("step_10", "1&0 steps", partial(playback.step, 10), keys=("0",)),
        Command(
            "half_steps",
            "&Half steps",
            lambda: playback.set_half_steps(not playback.half_steps),
            "Step alternates between M, which moves the model, and E, which recolours",
            ("H",),
            checked=lambda: playback.half_steps,
        ),
        None,
        speed("faster", "Run &faster", True),
        speed("slower", "Run &slower", False),
    ]
    upkeep = [
        Command("rename_run", "Ren&ame this run", rename, "Name the run on screen", short="Rename"),
        Command(
            "delete_run",
            "&Delete this run",
            explorer.editor.delete_run,
            "Delete the run on screen. Undo brings it back",
            short="Delete",
            enabled=lambda: session.study.runs[1:],
        ),
        Command(
            "forget_runs",
            "C&lear other runs",
            explorer.editor.delete_other_runs,
            "Keep only the run on screen",
            enabled=lambda: session.study.runs[1:],
        ),
    ]
    items: list[Command | Menu | None] = [
        forward("step", "&Step", playback.step, "One iteration", ("Right",), "step"),
        Command(
            "run",
            "&Run",
            playback.toggle,
            "Keep stepping, or pause",
            ("Space", "F5"),
            "run",
            enabled=lambda: playback.can_advance or playback.running,
            face=lambda: ("&Pause", "pause") if playback.running else ("&Run", "run"),
        ),
        forward(
            "converge",
            "To &convergence",
            playback.converge,
            "Go to the end at full speed",
            ("End", "Ctrl+Return"),
            "converge",
        ),
        backward("back", "&Back", playback.back, "One iteration back", ("Left",), "back"),
        backward(
            "reset",
            "Rese&t",
            partial(playback.seek, 0),
            "Back to the same start",
            ("Home", "Ctrl+R"),
            "reset",
        ),
        Menu("pace", "Pac&e", pace),
        None,
        Command(
            "new_start",
            "&New start",
            session.new_start,
            "Draw another random start",
            ("N",),
            "dice",
        ),
        Menu("continue", "Continue &with", [*handovers, None, again]),
        Command(
            "find",
            "F&ind clusters",
            session.find_clusters,
            "Choose the number of clusters and their shapes, and fit them",
            ("Ctrl+F",),
            "find",
            enabled=lambda: not session.building,
        ),
        Command(
            "best",
            "&Find clusters, keeping K",
            session.find_best,
            "Search for the best fit with this K, this algorithm and any shape that you chose",
            ("Ctrl+B",),
            face=lambda: (f"&Find {counted(session.snapshot.mixture.clusters, 'cluster')}", ""),
            enabled=lambda: not session.building,
        ),
        Command(
            "try_starts",
            f"Tr&y {TRIED_STARTS} starts",
            try_starts,
            "Run many random starts to the end, to see how many optima there are",
            ("Ctrl+T",),
            enabled=lambda: not batch_fits.busy and not session.entry.plan,
        ),
        Menu("this_run", "R&uns", upkeep, offered=lambda: session.study.runs[1:]),
    ]
    return Menu("running", "&Run", items)
