"""Tables drawn from a model in the likeness of the real one, and many short fits to each."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import current_monitor
from ..data.points import Points
from ..kernels.passes import (
    are_few,
    drive_each,
    drive_quickly,
)
from ..model.blocks import NO_LEVEL
from ..model.mixture import Mixture
from .batch import Batch


@dataclass(frozen=True, eq=False)
class Redrawn:
    """Each array is tables × columns × N. They have the gaps of the points that they are `like`,
    and a value is as wide an interval as real values of its size are."""

    like: Points
    values: Floats
    codes: Integers | None
    variances: Floats | None

    @classmethod
    def of(cls, like: Points, model: Mixture, count: int, rng: np.random.Generator) -> "Redrawn":
        size, cells = like.dimensions, like.cells
        labels = np.zeros((count, like.count), np.uint8)
        chances = rng.random(labels.shape)
        for edge in model.priors.cumsum()[:-1]:
            labels += chances >= edge
        # Each cluster's rows are made in one block, and then dealt out.
        order, sizes = labels.ravel().argsort(kind="stable"), np.bincount(labels.ravel())
        blocks = [
            root @ rng.standard_normal((size, rows)) + mean[:, None]
            for rows, mean, root in zip(
                sizes, model.means, np.linalg.cholesky(model.vars), strict=False
            )
        ]
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        values = np.hstack(blocks).take(places, axis=1).reshape(size, *labels.shape)
        values = values.swapaxes(0, 1).copy()
        codes = variances = None
        if cells.codes is not None:
            drawn = model.blocks.categorical.sample(model, labels.ravel(), rng)
            codes = drawn.astype(np.uint8).reshape(count, like.count, -1).swapaxes(1, 2).copy()
            codes[:, cells.codes == NO_LEVEL] = NO_LEVEL
        if cells.variances is not None:
            variances = np.empty_like(values)
            for at, rising in enumerate(like.values.argsort(axis=1)):
                known = rising if like.gaps is None else rising[~like.gaps[at, rising]]
                widths = like.values[at, known], cells.variances[at, known]
                variances[:, at] = np.interp(values[:, at], *widths)
        return cls(like, values, codes, variances)

    def points(self, which: int, with_gaps: bool = True) -> Points:
        like = self.like
        cells = replace(
            like.cells,
            codes=None if self.codes is None else self.codes[which],
            variances=None if self.variances is None else self.variances[which],
        )
        points = Points(self.values[which], gaps=like.gaps if with_gaps else None, cells=cells)
        points.widths, points.least_variances = like.widths, like.least_variances
        points.level_table = like.level_table
        return points

    def fitted(self, starts: Batch, tables: Integers) -> Batch:
        """Every start on the first of these tables, then on the next. The starts' runs say when
        to stop."""
        return self.driven(starts[np.tile(np.arange(len(starts)), len(tables))], tables)

    def driven(self, batch: Batch, tables: Integers) -> Batch:
        """In place. The batch has as many runs for each of these tables."""
        fits, runs, columns = batch.fits, batch.runs, batch.problem.column_facts
        if are_few(self.like, fits.shape[2]):
            drawn = {"values": self.values, "variances": self.variances, "codes": self.codes}
            changes = [
                {name: own[which] for name, own in drawn.items() if own is not None}
                for which in tables.tolist()
            ]
            drive_each(self.like, changes, fits, runs, columns)
            return batch
        each, monitor = len(batch) // len(tables), current_monitor()
        for at, which in enumerate(tables.tolist()):
            monitor.check()
            own = slice(at * each, (at + 1) * each)
            drive_quickly(self.points(which), fits[own], runs[own], columns)
        return batch
