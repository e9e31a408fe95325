"""Fitting to the end: one model, or a range of them to choose from by BIC."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

from ..config import FitConfig, build_run
from ..dataset import Dataset
from ..errors import InputError, listing
from ..model.degeneracy import degeneracies
from ..progress import stage
from ..result import Outcome, Score, score


def fit_one(dataset: Dataset, config: FitConfig) -> Outcome:
    run = build_run(dataset, config)
    run.converge()
    return Outcome(dataset, config, run, run.iteration)


def sweep(
    dataset: Dataset, config: FitConfig, ks: Sequence[int | None], covariance_models: Sequence[str]
) -> Iterator[tuple[Score, Outcome]]:
    """Each K with each covariance type, as they finish."""
    if ks[-1] is not None:
        dataset.points.distinct_rows(ks[-1])
    grid = list(product(ks, covariance_models))
    for index, (k, covariance_model) in enumerate(grid):
        with stage(index, len(grid)):
            model = replace(config, clusters=k, covariance=covariance_model)
            # A cluster on one outlier is collapsed, and so could never be chosen.
            outcome = fit_one(dataset, replace(model, spares_outliers=False))
        yield score(outcome.run, outcome.iteration), replace(outcome, config=model)


def winner(scores: Iterable[Score], measure: str = "bic") -> Score | None:
    """The lowest score. A collapse can buy any likelihood, so degenerate fits cannot win."""
    healthy = (scored for scored in scores if not scored.degenerate)
    return min(healthy, key=attrgetter(measure), default=None)


def choose(
    dataset: Dataset, config: FitConfig, ks: Sequence[int | None], covariance_models: Sequence[str]
) -> Outcome:
    scores: list[Score] = []
    best = None
    cause = ""
    for scored, outcome in sweep(dataset, config, ks, covariance_models):
        scores.append(scored)
        if winner(scores) is scored:
            best, cause = outcome, ""
        elif not cause and scored.degenerate:
            cause = _cause(outcome)
    if best is None:
        raise InputError(
            "Every fit has a collapsed or empty cluster, so BIC cannot choose. Try fewer "
            "clusters, or leave out columns that repeat or follow from others."
        )
    larger = [scored for scored in scores if scored.k > best.run.start.clusters]
    if larger and all(scored.degenerate for scored in larger):
        warning = f"No fit with more clusters could be chosen: each is degenerate. {cause}"
        dataset = replace(dataset, warnings=(*dataset.warnings, warning))
    return replace(best, dataset=dataset, selection=scores)


def _cause(outcome: Outcome) -> str:
    mixture = outcome.run.mixture
    degeneracy = degeneracies(mixture)[0]
    place = listing(f"{value:g}" for value in mixture.means[degeneracy.cluster])
    return f"With K = {mixture.clusters}, the cluster at ({place}) is {degeneracy.kind}."
