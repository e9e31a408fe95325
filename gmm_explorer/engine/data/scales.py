"""From cells in their own units to the points that are fitted: transformed, and as intervals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from .cells import Cells
from .filling import fill_from_neighbours
from .points import Points
from .rows import spread_rows
from .transforms import Transform, first_step

_COMMON = 0.02  # of the rows, on one value


def cell_variances(values: Floats, step: float | Floats, transform: Transform | None) -> Floats:
    """Of a value spread evenly over its interval, on the fitted scale. 0 in a gap."""
    if not transform:
        return np.where(np.isnan(values), 0.0, step * step / 12)
    low, high = interval_ends(values, step, transform)
    return even_variances(high - low)


def even_variances(widths: Floats) -> Floats:
    return np.where(np.isfinite(widths), widths * widths / 12, 0.0)


def interval_ends(
    values: Floats, step: float | Floats, transform: Transform
) -> tuple[Floats, Floats]:
    low = values - step / 2 if transform.kind == "asinh" else np.fmax(values - step / 2, values / 2)
    return transform.forward(low), transform.forward(values + step / 2)


def with_intervals(
    cells: Cells, values: Floats, transforms: Sequence[Transform | None], steps: Floats
) -> Cells:
    """`values` are in their own units, with NaN in the gaps."""
    if not steps.any():
        return cells
    variances = np.array(list(map(cell_variances, values, steps, transforms)))
    if cells.limits is not None:
        variances[cells.limits != 0] = 0
    return replace(cells, variances=variances)


def rescaled(
    points: Points,
    transforms: Sequence[Transform | None],
    steps: Floats,
    unrelated: tuple[int, ...] = (),
) -> Points:
    """`points` are in their own units, and every value is in its transform's domain."""
    if not any(transforms) and not steps.any() and not unrelated:
        return points
    values, jacobian = points.known(slice(None)), 0.0
    cells, floors = with_intervals(points.cells, values, transforms, steps), np.zeros(len(values))
    cells = replace(cells, unrelated=unrelated or cells.unrelated)
    if not any(transforms):
        return Points(points.values, points.weights, points.gaps, cells=cells)
    values = values.copy() if points.gaps is None else values
    for at, (column, transform) in enumerate(zip(values, transforms, strict=True)):
        if transform:
            slopes = transform.log_slopes(column, first_step(column))
            slopes *= True if (exact := points.exact(at)) is None else exact
            jacobian += float(slopes.sum() if points.weights is None else slopes @ points.weights)
            floors[at] = 0 if steps[at] else _stretched_rounding(column, transform)
            column[:] = transform.forward(column)
    if points.gaps is not None:
        fill_from_neighbours(values, points.gaps)
    return Points(values, points.weights, points.gaps, jacobian, floors, cells)


def _stretched_rounding(column: Floats, transform: Transform) -> float:
    """A transform moves small counts apart, and each would pass for a cluster of its own."""
    known = column[np.isfinite(column)]
    sample = known[spread_rows(len(known), 5000)]
    distinct, counts = np.unique(sample, return_counts=True)
    if not (common := counts >= max(5, _COMMON * len(sample))).any():
        return 0.0
    slopes = transform.log_slopes(distinct, first_step(distinct))[common]
    return float(Points(known[None]).least_variances[0] * np.exp(2 * slopes.max()))
