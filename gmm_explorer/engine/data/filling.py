"""Stand-ins for missing values, for drawing and for starts. No fit ends on them."""

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.progress import chunks
from ...core.threads import serial_blas

_WORK = 2e7  # rows with gaps × donors


def fill_from_neighbours(values: Floats, gaps: Mask) -> None:
    """Each gap takes the value of a row that is near in the columns that both have.

    Unlike a mean or a regression, this puts no false cluster between the real ones.
    """
    rng, lacking = np.random.default_rng(0), np.flatnonzero(gaps.any(axis=0))
    wanted = int(np.clip(_WORK / len(lacking), 32, 1000))
    drawn = rng.choice(values.shape[1], min(wanted, values.shape[1]), replace=False)
    donors = np.append(drawn, gaps.argmin(axis=1))  # so that every column has one
    given, has = values[:, donors], ~gaps[:, donors]
    low, middle, high = np.nanpercentile(given, [10, 50, 90], axis=1, keepdims=True)
    unit = np.where(high > low, high - low, 1.0)

    def scaled(block: Floats) -> Floats:
        return np.asarray(np.nan_to_num((block - middle) / unit).clip(-1e3, 1e3))

    theirs = scaled(given)
    # A column that the donor lacks counts as a typical difference.
    terms, barred = np.vstack([has, theirs**2 + 0.3 * ~has, -2 * theirs]), np.where(has, 0, np.inf)
    with serial_blas:
        for part in chunks(len(lacking), 100_000 // len(donors)):
            rows = lacking[part]
            mine, lacks = scaled(values.take(rows, axis=1)), gaps.take(rows, axis=1)
            squares = np.vstack([mine**2, ~lacks, mine]).T @ terms
            squares += rng.uniform(0, 1e-4, squares.shape)
            for column in np.flatnonzero(lacks.any(axis=1)):
                nearest = (squares[lacks[column]] + barred[column]).argmin(axis=1)
                values[column, rows[lacks[column]]] = given[column, nearest]
