"""The bootstrap likelihood-ratio test of one more cluster (McLachlan 1987).

A harder search finds a larger ratio, so the real rows are searched just as the draws are. Only the
order of the two matters: a draw's search ends once it has passed the real rows, and one start is
enough where the real ratio is far beyond all draws.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.errors import InputError
from ...core.limits import check_limit, check_whole
from ...core.progress import checkpoint, current_monitor, stage
from ...core.threads import ordered_map
from ..data.points import Points
from ..fit.batch import Batch, Moments, optimum
from ..fit.problem import Problem
from ..fit.redrawn import Redrawn
from ..kernels.layout import SUMMED
from ..model.mixture import Mixture
from ..optimise.moves import SPLITS, Members
from ..optimise.validity import degenerate, least_rows

DEFAULT_DRAWS, LEAST_DRAWS, MAX_DRAWS = 199, 19, 9999
_STARTS, _TRIAL_STEPS = 6, 2
_STEPS, _LEAST_GAIN = 30, 0.1  # the latter of the whole log-likelihood, in one iteration
_FAR_FACTOR, _FAR_MARGIN = 2.0, 4.0  # beyond the largest ratio that one start found
_BATCH_CELLS, _LARGEST_BATCH = 200_000, 100


def check_draws(draws: int) -> None:
    check_whole(draws, LEAST_DRAWS, "The number of draws")
    check_limit(draws, MAX_DRAWS, "draws")


def obstacle(points: Points, mixture: Mixture) -> str:
    """Why no tables like this one can be drawn from the model, if none can."""
    weights = points.weights
    counts = weights is None or (
        (weights == weights.round()).all() and len(points.copies) == points.total_weight
    )
    causes = {
        "a noise component, which says nothing of where its rows lie. Turn the noise off": (
            mixture.noise
        ),
        "limits such as <0.5, since the other rows' limits are unknown": (
            points.cells.limits is not None
        ),
        "held labels, which already say that the classes exist": points.cells.classes,
        "weights, unless they are whole counts of up to 100,000 rows in all": not counts,
    }
    cause = next((words for words, found in causes.items() if found), "")
    return cause and f"The likelihood-ratio test cannot go with {cause}."


def p_value(problem: Problem, null: Mixture, ratio: float, draws: int, seed: int = 0) -> float:
    """`null` is the best fit with one cluster less, and `ratio` twice the gain in log-likelihood
    of the best fit over it."""
    if refusal := obstacle(problem.points, null):
        raise InputError(refusal)
    test = _Test(problem, null, draws, seed)
    with stage(0, 2):
        nulls, ratios = np.hstack(test.each_batch(test.first_round))
    if ratio > _FAR_FACTOR * ratios.max() + _FAR_MARGIN:
        return 1 / (1 + draws)
    real = test.real_ratio()

    def search_on(part: slice) -> Floats:
        tables, found = test.tables(part), ratios[part].copy()
        if (behind := np.flatnonzero(found < real)).size:
            costs = test.second_round(tables, behind)
            found[behind] = np.maximum(found[behind], 2 * (nulls[part][behind] - costs))
        return np.asarray(found)

    with stage(1, 2):
        ratios = np.hstack(test.each_batch(search_on))
    return (1 + int((ratios >= real).sum())) / (1 + draws)


class _Test:
    def __init__(self, problem: Problem, null: Mixture, draws: int, seed: int) -> None:
        points = problem.points
        if points.weights is not None:
            copies = points.take(points.copies)
            points = Points(copies.values, gaps=copies.gaps, cells=copies.cells)
            points.widths, points.least_variances = copies.widths, copies.least_variances
        self._problem, self._null = replace(problem, points=points), null
        self._draws, self._seed = draws, (seed, null.clusters)
        cells = points.count * (points.dimensions + len(points.cells.levels))
        self._size = min(max(_BATCH_CELLS // cells, 1), _LARGEST_BATCH)
        self._refit = self._limited(Batch.of(self._problem, [null]))
        self._refit.runs["least_prior"] = 0
        splits = self._splits()
        self._first, self._others = splits[[0]], splits[np.arange(1, _STARTS)]
        self._others.runs["steps"] = _TRIAL_STEPS
        self._latest: dict[int, Redrawn] = {}

    def _splits(self) -> Batch:
        """They are aimed on a draw of their own, so that they favour neither side. They are the
        same for every seed, which thus cannot change the real rows' ratio."""
        rng, null = np.random.default_rng(0), self._null
        points = Redrawn.of(self._problem.points, null, 1, rng).points(0, with_gaps=False)
        problem = replace(self._problem, points=points)
        members, by_size = Members(optimum(problem, null, 0)), np.argsort(-null.priors)
        starts = []
        for at in range(_STARTS):
            chosen = np.arange(null.clusters) == by_size[at % null.clusters]
            how = SPLITS[(at // null.clusters + at % null.clusters) % len(SPLITS)]
            start = members.split(chosen, how, rng)
            if start.sizes.shape[1] == null.clusters:  # the draw left that cluster without rows
                start = members.split(np.arange(null.clusters) == start.sizes.argmax(), how, rng)
            starts.append(start)
        splits = Batch.from_moments(problem, Moments.joined(starts))
        return self._limited(replace(splits, problem=self._problem))

    def _limited(self, starts: Batch) -> Batch:
        runs, points = starts.runs, self._problem.points
        runs["steps"], runs["tol"], runs["leaps"] = _STEPS, _LEAST_GAIN / points.count, True
        runs["least_prior"] = least_rows(points) / 2 / points.count
        return starts

    def tables(self, part: slice) -> Redrawn:
        """The same on every call. A few are kept, and the others drawn again."""
        if not (tables := self._latest.get(part.start)):
            rng = np.random.default_rng([*self._seed, 1 + part.start])
            tables = Redrawn.of(self._problem.points, self._null, part.stop - part.start, rng)
            if part.start < 10 * self._size and self._size > 1:
                self._latest[part.start] = tables
        return tables

    def each_batch(self, work: Callable[[slice], Floats]) -> list[Floats]:
        monitor, size, found = current_monitor(), self._size, []
        parts = [slice(at, min(at + size, self._draws)) for at in range(0, self._draws, size)]

        def watched(part: slice) -> Floats:
            with monitor.watching():
                checkpoint()
                return work(part)

        for one in ordered_map(watched, parts):
            found.append(one)
            checkpoint(len(found) / len(parts))
        return found

    def first_round(self, part: slice) -> Floats:
        """The cost of each draw under the smaller model, and its ratio from the first start."""
        return self._first_round(self.tables(part))

    def _first_round(self, tables: Redrawn) -> Floats:
        every = np.arange(len(tables.values))
        nulls = tables.fitted(self._refit, every).costs
        costs = _valid_costs(tables.fitted(self._first, every))
        return np.array([nulls, np.maximum(2 * (nulls - costs), 0)])

    def second_round(self, tables: Redrawn, which: Integers) -> Floats:
        """The cost of the other start that leads after a few steps."""
        trials, each = tables.fitted(self._others, which), len(self._others)
        hopes = _valid_costs(trials).reshape(-1, each)
        leaders = self._limited(trials[hopes.argmin(axis=1) + each * np.arange(len(which))])
        leaders.runs["phase"], leaders.runs["plain_steps"] = SUMMED, 0
        leaders.runs["stopped"] = False
        return _valid_costs(tables.driven(leaders, which))

    def real_ratio(self) -> float:
        points = self._problem.points
        codes = None if points.cells.codes is None else points.cells.codes[None]
        variances = None if points.cells.variances is None else points.cells.variances[None]
        real = Redrawn(points, points.values[None], codes, variances)
        null, ratio = self._first_round(real)[:, 0]
        return float(max(ratio, 2 * (null - self.second_round(real, np.zeros(1, np.intp))[0])))


def _valid_costs(fits: Batch) -> Floats:
    invalid = degenerate(fits).any(axis=1) | ~np.isfinite(fits.costs)
    return np.where(invalid, np.inf, fits.costs)
