"""What an attribution would cost under any model, from its sufficient statistics alone."""

from ...core.arrays import Floats
from .compiler import INT, SLAB, flat, kernel
from .layout import EXTRA, MEAN, NOISE, SCALARS, UNREACHABLE


@kernel(SLAB, SLAB, INT, INT)
def expected_cost(factors: Floats, sums: Floats, size: int, levels: int) -> float:
    """Σₙₖ γₙₖ·costₙₖ, with the γ that made the sums and the costs that the factors give."""
    noise, tilted = factors[0, NOISE, 0], factors[0, SCALARS, 1] > 0
    total = sums[0, NOISE, 0] * noise if noise < UNREACHABLE else 0.0
    for k in range(len(sums)):
        count, penalty = sums[k, SCALARS, 0], factors[k, SCALARS, 0]
        if not (count > 0 and penalty < UNREACHABLE):
            continue
        total += count * penalty
        for level in range(levels):
            total += flat(sums[k])[level] * flat(factors[k])[level]
        for a in range(size):
            low, shift, offsets = 0 if tilted else a, 0.0, 0.0
            for i in range(low, a + 1):
                weight, row = factors[k, a, i], 0.0
                shift += weight * (sums[k, MEAN, i] - factors[k, MEAN, i])
                offsets += weight * sums[k, EXTRA, i]
                for j in range(low, i):
                    row += sums[k, i, j] * factors[k, a, j]
                total += weight * (2 * row + weight * sums[k, i, i])
            total += shift * (2 * offsets + count * shift)
    return float(total)
