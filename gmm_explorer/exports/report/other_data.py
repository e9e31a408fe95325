"""The section on a model that was applied to other data."""

from collections.abc import Iterator
from dataclasses import replace

from ...core.wording import counted
from ...findings.applied import applied_grid
from ...findings.applied_plot import applied_drawing
from .blocks import Block, Figure, Paragraph, Remarks, Table
from .subject import Subject


def other_data(fit: Subject) -> Iterator[Block]:
    if not fit.report.applied:
        return
    applied = replace(fit.report.applied, segments=fit.profiles.segments)  # without rare names
    rows = counted(applied.points.count, "row")
    yield Paragraph(f"The model was applied to {rows} of {applied.name}. {applied.method}")
    if applied.warnings:
        yield Remarks(list(applied.warnings))
    caption = "Each cluster's share, and the new rows that were assigned to it."
    yield Table.of(caption, applied_grid(applied, fit.style))
    drawing = applied_drawing(applied, fit.style, fit.outcome, fit.report.setting.projection)
    yield Figure.of("Both tables under the same model.", drawing, 5.0)
