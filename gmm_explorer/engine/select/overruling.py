"""When another fit than the vote's winner is the answer."""

import numpy as np

from ..data.points import Points
from ..model.covariance import SHRUNK
from .bent_cloud import accounted_for, bending_gain
from .candidates import ROWS_A_COLUMN, STANDING, Candidate, in_best_family
from .few_rows import log_chance
from .one_mode import flat_gain
from .sampling import spread_in_intervals
from .separation import plainly_apart

_CLOSE = 10.0  # of BIC
_OVERLAP = 0.25  # of ICL's price, which rules out a peak and its tails as two clusters
_SMALL = 100  # rows in each cluster; more can show that two are halves of a flat one
_UNCUT = 0.97  # of a cluster's rows


def gaussian_groups(voters: list[Candidate], diagonal: bool = False) -> Candidate | None:
    """The best fit, if more clusters gain no more than chance gives them. The vote is for groups
    that are not Gaussian, of which more clusters always explain more. It may be `diagonal` on the
    table's own columns. Along principal axes such a fit would get its tilt for nothing."""
    fits = _best_first(voters, diagonal)
    if not fits or (points := fits[0].fit.problem.points).cells.levels:
        return None
    best, own_shapes = fits[0], next((fit for fit in fits if not fit.model.shared), fits[0])
    # Equal Gaussians can trace any shape, but then fewer with shapes of their own do as well.
    fewer = (_corrected_aic(fit) for fit in fits if fit.k < best.k and not fit.model.shared)
    traced = min(fewer, default=np.inf) < _corrected_aic(best)
    if traced and best.k > own_shapes.k and not plainly_apart(best):
        best = own_shapes
    settled = best.model != SHRUNK or _has_enough_rows(points)
    return best if settled and _leaves_only_chance(best, fits) else None


def is_final(lead: Candidate, plain: Candidate | None) -> bool:
    """`plain` are the `gaussian_groups`. Small ones show no dip, but settle a lean model."""
    return lead is plain and lead.model != SHRUNK and len(lead.labels) < _SMALL * lead.k


def model_holds(voters: list[Candidate]) -> bool:
    """Whether some number of clusters explains all that there is."""
    fits = _best_first(voters)
    return bool(fits) and _leaves_only_chance(fits[0], fits)


def _best_first(voters: list[Candidate], diagonal: bool = False) -> list[Candidate]:
    answers = (fit for fit in voters if diagonal or fit.model in STANDING)
    return sorted(answers, key=lambda fit: fit.bic + _OVERLAP * (fit.icl - fit.bic))


def _leaves_only_chance(best: Candidate, fits: list[Candidate]) -> bool:
    more = [_corrected_aic(fit) for fit in fits if fit.k > best.k and fit.model == best.model]
    return bool(more) and min(more) > _corrected_aic(best)


def _corrected_aic(fit: Candidate) -> float:
    """In few rows, a spare cluster gains more than AIC's price by chance. This goes from AIC,
    for many rows a parameter, to Bozdogan's AIC3."""
    return fit.aic + fit.parameters**2 / (fit.parameters + fit.fit.problem.points.count / 5)


def unless_bic_knows_better(
    lead: Candidate, fits: list[Candidate], bics: dict[int, float]
) -> Candidate:
    """Clusters that lie plainly apart win if they are more and as good by BIC, or if they are
    fewer and behind only for not being Gaussian."""
    by_bic = sorted(fits, key=lambda fit: bics[fit.k])
    if (best := by_bic[0]).k < lead.k and plainly_apart(best):
        return best
    more = (fit for fit in by_bic if fit.k > lead.k and bics[fit.k] < bics[lead.k] + _CLOSE)
    if finer := next(filter(plainly_apart, more), None):
        lag = bics[lead.k] - bics[finer.k]
        return lead if lag > _CLOSE and _cuts_only_clouds(finer, lead, lag) else finer
    fewer = [fit for fit in fits if fit.k < lead.k and fit is not best]
    if not (fewer and _has_enough_rows(lead.fit.problem.points)) or plainly_apart(lead):
        return lead
    apart = next(filter(plainly_apart, sorted(fewer, key=lambda fit: -fit.k)), None)
    if not apart:
        return lead
    # The best fit with so many clusters may have other groups.
    own = in_best_family(lead.fit.problem.points, apart.fit.moments(), 1).bic
    return apart if _cuts_only_clouds(lead, apart, own - bics[lead.k]) else lead


def unless_exact_test_knows_better(
    lead: Candidate | None, exact: Candidate, voters: list[Candidate], plain: Candidate | None
) -> Candidate:
    """Ward's tree can miss groups, and the test takes all to have one shape."""
    if not lead or lead.k < exact.k:
        return exact
    rivals = (fit.bic for fit in (exact, *voters) if fit.k == exact.k and fit is not lead)
    own, other = (log_chance(fit.fit.moments().take(0)) for fit in (lead, exact))
    better = own <= other or lead.bic < min(rivals) - _CLOSE
    return lead if better or is_final(lead, plain) else exact


def _has_enough_rows(points: Points) -> bool:
    """With fewer, BIC asks for too few clusters, and a bend may follow a few groups."""
    return points.count >= ROWS_A_COLUMN * points.dimensions


def _cuts_only_clouds(pieces: Candidate, whole: Candidate, lag: float) -> bool:
    """Whether the shapes of the clusters that are cut make up their `lag` in BIC. They may be flat
    or, if they lie clearly apart, skewed or bent."""
    members = (np.flatnonzero(whole.labels == k) for k in np.unique(whole.labels))
    cut = [own for own in members if np.bincount(pieces.labels[own]).max() < _UNCUT * len(own)]
    clouds = list(map(whole.fit.problem.points.take, cut))
    gains = np.array(list(map(flat_gain, clouds)))
    if cut and all(map(_has_enough_rows, clouds)) and plainly_apart(whole, clearly=True):
        bent = [accounted_for(bending_gain(spread_in_intervals(own))) for own in clouds]
        gains = np.maximum(gains, bent)
    return bool(cut and gains.min() > 0 and 2 * gains.sum() > lag)
