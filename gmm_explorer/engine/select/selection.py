"""What a choice of model ranges over, and the fits that it compared."""

from dataclasses import dataclass, field, replace

from ...core.errors import InputError
from ..data.dataset import Treatment
from ..model.covariance import COVARIANCE_MODELS
from ..model.mixture import Mixture
from .criteria import CRITERIA, NotFitted, Score, ranked, winner

AUTO = ("auto",)
_NEAR_TIE, _SAME_FIT = 2.0, 0.01


@dataclass(frozen=True)
class Scope:
    """What to choose among. Without `ks`, K goes as high as the data calls for.

    The models `AUTO` are Find clusters. It `leaves` these parts of a `Treatment` as they are.
    """

    ks: tuple[int, ...] | None = None
    models: tuple[str, ...] = AUTO
    criterion: str = "overall"
    leaves: tuple[str, ...] = ()

    @property
    def finds(self) -> bool:
        return self.models == AUTO


@dataclass(frozen=True)
class Selection:
    """Find clusters has one fit for each K, under that K's `treatments`. Its `answers` are the K of
    the best, then those of its alternatives."""

    scope: Scope
    fits: tuple[tuple[Score, Mixture], ...]
    not_fitted: tuple[NotFitted, ...] = ()
    treatments: dict[int, Treatment] = field(default_factory=dict)
    answers: tuple[int, ...] = ()
    given: Treatment = field(default_factory=Treatment)  # that of the data it was asked about
    slices: bool = False  # the data is one cloud, and the fits are K-means' cuts of it

    def with_k(self, k: int) -> tuple[Score, Mixture]:
        return next(fit for fit in self.fits if fit[0].k == k)

    @property
    def scores(self) -> list[Score]:
        return [score for score, _ in self.fits]

    @property
    def best(self) -> tuple[Score, Mixture]:
        if self.answers:
            return self.with_k(self.answers[0])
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
        if criterion == "overall" or not healthy:
            return ""
        first = healthy[0]
        # With one cluster, or round data, several names stand for one model.
        others = (
            score
            for score in healthy
            if (score.k, score.free_parameters) != (first.k, first.free_parameters)
            or abs(score.log_likelihood - first.log_likelihood) > _SAME_FIT
        )
        second = next(others, None)
        if (
            not second
            or (gap := getattr(second, criterion) - getattr(first, criterion)) > _NEAR_TIE
        ):
            return ""
        shaped = self.fits[0][1].dimensions > 0
        model = f"{COVARIANCE_MODELS[second.covariance].title} with " * shaped
        behind = f"only {gap:.1f} behind ({CRITERIA[criterion]})"
        return f"A near tie: {model}K = {second.k} is {behind}."

    def with_fit(
        self, score: Score, mixture: Mixture, treatment: Treatment | None = None
    ) -> "Selection":
        """In place of the fit of that K and model or, with a treatment, of any with that K."""
        fits = {(s.k, treatment is None and s.covariance): (s, m) for s, m in self.fits}
        fits[score.k, treatment is None and score.covariance] = score, mixture
        treatments = self.treatments | ({} if treatment is None else {score.k: treatment})
        ordered = sorted(fits.values(), key=lambda fit: fit[0].k)
        return replace(self, fits=tuple(ordered), treatments=treatments)
