"""The Run menu."""

from functools import partial

from ...engine.algorithms import ALGORITHMS
from ..state.explorer import Explorer
from ..state.survey import TRIED_STARTS
from .actions import Command, Menu


def run_menu(explorer: Explorer) -> Menu:
    session, transport, survey = explorer.session, explorer.transport, explorer.survey
    forward = partial(Command, enabled=lambda: transport.can_advance)
    backward = partial(Command, enabled=lambda: transport.can_go_back)

    def try_starts() -> None:
        explorer.display.tab_wanted.emit("runs")
        survey.try_starts()

    def is_other(algorithm: str) -> bool:
        return algorithm != session.run.algorithm.key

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
    return Menu(
        "running",
        "&Run",
        [
            forward("step", "&Step", transport.step, "One iteration", ("Right", "PgDown"), "step"),
            forward("step_5", "&5 steps", partial(transport.step, 5), keys=("5",)),
            forward("step_10", "1&0 steps", partial(transport.step, 10), keys=("0",)),
            Command(
                "run",
                "&Run",
                transport.toggle,
                "Keep stepping, or pause",
                ("Space", "F5"),
                "run",
                enabled=lambda: transport.can_advance or transport.running,
                face=lambda: ("&Pause", "pause") if transport.running else ("&Run", "run"),
            ),
            forward(
                "converge",
                "To &convergence",
                transport.converge,
                "Go to the end at full speed",
                ("End", "Ctrl+Return"),
                "converge",
            ),
            backward(
                "back", "&Back", transport.back, "One iteration back", ("Left", "PgUp"), "back"
            ),
            backward(
                "reset",
                "R&eset",
                partial(transport.seek, 0),
                "Back to the same start",
                ("Home", "Ctrl+R"),
                "reset",
            ),
            Command(
                "half_steps",
                "&Half steps",
                lambda: transport.set_half_steps(not transport.half_steps),
                "Step alternates between M, which moves the model, and E, which recolours",
                ("H",),
                checked=lambda: transport.half_steps,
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
            Menu("continue", "Continue &with", handovers),
            Command(
                "best",
                "&Find best fit",
                lambda: session.change(init="best", clusters=session.snapshot.mixture.clusters),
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
                enabled=lambda: not survey.busy,
            ),
            Command(
                "forget_runs",
                "C&lear other runs",
                session.forget_other_runs,
                "Keep only the run on screen",
                enabled=lambda: len(session.entries) > 1,
            ),
        ],
    )
