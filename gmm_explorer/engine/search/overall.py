"""The score by which Find clusters ranks models."""

from ..model.mixture import Mixture
from ..problem import Problem


def overall_score(
    problem: Problem, mixture: Mixture, bic: float, doubt: float, entropy: float
) -> float:
    return bic + 2 * doubt
