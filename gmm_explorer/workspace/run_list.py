"""The runs of a study as a table and as curves, which show the same figure for each."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from ..charts.base.drawing import Drawing
from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.runs.curves import (
    RunCurve,
    comparable,
    curve_values,
    plotted_objective,
    run_curves_drawing,
)
from ..charts.text.wording import number, percent
from ..core.wording import counted, listing
from ..engine.fit.grouping import grouped
from ..engine.optimise.degeneracy import degeneracies
from ..engine.results.metrics import compare
from ..findings.segments import are_several, segments_of
from .runs import RunEntry, optima
from .study import Study

_WORDS = ("Run", "Name", "Data", "Algorithm", "Start", "Optimum", "Criterion")
_FIGURES = ("Value", "Accuracy", "K", "Iterations", "Warnings")


def run_colour(entry: RunEntry, style: Style) -> str:
    return style.theme.cluster(entry.number - 1)


def plotted_runs(study: Study, style: Style) -> list[RunEntry]:
    shown = study.entry
    runs = [shown.run, *comparable(shown.run, study.rivals(shown), style)]
    return [entry for entry in study.runs if entry.run in runs and not entry.plan]


def runs_drawing(study: Study, style: Style) -> Drawing:
    curves = [
        RunCurve(e.title, curve_values(e.run, style), run_colour(e, style), e is study.entry)
        for e in plotted_runs(study, style)
    ]
    objective, left = plotted_objective(study.entry.run, style), len(study.runs) - len(curves)
    title = f"{objective.title} ({counted(left, 'run')} not shown)" if left else objective.title
    return run_curves_drawing(curves, title, objective.sign, style)


def accuracy_reached(entry: RunEntry, iteration: int | None = None) -> float | None:
    """Against the known classes, at the cost of a pass."""
    if not (classes := entry.source.dataset.few_classes) or entry.plan:
        return None
    run = entry.run
    mixture = run.working_mixture(run.iteration if iteration is None else iteration)
    classifier = grouped(run.problem.classifier(mixture), entry.naming)
    return compare(entry.points, classifier, classes).accuracy


def runs_grid(
    entries: Sequence[RunEntry], style: Style, accuracy: Callable[[RunEntry], float | None]
) -> Grid:
    ranks = optima(entries)
    idle = {
        "Data": len({entry.points for entry in entries}) == 1,
        # The plot of their curves names it.
        "Criterion": len({plotted_objective(entry.run, style).name for entry in entries}) == 1,
        "Accuracy": not any(entry.source.dataset.few_classes for entry in entries),
    }
    headings = [heading for heading in (*_WORDS, *_FIGURES) if not idle.get(heading)]
    cells = cache(lambda row: _cells(entries[row], ranks, style, accuracy(entries[row])))
    return Grid(
        len(entries),
        len(headings),
        headings.__getitem__,
        lambda row, at: cells(row)[headings[at]],
        headings.index("Value"),
        widths_key=(style.likelihood, *((e.name, e.number, e.number in ranks) for e in entries)),
        snug=True,
    )


def _cells(
    entry: RunEntry, ranks: Mapping[int, tuple[int, int]], style: Style, accuracy: float | None
) -> dict[str, Cell]:
    config, run, iteration = entry.config, entry.run, entry.run.iteration
    details = [run.algorithm.title]
    if config.covariance != "full" and entry.points.dimensions:
        details.append(run.problem.covariance_model.key)
    if config.standardize:
        details.append("z-scores")
    optimum = "not converged"
    if entry.number in ranks:
        rank, count = ranks[entry.number]
        optimum = f"no. {rank}, shared by {count}" if count > 1 else f"no. {rank}"
    objective = plotted_objective(run, style)
    own = objective is run.algorithm.objective
    value = run.history[iteration] if own else run.known_log_likelihood(iteration)
    faults = degeneracies(
        run.working_mixture(iteration), entry.points, run.ended_by_chance(iteration)
    )
    kinds = [fault.kind for fault in faults]
    dataset = entry.source.dataset
    data = f"{entry.points.count:,} × {listing([*dataset.scale_names, *dataset.categories], 2)}"
    start = f"{config.start_title}, seed {config.seed}" if config.random else config.start_title
    alone = not are_several(segments_of(run.start, entry.naming))  # scores the largest class
    cells = [
        Cell(str(entry.number), swatch=run_colour(entry, style)),
        Cell(entry.title, entry.title, editable=True),
        *(Cell(text, tip=text) for text in (data, ", ".join(details), start, optimum)),
        Cell(objective.name),
        Cell("…") if value is None or entry.plan else Cell(number(value, 7), repr(value)),
        Cell("") if accuracy is None or alone else Cell(percent(accuracy, 1), repr(accuracy)),
        Cell(str(config.clusters)),
        Cell(f"{iteration:,}", str(iteration)),
        Cell(", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds))),
    ]
    return dict(zip((*_WORDS, *_FIGURES), cells, strict=True))
