"""How well a model does for its size. Every criterion is “lower is better”."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from ..fit.problem import Problem
from ..model.mixture import Mixture

CRITERIA = {"overall": "Overall", "bic": "BIC", "icl": "ICL", "aic": "AIC"}
NOISE_PARAMETERS = 2  # its prior and its volume, as mclust counts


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
    overall: float = 1.0
    degenerate: bool = False
    reason: str = ""

    @classmethod
    def of(
        cls,
        problem: Problem,
        mixture: Mixture,
        cost: float,
        hard_entropy: float,
        reason: str = "",
    ) -> "Score":
        """From the totals of a soft pass."""
        k, key = mixture.clusters, problem.covariance_model.key
        count = problem.free_parameters(k) + NOISE_PARAMETERS * bool(mixture.noise)
        bic = 2 * cost + count * math.log(problem.points.total_weight)
        figures = bic, bic + 2 * hard_entropy, 2 * (cost + count)
        return cls(k, key, -cost, count, *figures, degenerate=bool(reason), reason=reason)


@dataclass(frozen=True)
class NotFitted:
    k: int
    covariance: str
    reason: str


def ranked(scores: Iterable[Score], criterion: str) -> list[Score]:
    """Best first. A collapse can buy any likelihood, so degenerate fits come last."""
    return sorted(scores, key=attrgetter("degenerate", criterion, "bic"))


def winner(scores: Iterable[Score], criterion: str) -> Score | None:
    return next((score for score in ranked(scores, criterion) if not score.degenerate), None)
