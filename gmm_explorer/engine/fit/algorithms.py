"""The algorithms. Each is an E step, an M step and the objective that both improve.

Menus, the command line and the exports are all built from `ALGORITHMS`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...core.arrays import Floats
from ..model.mixture import Mixture
from .classifier import Classifier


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
EVIDENCE_BOUND = Objective("lower bound", "Variational lower bound", -1)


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
    """How points are attributed."""

    words: str
    gaussian: bool = True  # or else by distance alone
    soft: bool = False


@dataclass(frozen=True)
class MStep:
    """What is estimated anew, beside the means and priors."""

    words: str
    updates_vars: bool = True


@dataclass(frozen=True)
class Algorithm:
    """`option` names the field of `FitConfig` that only this algorithm heeds. Its value is in
    `variance` or `concentration` once the algorithm is `tuned`."""

    key: str
    title: str
    summary: str
    objective: Objective
    e_step: EStep
    m_step: MStep
    option: str = ""
    variance: float | None = None  # of every cluster, in the units of the fit
    concentration: float = 0.0  # of the Dirichlet prior
    total_weight: float = 0.0  # of the points that the prior is set against

    @property
    def soft(self) -> bool:
        return self.e_step.soft

    @property
    def stop(self) -> StopRule:
        return _NO_GAIN if self.soft else _NO_CHANGE

    def tuned(self, value: float, total_weight: float) -> "Algorithm":
        if self.option == "epsilon":
            return replace(self, variance=value)
        return replace(self, concentration=value, total_weight=total_weight)

    def penalised(self) -> "Algorithm":
        """For a shrunk model, whose objective has a charge for each cluster's own shape."""
        name = f"penalised {self.objective.name}"
        return replace(self, objective=Objective(name, name[0].upper() + name[1:], -1))

    def classifier(self, mixture: Mixture, scale: Floats) -> Classifier:
        """Until it is tuned, variational Bayes takes the mixture as certain, like soft EM."""
        prior = self.concentration, self.total_weight
        return Classifier(mixture, scale, self.e_step.gaussian, self.soft, *prior)


KMEANS = Algorithm(
    key="kmeans",
    title="K-means",
    summary="Each point goes to the nearest mean.",
    objective=DISTORTION,
    e_step=EStep("each point went to its nearest mean", gaussian=False),
    m_step=MStep("each mean moved to the centre of its points", updates_vars=False),
)
VITERBI = Algorithm(
    key="viterbi",
    title="Viterbi-EM",
    summary="Each point goes to the most probable Gaussian.",
    objective=CLASSIFICATION,
    e_step=EStep("each point went to its most probable cluster"),
    m_step=MStep("each Gaussian was refitted to its own points"),
)
SOFT_EM = Algorithm(
    key="em",
    title="Soft EM",
    summary="Each point is shared among the Gaussians by probability.",
    objective=LIKELIHOOD,
    e_step=EStep("each point was shared out among the clusters", soft=True),
    m_step=MStep("each Gaussian was refitted to its share of the points"),
)
FIXED_VARIANCE = Algorithm(
    key="fixed",
    title="Fixed-ε EM",
    summary="Soft EM with one fixed variance ε. It turns into K-means as ε shrinks.",
    objective=LIKELIHOOD,
    e_step=EStep("each point was shared out by its distances", soft=True),
    m_step=MStep("each mean moved to its share of the points", updates_vars=False),
    option="epsilon",
)
VARIATIONAL = Algorithm(
    key="variational",
    title="Variational",
    summary="Variational Bayes: soft EM with a prior, under which surplus clusters fade out.",
    objective=EVIDENCE_BOUND,
    e_step=EStep("each point was shared out, shunning doubtful clusters", soft=True),
    m_step=MStep("each cluster weighed its share of the points against the prior"),
    option="concentration",
)

ALGORITHMS = {each.key: each for each in (KMEANS, VITERBI, SOFT_EM, FIXED_VARIANCE, VARIATIONAL)}
