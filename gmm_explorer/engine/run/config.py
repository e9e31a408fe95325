"""Everything that decides a fit.

A field here is a keyword of the Python API, an option of the command line, a key of the result
and part of a saved workspace, with no further code.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError, look_up
from ...core.limits import MAX_CLUSTERS, check_limit, check_whole
from ..data.cells import Cells
from ..data.points import Points
from ..fit.algorithms import ALGORITHMS, SOFT_EM, VITERBI, Algorithm
from ..fit.problem import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE, Problem
from ..model.covariance import COVARIANCE_MODELS, CovarianceModel, model_key
from ..model.mixture import Mixture
from .given_start import GivenStart
from .start_methods import STARTS

USUAL_CLUSTERS = 3  # where nothing gives K
NOISE_CHOICES = {
    "auto": "Find clusters decides",
    "on": "Set aside as noise",
    "off": "Keep in the clusters",
}
# The least and the greatest value of each option that only one algorithm heeds.
_TUNINGS = {"epsilon": (1e-100, 1e100), "concentration": (1e-9, 1e6)}
_USUAL_EPSILON = 0.1  # of the columns' mean variance
Group = Literal["model", "start", "stopping"]


def _option(default: Any, group: Group, about: str) -> Any:
    return field(default=default, metadata={"group": group, "about": about})


@dataclass(frozen=True)
class FitConfig:
    """`init` names a start method or is the user's own start; that, or the labels, imply K."""

    clusters: int | None = _option(None, "model", "number of clusters")
    algorithm: str = _option("em", "model", ", ".join(ALGORITHMS))
    init: str | GivenStart = _option("best", "start", ", ".join(STARTS))  # noqa: RUF009
    covariance: str = _option("full", "model", ", ".join(COVARIANCE_MODELS))
    standardize: bool = _option(False, "model", "fit on z-scores; results keep the data's units")
    noise: str = _option("auto", "model", "a uniform component for outliers: auto, on, off")
    epsilon: float | None = _option(
        None, "model", "the variance of the algorithm fixed; default: about a tenth of the data's"
    )
    concentration: float = _option(
        1e-3, "model", "variational's Dirichlet prior: the smaller, the sooner clusters fade"
    )
    seed: int = _option(0, "start", "the same seed gives the same result")
    tol: float = _option(DEFAULT_TOLERANCE, "stopping", "soft EM's least gain per point")
    max_iter: int = _option(DEFAULT_MAX_ITERATIONS, "stopping", "0 returns the start")

    def __post_init__(self) -> None:
        look_up(ALGORITHMS, self.algorithm, "algorithm")
        object.__setattr__(self, "covariance", model_key(self.covariance))
        if isinstance(self.noise, bool):
            object.__setattr__(self, "noise", "on" if self.noise else "off")
        look_up(NOISE_CHOICES, self.noise, "noise setting")
        if not isinstance(self.init, GivenStart):
            look_up(STARTS, self.init, "start")
        if self.clusters is not None:
            check_whole(self.clusters, 1, "The number of clusters")
            check_limit(self.clusters, MAX_CLUSTERS, "clusters")
            object.__setattr__(self, "clusters", int(self.clusters))
        check_whole(self.seed, 0, "The seed")
        check_whole(self.max_iter, 0, "The iteration limit")
        if not (isinstance(self.tol, Real) and 0 <= self.tol < np.inf):
            raise InputError(f"The tolerance must be a number from 0 up, not {self.tol!r}.")
        for name, (least, most) in _TUNINGS.items():
            if (value := getattr(self, name)) is not None or name != "epsilon":
                object.__setattr__(self, name, _checked_within(value, least, most, name))
        for option in fields(self):  # NumPy's numbers would not serialise
            if option.type in (bool, int, float):
                object.__setattr__(self, option.name, option.type(getattr(self, option.name)))

    @staticmethod
    def names(*groups: Group) -> list[str]:
        """The options in these groups, or all of them."""
        return [f.name for f in fields(FitConfig) if not groups or f.metadata["group"] in groups]

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: options[name] for name in cls.names() if name in options}

    def plain(self) -> dict[str, Any]:
        """The options that a result reports: K and the start show in its arrays."""
        left_out = {"clusters", "init", *self.unheeded}
        return {name: v for name, v in vars(self).items() if name not in left_out}

    @property
    def unheeded(self) -> set[str]:
        """The options that belong to other algorithms."""
        return _TUNINGS.keys() - {ALGORITHMS[self.algorithm].option}

    @property
    def task(self) -> tuple[object, ...]:
        """Runs with the same task optimise the same objective over the same models."""
        unheeded = self.unheeded
        return tuple(getattr(self, name) for name in self.names("model") if name not in unheeded)

    @property
    def random(self) -> bool:
        """Whether the start is drawn, so that K and the seed are free to choose."""
        return isinstance(self.init, str) and STARTS[self.init].draw is not None

    @property
    def start_title(self) -> str:
        return self.init.title if isinstance(self.init, GivenStart) else STARTS[self.init].title

    def starting_at(self, mixture: Mixture, title: str) -> "FitConfig":
        return replace(self, init=GivenStart.at(mixture, title=title), clusters=mixture.clusters)

    def problem(self, points: Points) -> Problem:
        algorithm, model = ALGORITHMS[self.algorithm], COVARIANCE_MODELS[self.covariance]
        _check_takes(algorithm, model, points.cells)
        problem = Problem.on(points, algorithm, model, self.standardize)
        if not algorithm.option:
            return problem
        value = getattr(self, algorithm.option) or usual_epsilon(points, problem.scale)
        tuned = algorithm.tuned(value, points.total_weight)
        model = COVARIANCE_MODELS["EII"] if tuned.variance else model
        return replace(problem, algorithm=tuned, covariance_model=model)


def _check_takes(algorithm: Algorithm, model: CovarianceModel, cells: Cells) -> None:
    needs = {
        "fit categorical columns": cells.levels,
        "hold labels": cells.classes,
        "shrink covariances": model.shrunk,
        "keep unrelated columns alike": cells.unrelated,
    }
    for what, needed in needs.items():
        if needed and algorithm not in (SOFT_EM, VITERBI):
            raise InputError(f"{algorithm.title} cannot {what}. Choose soft EM or Viterbi-EM.")
    if cells.unrelated and model.key not in ("full", "tied", "diag", "EEI", "shrunk"):
        raise InputError("Unrelated columns go with the covariances full, tied, diag or shrunk.")


def usual_epsilon(points: Points, scale: Floats) -> float:
    """To one digit, so that it can be typed again."""
    variance = np.mean((points.inliers.deviations / scale) ** 2)
    return float(f"{np.clip(_USUAL_EPSILON * variance, *_TUNINGS['epsilon']):.0e}")


def _checked_within(value: Any, least: float, most: float, name: str) -> float:
    if isinstance(value, bool) or not (isinstance(value, Real) and least <= float(value) <= most):
        raise InputError(f"The {name} must be a number from {least:g} to {most:g}, not {value!r}.")
    return float(value)
