"""The sample that Find clusters looks at, with each column's scale, less rows that lie apart."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.cells import Cells
from ..data.dataset import Dataset
from ..data.outliers import APART, FAR, rows_against_the_grain
from ..data.points import Points
from .columns import Examination, possible_scales
from .fillers import without_fillers
from .sampling import sampled_rows, unweighted, without_copies
from .scattered import MOST_OF_FEW

_SAMPLE = 8000
_SLOWEST = 1 / 3  # as of Student's t with three degrees of freedom
_CHANCE = 0.01  # that a heavy tail passes for an outlier


@dataclass(frozen=True, eq=False)
class ExaminedRows:
    """`values` are those of the numeric columns `names`, in their own units and with NaN in a gap.

    A share of the rows may lie `apart`, and some of those be `far` enough to be noise even beside
    a single cluster.
    """

    rows: Integers
    names: list[str]
    values: Floats
    steps: Floats
    cells: Cells
    examination: Examination
    far: bool = False
    apart: float = 0.0


def examined_rows(dataset: Dataset, rescales: bool = True, noise: bool = True) -> ExaminedRows:
    whole, given = dataset.untreated.points, dataset.treatment.transforms
    sampled, order = sampled_rows(whole, _SAMPLE)
    steps = whole.rounding_steps

    def examined(rows: Integers) -> ExaminedRows:
        sample = unweighted(whole, rows)
        values, limits = sample.known(slice(None)), sample.cells.limits
        seen = order[~np.isnan(values[order]).all(axis=1)]
        names, values = [dataset.columns[at] for at in seen], values[seen]
        for column, step in zip(values, steps[seen], strict=True):
            column[:] = without_fillers(column, step)
        scales = [
            possible_scales(column, least) if rescales and name not in given else [given.get(name)]
            for name, column, least in zip(names, values, whole.bounds[0][seen], strict=True)
        ]
        limits = np.zeros(values.shape, np.int8) if limits is None else limits[seen]
        examination = Examination(values, steps[seen], scales, limits)
        return ExaminedRows(rows, names, values, steps[seen], sample.cells, examination)

    first = examined(without_copies(whole, sampled))
    # Not z-scores: beside a very far outlier, those would make all other rows equal.
    scaled = first.values.copy()
    for own, how in zip(scaled, first.examination.transforms, strict=True):
        own[:] = how.forward(own) if how else own
        if (gaps := np.isnan(own)).any():
            own[gaps] = np.median(own[~gaps])
    cloud, count = Points(scaled), len(first.rows)
    complete = np.flatnonzero(~np.isnan(first.values).any(axis=0))

    def and_odd(rows: Integers, gap: float) -> Integers:
        rest = np.setdiff1d(complete, rows)
        return np.r_[
            rows, rest[rows_against_the_grain(scaled[:, rest], cloud.least_variances, gap)]
        ]

    apart = and_odd(cloud.beyond(APART), APART)
    if len(apart) > MOST_OF_FEW * count:
        apart = cloud.outliers
    if not (noise and apart.size):
        return first
    rest = examined(np.delete(first.rows, apart))
    far = _beyond_the_tails(scaled, np.intersect1d(apart, and_odd(cloud.outliers, FAR)))
    if len(sampled) < whole.count:  # a row that is alone here may have company there
        far, apart = far and whole.outliers.size > 0, apart[: whole.beyond(APART).size]
    return replace(rest, far=far, apart=len(apart) / count)


def _beyond_the_tails(values: Floats, rows: Integers) -> bool:
    """Whether one of the rows lies farther out than a heavy tail would reach in any column, going
    by how slowly the other rows thin out (Hill's estimator)."""
    if not rows.size:
        return False
    distances = np.abs(values - np.median(values, axis=1, keepdims=True))
    rest = np.sort(np.delete(distances, rows, axis=1)) + 1e-300
    tails = np.log(rest[:, -max(6, round(rest.shape[1] ** 0.5)) :])
    slowness = (tails[:, 1:] - tails[:, :1]).mean(axis=1).clip(max=_SLOWEST)
    leaps = np.log(distances[:, rows].max(axis=1) + 1e-300) - tails[:, 0]
    return bool((leaps > slowness * np.log(tails.size / _CHANCE)).any())
