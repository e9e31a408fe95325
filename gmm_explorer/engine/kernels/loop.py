"""The iteration loop, as a state machine that asks for one pass at a time.

Whoever calls `advance` makes that pass: compiled code for small data, and Python, with threads and
a chance to cancel, for large. So the logic stands once.
"""

import math
from typing import Any

from ...core.arrays import Floats
from ..model.covariance import PRIOR_ROWS
from .categorical import estimate_levels, level_costs
from .compiler import ONE_RUN, SLAB, SLABS, VECTOR, clear, copy, glue, kernel
from .covariances import estimate_covariances
from .layout import (
    ADAPTING,
    AIM,
    AXES,
    BEFORE,
    BEGUN,
    BOUND,
    CHANGED,
    COST,
    DONE,
    EARLIER,
    ENTROPY,
    EXTRA,
    FACTORS,
    HARD_ENTROPY,
    HELD,
    IDENTITY,
    LAST_AXES,
    LAST_MODEL,
    LEAPT,
    LINEAR_SUMS,
    MEAN,
    MODEL,
    MOMENTS,
    NEW,
    NOISE,
    PLAIN,
    RECENTRED,
    REVERTED,
    SCALARS,
    SOFT,
    SPARE,
    STEPPED,
    SUMMED,
    SUMS,
    UNIT,
    UNREACHABLE,
    UNRELATED,
)
from .linalg import cholesky, repeats_the_last, whiten
from .shrinkage import charge_shrinkage, shrink
from .variational import charge_posterior, posterior_moments, posterior_priors

_EMPTY_BELOW = 1e-8  # points
_FAR_MOVE = 100.0  # (shift of a mean / new deviation)² that costs two digits of a variance
_MEANS_ALONE = 1e8  # times the least variance: a mean can move much farther and stay exact
_MOST_RECENTRINGS = 16
_MOST_NOISE = 1 - 1e-9


@kernel(SLABS, SLAB, VECTOR, ONE_RUN)
def moments_from_sums(fit: Floats, moments: Floats, bounds: Floats, run: Any) -> bool:
    """Each cluster's prior, mean and scatter. An empty one keeps its place and shape.

    Gives whether a mean has moved so far that the sums have lost digits.
    """
    sums, total, far = fit[SUMS], 0.0, False
    copy(moments, fit[MODEL])
    for k in range(len(sums)):
        size = sums[k, SCALARS, 0] if sums[k, SCALARS, 0] >= _EMPTY_BELOW else 0.0
        moments[k, SCALARS, 0] = size
        total += size
        for i in range(len(bounds)):
            if not size:
                for j in range(i if run.orientation == IDENTITY else 0):
                    moments[k, i, j] = moments[k, j, i] = 0.0
                continue
            shift = sums[k, EXTRA, i] / size
            moments[k, MEAN, i] = sums[k, MEAN, i] + shift
            for j in range(i + 1 if run.updates_vars else 0):
                entry = sums[k, i, j] / size - shift * (sums[k, EXTRA, j] / size)
                moments[k, i, j] = moments[k, j, i] = entry * (
                    i == j or run.orientation != IDENTITY
                )
            spread = max(0.0, sums[k, i, i] / size - shift * shift) + bounds[i]
            if run.sums == LINEAR_SUMS and not run.updates_vars:
                spread = bounds[i] * _MEANS_ALONE
            moved = moments[k, MEAN, i] != sums[k, MEAN, i]
            far |= moved and shift * shift > _FAR_MOVE * spread
    for k in range(len(sums)):
        moments[k, SCALARS, 0] = (
            moments[k, SCALARS, 0] / total if total else fit[MODEL, k, SCALARS, 0]
        )
    moments[0, NOISE, 0] = min(sums[0, NOISE, 0] / (total + sums[0, NOISE, 0]), _MOST_NOISE)
    return far


@kernel(SLAB, VECTOR)
def share_columns(moments: Floats, unrelated: Floats) -> None:
    """An unrelated column has one mean and variance, and no covariance."""
    for i in range(len(unrelated)):
        if not unrelated[i]:
            continue
        mean, variance = moments[0, MEAN, i], 0.0
        for k in range(len(moments)):
            mean += moments[k, SCALARS, 0] * (moments[k, MEAN, i] - moments[0, MEAN, i])
        for k in range(len(moments)):
            offset = moments[k, MEAN, i] - mean
            variance += moments[k, SCALARS, 0] * (moments[k, i, i] + offset * offset)
        for k in range(len(moments)):
            for j in range(len(unrelated)):
                moments[k, i, j] = moments[k, j, i] = 0.0
            moments[k, MEAN, i], moments[k, i, i] = mean, variance


