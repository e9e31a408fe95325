"""Stand-ins for missing values, for drawing and for starts. No fit ends on them."""

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.progress import chunks
from ...core.threads import serial_blas

_WORK = 6e6  # rows with gaps × donors
_MOST_SORTED = 50_000  # rows; among more, the luck of the draw evens out


def fill_from_neighbours(values: Floats, gaps: Mask) -> None:
    """Each gap takes the value of a row that is near in the columns that both have.

    Unlike a mean or a regression, this puts no false cluster between the real ones.
    """
    if values.shape[1] > _MOST_SORTED:
        _fill(values, gaps)
        return
    # Chance picks among the donors, so the table's own order must not decide it.
    offsets = np.where(gaps, 0, values)
    offsets -= offsets.sum(axis=1, keepdims=True) / (~gaps).sum(axis=1, keepdims=True).clip(min=1)
    offsets[gaps] = 0
    units = np.abs(offsets).mean(axis=1, keepdims=True) + 1e-300
    order = np.argsort((offsets / units).sum(axis=0).round(7), kind="stable")
    ordered = values.take(order, axis=1)
    _fill(ordered, gaps.take(order, axis=1))
    values[:, order] = ordered


def _fill(values: Floats, gaps: Mask) -> None:
    rng, lacking = np.random.default_rng(0), np.flatnonzero(gaps.any(axis=0))
    wanted = int(np.clip(_WORK / len(lacking), 32, 1000))
    drawn = rng.choice(values.shape[1], min(wanted, values.shape[1]), replace=False)
    donors = np.append(drawn, gaps.argmin(axis=1))  # so that every column has one
    given, has = values[:, donors], ~gaps[:, donors]
    low, middle, high = np.nanpercentile(given, [10, 50, 90], axis=1, keepdims=True)
    unit = np.where(high > low, high - low, 1.0)

    def scaled(block: Floats, lacks: Mask) -> Floats:
        return np.where(lacks, 0, ((block - middle) / unit).clip(-1e3, 1e3))

    theirs, size = scaled(given, ~has), 100_000 // len(donors)
    # A column that the donor lacks counts as a typical difference.
    terms, barred = np.vstack([has, theirs**2 + 0.3 * ~has, -2 * theirs]), np.where(has, 0, np.inf)
    jitter = rng.uniform(0, 1e-4, (min(size, len(lacking)), len(donors)))
    with serial_blas:
        for part in chunks(len(lacking), size):
            rows = lacking[part]
            lacks = gaps.take(rows, axis=1)
            mine = scaled(values.take(rows, axis=1), lacks)
            squares = np.vstack([mine**2, ~lacks, mine]).T @ terms
            squares += jitter[: len(rows)]
            for column in np.flatnonzero(lacks.any(axis=1)):
                own = np.flatnonzero(lacks[column])
                nearest = (squares.take(own, axis=0) + barred[column]).argmin(axis=1)
                values[column, rows[own]] = given[column, nearest]
