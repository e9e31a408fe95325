"""Fitting to the end: one model, or a range of them to choose from by BIC."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

from .dataset import Dataset
from .errors import InputError
from .progress import stage
from .result import Outcome, Score, score
from .settings import Settings, build_run


def fit_one(dataset: Dataset, settings: Settings) -> Outcome:
    run = build_run(dataset, settings)
    run.converge()
    return Outcome(dataset, settings, run, run.iteration)


def sweep(
    dataset: Dataset, settings: Settings, ks: Sequence[int | None], families: Sequence[str]
) -> Iterator[tuple[Score, Outcome]]:
    """Each K with each covariance type, as they finish."""
    if ks[-1] is not None:
        dataset.points.distinct_rows(ks[-1])
    grid = list(product(ks, families))
    for index, (k, family) in enumerate(grid):
        with stage(index, len(grid)):
            outcome = fit_one(dataset, replace(settings, clusters=k, covariance=family))
        yield score(outcome.run, outcome.iteration), outcome


def winner(scores: Iterable[Score], measure: str = "bic") -> Score | None:
    """The lowest score. A collapse can buy any likelihood, so degenerate fits cannot win."""
    healthy = (scored for scored in scores if not scored.degenerate)
    return min(healthy, key=attrgetter(measure), default=None)


def choose(
    dataset: Dataset, settings: Settings, ks: Sequence[int | None], families: Sequence[str]
) -> Outcome:
    scores: list[Score] = []
    best = None
    for scored, outcome in sweep(dataset, settings, ks, families):
        scores.append(scored)
        if winner(scores) is scored:
            best = outcome
    if best is None:
        raise InputError(
            "Every fit has a collapsed or empty cluster, so BIC cannot choose. Try fewer "
            "clusters, or leave out columns that repeat or follow from others."
        )
    return replace(best, selection=scores)
