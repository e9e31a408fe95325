"""Fitting a range of models, to choose among them by BIC."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

from ..config import FitConfig
from ..dataset import Dataset
from ..errors import InputError, listing
from ..model.degeneracy import degeneracies
from ..progress import stage
from ..result import Outcome, Score, score
from ..run import build_run


def sweep(
    dataset: Dataset, config: FitConfig, ks: Sequence[int | None], models: Sequence[str]
) -> Iterator[tuple[Score, Outcome]]:
    """Each K that the data allows with each covariance model, as they finish."""
    if ks[-1] is not None:
        most = len(dataset.points.distinct_rows_up_to(ks[-1]))
        ks = [k for k in ks if k is not None and k <= most] or ks
    grid = list(product(ks, models))
    for index, (k, model) in enumerate(grid):
        with stage(index, len(grid)):
            cell = replace(config, clusters=k, covariance=model)
            # A cluster on one outlier is collapsed, and so could never be chosen.
            outcome = Outcome.at_end(dataset, build_run(dataset, cell, spares_outliers=False))
        yield score(outcome.run, outcome.iteration), outcome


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
