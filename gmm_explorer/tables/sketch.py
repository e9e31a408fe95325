"""Data that is painted or sampled. Every stroke gives a new table, so none is ever changed."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.arrays import Floats, Integers, Mask
from ..engine.data.transforms import Transform
from ..engine.results.predictor import Predictor
from .classes import class_letters
from .source import Source, select
from .spec import NO_LABELS, DataSpec
from .table import Column, Table, unique_names
from .truth import TRUE_CLASS, Truth

MAX_PAINTED = 50_000  # points; each stroke is fitted at once, and stays in the undo history


@dataclass(frozen=True, eq=False)
class Sketch:
    """`cells` is D×n in the columns' own units, while strokes are on the scales that are fitted.

    `codes` indexes `classes` for each point, or is −1.
    """

    name: str
    columns: tuple[str, ...]
    cells: Floats
    codes: Integers
    classes: tuple[str, ...] = ()
    label: str = "class"
    transforms: dict[str, Transform] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def empty(cls) -> "Sketch":
        return cls("Canvas", ("x", "y"), np.empty((2, 0)), np.empty(0, np.int32))

    @classmethod
    def of(cls, source: Source, points: Integers | slice = slice(None)) -> "Sketch":
        """These points of the data set, in its fitted columns."""
        dataset, rows = source.dataset, source.rows[points]
        positions = map(source.table.position, dataset.columns)
        cells = np.array([source.numbers(position)[rows] for position in positions])
        cells = cells.reshape(len(dataset.columns), len(rows))
        unclassed = np.full(len(rows), -1, np.int32)
        sketch = cls(dataset.name, dataset.columns, cells, unclassed, transforms=dataset.transforms)
        if not (known := dataset.few_classes):
            return sketch
        return replace(sketch, codes=known.codes[points], classes=known.names, label=known.column)

    def adding(self, values: Floats, class_name: str | None) -> "Sketch":
        classes = tuple(dict.fromkeys([*self.classes, *filter(None, [class_name])]))
        codes = np.full(values.shape[1], classes.index(class_name) if class_name else -1)
        cells = np.hstack([self.cells, self._cells_at(values)])
        return replace(self, cells=cells, codes=np.append(self.codes, codes), classes=classes)

    def without(self, points: Mask) -> "Sketch":
        return replace(self, cells=self.cells[:, ~points], codes=self.codes[~points])

    def moving(self, points: Mask, values: Floats) -> "Sketch":
        cells = self.cells.copy()
        cells[:, points] = self._cells_at(values)
        return replace(self, cells=cells)

    def source(self, truth: Truth | None = None) -> Source:
        """With a `truth` it is a sample, which no stroke may replace."""
        names, columns = self.columns, tuple(Column(row.copy()) for row in self.cells)
        if labelled := bool((self.codes >= 0).any()):
            names = unique_names([*names, self.label])
            columns += (Column.of_texts(self.codes.astype(np.int32), self.classes),)
        rows = range(1, len(self.codes) + 1)
        table = Table(self.name, names, columns, rows, notes=self.notes, all_measurements=True)
        table = replace(table, truth=truth, painted=not truth)
        scales = tuple((name, str(how)) for name, how in self.transforms.items())
        label = names[-1] if labelled else NO_LABELS
        return select(table, DataSpec(self.columns, label, transforms=scales, categories=()))

    def _cells_at(self, values: Floats) -> Floats:
        scales = map(self.transforms.get, self.columns)
        return np.array(
            [how.inverse(row) if how else row for row, how in zip(values, scales, strict=True)]
        )


def _sample_with_levels(model: Predictor, points: Floats, drawn_by: Column, name: str) -> Source:
    numbers, codes = np.split(points.T, [len(model.columns)])
    answers = map(Column.of_texts, codes.astype(np.int32), model.categories.values())
    columns = (*(Column(row.copy()) for row in numbers), *answers, drawn_by)
    names = unique_names([*model.fitted_columns, TRUE_CLASS])
    scales = tuple((column, str(how)) for column, how in model.transforms.items())
    spec = DataSpec(model.columns, names[-1], transforms=scales, categories=tuple(model.categories))
    table = Table(name, names, columns, range(1, len(points) + 1), all_measurements=True)
    return select(table, spec)


def sample_source(model: Predictor, count: int, rng: np.random.Generator, name: str) -> Source:
    """A table that knows its true classes and parameters. No noise is drawn."""
    points, labels = model.sample(count, rng)
    letters = zip(range(model.mixture.clusters), class_letters(), strict=False)
    classes = unique_names([model.naming.name(k) or letter for k, letter in letters])
    if model.categories:
        return _sample_with_levels(model, points, Column.of_texts(labels, classes), name)
    sketch = Sketch(name, model.columns, points.T, labels, classes, TRUE_CLASS, model.transforms)
    mixture = model.mixture.replace(noise=None)
    return sketch.source(Truth(mixture, model.columns, classes, model.transforms))
