"""A sample from a model as a table, which knows its true classes and parameters."""

import numpy as np

from ..engine.results.predictor import Predictor
from .classes import class_letters
from .source import Source, select
from .spec import DataSpec
from .table import Column, Table, unique_names
from .truth import TRUE_CLASS, Truth


def sample_source(model: Predictor, count: int, rng: np.random.Generator, name: str) -> Source:
    """No noise is drawn."""
    points, labels = model.sample(count, rng)
    letters = zip(range(model.mixture.clusters), class_letters(), strict=False)
    classes = unique_names([model.naming.name(k) or letter for k, letter in letters])
    columns = (*map(Column, points.T.copy()), Column.of_texts(labels.astype(np.int32), classes))
    names = unique_names([*model.columns, TRUE_CLASS])
    truth = Truth(model.mixture.replace(noise=None), model.columns, classes, model.transforms)
    table = Table(name, names, columns, range(1, count + 1), all_measurements=True, truth=truth)
    scales = tuple((column, str(how)) for column, how in model.transforms.items())
    return select(table, DataSpec(model.columns, names[-1], transforms=scales))
