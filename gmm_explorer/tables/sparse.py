"""A painted table while it has too few points to fit. Any other table is refused for that."""

import numpy as np

from ..engine.data.dataset import Dataset
from .classes import known_classes
from .few_points import FewPoints, have_spread
from .numbers import named_transforms
from .spec import DataSpec
from .table import Table


def sparse_dataset(table: Table, spec: DataSpec) -> Dataset | None:
    if not (table.painted and spec.columns):
        return None
    transforms = named_transforms(table, spec.transforms)
    values = np.array([table.column(name).numbers for name in spec.columns])
    if have_spread(values):
        return None
    for row, name in zip(values, spec.columns, strict=True):
        if name in transforms:
            row[:] = np.nan_to_num(transforms[name].forward(row), neginf=0)
    classes = None
    if spec.label_column and table.row_count:
        every = np.ones(table.row_count, bool)
        classes = known_classes(table, table.position(spec.label_column), every)
    return Dataset(table.name, spec.columns, FewPoints(values), classes, transforms=transforms)
