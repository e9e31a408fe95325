"""How the kernels' few arrays are laid out. Each further argument would cost compile time.

A *block* is K×(P + 4)×P, with P the number of columns made even: for each cluster a matrix, then
the rows `NOISE`, `MEAN`, `EXTRA` and `SCALARS`. What is starred stands in the first cluster only.

| Block | Matrix | NOISE* | MEAN | EXTRA | SCALARS |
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

# A *fit* is three blocks: a model, the sums that it leads to, and its axes.
MODEL, SUMS, AXES = range(3)
# The blocks that the loop works in.
FACTORS, LAST_MODEL, LAST_AXES, MOMENTS, BEFORE, EARLIER, PLAIN, CLIPPED, SPARE, TURNED = range(10)
WORK_BLOCKS = 10
# The rows of `columns`: each column's unit in the fit, its width, and its least variance.
UNIT, WIDTH, BOUND = range(3)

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
    + [(name, np.float64) for name in ("cost", "hard_entropy", "entropy", "gain")]
    + [(name, np.bool_) for name in ("gaussian", "updates_vars", "leaps", "warm", "stopped")],
    align=True,
)
Runs = NDArray[np.void]


def blocks(*leading: int, clusters: int, dimensions: int) -> Floats:
    even = dimensions + dimensions % 2
    return np.zeros((*leading, clusters, even + 4, even))


def pack(mixture: Mixture, block: Floats) -> Floats:
    size = mixture.dimensions
    block[:, :size, :size], block[:, MEAN, :size] = mixture.vars, mixture.means
    block[:, SCALARS, 0], block[:, SCALARS, 1] = mixture.priors, mixture.regularized
    if mixture.noise:
        pack_noise(mixture.noise, block)
    return block


def pack_noise(noise: Noise, blocks: Floats) -> None:
    blocks[..., 0, NOISE, 0], blocks[..., 0, EXTRA, : len(noise.sides)] = noise.prior, noise.sides


def unpack(block: Floats, size: int) -> Mixture:
    scalars = block[:, SCALARS]
    means, vars = block[:, MEAN, :size].copy(), block[:, :size, :size].copy()
    noise = None
    if block[0, EXTRA, 0]:
        noise = Noise(float(block[0, NOISE, 0]), block[0, EXTRA, :size].copy())
    return Mixture.unchecked(
        means, vars, scalars[:, 0].copy(), scalars[:, 1].astype(np.intp), noise
    )
