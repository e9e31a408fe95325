"""The Run menu."""

from collections.abc import Callable
from functools import partial

from ...engine.fit.algorithms import ALGORITHMS
from ..state.batch_fits import TRIED_STARTS
from ..state.explorer import Explorer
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
    items: list[Command | Menu | None] = [
        forward("step", "&Step", playback.step, "One iteration", ("Right",), "step"),
        forward("step_5", "&5 steps", partial(playback.step, 5), keys=("5",)),
        forward("step_10", "1&0 steps", partial(playback.step, 10), keys=("0",)),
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
            "R&eset",
            partial(playback.seek, 0),
            "Back to the same start",
            ("Home", "Ctrl+R"),
            "reset",
        ),
        Command(
            "half_steps",
            "&Half steps",
            lambda: playback.set_half_steps(not playback.half_steps),
            "Step alternates between M, which moves the model, and E, which recolours",
            ("H",),
            checked=lambda: playback.half_steps,
        ),
        None,
        Command(
            "new_start",
            "&New start",
            session.new_start,
            "Draw another random start",
            ("N",),
            "dice",
        ),
        Command("next_algorithm", "Next al&gorithm", next_algorithm, "From the same start", ("G",)),
        Menu("continue", "Continue &with", handovers),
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
            "&Find best fit",
            session.find_best,
            "Find best fit: search for the best optimum of this model",
            ("Ctrl+B",),
            "best",
            "Find best",
            enabled=lambda: not session.building,
        ),
        Command(
            "try_starts",
            f"&Try {TRIED_STARTS} starts",
            try_starts,
            "Run many random starts to the end, to see how many optima there are",
            ("Ctrl+T",),
            enabled=lambda: not batch_fits.busy and not session.entry.plan,
        ),
        None,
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
    return Menu("running", "&Run", items)
