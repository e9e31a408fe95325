"""The fit table as a grid and a DataFrame, with the words that say what its rows are of."""

import math
from typing import Any
from weakref import WeakKeyDictionary

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.text.answers import SPIKE, spikes
from ..charts.text.wording import percent
from ..core.wording import counted, listing
from ..engine.fit.algorithms import SOFT_EM
from ..engine.optimise.degeneracy import explained
from ..engine.results.fit_table import FitTable
from .cells import NO_VALUE, exact, nats

_CRITERIA = {"aic": "AIC", "bic": "BIC", "sabic": "SABIC", "caic": "CAIC", "icl": "ICL"}
_HEADINGS = {
    "k": "K",
    "log_likelihood": "Log-lik.",
    "free_parameters": "Parameters",
    **_CRITERIA,
    "entropy": "Entropy",
    "smallest_share": "Smallest",
}
_spiked: WeakKeyDictionary[FitTable, dict[int, str]] = WeakKeyDictionary()


def _headings(table: FitTable) -> dict[str, str]:
    return _HEADINGS | ({"blrt_p": "BLRT p"} if table.draws else {})


def spiked_rows(table: FitTable) -> dict[int, str]:
    """For each K whose fit is valid but has a spike, what it lies on."""
    if table in _spiked:
        return _spiked[table]
    outcome, points, found = table.outcome, table.problem.points, {}
    for k in (row.score.k for row in table.rows if not row.score.degenerate):
        fit = outcome.run.mixture_at(outcome.iteration) if k == table.own_k else table.best_fits[k]
        if faults := spikes(fit, points):
            found[k] = explained(faults[0], fit, points, outcome.dataset.scale_names)
    return _spiked.setdefault(table, found)


def fit_frame(table: FitTable) -> Any:
    import pandas as pd

    first, *others = _headings(table)
    frame = pd.DataFrame([row.figures for row in table.rows])
    frame = frame[[first, "covariance", *others, "degenerate"]]
    frame.attrs["notes"] = fit_notes(table)
    return frame


def fit_grid(table: FitTable, style: Style) -> Grid:
    """The lowest value of each criterion is shaded."""
    keys, headings = zip(*_headings(table).items(), strict=True)
    sound = [row.figures for row in table.rows if not row.score.degenerate]
    lowest = {key: min((row[key] for row in sound), default=None) for key in _CRITERIA}
    spiked = spiked_rows(table)

    def cell(at: int, column: int) -> Cell:
        row, key = table.rows[at], keys[column]
        value = row.figures[key]
        if key == "k":
            mark = " (this fit)" * (value == table.own_k) + " (degenerate)" * row.score.degenerate
            spike = spiked.get(row.score.k, "")
            mark += " (spike)" * bool(spike)
            return Cell(f"{value}{mark}", str(value), tip=row.score.reason or spike)
        if math.isnan(value) or (key == "entropy" and row.score.k == 1):
            return NO_VALUE
        if key in ("entropy", "blrt_p"):
            return Cell(f"{value:.{4 if 0 < value < 0.001 else 3}f}", exact(value))
        if key == "smallest_share":
            return Cell(percent(value, 1), exact(value))
        text = f"{value:,}" if key == "free_parameters" else nats(value)
        return Cell(text, exact(value), fill=style.theme.info if value == lowest.get(key) else None)

    return Grid(len(table.rows), len(keys), headings.__getitem__, cell, widths_key=table, snug=True)


def fit_notes(table: FitTable) -> list[str]:
    """The first names the model."""
    outcome, points, model = table.outcome, table.problem.points, table.problem.covariance_model
    dataset, own = outcome.dataset, outcome.run.mixture_at(outcome.iteration)
    parts = {
        "a noise component": own.noise,
        "held labels": points.cells.classes,
        "weighted rows": points.weights is not None,
        "rounded values as intervals": dataset.rounding_steps,
        f"transformed {listing(dataset.transforms, 3)}": dataset.transforms,
        f"{listing(dataset.unrelated_columns, 3)} set aside": dataset.unrelated_columns,
    }
    kind = f"the covariance model {model.title}" if points.dimensions else "latent classes"
    extras = "; ".join(words for words, found in parts.items() if found)
    notes = [f"Soft-EM fits of {kind}{extras and f', with {extras}'}."]
    if outcome.run.algorithm.key != SOFT_EM.key:
        notes.append(f"No row is this {outcome.run.algorithm.title} fit.")
    elif not outcome.run.converged_at(outcome.iteration):
        notes.append("No row is this fit, which has not converged.")
    if (groups := len(outcome.naming.segments(own.clusters))) < own.clusters:
        notes.append(
            f"K counts components: this fit joins {own.clusters} into {counted(groups, 'cluster')}."
        )
    if model.shrunk and points.dimensions:
        notes.append("Shrunk fits do not maximise the likelihood, and count effective parameters.")
    if spiked := spiked_rows(table):
        notes.append(f"With K = {listing(spiked)}, the fit {SPIKE}.")
    if table.better is not None:
        sharper = len(spikes(table.best_fits[own.clusters], points)) > len(spikes(own, points))
        notes.append(
            f"{'Another' if sharper else 'A better'} fit with K = {table.own_k} has the "
            f"log-likelihood {nats(table.better)}"
            + (", and is the one tested." if table.draws else ".")
            + (" It has a spike too." if spiked else f" It {SPIKE}.") * sharper
        )
    if table.draws:
        notes.append(f"BLRT p tests K against K − 1, from {table.draws:,} draws.")
    return notes
