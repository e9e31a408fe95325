"""The two tables that a paper on profiles or classes prints."""

from collections.abc import Iterator

from ...findings.classification import Classification, classification_grid
from ...findings.fit_indices import fit_grid, fit_notes
from .blocks import Block, Table
from .subject import Subject


def fit_indices(fit: Subject) -> Iterator[Block]:
    if table := fit.fit_table:
        legend = "Each criterion's lowest value is shaded. Smallest is the least prior."
        yield Table.of(" ".join([*fit_notes(table), legend]), fit_grid(table, fit.style))


def classification(fit: Subject) -> Iterator[Block]:
    if len(fit.profiles.segments) > 1:
        found = Classification.of(fit.outcome)
        yield Table.of(found.caption, classification_grid(found, fit.style))
