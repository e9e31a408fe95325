"""The colours of the window and of figures."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.arrays import Floats

NOISE_GREY = "#8c8f94"


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


@lru_cache(1024)
def ink_on(colour: str) -> str:
    """Black or white, whichever is easier to read on this colour."""
    luminance = (np.array(rgb(colour)) / 255) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    return "#101318" if luminance > 0.23 else "#ffffff"


@dataclass(frozen=True)
class Theme:
    """`clusters` starts with the Okabe-Ito colours. Each later one was chosen to lie far from
    all before it, also under simulated protanopia, deuteranopia and tritanopia."""

    window: str
    paper: str
    text: str
    muted: str
    border: str
    axis: str
    hover: str
    accent: str
    info: str
    warning: str
    error: str
    alarm: str
    e_step: str  # far from the colours of the first clusters, as is `text`, the M step's
    faded: str
    uncertainty: tuple[str, str, str]
    clusters: tuple[str, ...]

    def cluster(self, index: int) -> str:
        return self.clusters[index % len(self.clusters)]

    def outline(self, index: int) -> str:
        """The cluster's colour, moved towards that of text to stand out against its own points."""
        levels = 0.62 * np.array(rgb(self.cluster(index))) + 0.38 * np.array(rgb(self.text))
        return "#" + bytes(levels.astype(np.uint8)).hex()

    def palette(self, clusters: int, selected: int | None = None, noise: bool = False) -> Floats:
        """Levels to 255 for each cluster, then noise. If one is selected, the others fade."""
        count = clusters + noise
        inks = [*map(self.cluster, range(clusters)), NOISE_GREY]
        levels = np.array(list(map(rgb, inks[:count])), float)
        if selected is not None:
            others = np.arange(count) != selected
            levels[others] = 0.18 * levels[others] + 0.82 * np.array(rgb(self.faded))
        return levels


def _colours(codes: str) -> tuple[str, ...]:
    return tuple(f"#{code}" for code in codes.split())


LIGHT = Theme(
    window="#f1f3f6",
    paper="#ffffff",
    text="#1b2230",
    muted="#5f6b7c",
    border="#d6dbe3",
    axis="#aab2bf",
    hover="#e2e7ee",
    accent="#1f62c9",
    info="#e1ecfc",
    warning="#fdf0cf",
    error="#fde1df",
    alarm="#c22a1d",
    e_step="#8a2be2",
    faded="#dadee4",
    uncertainty=("#b4c3d6", "#f09a2c", "#9c0f4a"),
    clusters=_colours(
        "0072b2 e69f00 009e73 cc79a7 d55e00 56b4e9 4e3c12 c0c672 2a309c 8a0072 "
        "908afc 662a3c ae5442 96ccb4 fc728a 6ca842 8a4e00 a82460 d8b4d8 fc72de"
    ),
)
DARK = Theme(
    window="#14171c",
    paper="#1d2128",
    text="#e6e9ef",
    muted="#9aa5b5",
    border="#363d49",
    axis="#59636f",
    hover="#2b313b",
    accent="#6aa6ff",
    info="#1d3250",
    warning="#453814",
    error="#502321",
    alarm="#ff8a7e",
    e_step="#c77dff",
    faded="#363c46",
    uncertainty=("#46566c", "#e0741f", "#ffee8c"),
    clusters=_colours(
        "3a8fd6 e69f00 14b386 db8ab6 e0651a 8fd3f7 d8ea84 7e6c3c c03096 baeac6 "
        "6060d8 3c7866 6cae4e 42f6ea dec690 aeaefc fc8490 a85a1e cc3066 7e9660"
    ),
)
THEMES = {"light": LIGHT, "dark": DARK}
