"""The choices that change how a snapshot is drawn, but never the fit."""

from dataclasses import dataclass, field, replace

from ..engine.naming import Naming
from .themes import LIGHT, NOISE_GREY, Theme

COLOURINGS = {"cluster": "Cluster", "uncertainty": "Uncertainty", "class": "Known class"}


@dataclass(frozen=True)
class Overlays:
    """The part of a style that belongs to the work, and is saved with it."""

    colouring: str = "cluster"
    boundaries: bool = False
    density: bool = False
    changed: bool = False
    trails: bool = True
    supervised: bool = False
    equal_scale: bool = False
    likelihood: bool = False  # plot the mixture log-likelihood, whatever the algorithm
    other_runs: bool = True
    selected: int | None = None


@dataclass(frozen=True)
class Style(Overlays):
    theme: Theme = LIGHT
    zoom: float = 1.0  # of text, lines and markers
    bare: bool = False  # only the points, since the model is not ready
    naming: Naming = field(default_factory=Naming)

    def named(self, naming: Naming, clusters: int) -> "Style":
        """With the user's colours in the theme, where every view looks for them."""
        if naming == self.naming:
            return self
        leaders = map(naming.leader, range(max(clusters, len(self.theme.clusters))))
        inks = tuple(naming.colour(k) or self.theme.cluster(k) for k in leaders)
        return replace(self, naming=naming, theme=replace(self.theme, clusters=inks))

    def key(self, group: int, clusters: int) -> tuple[str, str]:
        """The title and colour of a cluster or, after the last one, of the noise."""
        if group == clusters:
            return "Noise", NOISE_GREY
        return self.naming.title(group), self.theme.cluster(group)
