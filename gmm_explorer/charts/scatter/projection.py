"""Which view of D dimensions is on screen: one column, two, or a plane through all of them."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Integers
from ...engine.data.dataset import Dataset
from ...engine.data.points import Points
from ...engine.data.transforms import Transform
from ...engine.fit.classifier import Classifier
from ...engine.fit.problem import Problem
from ...engine.model.mixture import Mixture, Noise
from ..base.viewport import Viewport
from .level_plane import LevelPlane, joint_plane

# In place of a pair of column positions.
PRINCIPAL, SEPARATING = (-1, -2), (-3, -4)
_MOST_PLAIN_COLUMNS = 3
_MOST_DIRECTIONS = 6


def first_axes(points: Points) -> tuple[int, ...]:
    if points.cells.levels:
        return PRINCIPAL
    return SEPARATING if points.dimensions > _MOST_PLAIN_COLUMNS else (0, 1)


@dataclass(frozen=True, eq=False)
class Projection:
    """Shown = `matrix` · (x − `origin`). `lift` takes a shown move back into D dimensions.

    Where categories take part, their `levels` add to what is shown.
    """

    axes: tuple[int, ...]
    names: tuple[str, str]
    matrix: Floats
    lift: Floats
    origin: Floats
    units: Floats  # what the fit counts as one step along each shown axis
    transforms: tuple[Transform | None, ...] = (None, None)
    directions: tuple[tuple[str, Floats], ...] = ()  # columns, by their correlations with the axes
    levels: LevelPlane | None = None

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
        if points.cells.levels and (dimensions < 2 or axes == PRINCIPAL):
            return cls._with_levels(dataset)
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
        directions = tuple((dataset.columns[at], correlations[:, at]) for at in strongest)
        return cls(
            axes, (first, second), matrix, lift, points.mean, np.ones(2), directions=directions
        )

    @classmethod
    def _with_levels(cls, dataset: Dataset) -> "Projection":
        points = dataset.points.inliers
        matrix, levels, shown = joint_plane(dataset.points)
        first, second = (f"PC{i} ({shown[i - 1]:.1%} of the variance)" for i in (1, 2))
        ways = dict(zip(dataset.columns, (matrix * points.deviations).T, strict=True))
        steps = levels.block.by_column(levels.steps * np.sqrt(levels.marginals))
        for (name, own), step in zip(dataset.categories.items(), steps, strict=True):
            at = len(own) - 1 if len(own) <= 2 else int(np.hypot(*step).argmax())
            ways[f"{name}: {own[at]}"] = 2 * step[:, at]
        ways = {name: way for name, way in ways.items() if way.any()} or ways
        strongest = sorted(ways, key=lambda name: -np.hypot(*ways[name]))[:_MOST_DIRECTIONS]
        longest = np.hypot(*ways[strongest[0]]) or 1.0
        return cls(
            PRINCIPAL,
            (first, second),
            matrix,
            (matrix * points.deviations**2).T,
            points.mean,
            np.ones(2),
            directions=tuple((name, ways[name] / longest) for name in strongest),
            levels=levels,
        )

    @property
    def flat(self) -> bool:
        """Whether there is one column only, drawn as a histogram."""
        return len(self.axes) == 1

    @property
    def hides_columns(self) -> bool:
        return len(self.origin) > 2 or bool(self.levels)

    def coordinates(self, points: Points, rows: Integers | slice) -> list[Floats]:
        """Where these rows are shown, one array an axis."""
        if min(self.axes) >= 0:
            return [points.values[axis][rows] for axis in self.axes]
        shown = self.matrix @ (points.values[:, rows] - self.origin[:, None])
        return list(shown + self.levels.offsets(points, rows) if self.levels else shown)

    def spots(self, points: Points, rows: Integers) -> Floats:
        """The coordinates of each row."""
        return np.column_stack(self.coordinates(points, rows))

    def pixels(self, points: Points, rows: Integers | slice, viewport: Viewport) -> list[Floats]:
        axes = zip(self.coordinates(points, rows), viewport.corner, viewport.scale, strict=True)
        return [(axis - corner) * scale for axis, corner, scale in axes]

    def places(self, means: Floats) -> Floats:
        """For any array whose last axis has the D columns, and then perhaps the probabilities."""
        numbers, probabilities = np.split(means, [len(self.origin)], axis=-1)
        places = (numbers - self.origin) @ self.matrix.T
        if self.levels and probabilities.size:
            places += self.levels.centres(probabilities)
        return np.asarray(places)

    def marginal(self, mixture: Mixture) -> Mixture:
        """Gaussians with the means and covariances that the clusters have on screen."""
        vars, reach = self.matrix @ mixture.vars @ self.matrix.T, np.zeros(len(self.matrix))
        if self.levels and mixture.levels:
            vars = vars + self.levels.spreads(mixture.probabilities)
            reach = np.abs(self.levels.steps).sum(axis=1) + 5 * self.levels.shake
        noise = mixture.noise and Noise(
            mixture.noise.prior, np.abs(self.matrix) @ mixture.noise.sides + reach
        )
        means = self.places(mixture.centres)
        return Mixture.unchecked(means, vars, mixture.priors, mixture.regularized, noise)

    def classifier(self, problem: Problem, mixture: Mixture) -> Classifier:
        """How the algorithm would attribute a point of which only the shown part is known."""
        return problem.algorithm.classifier(self.marginal(mixture), self.units)

    def moved(self, point: Floats, place: Floats) -> Floats:
        """The point shown at `place`, with all that is hidden left as it was."""
        return np.asarray(point + self.lift @ (place[: len(self.axes)] - self.places(point)))

    def with_centre(self, mixture: Mixture, cluster: int, place: Floats) -> Mixture:
        """With this cluster shown at `place`, or as near as probabilities can go."""
        shift = place[: len(self.axes)] - self.marginal(mixture).means[cluster]
        means, shares = mixture.means.copy(), mixture.probabilities.copy()
        means[cluster] += self.lift @ shift
        if self.levels:
            shares[cluster] = self.levels.moved(shares[cluster], shift)
        return mixture.replace(means=means, probabilities=shares).checked()

    def reshaped(self, covariance: Floats, change: Floats) -> Floats:
        """The covariance after a 2×2 linear map of the shown coordinates alone."""
        whole = np.eye(len(covariance)) + self.lift @ (change - np.eye(2)) @ self.matrix
        return whole @ covariance @ whole.T
