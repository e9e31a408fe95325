"""Two attributions of the same points: which clusters correspond, and where they disagree."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Integers, Mask


@dataclass(frozen=True, eq=False)
class Pairing:
    """`counts` is the first's groups × the second's. `partners` gives, for each of the second's
    groups, the first's that it matches, or −1."""

    counts: Floats
    partners: Integers
    disputed: Mask

    @classmethod
    def of(
        cls, labels: tuple[Integers, Integers], clusters: tuple[int, int], weights: Floats | None
    ) -> "Pairing":
        """The label after the last cluster is the noise, which matches only the noise."""
        from scipy.optimize import linear_sum_assignment  # slow to import

        (first, second), shape = labels, np.add(clusters, 1)
        cells = first.astype(np.intp) * shape[1] + second
        counts = np.bincount(cells, weights, shape.prod()).astype(float).reshape(shape)
        rows, columns = linear_sum_assignment(counts[:-1, :-1], maximize=True)
        partners = np.full(shape[1], -1)
        partners[columns], partners[-1] = rows, clusters[0]
        return cls(counts, partners, partners[second] != first)
