"""Find clusters. docs/search.md has the method.

It needs SciPy, which is slow to import, so other modules import this one where they use it.
"""

from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from ...core.arrays import Integers
from ...core.progress import stage
from ..data.dataset import Dataset, Treatment
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.classifier import Classifier
from ..fit.completion import check_classes
from ..fit.labelling import all_labels
from ..fit.problem import Problem
from ..model.covariance import COVARIANCE_MODELS
from ..model.mixture import Mixture
from ..optimise.large_data import MOST_SMALL_CLUSTERS, with_small_cluster
from ..optimise.validity import degenerate
from ..run.config import FitConfig
from .candidates import USUAL_MOST
from .examined_rows import ExaminedRows, examined_rows
from .few_rows import MOST_ROWS
from .many_groups import many_in_one_cloud
from .one_cloud import judged
from .preparation import Prepared, prepared
from .ranking import Ranker
from .sampling import unweighted
from .selection import Scope, Selection
from .separation import are_clear, are_many_groups, stands_alone
from .settling import in_groups, scored, without_idle_noise
from .slices import sliced_cloud

_CERTAIN = 0.97  # as of two Gaussians that are four deviations apart
_LARGE, _SMALL = 100, 0.03  # rows, and the share of them below which no test sees a group
_SURELY_SEEN = 10  # rows; a cluster with such a share that wins none lies within another
_verdicts: WeakKeyDictionary[Points, tuple[Prepared, bool]] = WeakKeyDictionary()


def find_clusters(dataset: Dataset, config: FitConfig, scope: Scope) -> Selection:
    if scope.ks:
        check_classes(dataset.points, scope.ks[-1])
        dataset.points.distinct_rows(scope.ks[0])
    seen = examined_rows(dataset, "transforms" not in scope.leaves, config.noise != "off")
    data, several = _judged(dataset, seen, scope.leaves)
    if not scope.leaves and config.noise != "off" and dataset.treatment == Treatment():
        _verdicts[dataset.points] = data, several
    elif not dataset.treatment.unrelated:  # no choice of scale makes groups, or unmakes them
        several = has_groups(dataset)
    if data.empty:  # slices may still be wanted
        data = prepared(dataset, seen, (*scope.leaves, "unrelated"))
    numbers_alone = dataset.points.cells.codes is None and not dataset.treatment.unrelated
    sliced = numbers_alone and not (several or data.far) and config.noise != "on"
    rng, ranking = np.random.default_rng(config.seed), None
    rank = Ranker(config.noise, rng, partial(_has_groups_in, dataset)).ranked
    with stage(0, 2):
        few_wanted = scope.ks and scope.ks[-1] <= USUAL_MOST
        many = None if several or few_wanted else many_in_one_cloud(data.wide)
        if not sliced or many:
            ranking = rank(data, several, many, scope.ks)
    if not ranking or (sliced and not ranking.several):
        found = sliced_cloud(dataset, data, scope)
        if data.apart and not scope.ks and len(found.answers) == 1:  # K-means has no noise
            data = replace(data, far=True)
            found = in_groups(dataset, config, scope, rank(data, False, None, None))
    else:
        found = in_groups(dataset, config, scope, ranking)
    large = not scope.ks and dataset.points.count >= _LARGE
    with stage(1, 2):
        found = _with_small_clusters(dataset, data, found) if large else found
        return found if config.noise == "on" else without_idle_noise(dataset, found)


def _judged(
    dataset: Dataset, seen: ExaminedRows, leaves: tuple[str, ...] = ()
) -> tuple[Prepared, bool]:
    """In few rows a column can seldom show that it is no bystander, so all are tried first."""
    every = data = prepared(dataset, seen, leaves)
    if len(seen.rows) <= MOST_ROWS and data.treatment.unrelated != dataset.treatment.unrelated:
        every = prepared(dataset, seen, (*leaves, "unrelated"))
    return (every, True) if every.exact_groups else judged(data)


