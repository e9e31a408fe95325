"""The nonparametric bootstrap: the same model, fitted again to rows drawn with replacement."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.errors import InputError
from ...core.limits import check_limit, check_whole
from ...core.progress import checkpoint, current_monitor
from ...core.threads import ordered_map, serial_blas
from ..data.points import Points
from ..fit.batch import Batch
from ..fit.labelling import all_labels
from ..fit.problem import Problem
from ..kernels.layout import MODEL, NOISE, arrays_in
from ..kernels.passes import SMALL_PASS, are_few, drive_each, pass_work
from ..model.mixture import Mixture
from .fresh_starts import fresh_starts
from .result import Outcome

DEFAULT_RESAMPLES, LEAST_RESAMPLES, MAX_RESAMPLES = 200, 20, 2000
FRESH_STARTS = 3
_MOST_STEPS, _TRIAL_STEPS = 1000, 5
_LEAST_GAIN = 1e-3  # of the whole log-likelihood, in one iteration
_LEAST_FRESH_GAIN = 0.03  # only their labels count, which settle sooner
_BATCH_WORK, _LARGEST_BATCH = 10_000_000, 100


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The fit, and along the first axis of each array its refits. The G groups include any noise.

    `shares` is R×G and `means` R×K×D, with any levels' probabilities after the D means.
    `overlaps` is R×G×G: of the rows that were drawn, how many went from each group of the fit to
    each of a refit from scratch. A row drawn twice counts once.
    """

    mixture: Mixture
    seed: int
    shares: Floats
    means: Floats
    overlaps: Floats

    @property
    def resamples(self) -> int:
        return len(self.shares)


@dataclass(frozen=True, eq=False)
class Refits:
    """What intervals need: a `Bootstrap`'s `shares` and `means`, and R×K×D `variances`."""

    shares: Floats
    means: Floats
    variances: Floats


class _Refits(NamedTuple):
    """Along the first axis, one for each resample. `flaws` counts empty and collapsed clusters."""

    shares: Floats
    means: Floats
    variances: Floats
    labels: Integers
    costs: Floats
    flaws: Integers

    @classmethod
    def of(cls, fits: Batch, labels: Integers, groups: int) -> "_Refits":
        noise, arrays = (
            fits.fits[:, MODEL, 0, NOISE, :1],
            arrays_in(fits.fits, fits.problem.points.blocks),
        )
        means = np.concatenate([fits.means, arrays["probabilities"][:, MODEL]], axis=2)
        shares = np.hstack([fits.priors * (1 - noise), noise])[:, :groups]
        variances = np.einsum("rkdd->rkd", arrays["vars"][:, MODEL]).copy()
        return cls(shares, means, variances, labels, fits.costs, _flaws(fits))


def _flaws(fits: Batch) -> Integers:
    return np.asarray(((fits.priors == 0) | (fits.regularized > 0)).sum(axis=1))


def bootstrap(outcome: Outcome, resamples: int = DEFAULT_RESAMPLES, seed: int = 0) -> Bootstrap:
    """The intervals come from refits that start at the fit, as in mclust. Those hardly move, even
    on data without clusters, so the overlaps come from refits that start from scratch.

    Under a hard algorithm the better of the two counts for the intervals.
    """
    shares, means, _, overlaps = _resample(outcome, resamples, seed, stability=True)
    return Bootstrap(outcome.run.mixture_at(outcome.iteration), int(seed), shares, means, overlaps)


def refitted(outcome: Outcome, resamples: int = DEFAULT_RESAMPLES, seed: int = 0) -> Refits:
    """The very refits behind the bootstrap's intervals, without the cost of its overlaps."""
    return Refits(*_resample(outcome, resamples, seed, stability=False)[:3])


def quick_refits(outcome: Outcome) -> Refits | None:
    """For intervals that nobody asked for: only of a finished fit, and if they cost little."""
    run = outcome.run
    small = pass_work(run.problem.points, run.start.clusters) <= SMALL_PASS
    return refitted(outcome) if small and run.converged_at(outcome.iteration) else None


