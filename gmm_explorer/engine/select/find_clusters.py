"""Find clusters. docs/search.md has the method.

It needs SciPy, which is slow to import, so other modules import this one where they use it.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ...core.progress import checkpoint, stage
from ..data.dataset import Dataset, Treatment
from ..data.points import Points
from ..fit.algorithms import KMEANS, SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.classifier import Classifier
from ..fit.completion import check_classes
from ..fit.labelling import all_labels
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..fit.starts import spread_seeds
from ..kernels.passes import pass_work
from ..model.covariance import COVARIANCE_MODELS, SHRUNK
from ..model.mixture import Mixture
from ..optimise.large_data import MOST_SMALL_CLUSTERS, with_small_cluster
from ..optimise.noise import allows_noise, noise_on
from ..optimise.numbering import numbered
from ..optimise.quasi_newton import converged
from ..optimise.single_k import find_best
from ..optimise.validity import best_of, degenerate
from ..run.config import FitConfig
from .candidates import Candidate
from .criteria import Score
from .examined_rows import examined_rows
from .many_groups import many_in_one_cloud
from .one_cloud import judged
from .plainest import from_shares, plainest
from .preparation import Prepared, prepared
from .ranking import SEARCHED_ROWS, Ranking, ranked
from .sampling import unweighted
from .scattered import beside_noise, has_room_for_noise
from .selection import Scope, Selection
from .separation import are_clear, stands_alone

_CERTAIN = 0.97  # as of two Gaussians that are four deviations apart
_LARGE, _SMALL = 300, 0.03  # rows, and the share of them below which no test sees a group
_SLICES = 3  # the most that are offered
_TABLE_WORK = 3e7  # for the steps of an answer that is not yet chosen
_verdicts: WeakKeyDictionary[Points, tuple[Prepared, bool]] = WeakKeyDictionary()


def find_clusters(dataset: Dataset, config: FitConfig, scope: Scope) -> Selection:
    if scope.ks:
        check_classes(dataset.points, scope.ks[-1])
        dataset.points.distinct_rows(scope.ks[0])
    seen = examined_rows(dataset, "transforms" not in scope.leaves, config.noise != "off")
    data, several = judged(prepared(dataset, seen, scope.leaves))
    if not scope.leaves and config.noise != "off" and dataset.treatment == Treatment():
        _verdicts[dataset.points] = data, several
    if data.empty:  # slices may still be wanted
        data = prepared(dataset, seen, (*scope.leaves, "unrelated"))
    numbers_alone = dataset.points.cells.codes is None and not dataset.treatment.unrelated
    sliced = numbers_alone and not (several or data.far) and config.noise != "on"
    rng, ranking = np.random.default_rng(config.seed), None
    with stage(0, 2):
        many = None if several or scope.ks else many_in_one_cloud(data.wide)
        if not sliced or scope.ks or many:
            ranking = ranked(data, several, many, scope.ks, config.noise, rng)
    if not ranking or (sliced and not ranking.several):
        found = _one_cloud(dataset, data, scope)
    else:
        found = _in_groups(dataset, config, scope, data, ranking)
    large = not scope.ks and dataset.points.count >= _LARGE
    with stage(1, 2):
        return _with_small_clusters(dataset, data, found) if large else found


def _in_groups(
    dataset: Dataset, config: FitConfig, scope: Scope, data: Prepared, ranking: Ranking
) -> Selection:
    whole = Problem.on(dataset.treated(data.treatment).points, SOFT_EM, SHRUNK)
    sample = replace(whole, points=unweighted(whole.points, data.rows))
    far = data.far or (len(data.rows) < whole.points.count and whole.points.outliers.size > 0)
    apart = data.apart > 0 and has_room_for_noise(whole.points)
    rows: dict[int, tuple[Score, Mixture]] = {}
    with stage(1, 2):
        for k, overall in sorted(ranking.overall.items()):
            checkpoint(len(rows) / len(ranking.overall))
            noisy = far or (apart and k > 1) or config.noise == "on"
            noisy = noisy and allows_noise(whole, config.noise, k)
            fit = _on_all_columns(whole, sample, data, ranking.fits.get(k), noisy, k in ranking.ks)
            rows[k] = _row(fit, overall)
        treatments = dict.fromkeys(rows, data.treatment)
        found = Selection(
            scope, tuple(rows.values()), (), treatments, ranking.ks, dataset.treatment
        )
        return settled(dataset, found, ranking.ks[0])


def _one_cloud(dataset: Dataset, data: Prepared, scope: Scope) -> Selection:
    """A mixture would fit one cloud with clusters inside each other, so K-means cuts the slices."""
    cut = replace(dataset.treatment, transforms=data.treatment.transforms)
    points = dataset.treated(cut).points
    sample = unweighted(points, data.rows[data.points.spread_rows(SEARCHED_ROWS)])
    kmeans, rows = Problem.on(sample, KMEANS, standardize=True), {}
    for k in scope.ks or range(1, len(sample.distinct_rows_up_to(_SLICES)) + 1):
        own = dataset.points if k == 1 else points
        start = _slices(kmeans, k) if k > 1 else None
        problem = Problem.on(own, SOFT_EM, COVARIANCE_MODELS["full"] if start else SHRUNK)
        fit = optimum(problem, start or problem.around(own.mean[None]), int(not start))
        rows[k] = _row(fit, 1 - 1 / k)
    treatments = {k: dataset.treatment if k == 1 else cut for k in rows}
    answers = tuple(rows)[:_SLICES]
    found = Selection(scope, tuple(rows.values()), (), treatments, answers, dataset.treatment, True)
    return settled(dataset, found, answers[0])


def _slices(kmeans: Problem, count: int) -> Mixture:
    """A few cuts of one cloud have so few optima that a handful of starts find the best."""
    rng = np.random.default_rng(0)
    if count > _SLICES or kmeans.points.inliers is not kmeans.points:
        return find_best(kmeans, count, rng)
    seeds = np.array([spread_seeds(kmeans, count, rng) for _ in range(8)])
    return kmeans.estimate(best_of(Batch.at_means(kmeans, seeds).converge(100)).fit.mixture())


def _on_all_columns(
    whole: Problem,
    sample: Problem,
    data: Prepared,
    found: Candidate | None,
    noisy: bool,
    answer: bool,
) -> Batch:
    """Among more columns than a cluster has rows, the largest may take all the others' rows.
    It cannot if they share one covariance."""
    points, fits = whole.points, []
    for model in (SHRUNK, COVARIANCE_MODELS["tied"])[: 1 + (points.dimensions > 1)]:
        own = sample if model is SHRUNK else replace(sample, covariance_model=model)
        start = _start(own, data, found)
        if noisy:
            share = max(start.noise_prior + data.apart, max(1, points.outliers.size) / points.count)
            start = beside_noise(replace(whole, covariance_model=model), start, min(share, 0.5), 2)
        steps = min(2 * answer, int(_TABLE_WORK / pass_work(points, start.clusters)))
        fits.append(optimum(replace(whole, covariance_model=model), start, steps))
        if fits[-1].priors.min() * points.count >= 0.5:
            return fits[-1]
    return fits[0]


def _start(sample: Problem, data: Prepared, fit: Candidate | None) -> Mixture:
    """From the prepared sample back to the table's own columns."""
    if fit is None:
        one = sample.around(sample.points.mean[None])
        return from_shares(sample, np.ones((1, sample.points.count)), one)
    shares = fit.classifier.attribute(data.seen_by(fit)).responsibilities
    return from_shares(sample, shares, fit.fit.mixture())


