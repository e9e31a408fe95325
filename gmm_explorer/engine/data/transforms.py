"""The scales on which a skewed column can be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.errors import InputError

KINDS = ("log", "sqrt", "asinh")
_TAIL = 0.25
_SKEWED, _MENDED = 3.0, 2.0  # the upper tail's length over the lower one's


class Rescaled(NamedTuple):
    """`undefined` marks the values that the transform cannot take."""

    values: Floats
    log_slopes: Floats
    undefined: Mask


@dataclass(frozen=True)
class Transform:
    kind: str
    cofactor: float = 1.0

    @classmethod
    def parse(cls, text: object) -> "Transform":
        kind, colon, number = (part.strip() for part in str(text).lower().partition(":"))
        try:
            cofactor = float(number) if colon else 1.0
        except ValueError:
            cofactor = 0.0
        if kind not in KINDS or (colon and kind != "asinh") or not 1e-100 < cofactor < 1e100:
            raise InputError(f"A transform is log, sqrt, asinh or like asinh:150, not “{text}”.")
        return cls(kind, cofactor)

    def __str__(self) -> str:
        return self.kind if self.cofactor == 1 else f"{self.kind}:{self._cofactor_text}"

    @property
    def _cofactor_text(self) -> str:
        return repr(self.cofactor).removesuffix(".0")

    def label(self, column: str) -> str:
        return f"{self.kind}({column}{'' if self.cofactor == 1 else '/' + self._cofactor_text})"

    def forward(self, values: Floats) -> Floats:
        """Not finite where it is not defined."""
        with np.errstate(all="ignore"):
            function = {"log": np.log, "sqrt": np.sqrt, "asinh": np.arcsinh}[self.kind]
            return np.asarray(function(values / self.cofactor))

    def inverse(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            if self.kind == "sqrt":
                return np.asarray(np.square(values.clip(min=0)))
            return np.asarray(self.cofactor * (np.exp if self.kind == "log" else np.sinh)(values))

    def apply(self, values: Floats, step: float) -> Rescaled:
        scaled = self.forward(values)
        undefined = np.isfinite(values) & ~np.isfinite(scaled)
        return Rescaled(scaled, self.log_slopes(values, step), undefined)

    def log_slopes(self, values: Floats, step: float) -> Floats:
        """The log-Jacobian of each value, and 0 in a gap. `step` is the fit's `first_step`."""
        with np.errstate(all="ignore"):
            if self.kind == "sqrt":
                # The slope at 0 is infinite, so a 0 gets the mean slope up to half the step.
                runs = 2 * np.sqrt(np.where(values == 0, step / 8, values))
            else:
                runs = values if self.kind == "log" else np.hypot(values, self.cofactor)
            return np.where(runs > 0, -np.log(runs), 0.0)


def on_scales(values: Floats, scales: Sequence[Transform | None]) -> Floats:
    """A copy of D×n values, with each column on its scale."""
    columns = [how.forward(own) if how else own for own, how in zip(values, scales, strict=True)]
    return np.array(columns).reshape(values.shape)


def first_step(values: Floats) -> float:
    """From 0 to the least value above it; 1 if there is none."""
    least = float(values.min(initial=np.inf, where=values > 0))
    return least if least < np.inf else 1.0


def remedy_for_skew(values: Floats) -> Transform | None:
    """For a tail so long that a mixture would cut it into clusters."""

    def lean(column: Floats) -> float:
        low, middle, high = np.quantile(column, [0.05, 0.5, 0.95])
        return float((high - middle) / (middle - low)) if middle > low else 0.0

    if len(values) < 50 or lean(values) < _SKEWED:
        return None
    middle, high, top = np.quantile(values, [0.5, 0.95, 0.99])
    if top - high < _TAIL * (high - middle):  # a second hump ends where a tail goes on
        return None
    scale = float(f"{np.quantile(np.abs(values[values != 0]), 0.1):.0e}")
    transform = Transform("log") if values.min() > 0 else Transform("asinh", scale)
    return transform if lean(transform.forward(values)) < _MENDED else None
