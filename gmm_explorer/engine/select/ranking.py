"""Find clusters on the prepared sample: its fits, and which of them are answers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from ...core.arrays import Integers
from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS
from ...core.wording import counted
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Moments, optimum
from ..fit.problem import Problem
from ..model.covariance import SHRUNK
from ..optimise.degeneracy import determines
from .candidates import STANDING, USUAL_MOST, Candidate, best_at, in_best_family, sweep, valid_fits
from .many_groups import are_groups, many_groups
from .one_cloud import judged
from .overruling import (
    gaussian_groups,
    is_final,
    model_holds,
    unless_bic_knows_better,
    unless_exact_test_knows_better,
)
from .plainest import from_shares
from .preparation import Prepared
from .scattered import with_noise
from .separation import plainly_apart, silhouette
from .vote import Voter, merits, rand_indices, voting_rows

SEARCHED_ROWS = 2500
_WORK = 6e5  # rows × (columns² + levels)
_ALIKE = 0.75  # the adjusted Rand index from which an answer is no alternative
_ALTERNATIVES = 2
MOST_SLICES = 3  # of one cloud, unless more are asked for
_BULK = 0.85  # of the rows, in one cluster
_WIDEST = 20  # clusters in a sweep, which grows while its last fit wins

# By K, the fit and its overall score. Then all that have voted.
_Votes = tuple[dict[int, Candidate], dict[int, float], list[Candidate]]


@dataclass(frozen=True)
class Ranking:
    """One fit of `data` for each K above 1, with its `overall` score. The answer is the first of
    `ks`."""

    data: Prepared
    fits: dict[int, Candidate]
    overall: dict[int, float]
    ks: tuple[int, ...]
    several: bool


@dataclass(frozen=True)
class Ranker:
    """`has_groups` is the test for several groups, of some of the table's rows."""

    noise: str
    rng: Generator
    has_groups: Callable[[Integers], bool]
    _votes: dict[Points, _Votes] = field(default_factory=dict)

    def ranked(
        self, data: Prepared, several: bool, many: Candidate | None, wanted: tuple[int, ...] | None
    ) -> Ranking:
        """With `wanted`, only those K can be answers. The others still vote. There may be `many`
        groups where the test for `several` saw none."""
        if wanted and not wanted[1:] and wanted[0] > 1:
            # A K that the free search offers is that very fit.
            free, k = self._ranked(data, several, many, None), wanted[0]
            if k in free.ks:
                return replace(free, overall={k: free.overall[k]}, ks=wanted)
        return self._ranked(data, several, None if wanted else many, wanted)

    def _voted(self, points: Points, wanted: tuple[int, ...] | None) -> _Votes:
        """An earlier sweep serves if it has those K."""
        voters = self._votes[points][2] if points in self._votes else []
        if not (wanted and voters and {*wanted} <= {f.k for f in voters if f.model == SHRUNK}):
            self._votes[points] = _voted(points, wanted, self.rng)
        fits, overall, voters = self._votes[points]
        return dict(fits), dict(overall), voters

    def _ranked(
        self, data: Prepared, several: bool, many: Candidate | None, wanted: tuple[int, ...] | None
    ) -> Ranking:
        points = data.wide if wanted and wanted[-1] > data.points.dimensions else data.points
        fits, overall, voters = self._voted(points, wanted)
        if several and (numbers := _numbers_to_go_by(data, voters)):
            alone = self._ranked(numbers, several, None, wanted)
            if (first := alone.fits.get(alone.ks[0])) and plainly_apart(first):
                return alone
        possible = list(wanted or (k for k in fits if k == 2 or determines(data.points, k)))
        own_columns = points is data.unreduced
        plain = gaussian_groups(voters, own_columns)
        lead = _lead({k: fits[k] for k in fits if k in possible}, overall, voters, plain)
        if lead and several and not wanted and (bulk := _bulk(lead)) > _BULK:
            # A few far rows are no reason to call the rest one group.
            finer = [fit for fit in voters if _bulk(fit) < _BULK * bulk]
            labels = lead.labels_of(points)
            own, scores = _vote(lead.fit.problem.points, finer)
            rest = data.rows[labels == np.bincount(labels).argmax()]
            if (own := {k: own[k] for k in own if k in possible}) and self.has_groups(rest):
                lead = _lead(own, scores, finer, gaussian_groups(finer, own_columns))
                overall |= {k: scores[k] if k in own else 1.0 for k in fits}
                fits |= own
        order = sorted((k for k in fits if k in possible), key=overall.__getitem__)
        if several and not wanted:
            many = many_groups(
                data.wide, partial(_best_bic, data, fits, _best_bics(voters)), self.rng
            )
            if exact := data.exact_groups:
                lead = unless_exact_test_knows_better(lead, exact, voters, plain)
        if many and many.k > (lead.k if lead else 1) and are_groups(data.unreduced, many):
            quiet = optimum(many.fit.problem, many.fit.mixture().replace(noise=None), 0)
            lead, several = Candidate(quiet, many.model), True
        may_scatter = self.noise == "on" or (self.noise != "off" and not data.strong_axes)
        if lead and may_scatter and (several or wanted) and lead.k < MAX_CLUSTERS:
            lead = with_noise(lead, self.noise == "on", keeps_k=bool(wanted))
        if lead and lead is not fits.get(order[0] if order else 0):
            fits[lead.k], overall[lead.k] = lead, min(overall.values(), default=1.0) / 2
            order = [lead.k, *(k for k in order if k != lead.k)]
        offered = [fits[k] for k in order]
        if several and not wanted:
            offered = [fit for fit in offered if not _is_luck(fit, offered[0], points.count)]
        elif not (wanted or points.cells.levels):
            offered = [fit for fit in offered if fit.k <= MOST_SLICES] or offered
        ks = _distinct(data, offered)
        if data.points.cells.classes < 2 and (not wanted or 1 in wanted):
            overall[1] = 1.0 if several and ks else 0.0
            ks = ks if overall[1] else [1, *ks]
        if not ks:
            raise InputError(
                f"The rows are too few, or too alike, for {counted((wanted or [2])[0], 'cluster')}."
            )
        listed = {
            k: score
            for k, score in overall.items()
            if k in possible + ks or (k == 1 and not wanted)
        }
        return Ranking(data, fits, listed, tuple(ks[: 1 + _ALTERNATIVES]), several)


