"""The sample that Find clusters looks at, with each column's scale, less rows that lie apart."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.cells import Cells
from ..data.dataset import Dataset
from ..data.outliers import APART
from .apart_rows import has_far_rows, rows_apart
from .columns import Examination
from .fillers import fillers
from .sampling import sampled_rows, unweighted, without_copies
from .skew import possible_scales

_SAMPLE = 8000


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
        limits = np.zeros(values.shape, np.int8) if limits is None else limits[seen]
        scales = [
            possible_scales(column, least) if rescales and name not in given else [given.get(name)]
            for name, column, least in zip(names, values, whole.bounds[0][seen], strict=True)
        ]
        values[fillers(values, steps[seen], limits)] = np.nan
        examination = Examination(values, steps[seen], scales, limits)
        return ExaminedRows(rows, names, values, steps[seen], sample.cells, examination)

    first = examined(without_copies(whole, sampled))
    if not noise:
        return first
    apart, far = rows_apart(first.values, first.examination.transforms)
    rest = examined(np.delete(first.rows, apart)) if apart.size else first
    if len(sampled) < whole.count and whole.dimensions:
        scales = dict(zip(rest.names, rest.examination.transforms, strict=True))
        far = has_far_rows(whole, [scales.get(name) for name in dataset.columns], rest.rows)
        apart = apart[: whole.beyond(APART).size] if apart.size else apart
    return replace(rest, far=far, apart=len(apart) / len(first.rows))
