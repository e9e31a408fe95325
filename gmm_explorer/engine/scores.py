"""How well a model does for its size. Every criterion is “lower is better”."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from .model.mixture import Mixture
from .problem import Problem
from .search.overall import overall_score

CRITERIA = {"overall": "Overall", "bic": "BIC", "icl": "ICL", "aic": "AIC"}


@dataclass(frozen=True)
class Score:
    """One row of a choice of model. A degenerate fit cannot win, and `reason` says why."""

    k: int
    covariance: str
    log_likelihood: float
    free_parameters: int
    bic: float
    icl: float
    aic: float
    overall: float
    degenerate: bool = False
    reason: str = ""

    @classmethod
    def of(
        cls,
        problem: Problem,
        mixture: Mixture,
        cost: float,
        doubt: float,
        entropy: float,
        reason: str = "",
    ) -> "Score":
        """From the totals of a soft pass."""
        model, k = problem.covariance_model, mixture.clusters
        parameters = model.free_parameters(k, mixture.dimensions)
        bic = 2 * cost + parameters * math.log(problem.points.total_weight)
        overall = overall_score(problem, mixture, bic, doubt, entropy)
        figures = bic, bic + 2 * doubt, 2 * (cost + parameters), overall
        return cls(k, model.key, -cost, parameters, *figures, bool(reason), reason)


@dataclass(frozen=True)
class NotFitted:
    k: int
    covariance: str
    reason: str


def ranked(scores: Iterable[Score], criterion: str) -> list[Score]:
    """Best first. A collapse can buy any likelihood, so degenerate fits come last."""
    return sorted(scores, key=attrgetter("degenerate", criterion))


def winner(scores: Iterable[Score], criterion: str) -> Score | None:
    return next((score for score in ranked(scores, criterion) if not score.degenerate), None)