@kernel(SLABS, VECTOR, ONE_RUN)
def squarem(work: Floats, bounds: Floats, run: Any) -> bool:
    """Squared extrapolation along the last three moments, unless it heads for a collapse."""
    moments, plain, before, earlier = work[MOMENTS], work[PLAIN], work[BEFORE], work[EARLIER]
    clusters, rows, even = moments.shape
    size, speed, bend, spare = len(bounds), 0.0, 1e-300, work[SPARE, 0]
    for k in range(clusters):
        for i in range(size):
            variance = moments[k, i, i] + bounds[i]
            for row in (i, rows + MEAN):
                unit = moments[k, SCALARS, 0] / variance
                unit /= 2 * variance if row == i else 1.0
                first, second = (
                    before[k, row, i] - earlier[k, row, i],
                    moments[k, row, i] - before[k, row, i],
                )
                speed += unit * first * first
                bend += unit * (second - first) * (second - first)
        for i in range(even, rows + NOISE):
            for j in range(even):
                unit = moments[k, SCALARS, 0] / (moments[k, i, j] + 0.01)
                first, second = (
                    before[k, i, j] - earlier[k, i, j],
                    moments[k, i, j] - before[k, i, j],
                )
                speed += unit * first * first
                bend += unit * (second - first) * (second - first)
    stride = min(math.sqrt(speed / bend), run.longest_leap)
    if not stride > 1.2:
        return False
    copy(plain, moments)
    safe = True
    for k in range(clusters):
        for i in range(rows):
            for j in range(even):
                first, second = before[k, i, j] - earlier[k, i, j], plain[k, i, j] - before[k, i, j]
                moments[k, i, j] = earlier[k, i, j] + stride * (
                    2 * first + stride * (second - first)
                )
                if even <= i < rows + NOISE:  # a probability may head for 0, but not get there
                    moments[k, i, j] = max(moments[k, i, j], plain[k, i, j] / 16)
                spare[i, j] = moments[k, i, j] - plain[k, i, j] / 4
            if i < size:
                spare[i, i] += bounds[i] / 4
        safe = (
            safe and spare[SCALARS, 0] >= 0 and cholesky(spare, size, run.orientation != IDENTITY)
        )
    safe = safe and plain[0, NOISE, 0] / 4 <= moments[0, NOISE, 0] < _MOST_NOISE
    if not safe:
        copy(moments, plain)
    run.longest_leap = 2 * stride if safe else max(2.0, stride / 2)
    return safe


@kernel(SLABS, SLAB, VECTOR, ONE_RUN)
def prepare_pass(fit: Floats, factors: Floats, units: Floats, run: Any) -> None:
    """A point costs cluster k ‖whitenerₖ·(x − meanₖ)‖² + penaltyₖ: −log(prior × density) for
    Gaussians, and else the squared distance."""
    model, sums, size, tilted = fit[MODEL], fit[SUMS], len(units), False
    clusters = len(model)
    copy(factors, model)
    for k in range(clusters):
        clear(sums[k, :MEAN])
        clear(sums[k, EXTRA:])
        if run.phase != RECENTRED:
            copy(sums[k, MEAN], model[k, MEAN])
        for i in range(size if run.gaussian and not tilted else 0):
            for j in range(i):
                tilted |= model[k, i, j] != 0
    noise, volume = model[0, NOISE, 0], 0.0
    for k in range(clusters):
        prior, penalty = model[k, SCALARS, 0] * (1 - noise), 0.0
        if repeats_the_last(model, k, size):
            copy(factors[k, :size], factors[k - 1, :size])
        else:
            volume = whiten(factors[k], size, tilted) if run.gaussian else 0.0
            for i in range(size):
                for j in range(i + 1):
                    plain = (i == j) / units[i]
                    factors[k, i, j] = factors[k, i, j] * math.sqrt(0.5) if run.gaussian else plain
        if run.gaussian:
            penalty = volume + size / 2 * math.log(2 * math.pi)
            penalty = penalty - math.log(prior) if prior > 0 else UNREACHABLE
        factors[k, SCALARS, 0], factors[k, SCALARS, 1] = penalty, tilted
    noisy = run.gaussian and noise > 0
    factors[0, NOISE, 0] = -math.log(noise) if noisy else UNREACHABLE
    factors[0, NOISE, 1] = run.gaussian
    for i in range(size if noisy else 0):
        factors[0, EXTRA, i] = model[0, EXTRA, i]
        factors[0, NOISE, 0] += math.log(model[0, EXTRA, i])


@glue
def _take_in(fit: Floats, run: Any, totals: Floats) -> None:
    """Note what an accepted pass found, and whether the run is over."""
    phase, cost = run["phase"], totals[COST] + run["charge"]
    if phase >= STEPPED:
        run["iteration"] += 1
        run["gain"] = gain = (run["cost"] - cost) / run["weight"]
        run["changed"] = changed = 0 if phase == REVERTED else int(totals[CHANGED])
        gain = abs(gain) if run["shrinks"] == ADAPTING else gain
        still = run["tol"] > max(0.0, gain) if run["rule"] == SOFT else changed == 0
        run["stopped"] = still and phase != LEAPT and run["cost"] < math.inf
        for k in range(fit.shape[1] if run["least_prior"] else 0):
            run["stopped"] |= fit[MODEL, k, SCALARS, 0] < run["least_prior"]
    run["cost"], run["hard_entropy"], run["entropy"] = cost, totals[HARD_ENTROPY], totals[ENTROPY]