def _numbers_to_go_by(data: Prepared, voters: list[Candidate]) -> Prepared | None:
    """Categories that depend on each other, or shift a number, gain with every further cluster,
    and the clusters then only spell out their levels. Plain groups in the numbers say more."""
    size, cells = data.unreduced.dimensions, data.unreduced.cells
    if not data.numbers or cells.classes or len(cells.levels) > 2 * size or model_holds(voters):
        return None
    numbers, several = judged(data.numbers)
    return numbers if several else None


def _voted(points: Points, wanted: tuple[int, ...] | None, rng: Generator) -> _Votes:
    least = max(1, points.cells.classes)
    top = max(USUAL_MOST + least - 1, wanted[-1] if wanted else 0)
    each = max(1, points.dimensions**2 + points.blocks.level_count)
    size = max(30 * top, int(np.clip(_WORK / each, 800, SEARCHED_ROWS)))
    if points.count > 1.2 * size:
        points = points.take(points.spread_rows(size))
    most = max(points.count // 5, 2, wanted[-1] if wanted else 0)
    most = max(least, len(points.distinct_rows_up_to(min(most, max(top, _WIDEST)))))
    far_up = bool(wanted and wanted[0] > _WIDEST)
    grid = sweep(points, range(least, min(USUAL_MOST if far_up else top, most) + 1), rng)
    extra = [best_at(points, k, rng) for k in wanted or () if far_up]
    while True:
        voters = [fit for fit in valid_fits(grid) if fit.k > 1 and fit.all_win_rows] + extra
        have = {fit.k for fit in voters if fit.model == SHRUNK}
        if lacking := [k for k in wanted or () if k > 1 and k not in have and k <= most]:
            extra += [best_at(points, k, rng) for k in lacking]
            continue
        own, overall = _vote(points, voters)
        last = max(grid.rows, default=most)
        bics = _best_bics(voters)
        leads = last in own and (
            last == min(own, key=overall.__getitem__)
            or (last == min(bics, key=bics.__getitem__) and plainly_apart(own[last]))
        )
        if wanted or last >= most or not leads:
            return own, overall, voters
        grid.extend(range(last + 1, min(last + last // 2, most) + 1))


def _vote(points: Points, voters: list[Candidate]) -> tuple[dict[int, Candidate], dict[int, float]]:
    """By K, the best fit and its overall score."""
    rows, fits, overall = voting_rows(points), dict[int, Candidate](), dict[int, float]()
    votes = [Voter(fit.labels[rows], fit.k, fit.icl, fit.model) for fit in voters]
    worth = merits(points, votes, standardized=True).tolist() if votes else []
    for fit, merit in zip(voters, worth, strict=True):
        if fit.model in STANDING:
            score = 1 - merit * STANDING[fit.model]
            if score < overall.get(fit.k, np.inf):
                fits[fit.k], overall[fit.k] = fit, score
    return fits, overall


def _lead(
    fits: dict[int, Candidate],
    overall: dict[int, float],
    voters: list[Candidate],
    plain: Candidate | None,
) -> Candidate | None:
    if not (order := sorted(fits.values(), key=lambda fit: overall[fit.k])):
        return None
    lead = plain if plain and plain.k in fits else order[0]
    if is_final(lead, plain):
        return lead
    return unless_bic_knows_better(lead, order, _best_bics(voters))


def _is_luck(fit: Candidate, lead: Candidate, rows: int) -> bool:
    """Whether its further clusters only suit a sample. On all the rows they would lose theirs."""
    sample = fit.fit.problem.points
    alike = sample is lead.fit.problem.points and sample.count < rows
    return alike and fit.k > lead.k and fit.aic > lead.aic


def _bulk(fit: Candidate) -> float:
    return float(np.bincount(fit.labels).max() / len(fit.labels))


def _best_bics(fits: list[Candidate]) -> dict[int, float]:
    """For each K that has an answer. Along principal axes, diagonal fits would get their tilt
    for nothing."""
    answers = [fit for fit in fits if fit.model in STANDING]
    ks = sorted({fit.k for fit in answers})
    return {k: min(fit.bic for fit in answers if fit.k == k) for k in ks}


def _best_bic(
    data: Prepared, fits: dict[int, Candidate], bics: dict[int, float], points: Points
) -> float:
    """On these points, of which the fits may have seen fewer rows, or other columns."""
    if not fits:
        return np.inf
    best = fits[min(bics, key=bics.__getitem__)]
    if best.fit.problem.points is points:
        return bics[best.k]
    shares = best.classifier.attribute(data.points).responsibilities
    start = from_shares(Problem.on(points, SOFT_EM), shares, best.classifier.mixture)
    moments = Moments(start.priors * points.count, start.means, start.vars)
    return in_best_family(points, moments.take(None), 2).bic


def _distinct(data: Prepared, fits: list[Candidate]) -> list[int]:
    """The first, then the best parted coarser one, then others in their order, if they differ.
    The vote alone would offer six groups less two, where three pairs of them lie far apart."""
    if not fits:
        return []
    labels = [fit.labels_of(data.seen_by(fit)) for fit in fits]
    agreement, rows = rand_indices(labels), voting_rows(data.points)
    values, kept = data.points.coordinates.values[:, rows], [0]
    differing = np.flatnonzero(agreement[0] < _ALIKE).tolist()
    if coarser := [at for at in differing if fits[at].k < fits[0].k]:
        clear = [at for at in coarser if plainly_apart(fits[at], clearly=True)]
        kept.append(max(clear or coarser, key=lambda at: silhouette(values, labels[at][rows])))
    for at in differing:
        if (agreement[at, kept] < _ALIKE).all():
            kept.append(at)
    return [fits[at].k for at in kept]
