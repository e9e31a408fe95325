"""What one step hands to the next."""

from dataclasses import dataclass, replace

from ...core.arrays import Floats, Integers
from ..kernels.layout import SCALARS, SUMS
from ..model.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Iterate:
    """A mixture with its sufficient statistics, and what the step to it changed."""

    mixture: Mixture
    fit: Floats
    factors: Floats
    labels: Integers
    cost: float
    charge: float  # the part of the cost that no point bears: a Jacobian, a prior's divergence
    hard_entropy: float  # −Σ log(largest γ)
    entropy: float
    changed: int
    gain: float  # per point
    halfway: float = float("nan")  # the cost after the M step that led here, before its E step

    @property
    def sizes(self) -> Floats:
        return self.fit[SUMS, :, SCALARS, 0].copy()

    def following(self, last: "Iterate", plain: bool) -> "Iterate":
        """With the cost of this mixture under the attribution of the last. It takes no pass."""
        from ..kernels.expectation import expected_cost

        sums, sizes = last.fit[SUMS], (self.mixture.dimensions, self.mixture.blocks.level_count)
        entropy = last.entropy
        # Estimated cells have an entropy too, the noise has costs for levels, and K-means sums no
        # squares, which are the same before and after.
        if not plain:
            entropy = expected_cost(last.factors, sums, *sizes) - (last.cost - last.charge)
        halfway = expected_cost(self.factors, sums, *sizes) - entropy + self.charge
        # Only rounding can put it outside its neighbours.
        return replace(self, halfway=max(self.cost, min(last.cost, halfway)))
