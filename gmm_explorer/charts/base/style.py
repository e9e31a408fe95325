"""The choices that change how a snapshot is drawn, but never the fit."""

from dataclasses import dataclass, field, replace

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Integers, Mask
from ...engine.model.cluster_names import ClusterNames
from .themes import LIGHT, NOISE_GREY, Theme

COLOURINGS = {
    "cluster": "Cluster",
    "uncertainty": "Uncertainty",
    "class": "Known class",
    "none": "Nothing",
}


@dataclass(frozen=True)
class Overlays:
    """The part of a style that belongs to the work, and is saved with it."""

    colouring: str = "cluster"
    ellipses: bool = True
    inner_ellipses: bool = False
    directions: bool = True  # of the columns, where the axes are made of many
    pairs: bool = False  # the matrix of pairs stands in for the scatter
    half_steps: bool = False
    boundaries: bool = False
    density: bool = False
    changed: bool = False
    trails: bool = True
    supervised: bool = False
    equal_scale: bool = False
    likelihood: bool = False  # plot the mixture log-likelihood, whatever the algorithm
    other_runs: bool = True
    selected: int | None = None


@dataclass(frozen=True, eq=False)
class Subset:
    """Some of the points. It compares by identity, so that a style stays cheap to compare."""

    mask: Mask

    @cached_property
    def points(self) -> Integers:
        return np.flatnonzero(self.mask)


@dataclass(frozen=True)
class Style(Overlays):
    theme: Theme = LIGHT
    zoom: float = 1.0  # of text, lines and markers
    bare: bool = False  # only the points, since the model is not ready
    naming: ClusterNames = field(default_factory=ClusterNames)
    picked: Subset | None = None  # all others fade
    ringed: Subset | None = None  # or, if they are many, all others fade

    def named(self, naming: ClusterNames, clusters: int) -> "Style":
        """With the user's colours in the theme, where every view looks for them."""
        if naming == self.naming:
            return self
        leaders = map(naming.leader, range(max(clusters, len(self.theme.clusters))))
        inks = tuple(naming.colour(k) or self.theme.cluster(k) for k in leaders)
        return replace(self, naming=naming, theme=replace(self.theme, clusters=inks))

    @property
    def highlighted(self) -> int | None:
        """The cluster that holds the points of the selected one."""
        return None if self.selected is None else self.naming.leader(self.selected)

    def key(self, group: int, clusters: int) -> tuple[str, str]:
        """The title and colour of a cluster's segment or, after the last one, of the noise."""
        if group == clusters:
            return "Noise", NOISE_GREY
        return self.naming.title(*self.naming.segment(group, clusters)), self.theme.cluster(group)
