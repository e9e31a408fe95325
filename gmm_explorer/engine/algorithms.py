"""The algorithms. Each is an E step, an M step and the objective that both improve.

Menus, the command line and the exports are all built from `ALGORITHMS`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .arrays import Floats
from .kernels.classifier import Classifier
from .model.mixture import Mixture


@dataclass(frozen=True)
class Objective:
    name: str
    title: str
    sign: int  # its value is sign × the total cost

    @property
    def is_likelihood(self) -> bool:
        """A likelihood is in nats and depends on the vars. A distortion has the data's units."""
        return self.sign < 0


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
class EStep:
    """How points are attributed. `formula` is HTML."""

    words: str
    formula: str
    gaussian: bool = True  # or else by distance alone
    soft: bool = False


@dataclass(frozen=True)
class MStep:
    """What is estimated anew, beside the means and priors. `formula` is HTML."""

    words: str
    formula: str
    updates_vars: bool = True


@dataclass(frozen=True)
class Algorithm:
    key: str
    title: str
    summary: str
    objective: Objective
    e_step: EStep
    m_step: MStep

    @property
    def soft(self) -> bool:
        return self.e_step.soft

    @property
    def stop(self) -> StopRule:
        return _NO_GAIN if self.soft else _NO_CHANGE

    def classifier(self, mixture: Mixture, scale: Floats) -> Classifier:
        return Classifier(mixture, scale, self.e_step.gaussian, self.soft)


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
    e_step=EStep(
        "each point went to its nearest mean",
        "k(n) = argmin<sub>k</sub> ‖x<sub>n</sub> − μ<sub>k</sub>‖²",
        gaussian=False,
    ),
    m_step=MStep(
        "each mean moved to the centre of its points",
        "μ<sub>k</sub> = ∑<sub>k(n) = k</sub> x<sub>n</sub> / N<sub>k</sub>",
        updates_vars=False,
    ),
)
VITERBI = Algorithm(
    key="viterbi",
    title="Viterbi-EM",
    summary="Each point goes to the most probable Gaussian.",
    objective=CLASSIFICATION,
    e_step=EStep(
        "each point went to its most probable cluster",
        f"γ<sub>nk</sub> = 1 for the k with the largest {_JOINT}, else 0",
    ),
    m_step=MStep("each Gaussian was refitted to its own points", _GAUSSIAN_UPDATE),
)
SOFT_EM = Algorithm(
    key="em",
    title="Soft EM",
    summary="Each point is shared among the Gaussians by probability.",
    objective=LIKELIHOOD,
    e_step=EStep(
        "each point was shared out among the clusters",
        f"γ<sub>nk</sub> = {_JOINT} / ∑<sub>j</sub> {_JOINT.replace('>k<', '>j<')}",
        soft=True,
    ),
    m_step=MStep("each Gaussian was refitted to its share of the points", _GAUSSIAN_UPDATE),
)

ALGORITHMS = {algorithm.key: algorithm for algorithm in (KMEANS, VITERBI, SOFT_EM)}