def _resample(outcome: Outcome, resamples: int, seed: int, stability: bool) -> list[Floats]:
    check_resamples(resamples)
    check_whole(seed, 0, "The seed")
    if not outcome.run.converged_at(outcome.iteration):
        raise InputError("The bootstrap needs a finished fit. Run it to convergence first.")
    problem, mixture = outcome.run.problem, outcome.run.mixture_at(outcome.iteration)
    points, monitor = problem.points, current_monitor()
    labels = all_labels(points, problem.classifier(mixture))
    work = pass_work(points, mixture.clusters)
    small = are_few(points, mixture.clusters)
    size = min(max(_BATCH_WORK // work, 1), _LARGEST_BATCH) if small else 1
    refit = _refit_together if small else _refit_alone
    afresh = mixture.clusters > 1 and (stability or not problem.algorithm.soft)
    with serial_blas:
        pool = fresh_starts(outcome, np.random.default_rng(seed)) if afresh else None

    def from_scratch(pool: Batch, weights: Floats, rng: np.random.Generator) -> _Refits:
        """Each resample tries a few of the starts, and goes on with the best."""
        count = len(weights)
        picks = rng.random((count, len(pool))).argsort(axis=1)[:, :FRESH_STARTS].T
        if not small:
            return refit(problem, pool[picks[:, 0]], weights, gain=_LEAST_FRESH_GAIN)
        trials = [refit(problem, pool[own], weights, _TRIAL_STEPS) for own in picks]
        ranks = np.lexsort(([t.costs for t in trials], [t.flaws for t in trials]), axis=0)
        starts = pool[picks[ranks[0], np.arange(count)]]
        return refit(problem, starts, weights, gain=_LEAST_FRESH_GAIN)

    def batch(first: int) -> tuple[Floats, ...]:
        with monitor.watching():
            checkpoint()
            rng = np.random.default_rng([seed, first])
            weights = _drawn(points, min(size, resamples - first), rng)
            counted = np.where(weights > 0, 1.0 if points.weights is None else points.weights, 0.0)
            best = refit(problem, Batch.of(problem, [mixture])[[0] * len(weights)], weights)
            fresh = from_scratch(pool, weights, rng) if pool else best
            if pool and not problem.algorithm.soft:
                _keep_the_better(best, fresh, labels, counted)
        overlaps = _overlaps(labels, fresh.labels, counted, mixture.groups)
        return best.shares, best.means, best.variances, overlaps

    parts, firsts = [], range(0, resamples, size)
    with serial_blas:
        for part in ordered_map(batch, firsts):
            parts.append(part)
            checkpoint(len(parts) / len(firsts))
    return list(map(np.concatenate, zip(*parts, strict=True)))


def check_resamples(resamples: int) -> None:
    check_whole(resamples, LEAST_RESAMPLES, "The number of resamples")
    check_limit(resamples, MAX_RESAMPLES, "resamples")


def _drawn(points: Points, resamples: int, rng: np.random.Generator) -> Floats:
    """Each resample as a weight for every point."""
    count, total = points.count, points.total_weight
    if points.weights is None:
        rows = rng.integers(count, size=(resamples, count)) + count * np.arange(resamples)[:, None]
        return np.bincount(rows.ravel(), minlength=rows.size).reshape(rows.shape).astype(float)
    # A weight of 3 is three rows, each drawn by itself.
    draws = min(max(round(total), count), 2**62)
    return np.asarray(rng.multinomial(draws, points.weights / total, resamples) * (total / draws))


def _refit_together(
    problem: Problem, fits: Batch, weights: Floats, steps: int = _MOST_STEPS, gain: float = 0.0
) -> _Refits:
    """On small data, where Python's overhead would be most of a refit's time."""
    runs, groups = fits.runs, fits.mixture().groups
    runs["steps"], runs["leaps"] = steps, problem.algorithm.soft
    runs["tol"] = _tolerance(problem, gain)
    labels, changes = np.zeros(weights.shape, np.uint8), [{"weights": weights}]
    drive_each(
        problem.points, changes, fits.fits, runs, problem.column_facts, labels.reshape(1, -1)
    )
    return _Refits.of(fits, labels, groups)


def _refit_alone(
    problem: Problem, fits: Batch, weights: Floats, steps: int = _MOST_STEPS, gain: float = 0.0
) -> _Refits:
    """On the rows that were drawn, which spares each pass a third of its work. Of several
    starts, the best after a few steps goes on."""
    points, rows, tolerance = problem.points, np.flatnonzero(weights[0]), _tolerance(problem, gain)
    times = weights[0, rows] / (1 if points.weights is None else points.weights[rows])
    again = replace(problem, points=points.take(rows, times))
    if len(fits := fits.on(again)) > 1:
        fits.converge(_TRIAL_STEPS, tolerance)
        fits = fits[np.lexsort((fits.costs, _flaws(fits)))[:1]]
    fits.converge(steps, tolerance)
    labels, fit = np.zeros(weights.shape, np.uint8), fits.mixture()
    labels[0, rows] = all_labels(again.points, again.classifier(fit))
    return _Refits.of(fits, labels, fit.groups)


def _keep_the_better(best: _Refits, rivals: _Refits, labels: Integers, weights: Floats) -> None:
    """In place. A winner's clusters take the numbers in `labels` that they overlap most."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    clusters, groups = best.means.shape[1], best.shares.shape[1]
    overlaps = _overlaps(labels, rivals.labels, weights, groups)[:, :clusters, :clusters]
    for at in np.flatnonzero((rivals.costs < best.costs) & (rivals.flaws <= best.flaws)):
        order = linear_sum_assignment(overlaps[at], maximize=True)[1]
        with_noise = np.append(order, clusters)[:groups]
        best.shares[at], best.means[at] = rivals.shares[at, with_noise], rivals.means[at, order]
        best.variances[at] = rivals.variances[at, order]
        best.labels[at] = np.argsort(with_noise)[rivals.labels[at]]
        best.costs[at], best.flaws[at] = rivals.costs[at], rivals.flaws[at]


def _tolerance(problem: Problem, gain: float) -> float:
    """Sampling noise moves a log-likelihood by about 1, however many rows there are."""
    return (gain or _LEAST_GAIN) / max(problem.points.total_weight, problem.points.count)


def _overlaps(before: Integers, after: Integers, weights: Floats, groups: int) -> Floats:
    shape = len(after), groups, groups
    cells = (np.arange(len(after))[:, None] * groups + before) * groups + after
    counts = np.bincount(cells.ravel(), weights.ravel(), math.prod(shape))
    return np.asarray(counts, float).reshape(shape)
