"""The sections that describe the clusters."""

from collections.abc import Iterator

from ...findings.classes import confusion_grid
from ...findings.heat_map import profile_drawing
from ...findings.other_columns import nameable_classes, other_grid
from ...findings.profile_lines import ProfileLines
from ...findings.profile_plot import profile_plot
from ...findings.profiles import profile_grid
from ...findings.trust import DISSOLVED, RECOVERED, interval_grid, stability_grid
from ...tables.categories import LEAST_ROWS
from .blocks import Block, Figure, Paragraph, Table
from .subject import Subject
from .supervised import supervised_table

_MOST_MAP_ROWS, _MOST_PLAIN_LINES, _FEW = 30, 15, 6


def profile_blocks(fit: Subject) -> Iterator[Block]:
    profiles, style = fit.profiles, fit.style
    scale = " Colour and R² use the scale that was fitted." * bool(fit.dataset.transforms)
    caption = (
        "The fitted columns, best separating first. R² is the share of the variance that "
        f"lies between the clusters. Red is above the average and blue below it.{scale}"
    )
    if not fit.several:
        caption = "The fitted columns."
    if fit.dataset.categories:
        caption += " A category has each level's share, or of two levels the second's."
    if fit.dataset.categories != fit.report.outcome.dataset.categories:
        caption += f" An unnamed level has fewer than {LEAST_ROWS} rows or may identify someone."
    if fit.dataset.points.cells.limits is not None:
        caption += " Here a limit counts as its value."
    yield Table.of(caption, profile_grid(profiles, style))
    if len(profiles.columns) > 1 and fit.several:
        lines = ProfileLines.of(fit.outcome, fit.report.bootstrap or fit.refits)
        yield Figure.of(lines.caption, profile_plot(lines, style), 3.8)
        if len(profiles.shown_lines) <= _MOST_PLAIN_LINES and len(profiles.segments) <= _FEW:
            return  # the table is tinted, and the plot is easy to read
        height = max(2.4, 0.9 + 0.22 * min(len(profiles.shown_lines), _MOST_MAP_ROWS))
        caption = "How many standard deviations each cluster's mean lies from the average."
        yield Figure.of(caption, profile_drawing(profiles, style), height)


def other_columns(fit: Subject) -> Iterator[Block]:
    if (others := fit.other_columns).columns:
        yield Table.of(others.caption, other_grid(others, fit.style))


def figures(fit: Subject) -> Iterator[Block]:
    if fit.dataset.categories and fit.dataset.columns:  # otherwise it leads the report
        caption = "The model's probabilities of the levels, in each cluster."
        yield Figure.of(caption, fit.plots.of("probabilities", fit.snapshot), 4.6)
    if len(fit.dataset.columns) > 2:
        yield Figure.of("Fitted columns, pair by pair.", fit.plots.of("pairs", fit.snapshot), 5.2)
    if fit.snapshot.mixture.groups > 1:
        caption = "How firmly the rows belong to their clusters."
        yield Figure.of(caption, fit.plots.of("attribution", fit.snapshot), 2.6)


def known_classes(fit: Subject) -> Iterator[Block]:
    if not (found := fit.classes):
        return
    yield Paragraph(f"{found.summary}.")
    shown = nameable_classes(fit.source).nonzero()[0].tolist()
    if hidden := len(found.classes.names) - len(shown):
        yield Paragraph(
            f"Not listed: {hidden:,} of the {len(found.classes.names):,} classes. An unlisted "
            f"class has fewer than {LEAST_ROWS} rows or may identify someone."
        )
    if not shown:
        return
    counts = confusion_grid(found, fit.style).part(shown)
    yield Table.of("How many rows of each class went to each cluster.", counts)
    if found.agreement.matches:
        yield supervised_table("The fit", found, fit.style, shown)


def refits(fit: Subject) -> Iterator[Block]:
    if not (trust := fit.trust):
        return
    caption = (
        f"In {trust.resamples:,} bootstrap refits from scratch, a cluster comes back if its "
        f"Jaccard similarity to one of theirs is above {RECOVERED}, and dissolves at "
        f"{DISSOLVED} or less. "
    )
    caption += (
        "These are slices of one cloud, so coming back does not make them groups."
        if trust.slices
        else "A cluster that comes back may still be part of a wider group."
    )
    if fit.dataset.held_classes:
        caption += " Rows whose labels were held always come back."
    if fit.several:
        yield Table.of(caption, stability_grid(trust, fit.style))
    kinds = ["priors", *["means"] * bool(fit.dataset.columns)]
    kinds += ["probabilities"] * bool(fit.dataset.categories)
    named = f"{', '.join(kinds[:-1])} and {kinds[-1]}"
    caption = f"The model's {named}, which share each row out among the clusters."
    if fit.dataset.transforms:
        caption += " A mean “via” a transform is transformed back."
    yield Table.of(caption, interval_grid(trust, fit.style))
