"""The two tables that a paper on profiles or classes prints."""

from collections.abc import Iterator

from ...engine.fit.algorithms import SOFT_EM
from ...engine.results.fit_table import fit_table
from ...findings.classification import Classification, classification_grid
from ...findings.fit_indices import fit_grid, fit_notes
from .blocks import Block, Table
from .subject import Subject

_QUICK_WORK = 300_000  # rows × columns × clusters, for which the fits take about a second


def fit_indices(fit: Subject) -> Iterator[Block]:
    """Unless it was asked for, only where it is quick and has this fit as a row."""
    table, run = fit.report.fit_table, fit.whole.run
    work = fit.dataset.points.count * len(fit.dataset.fitted_columns) * run.start.clusters
    plain = run.algorithm.key == SOFT_EM.key and fit.result.converged
    if not table and plain and work <= _QUICK_WORK:
        table = fit_table(fit.whole)
    if table:
        legend = "Each criterion's lowest value is shaded. Smallest is the least prior."
        yield Table.of(" ".join([*fit_notes(table), legend]), fit_grid(table, fit.style))


def classification(fit: Subject) -> Iterator[Block]:
    if len(fit.profiles.segments) > 1:
        found = Classification.of(fit.outcome)
        yield Table.of(found.caption, classification_grid(found, fit.style))
