"""What a choice of model ranges over, and the fits that it compared."""

from dataclasses import dataclass, replace

from ...core.errors import InputError
from ..model.covariance import COVARIANCE_MODELS, MCLUST_MODELS
from ..model.mixture import Mixture
from .criteria import CRITERIA, NotFitted, Score, ranked, winner

_NEAR_TIE = 2.0


@dataclass(frozen=True)
class Scope:
    """What to choose among. Without `ks`, K goes as high as the data calls for."""

    ks: tuple[int, ...] | None = None
    models: tuple[str, ...] = MCLUST_MODELS
    criterion: str = "overall"


@dataclass(frozen=True)
class Selection:
    scope: Scope
    fits: tuple[tuple[Score, Mixture], ...]
    not_fitted: tuple[NotFitted, ...] = ()

    @property
    def scores(self) -> list[Score]:
        return [score for score, _ in self.fits]

    @property
    def best(self) -> tuple[Score, Mixture]:
        if not (won := winner(self.scores, self.scope.criterion)):
            causes: list[Score | NotFitted] = [*self.scores, *self.not_fitted]
            raise InputError(
                f"None of the models can be fitted soundly. With K = {causes[0].k}: "
                f"{causes[0].reason} Try fewer clusters, or a simpler covariance model."
            )
        return won, dict(self.fits)[won]

    @property
    def warnings(self) -> list[str]:
        if not (won := winner(self.scores, self.scope.criterion)):
            return []
        larger = [score for score in self.scores if score.k > won.k]
        if larger and all(score.degenerate for score in larger):
            k, reason = larger[0].k, larger[0].reason
            return [f"No fit with more clusters could be chosen. With K = {k}: {reason}"]
        if self.scope.ks and self.scope.ks[1:] and won.k == self.scope.ks[-1]:
            return [f"The best K, {won.k}, is the last one tried. A wider range may do better."]
        return []

    @property
    def near_tie(self) -> str:
        criterion = self.scope.criterion
        healthy = [score for score in ranked(self.scores, criterion) if not score.degenerate]
        if len(healthy) < 2:
            return ""
        first, second = healthy[:2]
        if (gap := getattr(second, criterion) - getattr(first, criterion)) > _NEAR_TIE:
            return ""
        title = COVARIANCE_MODELS[second.covariance].title
        behind = f"only {gap:.1f} behind ({CRITERIA[criterion]})"
        return f"A near tie: {title} with K = {second.k} is {behind}."

    def with_fit(self, score: Score, mixture: Mixture) -> "Selection":
        same = score.k, score.covariance
        fits = ((score, mixture) if (s.k, s.covariance) == same else (s, m) for s, m in self.fits)
        return replace(self, fits=tuple(fits))
