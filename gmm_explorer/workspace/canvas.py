"""The runs on painted data: on a copy of what the scatter shows, and after each stroke."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..charts.scatter.projection import Projection
from ..core.errors import InputError
from ..core.wording import counted, listing
from ..engine.fit import editing
from ..engine.kernels import loading
from ..engine.model.mixture import Mixture
from ..engine.run.config import FitConfig
from ..engine.run.run import build_run
from ..engine.select.plan import Plan
from ..tables.sketch import Sketch
from ..tables.source import Source, select
from .idle_runs import lacks_points, quickly_drawn
from .runs import RunEntry

MOST_COPIED = 20_000  # points, which leaves room to paint


def copy_of(source: Source, projection: Projection) -> Sketch:
    """Only the coordinates on screen: a brush could not say what the others should be."""
    points, axes = source.dataset.points, projection.axes
    rows, notes = points.copies, []
    if points.weights is not None:
        notes.append("Rows are repeated in proportion to their weights.")
    if points.gaps is not None:
        lacking = np.asarray(points.gaps[projection.matrix.any(axis=0)].any(axis=0))
        rows = rows[~lacking[rows]]
        if lacking.any():
            limits = "" if points.cells.limits is None else " or limits"
            notes.append(f"Rows with gaps{limits} are not copied.")
    if len(rows) > MOST_COPIED:
        notes.append(f"The copy has {MOST_COPIED:,} of the {len(rows):,} points, drawn at random.")
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_COPIED, replace=False))
    if projection.hides_columns:
        notes.append("The copy has only the two axes that were on screen.")
    whole = Sketch.of(source, rows)
    if min(axes) < 0:
        columns = tuple(name.partition(" (")[0] for name in projection.names)
        cells = np.array(projection.coordinates(points, rows))
    else:
        columns, cells = tuple(whole.columns[axis] for axis in axes), whole.cells[list(axes)]
    return replace(
        whole,
        name=f"{whole.name.removesuffix(' (painted)')} (painted)",
        columns=columns,
        cells=cells,
        transforms={name: how for name, how in whole.transforms.items() if name in columns},
        notes=tuple(notes),
    )


def repainted(old: RunEntry, change: Callable[[Sketch], Sketch]) -> Source:
    """The canvas after a stroke, which sees only the rows and columns that are fitted."""
    before, own = Sketch.of(old.source), old.own_source.spec
    table, fitted = old.source.table, {*before.columns, *[before.label] * bool(before.classes)}
    if unseen := [f"“{name}”" for name in table.names if name not in fitted]:
        raise InputError(
            f"A stroke would delete {listing(unseen)}, which the fit leaves out. "
            "Tick that on the Data page, or paint on a copy."
        )
    if skipped := old.source.dataset.rows_skipped:
        raise InputError(
            f"A stroke would delete the {counted(skipped, 'row')} that the fit leaves out. "
            "Put the rows back, or paint on a copy."
        )
    new = change(before).source()
    held = own.hold_labels and new.dataset.classes is not None
    spec = replace(new.spec, hold_labels=held, unrelated=own.unrelated)
    return new if spec == new.spec else select(new.table, spec)


def fresh_entry(source: Source, config: FitConfig) -> RunEntry:
    begin = RunEntry.begin if loading.ready() else RunEntry.awaiting
    return begin(source, Plan(config))


def going_on(old: RunEntry, mixture: Mixture, source: Source, title: str) -> RunEntry:
    """At iteration 0, from the model that was on screen, or from a new start if none was."""
    if old.plan:
        config = old.config if old.lacks_points else old.plan.config
        return fresh_entry(source, quickly_drawn(config))
    config = old.config.starting_at(mixture, title)
    if not lacks_points(source, config):
        config = config.starting_at(_revived(mixture, source, config), title)
    return replace(fresh_entry(source, config), naming=old.naming)


def _revived(mixture: Mixture, source: Source, config: FitConfig) -> Mixture:
    """A cluster whose points were erased has a prior of 0, and could never win new ones."""
    problem, rng = config.problem(source.dataset.points), np.random.default_rng(0)
    if problem.algorithm.concentration or not mixture.empty.any():  # there, they are meant to fade
        return mixture
    mixture = build_run(source.dataset, config).start  # the held classes may be others now
    for cluster in np.flatnonzero(mixture.empty).tolist():
        mixture = editing.reseeded(problem, mixture, cluster, rng)
    return mixture
