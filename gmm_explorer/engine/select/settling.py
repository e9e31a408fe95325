"""From the fits of the prepared sample to converged fits of the whole table."""

from dataclasses import replace

import numpy as np

from ...core.progress import checkpoint, stage
from ..data.dataset import Dataset
from ..data.outliers import LEAST_ROWS
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.labelling import all_labels
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..kernels.passes import pass_work
from ..model.covariance import COVARIANCE_MODELS, SHRUNK
from ..model.mixture import Mixture, Noise
from ..optimise.noise import allows_noise, noise_on
from ..optimise.numbering import numbered
from ..optimise.quasi_newton import converged
from ..run.config import FitConfig
from .candidates import Candidate
from .criteria import Score
from .plainest import from_shares, plainest
from .preparation import Prepared
from .ranking import Ranking
from .sampling import unweighted
from .scattered import beside_noise, has_room_for_noise
from .selection import Scope, Selection

_SAFE_ROWS = 20  # in the smallest cluster
_TABLE_WORK = 3e7  # for the steps of an answer that is not yet chosen


def in_groups(dataset: Dataset, config: FitConfig, scope: Scope, ranking: Ranking) -> Selection:
    data = ranking.data
    whole = Problem.on(dataset.treated(data.treatment).points, SOFT_EM, SHRUNK)
    sample = replace(whole, points=unweighted(whole.points, data.rows))
    # Beside groups no tail test is asked of wild rows, which a sample may lack.
    far = data.far or (len(data.rows) < whole.points.count and whole.points.outliers.size > 0)
    # In the fewest rows, only a far one lies apart.
    apart = data.apart > 0 and (has_room_for_noise(whole.points) or whole.points.count < LEAST_ROWS)
    filled = bool(data.gaps.any()) and not scope.ks
    rows: dict[int, tuple[Score, Mixture]] = {}
    with stage(1, 2):
        for k, overall in sorted(ranking.overall.items()):
            checkpoint(len(rows) / len(ranking.overall))
            noisy = far or (apart and k > 1) or config.noise == "on"
            noisy = noisy and allows_noise(whole, config.noise, k)
            rival = k in ranking.ks or (filled and 1 < k < ranking.ks[0])
            fit = _on_all_columns(whole, sample, data, ranking.fits.get(k), noisy, rival)
            rows[k] = scored(fit, overall)
        treatments = dict.fromkeys(rows, data.treatment)
        found = Selection(scope, tuple(rows.values()), (), treatments, (), dataset.treatment)
        found, ks = _without_artefacts(found, ranking.ks) if filled else (found, ranking.ks)
        return _those_that_hold(dataset, found, ks, data.piled or bool(data.gaps.any()))


def _without_artefacts(found: Selection, ks: tuple[int, ...]) -> tuple[Selection, tuple[int, ...]]:
    """Stand-ins clump. With the gaps as they are, clusters of clumps gain no more than chance."""
    aics = {score.k: score.aic for score in found.scores if score.k > 1}
    sound = {k for k in aics if all(aics[fewer] > aics[k] for fewer in aics if fewer < k)} | {1}
    if ks[0] in sound:
        return found, ks
    found = replace(found, fits=tuple(row for row in found.fits if row[0].k in sound))
    lead = min(found.scores, key=lambda score: score.overall).k
    return found, (lead, *(k for k in ks if k in sound and k != lead))


def _those_that_hold(
    dataset: Dataset, found: Selection, ks: tuple[int, ...], stand_ins: bool
) -> Selection:
    """On its way to convergence a cluster may lose its rows. Such a fit is no answer.
    Alternatives are dear to try, and in little danger unless their clusters are small, or
    were found among `stand_ins` for the table's cells."""
    others = sorted((score for score in found.scores if score.k not in ks), key=lambda s: s.overall)
    order, count = [*ks, *(score.k for score in others)], dataset.points.count
    for k in order:
        answer = settled(dataset, found, k)
        if _holds(dataset, answer, k):
            break
        found = replace(found, fits=tuple(row for row in found.fits if row[0].k != k))
    alternatives = (
        other
        for other in ks[order.index(k) + 1 :]
        if (count * answer.with_k(other)[1].priors.min() >= _SAFE_ROWS and not stand_ins)
        or _holds(dataset, settled(dataset, answer, other), other)
    )
    return replace(answer, answers=(k, *alternatives))


