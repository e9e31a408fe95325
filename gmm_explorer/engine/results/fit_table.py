"""The table of fit indices that a paper prints: one model, with a row for each K."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS, check_limit, check_whole
from ...core.progress import stage
from ...core.threads import serial_blas
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch
from ..fit.problem import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE, Problem
from ..model.mixture import Mixture
from ..optimise.moves import each_split
from ..optimise.quasi_newton import converged
from ..optimise.single_k import find_best
from ..optimise.validity import best_of, can_be_valid
from ..select.criteria import Score
from ..select.model_search import evaluated
from .likelihood_ratio import check_draws, obstacle, p_value
from .result import Outcome

_USUAL_MOST, _MOST_BELOW = 6, 8  # clusters, and rows below the result's own
_MOST_SPLITS = 3
_SAME_FIT = 0.5  # of log-likelihood


@dataclass(frozen=True)
class FitRow:
    """`smallest_share` is the least prior. `blrt_p` tests this K against one less."""

    score: Score
    sabic: float
    caic: float
    entropy: float
    smallest_share: float
    blrt_p: float = math.nan

    @classmethod
    def of(cls, problem: Problem, fit: Mixture, columns: Sequence[str]) -> "FitRow":
        score, rows = evaluated(problem, fit, columns), problem.points.total_weight
        count, most = score.free_parameters, rows * math.log(fit.groups)
        sabic = count * math.log((rows + 2) / 24) - 2 * score.log_likelihood
        entropy = 1 - max(0.0, problem.posterior(fit).entropy) / most if most else 1.0
        smallest = float(fit.shares.min() / fit.priors.sum())  # one cluster has exactly all
        return cls(score, sabic, score.bic + count, entropy, smallest)

    @property
    def figures(self) -> dict[str, float]:
        """Under the names that Python gives them."""
        own = {name: v for name, v in vars(self).items() if name != "score"}
        return vars(self.score) | own


@dataclass(frozen=True, eq=False)
class FitTable:
    """Soft-EM fits to the outcome's points. The row of `own_k`, if any, is the outcome itself,
    and `better` the log-likelihood of a better fit with that K, if the search found one."""

    outcome: Outcome
    problem: Problem
    rows: tuple[FitRow, ...]
    best_fits: dict[int, Mixture]
    own_k: int | None
    better: float | None = None
    draws: int = 0

    @property
    def obstacle(self) -> str:
        return obstacle(self.problem.points, _own_fit(self.outcome))

    def tested(self, draws: int) -> "FitTable":
        """A degenerate fit is not tested, nor tested against."""
        check_draws(draws)
        if self.obstacle:
            raise InputError(self.obstacle)
        problem, rows, seed = self.problem, list(self.rows), self.outcome.run.config.seed
        with serial_blas:
            for at, row in enumerate(rows):
                if (k := row.score.k) == 1:
                    continue
                with stage(at, len(rows)):
                    null = self.best_fits.get(k - 1) or _best_fit(self.outcome, problem, k - 1)
                    fewer, more = (
                        evaluated(problem, fit, self.outcome.dataset.columns)
                        for fit in (null, self.best_fits[k])
                    )
                    if not (fewer.degenerate or more.degenerate):
                        ratio = 2 * (more.log_likelihood - fewer.log_likelihood)
                        rows[at] = replace(row, blrt_p=p_value(problem, null, ratio, draws, seed))
        return replace(self, rows=tuple(rows), draws=int(draws))


def fit_table(
    outcome: Outcome, draws: int | None = None, ks: Sequence[int] | None = None
) -> FitTable:
    """With `draws`, each K is tested against one less. A K that the rows cannot bear has no row."""
    run, own = outcome.run, _own_fit(outcome)
    problem = replace(run.problem, algorithm=SOFT_EM, anchor=None)
    if draws is not None:
        check_draws(draws)
        if refusal := obstacle(problem.points, own):
            raise InputError(refusal)
    is_own = run.algorithm.key == SOFT_EM.key and run.converged_at(outcome.iteration)
    wanted, columns = _cluster_counts(outcome, problem, ks), outcome.dataset.columns
    fits: dict[int, Mixture] = {}
    rows, better = [], None
    with serial_blas, stage(0, 2 if draws else 1):
        for at, k in enumerate(wanted):
            with stage(at, len(wanted)):
                fits[k] = _best_fit(outcome, problem, k)
                if k - 1 in fits:
                    fits[k] = _no_worse_than(fits[k - 1], fits[k], problem)
            rows.append(best := FitRow.of(problem, fits[k], columns))
            if is_own and k == own.clusters:
                rows[-1] = FitRow.of(problem, own, columns)
                gain = best.score.log_likelihood - rows[-1].score.log_likelihood
                if gain > _SAME_FIT and not (
                    best.score.degenerate or problem.covariance_model.shrunk
                ):
                    better = best.score.log_likelihood
                else:
                    fits[k] = own
    own_k = own.clusters if is_own and own.clusters in wanted else None
    table = FitTable(outcome, problem, tuple(rows), fits, own_k, better)
    if not draws:
        return table
    with stage(1, 2):
        return table.tested(draws)


def _own_fit(outcome: Outcome) -> Mixture:
    return outcome.run.mixture_at(outcome.iteration)


def _cluster_counts(outcome: Outcome, problem: Problem, ks: Sequence[int] | None) -> list[int]:
    own, points = _own_fit(outcome), problem.points
    for k in ks or ():
        check_whole(k, 1, "The number of clusters")
        check_limit(k, MAX_CLUSTERS, "clusters")
    if not ks:
        ks = outcome.selection.scope.ks if outcome.selection else None
        if not ks or len(ks) == 1:
            ks = range(max(1, own.clusters - _MOST_BELOW), max(own.clusters + 1, _USUAL_MOST) + 1)
    most = len(points.distinct_rows_up_to(min(max(ks), MAX_CLUSTERS - bool(own.noise))))
    possible = (k for k in sorted(set(map(int, ks))) if points.cells.classes <= k <= most)
    if not (found := [k for k in possible if can_be_valid(problem, k) or k == own.clusters]):
        raise InputError("These rows cannot be fitted with any of those numbers of clusters.")
    return found


def _best_fit(outcome: Outcome, problem: Problem, k: int) -> Mixture:
    """With noise if the outcome has it. A fit of the outcome's selection may beat the search."""
    config, chosen, noise = outcome.run.config, outcome.selection, _own_fit(outcome).noise
    by_itself = config.noise == "auto" and problem.points.outliers.size
    setting = "off" if not noise else "auto" if by_itself else "on"
    found = find_best(problem, k, np.random.default_rng(config.seed), setting)
    if noise and found.noise and not np.allclose(found.noise.sides / noise.sides, 1):
        # Likelihoods compare only beside the same noise, and Find clusters may widen its box.
        found = found.replace(noise=replace(found.noise, sides=noise.sides))
        found = _climbed(problem, found)
    fits = [found]
    for score, fit in chosen.fits if chosen and not chosen.answers else ():
        alike = bool(fit.noise) == bool(noise)
        if alike and (score.k, score.covariance) == (k, problem.covariance_model.key):
            fits.append(_climbed(problem, fit))
    return best_of(Batch.of(problem, fits).converge(0)).fit.mixture() if fits[1:] else fits[0]


def _climbed(problem: Problem, start: Mixture) -> Mixture:
    return converged(problem, start, DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE).mixture()


def _no_worse_than(smaller: Mixture, fit: Mixture, problem: Problem) -> Mixture:
    """One cluster more can always do as well. Where the search has missed that, one is split."""
    if problem.covariance_model.shrunk:
        return fit
    before, after = (Batch.of(problem, [each]).converge(0) for each in (smaller, fit))
    if after.costs[0] <= before.costs[0]:
        return fit
    count = min(smaller.clusters, _MOST_SPLITS)
    halves = each_split(problem.points.coordinates, before.moments(), count)
    starts, fits = Batch.from_moments(problem, halves).converge(1), [fit]
    for at in range(count):
        start = starts.mixture(at).replace(noise=smaller.noise)
        fits.append(_climbed(problem, start))
    return best_of(Batch.of(problem, fits).converge(0)).fit.mixture()
