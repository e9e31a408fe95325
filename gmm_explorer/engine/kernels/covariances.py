"""The covariances of the M step, for all 14 models, and their regularization.

Σₖ = λₖ Dₖ Aₖ Dₖᵀ: volume, orientation and shape. Given the axes Dₖ, the scatters' diagonals in
those axes pose one small problem in volume and shape. The axes are the identity, each cluster's
own, or common ones.
"""

import math
from typing import Any

from ...core.arrays import Floats
from ..data.resolution import CONDITION
from .compiler import ONE_RUN, SLAB, SLABS, VECTOR, copy, glue, helper, kernel
from .layout import (
    AXES,
    BOUND,
    CLIPPED,
    EQUAL,
    EXTRA,
    IDENTITY,
    LAST_AXES,
    LAST_MODEL,
    MEAN,
    MODEL,
    SCALARS,
    SPARE,
    TURNED,
    VARYING,
)
from .linalg import add_multiple, cholesky, compose, repeats_the_last, rotate, whiten

_ROUNDS = 100  # of shape and orientation in turn, in an M step that starts cold
_SEARCH_ROUNDS = 3


@helper
def _volumes_and_shapes(turned: Floats, axes: Floats, size: int, run: Any) -> float:
    """The best variances along the axes. Gives the mean log volume, which is to be lowered."""
    clusters, pooled, total = len(turned), 0.0, 0.0
    for k in range(clusters):
        logs = 0.0
        for i in range(size if run.shape == VARYING or not k else 0):
            spread = 1.0 if run.shape == IDENTITY else 0.0
            if run.shape == VARYING:
                spread = turned[k, i, i]
            for other in range(clusters if run.shape == EQUAL else 0):
                spread += turned[other, SCALARS, 0] * turned[other, i, i] / axes[other, SCALARS, 0]
            axes[k, MEAN, i] = max(1e-280, spread)
            logs += math.log(axes[k, MEAN, i])
        shrink, volume = math.exp(-logs / size), 0.0
        for i in range(size):
            axes[k, MEAN, i] = axes[k if run.shape == VARYING else 0, MEAN, i] * shrink
            volume += turned[k, i, i] / axes[k, MEAN, i] / size
        axes[k, SCALARS, 0] = max(1e-280, volume)
        pooled += turned[k, SCALARS, 0] * volume
        total += turned[k, SCALARS, 0]
    objective = 0.0
    for k in range(clusters):
        if run.volume == EQUAL:
            axes[k, SCALARS, 0] = max(1e-280, pooled / total)
        objective += turned[k, SCALARS, 0] * math.log(axes[k, SCALARS, 0])
        for i in range(size):
            axes[k, EXTRA, i] = max(1e-300, axes[k, MEAN, i] * axes[k, SCALARS, 0])
    return objective


@kernel(SLAB, SLABS, SLABS, VECTOR, ONE_RUN)
def project(scatters: Floats, fit: Floats, work: Floats, units: Floats, run: Any) -> None:
    """The most likely covariances within the model, or at least likelier than the last ones."""
    model, axes, last, turned = fit[MODEL], fit[AXES], work[LAST_MODEL], work[TURNED]
    spare, clusters, size = work[SPARE], len(scatters), len(units)
    tilted = run.orientation != IDENTITY
    cold = tilted and not run.warm
    for k in range(clusters):
        trace = 0.0  # where shapes are equal, it gives the last volumes' proportions
        for i in range(size):
            trace += last[k, i, i] / (units[i] * units[i])
        axes[k, SCALARS, 0] = 1.0 if run.volume == EQUAL else trace
        turned[k, SCALARS, 0] = max(1e-12, scatters[k, SCALARS, 0])
        # An uneven blend of covariances with common axes has those axes and no others.
        blend = turned[k, SCALARS, 0] * (1 + 0.618 * k) / trace
        for i in range(size if cold and run.orientation == EQUAL else 0):
            for j in range(size):
                entry = blend * last[k, i, j] / (units[i] * units[j])
                turned[0, i, j] = entry + (turned[0, i, j] if k else 0.0)
    for k in range(clusters):
        own = cold and run.orientation == VARYING
        for i in range(size):
            for j in range(0 if tilted else i, i + 1):
                spare[0, i, j] = spare[0, j, i] = scatters[k, i, j] / (units[i] * units[j])
                if own or not tilted:
                    turned[k, i, j] = turned[k, j, i] = spare[0, i, j]
        if cold and (own or not k):
            rotate(turned, axes, k, k + 1, size, cold)
        if own or not tilted:
            continue
        for i in range(size):
            for j in range(size):
                axes[k, i, j] = axes[0 if cold else k, i, j]
            for j in range(size):
                entry = 0.0
                for a in range(size):
                    entry += spare[0, j, a] * axes[k, i, a]
                spare[0, MEAN, j] = entry
            for j in range(i + 1):
                entry = 0.0
                for a in range(size):
                    entry += spare[0, MEAN, a] * axes[k, j, a]
                turned[k, i, j] = turned[k, j, i] = entry
    together, before = clusters if run.orientation == EQUAL else 1, math.inf
    for turn in range(2 if run.warm else _SEARCH_ROUNDS if run.leaps else _ROUNDS):
        for k in range(0, clusters if tilted and turn else 0, together):
            rotate(turned, axes, k, k + together, size, turn < 0)
        objective = _volumes_and_shapes(turned, axes, size, run)
        if objective > before - 1e-14 or not (tilted or run.shape == EQUAL):
            break
        before = objective
    for k in range(clusters):
        compose(axes[k], units, size, tilted, model[k])


