"""Which view of D dimensions is on screen: one column, two, or a plane through all of them."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...engine.data.dataset import Dataset
from ...engine.data.transforms import Transform
from ...engine.fit.classifier import Classifier
from ...engine.fit.problem import Problem
from ...engine.model.mixture import Mixture, Noise
from ..base.viewport import Viewport

# In place of a pair of column positions.
PRINCIPAL, SEPARATING = (-1, -2), (-3, -4)
_MOST_PLAIN_COLUMNS = 3
_MOST_DIRECTIONS = 6


def first_axes(dimensions: int) -> tuple[int, ...]:
    return SEPARATING if dimensions > _MOST_PLAIN_COLUMNS else (0, 1)


@dataclass(frozen=True, eq=False)
class Projection:
    """Shown = `matrix` · (x − `origin`). `lift` takes a shown move back into D dimensions."""

    axes: tuple[int, ...]
    names: tuple[str, str]
    matrix: Floats
    lift: Floats
    origin: Floats
    units: Floats  # what the fit counts as one step along each shown axis
    transforms: tuple[Transform | None, ...] = (None, None)
    directions: tuple[tuple[str, Floats], ...] = ()  # columns, by their correlations with the axes

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        scale: Floats,
        axes: tuple[int, ...] = (0, 1),
        plane: Floats | None = None,
    ) -> "Projection":
        """Until there is a separating `plane`, the z-scores' principal components stand in."""
        dimensions, points = len(dataset.columns), dataset.points
        if min(axes) >= 0:
            axes = axes[:dimensions]
            transforms = [*(dataset.transforms.get(dataset.columns[axis]) for axis in axes), None]
            names = [
                dataset.columns[axis] + (f" ({transform.kind} scale)" if transform else "")
                for axis, transform in zip(axes, transforms, strict=False)
            ] + ["density"]
            matrix = np.eye(dimensions)[list(axes)]
            origin, units, scales = np.zeros(dimensions), scale[list(axes)], tuple(transforms[:2])
            return cls(axes, (names[0], names[1]), matrix, matrix.T, origin, units, scales)
        if axes == SEPARATING and plane is not None:
            scale, matrix = points.deviations, plane
            first, second = "Best separating direction", "Second-best direction"
        else:
            scale = points.deviations if axes == SEPARATING else scale
            spreads, vectors = np.linalg.eigh(points.covariance / np.outer(scale, scale))
            leading = vectors[:, :-3:-1]
            leading = leading * np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])
            first, second = (
                f"PC{i} ({spreads[-i] / spreads.sum():.1%} of the variance)" for i in (1, 2)
            )
            matrix = leading.T / scale
        lift = np.linalg.pinv(matrix * scale) * scale[:, None]
        shared = matrix @ points.covariance
        shown_deviations = np.sqrt((shared * matrix).sum(axis=1).clip(min=1e-300))
        correlations = shared / points.deviations / shown_deviations[:, None]
        strongest = np.argsort(-np.hypot(*correlations))[:_MOST_DIRECTIONS]
        directions = tuple((dataset.scale_names[at], correlations[:, at]) for at in strongest)
        return cls(
            axes, (first, second), matrix, lift, points.mean, np.ones(2), directions=directions
        )

    @property
    def flat(self) -> bool:
        """Whether there is one column only, drawn as a histogram."""
        return len(self.axes) == 1

    @property
    def hides_columns(self) -> bool:
        return len(self.origin) > 2

    def coordinates(self, values: Floats) -> list[Floats]:
        """The shown coordinates of D×n points, one array an axis."""
        if min(self.axes) < 0:
            return list(self.matrix @ (values - self.origin[:, None]))
        return [values[axis] for axis in self.axes]

    def pixels(self, values: Floats, viewport: Viewport) -> list[Floats]:
        axes = zip(self.coordinates(values), viewport.corner, viewport.scale, strict=True)
        return [(axis - corner) * scale for axis, corner, scale in axes]

    def places(self, means: Floats) -> Floats:
        """For any array whose last axis has the D columns."""
        return (means - self.origin) @ self.matrix.T

    def marginal(self, mixture: Mixture) -> Mixture:
        vars = self.matrix @ mixture.vars @ self.matrix.T
        noise = mixture.noise and Noise(
            mixture.noise.prior, np.abs(self.matrix) @ mixture.noise.sides
        )
        return mixture.replace(means=self.places(mixture.means), vars=vars, noise=noise)

    def classifier(self, problem: Problem, mixture: Mixture) -> Classifier:
        """How the algorithm would attribute a point of which only the shown part is known."""
        return problem.algorithm.classifier(self.marginal(mixture), self.units)

    def moved(self, point: Floats, place: Floats) -> Floats:
        """The point shown at `place`, with all that is hidden left as it was."""
        return np.asarray(point + self.lift @ (place[: len(self.axes)] - self.places(point)))

    def reshaped(self, covariance: Floats, change: Floats) -> Floats:
        """The covariance after a 2×2 linear map of the shown coordinates alone."""
        whole = np.eye(len(covariance)) + self.lift @ (change - np.eye(2)) @ self.matrix
        return whole @ covariance @ whole.T