def _with_small_clusters(dataset: Dataset, data: Prepared, found: Selection) -> Selection:
    """Those too small for the sample or the tests, if they stand alone on both scales."""
    for _ in range(MOST_SMALL_CLUSTERS):
        score, mixture = found.best
        treatment, model = found.treatments[score.k], COVARIANCE_MODELS[score.covariance]
        problem = Problem.on(dataset.treated(treatment).points, SOFT_EM, model)
        if not (grown := with_small_cluster(problem, mixture)):
            break
        if not (trial := _grown(problem, grown, score.bic)):
            break
        labels = all_labels(problem.points, problem.classifier(trial.mixture()))
        better, fit = scored(trial, score.overall / 2 - 1e-9)
        if (
            trial.priors[0, -1] > _SMALL
            or not stands_alone(problem.points, labels, score.k)
            or not stands_alone(dataset.treated(data.treatment).points, labels, score.k)
        ):
            break
        others = tuple(k for k in found.answers[1:] if k != better.k)
        if found.slices:  # they were cut for want of groups
            found, others = replace(found, fits=found.fits[:1], slices=False), ()
        found = replace(found.with_fit(better, fit, treatment), answers=(better.k, *others))
    return found


def _grown(problem: Problem, start: Mixture, bic: float) -> Batch | None:
    """If it beats this BIC. A few rows may not give a shape of their own, or pay for it."""
    for key in dict.fromkeys((problem.covariance_model.key, "shrunk", "tied")):
        own = replace(problem, covariance_model=COVARIANCE_MODELS[key])
        trial = optimum(own, own.conform(start), 5)
        if not degenerate(trial).any() and scored(trial, 0.0)[0].bic <= bic:
            return trial
    return None


def has_groups(dataset: Dataset) -> bool:
    return _verdict(dataset)[1]


def _has_groups_in(dataset: Dataset, rows: Integers) -> bool:
    plain = dataset.untreated
    return has_groups(replace(plain, points=unweighted(plain.points, rows), own_units=None))


def _verdict(dataset: Dataset) -> tuple[Prepared, bool]:
    plain = dataset.untreated
    if plain.points not in _verdicts:
        _verdicts[plain.points] = _judged(plain, examined_rows(plain))
    return _verdicts[plain.points]


def separation(dataset: Dataset, classifier: Classifier) -> str:
    """Of any fit: "clear", "overlapping", or "none" for one cluster or slices of one cloud."""
    if classifier.mixture.clusters == 1:
        return "none"
    (data, several), alone = _verdict(dataset), _small_and_alone(dataset.points, classifier)
    sample = dataset.points.part(data.rows)
    labels = classifier.labels(sample)
    kept = np.flatnonzero((labels < classifier.mixture.clusters) & ~np.isin(labels, alone))
    if len(np.unique(labels[kept])) < 2:
        return "clear" if alone else "none"
    rest = data.wide.take(kept), labels[kept]
    if data.empty or not (several or _among_many_groups(data, *rest)):
        return "overlapping" if alone else "none"
    expected = classifier.mixture.shares * len(labels)
    hidden = np.bincount(labels, minlength=len(expected))[: len(expected)] == 0
    clear = are_clear(*rest) and not (hidden & (expected > _SURELY_SEEN)).any()
    if clear and dataset.points.cells.levels:  # some line always parts a few patterns of answers
        posterior = SOFT_EM.classifier(classifier.mixture, classifier.scale)
        clear = posterior.attribute(sample).responsibilities.max(axis=0).mean() > _CERTAIN
    return "clear" if clear else "overlapping"


def _among_many_groups(data: Prepared, points: Points, labels: Integers) -> bool:
    """Where the search finds dozens of groups, its answer is no slices even if some touch."""
    if are_many_groups(points, labels):
        return True
    return len(np.unique(labels)) > USUAL_MOST and many_in_one_cloud(data.wide) is not None


def _small_and_alone(points: Points, classifier: Classifier) -> list[int]:
    """Such clusters may lie out along a column that the sample took for a bystander."""
    priors = classifier.mixture.priors
    small = np.flatnonzero((priors * points.count >= 4.5) & (priors < _SMALL))
    if not 0 < len(small) <= USUAL_MOST:
        return []
    labels = all_labels(points, classifier)
    return [k for k in small.tolist() if stands_alone(points, labels, k)]