@glue
def all_moments(fit: Floats, moments: Floats, columns: Floats, levels: Floats, run: Any) -> bool:
    """Of every block. Gives what `moments_from_sums` does."""
    far = moments_from_sums(fit, moments, columns[BOUND], run)
    if len(levels):
        estimate_levels(fit[SUMS], moments, levels, float(PRIOR_ROWS * (run["shrinks"] > 0)))
    return bool(far)


@glue
def _plan_step(fit: Floats, work: Floats, columns: Floats, levels: Floats, run: Any) -> int:
    """The next phase. For a step or a leap, `work[MOMENTS]` then holds what to aim at."""
    far = all_moments(fit, work[MOMENTS], columns, levels, run)
    if far and run["recentred"] < _MOST_RECENTRINGS and run["cost"] < math.inf:
        for k in range(fit.shape[1]):
            copy(fit[SUMS, k, MEAN], work[MOMENTS, k, MEAN])
        run["recentred"] += 1
        return RECENTRED
    copy(work[LAST_MODEL], fit[MODEL])
    copy(work[LAST_AXES], fit[AXES])
    run["recentred"] = 0
    if run["leaps"]:
        run["plain_steps"] = (run["plain_steps"] + 1) % 3
        if run["plain_steps"]:
            copy(work[EARLIER if run["plain_steps"] == 1 else BEFORE], work[MOMENTS])
        elif squarem(work, columns[BOUND], run):
            if len(levels):
                estimate_levels(work[MOMENTS], work[MOMENTS], levels, 0.0)
            return LEAPT
    return STEPPED


@glue
def m_step(fit: Floats, work: Floats, columns: Floats, run: Any) -> None:
    """The model from `work[MOMENTS]`."""
    if run["unrelated"]:
        share_columns(work[MOMENTS], columns[UNRELATED])
    if run["shrinks"]:
        shrink(work, fit[AXES], columns, run)
        estimate_covariances(work[AIM], fit, work, columns, run)
    elif run["concentration"]:
        posterior_moments(work[MOMENTS], work[AIM], columns, run)
        estimate_covariances(work[AIM], fit, work, columns, run)
        posterior_priors(work[MOMENTS], fit[MODEL], run)
    elif run["updates_vars"]:
        estimate_covariances(work[MOMENTS], fit, work, columns, run)
    else:
        copy(fit[MODEL], work[MOMENTS])


@glue
def prepare(fit: Floats, factors: Floats, columns: Floats, levels: Floats, run: Any) -> None:
    """The factors for a pass under the fit's model, and blank sums."""
    prepare_pass(fit, factors, columns[UNIT], run)
    divergence = level_costs(fit[MODEL], factors, levels) if len(levels) else 0.0
    if run["shrinks"] == HELD:
        run["charge"] = PRIOR_ROWS * divergence + charge_shrinkage(factors, fit[AXES], columns)
    if run["concentration"]:
        run["charge"] = charge_posterior(fit[MODEL], factors, columns, run)


@glue
def advance(
    fit: Floats, work: Floats, columns: Floats, levels: Floats, run: Any, totals: Floats
) -> None:
    """Take in the totals of the last pass. Unless the run is then DONE, another pass is due, with
    `work[FACTORS]` into `fit[SUMS]`. A run begins as NEW, or as SUMMED if it has its sums."""
    phase, cost, before = run["phase"], totals[COST] + run["charge"], run["cost"]
    slack = math.inf if run["shrinks"] == ADAPTING else 1e-11 * (abs(before) + run["weight"])
    # While adapting targets make each step lose, a leap may lose as much as the steps it spares.
    drift = min(0.0, run["gain"]) * run["weight"] if run["shrinks"] == ADAPTING else 0.0
    if phase == NEW:
        phase = BEGUN
    elif phase == LEAPT and not cost < before - 2 * run["longest_leap"] * drift:
        copy(work[MOMENTS], work[PLAIN])
        run["longest_leap"], phase = max(2.0, run["longest_leap"] / 4), STEPPED
    elif phase == STEPPED and not cost <= before + slack:
        # Only the limits of float64 can make a step lose. It is taken back.
        copy(fit[MODEL], work[LAST_MODEL])
        run["warm"], phase = False, REVERTED if before < math.inf else DONE
    else:
        if phase != SUMMED and phase != RECENTRED:
            _take_in(fit, run, totals)
        over = run["stopped"] or run["iteration"] >= run["steps"]
        phase = DONE if over else _plan_step(fit, work, columns, levels, run)
    run["phase"] = phase
    if phase == STEPPED or phase == LEAPT:  # noqa: SIM109
        m_step(fit, work, columns, run)
    if phase != DONE:
        prepare(fit, work[FACTORS], columns, levels, run)
