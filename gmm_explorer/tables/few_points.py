"""Points that are too few to fit, as on a canvas before the first stroke."""

import numpy as np

from ..core.arrays import Floats, Integers
from ..core.errors import InputError
from ..engine.data.dataset import Dataset
from ..engine.data.points import Points
from .classes import known_classes
from .numbers import named_transforms
from .spec import DataSpec
from .table import Table

LEAST_POINTS = 3
TOO_FEW = "There is nothing to fit yet. Paint more points."
CANVAS = np.array([[0.0, 16.0], [0.0, 10.0]])  # the ends of each axis
_BORROWED = ("bounds", "mean", "covariance", "core_covariance", "widths", "least_variances")


class FewPoints(Points):
    """They have no spread of their own, so they take that of the box in which they are drawn."""

    def __init__(self, values: Floats) -> None:
        super().__init__(values)
        ends = CANVAS[: self.dimensions]
        if self.count:
            margin = 1 + 0.1 * np.abs(values).max(axis=1)
            ends = np.column_stack([values.min(axis=1) - margin, values.max(axis=1) + margin])
        box = Points(np.array(np.meshgrid(*ends)).reshape(self.dimensions, -1))
        vars(self).update({fact: getattr(box, fact) for fact in _BORROWED})
        self.outliers, self.total_weight = np.empty(0, np.intp), max(1.0, self.total_weight)

    def distinct_rows(self, wanted: int, first: Integers | None = None) -> Integers:
        """Every fit begins by asking for these."""
        raise InputError(TOO_FEW)


def few_points_dataset(table: Table, spec: DataSpec) -> Dataset | None:
    """Of a painted table while it has too few points. Any other table is refused for that."""
    if not (table.painted and spec.columns):
        return None
    transforms = named_transforms(table, spec.transforms)
    values = np.array([table.column(name).numbers for name in spec.columns])
    if values.shape[1] >= LEAST_POINTS and np.ptp(values, axis=1).all():
        return None
    for row, name in zip(values, spec.columns, strict=True):
        if name in transforms:
            row[:] = np.nan_to_num(transforms[name].forward(row), neginf=0)
    classes = None
    if spec.label_column and table.row_count:
        every = np.ones(table.row_count, bool)
        classes = known_classes(table, table.position(spec.label_column), every)
    return Dataset(table.name, spec.columns, FewPoints(values), classes, transforms=transforms)
