"""What is known of the rows beyond their numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers

BELOW, ABOVE = -1, 1


@dataclass(frozen=True, eq=False)
class Cells:
    """Each array is columns × N, or None if it would say nothing.

    `codes` (uint8) has the level of each categorical column, which has so many `levels`, and then,
    if there are `classes`, each row's held label; `NO_LEVEL` is a gap. `variances` are those of
    rounded numbers, as intervals. `limits` (int8) marks the numbers that lie `BELOW` or `ABOVE`
    their value. `unrelated` counts through the numeric columns, then the categorical ones, and
    names those that are alike in every cluster.
    """

    codes: Integers | None = None
    levels: tuple[int, ...] = ()
    classes: int = 0
    variances: Floats | None = None
    limits: Integers | None = None
    unrelated: tuple[int, ...] = ()

    def take(self, rows: Integers | slice) -> "Cells":
        taken: dict[str, Any] = {
            name: np.ascontiguousarray(cells[:, rows])
            for name in ("codes", "variances", "limits")
            if (cells := getattr(self, name)) is not None
        }
        return replace(self, **taken) if taken else self


NUMBERS_ALONE = Cells()
