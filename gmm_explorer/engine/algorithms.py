"""The algorithms. They differ only in the attribution, the criterion and the stopping rule.

Menus, the command line and the exports are all built from `ALGORITHMS`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .arrays import Floats
from .kernels.classifier import Classifier, ResponsibilityRule, in_proportion, winner_takes_all
from .model.mixture import Mixture


@dataclass(frozen=True)
class Objective:
    name: str
    title: str
    sign: int  # the criterion is sign × the total cost


DISTORTION = Objective("J", "J, sum of squared distances", 1)
CLASSIFICATION = Objective("Viterbi log-likelihood", "Viterbi log-likelihood", -1)
LIKELIHOOD = Objective("log-likelihood", "Mixture log-likelihood", -1)


@dataclass(frozen=True)
class StopRule:
    reason: str
    # (points that changed cluster, gain per point, tolerance)
    met: Callable[[int, float, float], bool]


_NO_CHANGE = StopRule("no point changed cluster", lambda changed, gain, tol: changed == 0)
_NO_GAIN = StopRule(
    "the gain per point fell below the tolerance", lambda changed, gain, tol: tol > max(gain, 0)
)


@dataclass(frozen=True)
class HalfStep:
    """What the E or the M step does, in words and as a formula in HTML."""

    words: str
    formula: str


@dataclass(frozen=True)
class Algorithm:
    key: str
    title: str
    summary: str
    objective: Objective
    measure: Callable[[Mixture, Floats, ResponsibilityRule], Classifier]
    assign: ResponsibilityRule
    stop: StopRule
    uses_shapes: bool  # whether vars and priors take part in the attribution
    e_text: HalfStep
    m_text: HalfStep

    @property
    def soft(self) -> bool:
        return self.assign is not winner_takes_all

    def classifier(self, mixture: Mixture, scale: Floats) -> Classifier:
        return self.measure(mixture, scale, self.assign)


_JOINT = "P<sub>k</sub> N(x<sub>n</sub>; μ<sub>k</sub>, Σ<sub>k</sub>)"
_GAUSSIAN_UPDATE = (
    "μ<sub>k</sub> = ∑ γ<sub>nk</sub> x<sub>n</sub> / N<sub>k</sub>, &nbsp; "
    "Σ<sub>k</sub> = ∑ γ<sub>nk</sub> (x<sub>n</sub> − μ<sub>k</sub>)"
    "(x<sub>n</sub> − μ<sub>k</sub>)<sup>T</sup> / N<sub>k</sub>, &nbsp; "
    "P<sub>k</sub> = N<sub>k</sub> / N"
)

KMEANS = Algorithm(
    key="kmeans",
    title="K-means",
    summary="Each point goes to the nearest mean.",
    objective=DISTORTION,
    measure=Classifier.nearest_mean,
    assign=winner_takes_all,
    stop=_NO_CHANGE,
    uses_shapes=False,
    e_text=HalfStep(
        "each point went to its nearest mean",
        "k(n) = argmin<sub>k</sub> ‖x<sub>n</sub> − μ<sub>k</sub>‖²",
    ),
    m_text=HalfStep(
        "each mean moved to the centre of its points",
        "μ<sub>k</sub> = ∑<sub>k(n) = k</sub> x<sub>n</sub> / N<sub>k</sub>",
    ),
)
VITERBI = Algorithm(
    key="viterbi",
    title="Viterbi-EM",
    summary="Each point goes to the most probable Gaussian.",
    objective=CLASSIFICATION,
    measure=Classifier.bayes,
    assign=winner_takes_all,
    stop=_NO_CHANGE,
    uses_shapes=True,
    e_text=HalfStep(
        "each point went to its most probable cluster",
        f"γ<sub>nk</sub> = 1 for the k with the largest {_JOINT}, else 0",
    ),
    m_text=HalfStep("each Gaussian was refitted to its own points", _GAUSSIAN_UPDATE),
)
SOFT_EM = Algorithm(
    key="em",
    title="Soft EM",
    summary="Each point is shared among the Gaussians by probability.",
    objective=LIKELIHOOD,
    measure=Classifier.bayes,
    assign=in_proportion,
    stop=_NO_GAIN,
    uses_shapes=True,
    e_text=HalfStep(
        "each point was shared out among the clusters",
        f"γ<sub>nk</sub> = {_JOINT} / ∑<sub>j</sub> {_JOINT.replace('>k<', '>j<')}",
    ),
    m_text=HalfStep("each Gaussian was refitted to its share of the points", _GAUSSIAN_UPDATE),
)

ALGORITHMS = {algorithm.key: algorithm for algorithm in (KMEANS, VITERBI, SOFT_EM)}
