"""The choices that change how a snapshot is drawn, but never the fit."""

from dataclasses import dataclass

from .themes import LIGHT, Theme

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