def without_idle_noise(dataset: Dataset, found: Selection) -> Selection:
    """The clusters may have taken all its rows."""
    score, fit = found.best
    if not fit.noise or fit.noise_prior * dataset.points.total_weight >= 0.5:
        return found
    clean = found.with_fit(score, fit.replace(noise=None), found.treatments[score.k])
    return settled(dataset, clean, score.k)


def _holds(dataset: Dataset, found: Selection, k: int) -> bool:
    points, fit = dataset.treated(found.treatments[k]).points, found.with_k(k)[1]
    if points.cells.classes or points.count < 10:
        return bool(fit.shares.min() * points.total_weight >= 0.5)
    if k == 1:
        return True
    labels = all_labels(points, SOFT_EM.classifier(fit, np.ones(fit.dimensions)))
    return bool(np.bincount(labels, points.weights, k)[:k].min() > 1)


def _on_all_columns(
    whole: Problem,
    sample: Problem,
    data: Prepared,
    found: Candidate | None,
    noisy: bool,
    rival: bool,
) -> Batch:
    """Among more columns than a cluster has rows, the largest may take all the others' rows.
    It cannot if they share one covariance."""
    points, fits = whole.points, {}
    for model in (SHRUNK, COVARIANCE_MODELS["tied"])[: 1 + (points.dimensions > 1)]:
        own = sample if model is SHRUNK else replace(sample, covariance_model=model)
        start = _start(own, data, found)
        if noisy:
            share = max(start.noise_prior + data.apart, max(1, points.outliers.size) / points.count)
            start = beside_noise(replace(whole, covariance_model=model), start, min(share, 0.5), 2)
        steps = min(2 * rival, int(_TABLE_WORK / pass_work(points, start.clusters)))
        fit = optimum(replace(whole, covariance_model=model), start, steps)
        if (kept := (fit.sizes[0] / points.total_weight / (start.shares + 1e-300)).min()) > 0.5:
            return fit
        fits[kept] = fit
    return fits[max(fits)]


def _start(sample: Problem, data: Prepared, fit: Candidate | None) -> Mixture:
    """From the prepared sample back to the table's own columns."""
    if fit is None:
        one = sample.around(sample.points.mean[None])
        return from_shares(sample, np.ones((1, sample.points.count)), one)
    shares = fit.classifier.attribute(data.seen_by(fit)).responsibilities
    return from_shares(sample, shares, fit.fit.mixture())


def scored(fit: Batch, overall: float) -> tuple[Score, Mixture]:
    mixture, cost = numbered(fit.mixture(), fit.problem.points), fit.costs[0] + fit.problem.offset
    score = Score.of(fit.problem, mixture, float(cost), float(fit.runs["hard_entropy"][0]))
    return replace(score, overall=overall), mixture


def settled(dataset: Dataset, found: Selection, k: int) -> Selection:
    """With the fit of so many clusters in its plainest form, and converged."""
    score, fit = found.with_k(k)
    if found.slices and k > 1:
        return found
    treatment, covariance, start = plainest(dataset.treated(found.given), found.treatments[k], fit)
    problem = Problem.on(dataset.treated(treatment).points, SOFT_EM, COVARIANCE_MODELS[covariance])
    if noise := start.noise:  # the box of all rows, which a sample stood for
        sides = np.maximum(noise.sides, noise_on(problem.points, standardized=True).sides)
        # The sample may also have lacked every row of noise, whose share then fell to nothing.
        start = start.replace(noise=Noise(max(noise.prior, fit.noise_prior), sides))
    top = converged(problem, problem.conform(start), 2000, DEFAULT_TOLERANCE / 2)
    return found.with_fit(*scored(top, score.overall), treatment)
