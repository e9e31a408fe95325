"""How the kernels' few arrays are laid out. Each further argument would cost compile time.

A *slab* is K×(P + 4)×P, with P the number of columns made even: for each cluster a matrix, then
the rows `NOISE`, `MEAN`, `EXTRA` and `SCALARS`. What is starred stands in the first cluster only.

| Slab | Matrix | NOISE* | MEAN | EXTRA | SCALARS |
|---|---|---|---|---|---|
| a model, moments | covariance | prior | mean | noise's sides* | prior, regularized directions |
| factors | whitener (lower) | cost, whether Gaussian | mean | the same | penalty, whether tilted |
| sums | Σ γ·offset·offsetᵀ (lower) | Σ γ | centre | Σ γ·offset | Σ γ |
| axes | one axis a row | | | variance along each | volume |
"""

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats
from ..model.mixture import Mixture, Noise

NOISE, MEAN, EXTRA, SCALARS = -4, -3, -2, -1
UNREACHABLE = 1e300  # the cost of an empty cluster, or of noise in a model without it

# A *fit* is three slabs: a model, the sums that it leads to, and its axes.
MODEL, SUMS, AXES = range(3)
# The slabs that the loop works in.
FACTORS, LAST_MODEL, LAST_AXES, MOMENTS, BEFORE, EARLIER, PLAIN, CLIPPED, SPARE, TURNED = range(10)
AIM, WORK_SLABS = 10, 11
# The rows of `columns`: each column's unit in the fit, its width, and its least variance.
# Variational Bayes adds its prior's mean, and the D rows of its covariance's Cholesky factor.
UNIT, WIDTH, BOUND, PRIOR_MEAN, PRIOR_ROOT = range(5)
# The first rows of a pass's scratch. From POINTS on: the tile's P columns, P offsets and K costs.
WEIGHT, LEAST, WINNER, TOTAL, FIRST, SECOND, GATHERED, POINTS = range(8)

# What a pass does with the costs: the cheapest takes the point, they share it, they are only
# written to the table, or the table has the responsibilities already.
HARD, SOFT, COSTS_ONLY, GIVEN = range(4)
# Which sums it makes.
NO_SUMS, DIAGONAL_SUMS, FULL_SUMS = range(3)
# Its totals: the cost; −Σ log(largest γ); −Σ γ log γ; the points that changed cluster.
COST, HARD_ENTROPY, ENTROPY, CHANGED = range(4)

# A covariance model's volume, shape and orientation are each one of these.
IDENTITY, EQUAL, VARYING = range(3)

# What the pass that the loop asked for is about.
NEW, SUMMED, BEGUN, RECENTRED, STEPPED, LEAPT, REVERTED, DONE = range(8)

# One run's options and progress.
RUN = np.dtype(
    [(name, np.int64) for name in ("volume", "shape", "orientation", "rule", "sums", "steps")]
    + [("units", np.int64)]  # the row of `columns` that the M step works in
    + [(name, np.int64) for name in ("phase", "iteration", "changed", "plain_steps", "recentred")]
    + [(name, np.float64) for name in ("tol", "weight", "least_prior", "longest_leap")]
    + [("concentration", np.float64)]  # above 0 under variational Bayes
    + [("charge", np.float64)]  # the part of the cost that no point bears: a prior's divergence
    + [(name, np.float64) for name in ("cost", "hard_entropy", "entropy", "gain")]
    + [(name, np.bool_) for name in ("gaussian", "updates_vars", "leaps", "warm", "stopped")],
    align=True,
)
Runs = NDArray[np.void]


def slabs(*leading: int, clusters: int, dimensions: int) -> Floats:
    even = dimensions + dimensions % 2
    return np.zeros((*leading, clusters, even + 4, even))


def pack(mixture: Mixture, slab: Floats) -> Floats:
    size = mixture.dimensions
    slab[:, :size, :size], slab[:, MEAN, :size] = mixture.vars, mixture.means
    slab[:, SCALARS, 0], slab[:, SCALARS, 1] = mixture.priors, mixture.regularized
    if mixture.noise:
        pack_noise(mixture.noise, slab)
    return slab


def pack_noise(noise: Noise, slabs: Floats) -> None:
    slabs[..., 0, NOISE, 0], slabs[..., 0, EXTRA, : len(noise.sides)] = noise.prior, noise.sides


def unpack(slab: Floats, size: int) -> Mixture:
    scalars = slab[:, SCALARS]
    means, vars = slab[:, MEAN, :size].copy(), slab[:, :size, :size].copy()
    noise = None
    if slab[0, EXTRA, 0]:
        noise = Noise(float(slab[0, NOISE, 0]), slab[0, EXTRA, :size].copy())
    return Mixture.unchecked(
        means, vars, scalars[:, 0].copy(), scalars[:, 1].astype(np.intp), noise
    )
