"""The table of columns: what each is ticked as, and what a tick changes in the `DataSpec`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ...charts.base.grid import Cell, Grid
from ...core.arrays import Floats
from ...engine.data.transforms import KINDS
from ...tables.choice import shown_role, why_no_category
from ...tables.source import Source
from ...tables.spec import NO_LABELS, NO_WEIGHTS

FIT, CLASSES, CATEGORY, UNRELATED, WEIGHT = "Fit", "Classes", "Category", "Unrelated", "Weight"
_BINS, _SAMPLE = 14, 20_000
_TIPS = {
    CATEGORY: "Fit its values as levels, without order or distance",
    UNRELATED: "Fitted without regard to clusters, so it does not shape them",
}


def ticked(
    source: Source, heading: str, names: Sequence[str], on: bool, rated: Sequence[str] = ()
) -> dict[str, Any]:
    """The changes to the spec when these columns are ticked, or unticked, under a heading.

    `rated` are about to become ratings.
    """
    spec, dataset, chosen = source.spec, source.dataset, set(names)
    numbers, categories = set(dataset.columns), set(dataset.categories)
    labels, weights, scales = spec.label_column, spec.weights_column, dict(spec.transforms)
    unrelated = set(spec.unrelated)
    worded = {name for name in names if not (name in rated or _has_numbers(source, name))}
    if heading == UNRELATED:
        unrelated = unrelated | chosen if on else unrelated - chosen
    elif heading in KINDS:
        scales = {name: how for name, how in scales.items() if name not in chosen}
        scales |= dict.fromkeys(names if on else (), heading)
    else:
        new = chosen - numbers - categories
        labels = NO_LABELS if labels in chosen else labels
        weights = None if weights in chosen else weights
        if heading == FIT and on:
            coded = worded | (new & set(source.unfitted_categories))
            numbers, categories = numbers | (new - coded), categories | coded
        else:
            numbers, categories = numbers - chosen, categories - chosen
        if heading == CATEGORY:
            (categories if on else numbers).update(chosen if on else chosen - worded)
        labels = names[0] if heading == CLASSES and on else labels
        weights = names[0] if heading == WEIGHT and on else weights

    def ordered(wanted: set[str], old: Sequence[str]) -> tuple[str, ...]:
        """Ticking a label must not reorder the columns, which would make other points of them."""
        return tuple(n for n in (old if wanted == set(old) else source.table.names) if n in wanted)

    return {
        "columns": ordered(numbers, dataset.columns),
        "categories": ordered(categories, list(dataset.categories)),
        "label_column": labels,
        "weights_column": weights or NO_WEIGHTS,
        "transforms": tuple(pair for pair in scales.items() if pair[0] in numbers),
        "unrelated": ordered(unrelated & (numbers | categories), spec.unrelated),
        "hold_labels": spec.hold_labels and labels == spec.label_column,
    }


def columns_grid(source: Source) -> Grid:
    table, dataset, spec = source.table, source.dataset, source.spec
    roles = (FIT, CLASSES, CATEGORY, *[UNRELATED] * bool(spec.unrelated))
    headings = (*roles, "Column", "Values", "Missing", "", *KINDS, WEIGHT)

    @cache
    def cells(position: int) -> list[Cell]:
        name, values, role = table.names[position], table.columns[position], source.roles[position]
        counts, missing = _summary(source, position)
        fitted, is_label = name in source.fitted_names, name == spec.label_column
        weighs, has_levels = name == spec.weights_column, not why_no_category(values, role)
        ticks = {
            FIT: fitted if values.number_count or has_levels else None,
            CLASSES: is_label,
            CATEGORY: name in dataset.categories if has_levels else None,
            UNRELATED: name in spec.unrelated if fitted else None,
        }
        scale = getattr(dataset.transforms.get(name), "kind", None)
        order = " < ".join(dataset.ratings.get(name, ()))
        return [
            *(Cell("", ticked=ticks[heading], tip=_TIPS.get(heading, "")) for heading in roles),
            Cell(name, tip=order),
            Cell("", bars=tuple((counts / max(1, counts.max())).tolist())),
            Cell(f"{max(missing, 0.001):.1%}" if missing else ""),
            Cell("" if fitted or is_label or weighs else shown_role(values, role).value),
            *(
                Cell("", ticked=scale == kind if name in dataset.columns else None)
                for kind in KINDS
            ),
            Cell("", ticked=weighs if values.number_count else None),
        ]

    return Grid(
        len(table.names),
        len(headings),
        headings.__getitem__,
        lambda position, at: cells(position)[at],
        worded=len(headings),
        widths_key=source,
        snug=True,
    )


def _has_numbers(source: Source, name: str) -> bool:
    return name in dict(source.spec.ratings) or source.table.column(name).exact_count > 0


def _summary(source: Source, position: int) -> tuple[Floats, float]:
    """A column's histogram, and the share of its cells that are missing."""
    values, numbers = source.table.columns[position], source.numbers(position)
    sample = slice(None, None, 1 + source.table.row_count // _SAMPLE)
    is_rating = source.table.names[position] in source.dataset.ratings
    if is_rating or values.number_count >= values.word_count or values.codes is None:
        present, shown = np.isfinite(numbers), numbers[sample]
        shown = shown[np.isfinite(shown)]
        spread = (shown - shown.min()) / (np.ptp(shown) or 1) if shown.size else shown
        counts = np.histogram(spread, _BINS, (0, 1))[0]
    else:
        present, codes = values.codes >= 0, values.codes[sample]
        texts = values.texts[codes[codes >= 0]].astype("U40")
        counts = np.sort(np.unique(texts, return_counts=True)[1])[::-1][:_BINS]
        counts = np.pad(counts, (0, _BINS - len(counts)))
    return counts.astype(float), np.count_nonzero(~present) / max(1, present.size)