@helper
def _misfit(matrix: Floats, scatter: Floats, size: int, tilted: bool, spare: Floats) -> float:
    """Minus the log-likelihood of a cluster's points, up to a constant."""
    copy(spare, matrix)
    misfit = whiten(spare, size, tilted)
    for a in range(size):
        low = 0 if tilted else a
        for i in range(low, a + 1):
            for j in range(low, a + 1):
                misfit += spare[a, i] * scatter[i, j] * spare[a, j] / 2
    return float(misfit * scatter[SCALARS, 0])


@kernel(SLAB, SLAB)
def pool(scatters: Floats, model: Floats) -> None:
    """One covariance for all."""
    clusters, _, even = scatters.shape
    for i in range(even):
        for j in range(even):
            model[0, i, j] = 0.0
        for k in range(clusters):
            add_multiple(model[0, i], scatters[k, SCALARS, 0], scatters[k, i], even)
    for k in range(1, clusters):
        copy(model[k, :even], model[0, :even])


@kernel(SLAB, SLAB, VECTOR, ONE_RUN)
def mark_thin(model: Floats, spare: Floats, bounds: Floats, run: Any) -> bool:
    """Marks each cluster whose covariance is thinner than the bound. Whether any is."""
    thin = definite = False
    for k in range(len(model)):
        if not repeats_the_last(model, k, len(bounds)):
            copy(spare[0], model[k])
            for i in range(len(bounds)):
                spare[0, i, i] -= max(bounds[i], CONDITION * model[k, i, i])
            definite = cholesky(spare[0], len(bounds), run.orientation != IDENTITY)
        model[k, SCALARS, 1] = not definite
        thin |= not definite
    return thin


@kernel(SLAB, SLABS, VECTOR, ONE_RUN)
def thicken(model: Floats, work: Floats, bounds: Floats, run: Any) -> None:
    """Raise the marked scatters' eigenvalues, in units of the bound, to 1, and count them."""
    scatters, turned, axes = work[CLIPPED], work[TURNED], work[SPARE]
    size, tilted = len(bounds), run.orientation != IDENTITY
    for k in range(len(model)):
        if not scatters[k, SCALARS, 1]:
            continue
        least, flat = axes[k, MEAN], 0
        for i in range(size):
            least[i] = math.sqrt(max(bounds[i], CONDITION * scatters[k, i, i]))
            for j in range(i + 1):
                # The added 1 spares Jacobi's method the sorting out of rounding noise.
                entry = scatters[k, i, j] / (least[i] * least[j]) + (i == j)
                turned[k, i, j] = turned[k, j, i] = entry
        if tilted:
            rotate(turned, axes, k, k + 1, size, tilted)
        for i in range(size):
            axes[k, EXTRA, i] = max(1.0, turned[k, i, i] - 1)
            flat += turned[k, i, i] < 2
        compose(axes[k], least, size, tilted, scatters[k])
        scatters[k, SCALARS, 1] = model[k, SCALARS, 1] * max(1, flat)


@kernel(SLAB, SLAB, SLABS, VECTOR, ONE_RUN)
def keep_the_likelier(
    scatters: Floats, model: Floats, work: Floats, bounds: Floats, run: Any
) -> None:
    """Where the last covariances suit the scatters better than the new ones, they stay."""
    last, spare, size = work[LAST_MODEL], work[SPARE], len(bounds)
    independent = run.volume == VARYING and run.shape != EQUAL and run.orientation != EQUAL
    together, tilted = 1 if independent else len(model), run.orientation != IDENTITY
    for first in range(0, len(model), together):
        loss = 0.0
        for k in range(first, first + together):
            loss += _misfit(model[k], scatters[k], size, tilted, spare[k])
            loss -= _misfit(last[k], scatters[k], size, tilted, spare[k])
        for k in range(first, first + together if loss > 1e-9 else first):
            run.warm = False
            for i in range(size):
                copy(model[k, i], last[k, i])


@glue
def constrain(scatters: Floats, fit: Floats, work: Floats, columns: Floats, run: Any) -> None:
    """The model from these moments, following on from the last model and its axes."""
    copy(fit[MODEL], scatters)
    free = run["volume"] == run["shape"] == VARYING and run["orientation"] == IDENTITY
    if not (free or run["volume"] == run["shape"] == run["orientation"]):
        copy(fit[AXES], work[LAST_AXES])
        project(scatters, fit, work, columns[run["units"]], run)
    elif run["volume"] == EQUAL:
        pool(scatters, fit[MODEL])


@glue
def estimate_covariances(
    scatters: Floats, fit: Floats, work: Floats, columns: Floats, run: Any
) -> None:
    """Where a covariance would be thinner than the bound, the scatters are thickened first."""
    constrain(scatters, fit, work, columns, run)
    thin = mark_thin(fit[MODEL], work[SPARE], columns[BOUND], run)
    if thin:
        copy(work[CLIPPED], scatters)
        mark_thin(work[CLIPPED], work[SPARE], columns[BOUND], run)
        thicken(fit[MODEL], work, columns[BOUND], run)
        constrain(work[CLIPPED], fit, work, columns, run)
    run["warm"] = True
    if thin and run["cost"] < math.inf:
        keep_the_likelier(scatters, fit[MODEL], work, columns[BOUND], run)