def _row(fit: Batch, overall: float) -> tuple[Score, Mixture]:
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
        sides = np.maximum(noise.sides, noise_on(problem.points).sides)
        start = start.replace(noise=replace(noise, sides=sides))
    top = converged(problem, problem.conform(start), 1000, DEFAULT_TOLERANCE / 2)
    return found.with_fit(*_row(top, score.overall), treatment)


def _with_small_clusters(dataset: Dataset, data: Prepared, found: Selection) -> Selection:
    """Those too small for the sample or the tests, if they stand alone on both scales."""
    for _ in range(MOST_SMALL_CLUSTERS):
        score, mixture = found.best
        treatment, model = found.treatments[score.k], COVARIANCE_MODELS[score.covariance]
        problem = Problem.on(dataset.treated(treatment).points, SOFT_EM, model)
        if not (grown := with_small_cluster(problem, mixture)):
            break
        trial = optimum(problem, problem.conform(grown), 5)
        labels = all_labels(problem.points, problem.classifier(trial.mixture()))
        better, fit = _row(trial, score.overall / 2 - 1e-9)
        if (
            degenerate(trial).any()
            or better.bic > score.bic
            or trial.priors[0, -1] > _SMALL
            or not stands_alone(problem.points, labels, score.k)
            or not stands_alone(dataset.treated(data.treatment).points, labels, score.k)
        ):
            break
        others = tuple(k for k in found.answers[1:] if k != better.k)
        if found.slices:  # they were cut for want of groups
            found, others = replace(found, fits=found.fits[:1], slices=False), ()
        found = replace(found.with_fit(better, fit, treatment), answers=(better.k, *others))
    return found


def has_groups(dataset: Dataset) -> bool:
    return _verdict(dataset)[1]


def _verdict(dataset: Dataset) -> tuple[Prepared, bool]:
    plain = dataset.untreated
    if plain.points not in _verdicts:
        _verdicts[plain.points] = judged(prepared(plain, examined_rows(plain)))
    return _verdicts[plain.points]


def separation(dataset: Dataset, classifier: Classifier) -> str:
    """Of any fit: "clear", "overlapping", or "none" for one cluster or slices of one cloud."""
    if classifier.mixture.clusters == 1:
        return "none"
    data, several = _verdict(dataset)
    if not several:
        labels = all_labels(dataset.points, classifier)
        sizes = np.bincount(labels)[: classifier.mixture.clusters]
        small = np.flatnonzero((sizes >= 5) & (sizes < _SMALL * dataset.points.count))
        if any(stands_alone(dataset.points, labels, k) for k in small.tolist()):
            return "clear" if len(sizes) == len(small) + 1 else "overlapping"
    labels = classifier.labels(dataset.points.part(data.rows))
    kept = np.flatnonzero(labels < classifier.mixture.clusters)
    if data.empty or len(np.unique(labels[kept])) < 2:
        return "none"
    clear = are_clear(data.wide.take(kept), labels[kept], beyond_doubt=not several)
    if clear and dataset.points.cells.levels:  # some line always parts a few patterns of answers
        posterior = SOFT_EM.classifier(classifier.mixture, classifier.scale)
        shares = posterior.attribute(dataset.points.part(data.rows)).responsibilities
        clear = shares.max(axis=0).mean() > _CERTAIN
    return "clear" if clear else "overlapping" if several else "none"
