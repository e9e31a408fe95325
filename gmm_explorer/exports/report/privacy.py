"""A fit as the readers of a report may see it."""

from dataclasses import replace

import numpy as np

from ...engine.data.dataset import Classes
from ...engine.fit.labelling import all_labels
from ...engine.model.blocks import NO_LEVEL
from ...engine.results.result import Outcome
from ...findings.other_columns import is_personal
from ...tables.categories import LEAST_ROWS, common_levels
from ...tables.source import Source


def unnamed_where_rare(source: Source, outcome: Outcome) -> tuple[Source, Outcome]:
    """Without the names of fitted levels and held classes that may point at someone.

    A held class has as many rows as the cluster that it names.
    """
    dataset, naming, categories = source.dataset, outcome.naming, {}
    for at, (column, levels) in enumerate(dataset.categories.items()):
        assert dataset.points.cells.codes is not None
        codes = dataset.points.cells.codes[at].astype(np.int16)
        shown = common_levels(Classes(column, levels, np.where(codes == NO_LEVEL, -1, codes)))
        shown &= not is_personal(source, column)
        categories[column] = tuple(
            name if shown[code] else f"unnamed level {code + 1}" for code, name in enumerate(levels)
        )
    if not categories and not dataset.held_classes:
        return source, outcome
    dataset = replace(dataset, categories=categories)
    if classes := dataset.held_classes:
        model, names = outcome.model(), list(classes.names)
        sizes = np.bincount(
            all_labels(dataset.points, model.classifier), None, model.mixture.groups
        )
        for k, code in np.argwhere(model.mixture.held).tolist():
            if sizes[k] < LEAST_ROWS or is_personal(source, classes.column):
                if naming.named(k, names[code]) == naming:
                    naming = naming.named(k, "")
                names[code] = ""
        dataset = replace(dataset, classes=replace(classes, names=tuple(names)))
    return replace(source, dataset=dataset), replace(outcome, dataset=dataset, naming=naming)
