"""How well a model does for its size. Every criterion is “lower is better”."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ..data.points import Points
from ..fit.problem import Problem
from ..model.covariance import CovarianceModel
from ..model.mixture import Mixture
from .overall import overall_scores

CRITERIA = {"overall": "Overall", "bic": "BIC", "icl": "ICL", "aic": "AIC"}
_NOISE_PARAMETERS = 2  # its prior and its volume, as mclust counts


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
        hard_entropy: float,
        reason: str = "",
    ) -> "Score":
        """From the totals of a soft pass."""
        fit = problem.covariance_model, mixture, cost, hard_entropy, reason
        return cls.of_each(problem.points, [fit])[0]

    @classmethod
    def of_each(
        cls, points: Points, fits: Sequence[tuple[CovarianceModel, Mixture, float, float, str]]
    ) -> list["Score"]:
        """Fits with one K, each with its cost, entropy and reason. Together they score faster."""
        models, mixtures, costs, _, _ = zip(*fits, strict=True)
        k, noisy = mixtures[0].clusters, bool(mixtures[0].noise)
        counts = [points.free_parameters(k, model) + _NOISE_PARAMETERS * noisy for model in models]
        bics = 2 * np.array(costs) + np.array(counts) * math.log(points.total_weight)
        means, vars, priors = (
            np.array([getattr(mixture, part) for mixture in mixtures])
            for part in ("means", "vars", "priors")
        )
        overalls = bics
        if not points.cells.levels:
            overalls = overall_scores(
                points, means, vars, priors, np.array(counts, float), bics, noisy
            )
        scores = []
        for fit, count, bic, overall in zip(
            fits, counts, bics.tolist(), overalls.tolist(), strict=True
        ):
            model, _, cost, hard_entropy, reason = fit
            figures = bic, bic + 2 * hard_entropy, 2 * (cost + count), overall
            scores.append(cls(k, model.key, -cost, count, *figures, bool(reason), reason))
        return scores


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
