"""How the kernels' few arrays are laid out. Each further argument would cost compile time.

A *slab* is K×rows×P, with P the number of numeric columns made even: for each cluster a matrix,
then a probability, cost or count for each level, filling whole rows, then the rows `NOISE`, `MEAN`,
`EXTRA` and `SCALARS`.
What is starred stands in the first cluster only.

| Slab | Matrix | NOISE* | MEAN | EXTRA | SCALARS |
|---|---|---|---|---|---|
| a model, moments | covariance | prior | mean | noise's sides* | prior, regularized directions |
| factors | whitener (lower) | cost, whether Gaussian | mean | the same | penalty, whether tilted |
| sums | Σ γ·offset·offsetᵀ (lower) | Σ γ | centre | Σ γ·offset | Σ γ |
| axes | one axis a row | | | variance along each | volume |
| or, if shrunk | target (lower) | | | | its log √determinant |
"""

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats
from ..model.blocks import Blocks
from ..model.mixture import Mixture, Noise

NOISE, MEAN, EXTRA, SCALARS = -4, -3, -2, -1
TILE = 256  # rows at a time
UNREACHABLE = 1e300  # the cost of an empty cluster, or of noise in a model without it

# A *fit* is three slabs: a model, the sums that it leads to, and its axes.
MODEL, SUMS, AXES = range(3)
# The slabs that the loop works in.
FACTORS, LAST_MODEL, LAST_AXES, MOMENTS, BEFORE, EARLIER, PLAIN, CLIPPED, SPARE, TURNED = range(10)
AIM, WORK_SLABS = 10, 11
# The rows of `columns`: each column's unit in the fit, its width, its least variance, and
# whether it is alike in every cluster.
# Variational Bayes adds its prior's mean, and the D rows of its covariance's Cholesky factor.
UNIT, WIDTH, BOUND, UNRELATED, PRIOR_MEAN, PRIOR_ROOT = range(6)
# The first rows of a pass's scratch. From POINTS on: the tile's P columns, P offsets and
# P variances, then its levels' indicators and its K + 1 costs.
WEIGHT, LEAST, WINNER, LIMITED, FIRST, SECOND, GATHERED, POINTS = range(8)

# What a pass does with the costs: the cheapest takes the point, they share it, they are only
# written to the table, or the table has the responsibilities already.
HARD, SOFT, COSTS_ONLY, GIVEN = range(4)
# Which sums it makes.
NO_SUMS, LINEAR_SUMS, DIAGONAL_SUMS, FULL_SUMS = range(4)
# Its totals: the cost; −Σ log(largest γ); −Σ γ log γ; the points that changed cluster.
COST, HARD_ENTROPY, ENTROPY, CHANGED = range(4)

# A covariance model's volume, shape and orientation are each one of these.
IDENTITY, EQUAL, VARYING = range(3)

# Whether covariances are shrunk, and if so what becomes of the targets.
UNSHRUNK, ADAPTING, HELD = range(3)

# What the pass that the loop asked for is about.
NEW, SUMMED, BEGUN, RECENTRED, STEPPED, LEAPT, REVERTED, DONE = range(8)

# One run's options and progress.
RUN = np.dtype(
    [(name, np.int64) for name in ("volume", "shape", "orientation", "rule", "sums", "steps")]
    + [("shrinks", np.int64), ("unrelated", np.int64)]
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


def slabs(*leading: int, clusters: int, blocks: Blocks) -> Floats:
    even = max(2, (size := blocks.gaussian.size) + size % 2)
    return np.zeros((*leading, clusters, even + 4 - -blocks.level_count // even, even))


def arrays_in(slab: Floats, blocks: Blocks) -> dict[str, Floats]:
    """Views of the blocks' parameters, or of their sums, with any leading axes."""
    size, first = blocks.gaussian.size, slab.shape[-1] ** 2
    arrays = {"means": slab[..., MEAN, :size], "vars": slab[..., :size, :size]}
    rows = slab.reshape(*slab.shape[:-2], -1)
    for block in blocks[1:]:
        for name, (length,) in block.shapes.items():
            arrays[name], first = rows[..., first : first + length], first + length
    return arrays


def pack(mixture: Mixture, slab: Floats) -> Floats:
    for name, view in arrays_in(slab, mixture.blocks).items():
        view[:] = getattr(mixture, name)
    slab[:, SCALARS, 0], slab[:, SCALARS, 1] = mixture.priors, mixture.regularized
    if mixture.noise:
        pack_noise(mixture.noise, slab)
    return slab


def pack_noise(noise: Noise, slabs: Floats) -> None:
    slabs[..., 0, EXTRA, 0] = 1  # marks the noise even if there is no numeric column
    slabs[..., 0, NOISE, 0], slabs[..., 0, EXTRA, : len(noise.sides)] = noise.prior, noise.sides


def unpack(slab: Floats, blocks: Blocks) -> Mixture:
    arrays = {name: view.copy() for name, view in arrays_in(slab, blocks).items()}
    noise = None
    if slab[0, EXTRA, 0]:
        noise = Noise(float(slab[0, NOISE, 0]), slab[0, EXTRA, : blocks.gaussian.size].copy())
    priors, regularized = slab[:, SCALARS, 0].copy(), slab[:, SCALARS, 1].astype(np.intp)
    levels = blocks.categorical.levels
    return Mixture.unchecked(
        **arrays, priors=priors, regularized=regularized, noise=noise, levels=levels
    )
