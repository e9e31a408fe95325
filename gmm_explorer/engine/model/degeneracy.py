"""Naming the empty and collapsed clusters of a mixture."""

from dataclasses import dataclass

import numpy as np

from .mixture import Mixture


@dataclass(frozen=True)
class Degeneracy:
    cluster: int
    kind: str
    detail: str

    @property
    def message(self) -> str:
        return f"Cluster {self.cluster + 1} is {self.kind}: {self.detail}."


def degeneracies(mixture: Mixture) -> list[Degeneracy]:
    found = []
    empty = mixture.empty
    for k in np.flatnonzero(empty | mixture.collapsed).tolist():
        if empty[k]:
            found.append(Degeneracy(k, "empty", "it has no points and its prior is 0"))
            continue
        point = mixture.regularized[k] == mixture.dimensions
        shape = "it sits on a single point" if point else "its points lie on a line or plane"
        found.append(Degeneracy(k, "collapsed", f"{shape}, so its covariance was floored"))
    return found
