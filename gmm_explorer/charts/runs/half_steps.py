"""The curve in half steps: what each M and each E step gains, and soft EM's KL gap."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ..base.marks import Area, Dots, Line, Mark, Text
from ..base.themes import Theme
from ..base.viewport import Bounds
from ..text.wording import number

_MOST_ITERATIONS = 150  # beyond which the halves are too narrow to see
_MOST_DOTS = 20
_LINE_HEIGHT = 14


def step_colours(theme: Theme) -> dict[str, str]:
    return {"M": theme.text, "E": theme.e_step}


@dataclass(frozen=True, eq=False)
class Halves:
    """`halfway[i]` is the criterion between the M and the E step of iteration i, or NaN.

    The last is that of the iteration on screen, whose E step is still to come unless `attributed`.
    Where the criterion is `bounded`, an M step climbs a lower bound of it.
    """

    halfway: list[float]
    attributed: bool
    bounded: bool

    @property
    def now(self) -> Floats | None:
        """The place of a moment between two iterations."""
        return None if self.attributed else np.array([len(self.halfway) - 1.5, self.halfway[-1]])

    def marks(self, values: list[float], theme: Theme, bounds: Bounds) -> list[Mark]:
        """To lie over the plain curve, whose part in them `covered` gives."""
        colours, last = step_colours(theme), len(self.halfway) - 1
        under, over = list[Mark](), list[Mark]()
        for i in self.covered(bounds):
            # An E step leaves the model, and so its likelihood, as the M step made them.
            places = [(i - 1, values[i - 1]), (i - 0.5, self.halfway[i]), (i, values[i])]
            corners, whole = np.array([*places, (i - 0.5, values[i])]), i < last or self.attributed
            if math.isnan(self.halfway[i]):
                over.append(Line(corners[[0, 2]], theme.muted, 2))
                continue
            if self.bounded:
                under.append(Area(corners if whole else corners[[0, 1, 3]], colours["E"], 0.2))
                under.append(Line(corners[[0, 3, 2] if whole else [0, 3]], theme.muted, 1))
            for letter, ends in zip(
                "ME" if whole else "M", (corners[:2], corners[1:3]), strict=False
            ):
                over.append(Line(ends, colours[letter], 2.2))
                if bounds[1] - bounds[0] <= _MOST_DOTS:
                    over.append(Dots(ends[1:], 2.5, colours[letter]))
        if self.bounded and (now := self.now) is not None:
            over.append(Line(np.array([now, (now[0], values[last])]), colours["E"], 2.2))
        return under + over

    def caption(self, values: list[float]) -> str:
        if self.attributed or not self.bounded:
            return ""
        return f"KL gap {number(values[len(self.halfway) - 1] - self.halfway[-1], 3)}"

    def covered(self, bounds: Bounds) -> range:
        """The iterations whose halves are drawn."""
        first = max(1, math.floor(bounds[0]))
        return range(first, min(len(self.halfway), int(bounds[1]) + 2, first + _MOST_ITERATIONS))

    def key(self, theme: Theme, bounds: Bounds, rising: bool) -> list[Mark]:
        """In the corner that the curve leaves free."""
        colours = step_colours(theme)
        entries = [("━ M step", colours["M"]), ("━ E step", colours["E"])]
        if self.bounded:
            entries = [
                ("─ likelihood", theme.muted),
                ("━ M lifts bound", colours["M"]),
                ("━ E closes gap", colours["E"]),
            ]
        corner = np.array([bounds[1], bounds[2 if rising else 3]])
        top = -3 - _LINE_HEIGHT * len(entries) if rising else 3
        left = -7.2 * max(len(text) for text, _ in entries) - 2
        return [
            Text(corner, text, colour, (0, 0), (left, top + _LINE_HEIGHT * line))
            for line, (text, colour) in enumerate(entries)
        ]
