"""Ready-made starts, each with a few sentences on what to watch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.config import FitConfig
from ..engine.given import GivenStart
from ..tables.table import Column, Table
from .data_sets import EXAMPLES

# Old Faithful's column means and deviations. Bishop's figures are in z-scores.
_GEYSER_MEAN, _GEYSER_DEVIATION = np.array([3.487783, 70.897059]), np.array([1.139271, 13.56996])


@dataclass(frozen=True)
class Scene:
    """`overlays` names the switches of the scatter that the scene turns on."""

    key: str
    title: str
    text: str
    table: Callable[[], Table]
    config: FitConfig
    overlays: tuple[str, ...] = ()
    half_steps: bool = False


def _upright(deviations: Sequence[Sequence[float]]) -> list[np.ndarray]:
    return [np.diag(np.square(pair)) for pair in deviations]


def _geyser_start(algorithm: str, z: tuple[float, float]) -> FitConfig:
    """Two unit circles at ±z."""
    means = _GEYSER_MEAN + np.array([z, np.negative(z)]) * _GEYSER_DEVIATION
    start = GivenStart(means, [np.diag(_GEYSER_DEVIATION**2)] * 2, title="From the scene")
    return FitConfig(2, algorithm, start, standardize=True)


def _mouse() -> Table:
    parts = {"head": (900, 1.0, (0, 0)), "left ear": (150, 0.3, (-2.1, 2.1))}
    parts["right ear"] = (150, 0.3, (2.1, 2.1))
    rng = np.random.RandomState(0)
    groups = [rng.standard_normal((size, 2)) * spread + at for size, spread, at in parts.values()]
    x, y = np.vstack(groups).T
    codes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    columns = (Column(x), Column(y), Column.of_texts(codes, list(parts)))
    return Table(
        "mouse (simulated)", ("x", "y", "part"), columns, range(1, len(x) + 1), bundled=True
    )


_vowels, _geyser = EXAMPLES["allvow"].table, EXAMPLES["old_faithful"].table

LAB_SCENES = (
    Scene(
        "lab-heuristic",
        "1. The heuristic",
        "All five clusters start as wide as the data, at random places. Run to the end: two "
        "vowels share one cluster, and another cluster is left with almost no points. Press New "
        "start for other endings.",
        _vowels,
        FitConfig(5, "viterbi", "heuristic"),
    ),
    Scene(
        "lab-points",
        "2. Data points",
        "The means start on five random vowels, so none lies in empty space. That does not save "
        "this run: it ends with one vowel split in two and two others merged.",
        _vowels,
        FitConfig(5, "viterbi", "points", seed=2),
    ),
    Scene(
        "lab-kmeans",
        "3. The K-means result",
        "K-means has cut the data into horizontal bands, because F2 has the larger spread. "
        "Viterbi-EM bends them into ellipses, but never separates the vowels o and y.",
        _vowels,
        FitConfig(5, "viterbi", "kmeans"),
    ),
    Scene(
        "lab-labels",
        "4. The supervised parameters",
        "Each cluster starts as the Gaussian of one true vowel, drawn dashed. The run converges "
        "within ten iterations and hardly moves: this is the optimum that the others look for.",
        _vowels,
        FitConfig(5, "viterbi", "labels"),
        ("supervised",),
    ),
    Scene(
        "lab-own",
        "5. Values of your own",
        "These means are rough guesses, one near each vowel, and that is enough to find all five. "
        "Drag a mean or an ellipse's handle, or type in the table, to see how bad a guess may be.",
        _vowels,
        FitConfig(
            5,
            "viterbi",
            GivenStart(
                [[700, 1200], [500, 1900], [300, 2300], [600, 800], [400, 1000]],
                _upright([(60, 200)] * 5),
            ),
        ),
    ),
)
IDEA_SCENES = (
    Scene(
        "bishop-kmeans",
        "K-means in half steps (Bishop 9.1)",
        "Each press of Step is half an iteration: the means move, then the points change colour. "
        "The boundary is the straight line halfway between the means. J falls to 79.6 in four "
        "iterations.",
        _geyser,
        _geyser_start("kmeans", (-1.5, 1.0)),
        ("boundaries", "equal_scale"),
        half_steps=True,
    ),
    Scene(
        "bishop-em",
        "Soft EM on Old Faithful (Bishop 9.8)",
        "Points in mixed colours belong partly to both clusters. The circles first stretch along "
        "the data, then slide apart. It takes about 17 iterations, against 4 for K-means.",
        _geyser,
        _geyser_start("em", (-1.5, 1.0)),
        ("equal_scale",),
    ),
    Scene(
        "plateau",
        "A plateau that looks like convergence",
        "For more than 20 iterations both ellipses lie over all the data and the curve is all but "
        "flat. A loose tolerance would stop there. Go on: the likelihood climbs by another 150.",
        _geyser,
        _geyser_start("em", (-1.5, 1.5)),
    ),
    Scene(
        "mouse",
        "K-means fails, EM succeeds",
        "K-means knows nothing of size, so the ears bite into the head and a fifth of the points "
        "go wrong. Run it to the end, then choose Run › Continue with › Soft EM.",
        _mouse,
        FitConfig(3, "kmeans", "kmeans++"),
        ("boundaries", "equal_scale"),
    ),
    Scene(
        "collapse",
        "A cluster collapses on one point",
        "Cluster 3 starts narrow, on a lonely eruption, and shrinks to that one point. "
        "The likelihood jumps, and would grow without end if variances could fall below the "
        "data's rounding. A higher likelihood is not always a better model.",
        _geyser,
        FitConfig(
            3,
            "em",
            GivenStart(
                np.array([[2, 54], [4.3, 80], [2.4, 71]]),
                _upright([(0.3, 6), (0.45, 6), (0.15, 1.8)]),
                [0.35, 0.6, 0.05],
                title="From the scene",
            ),
        ),
    ),
)
SCENES = {scene.key: scene for scene in (*LAB_SCENES, *IDEA_SCENES)}
