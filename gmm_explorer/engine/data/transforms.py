"""The scales on which a skewed column can be fitted."""

from collections.abc import Sequence
from contextlib import suppress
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
    """Only asinh has a `cofactor` and an `origin`: it is taken of (x − origin) / cofactor."""

    kind: str
    cofactor: float = 1.0
    origin: float = 0.0

    @classmethod
    def parse(cls, text: object) -> "Transform":
        kind, *numbers = (part.strip() for part in str(text).lower().split(":"))
        if kind in KINDS and len(numbers) <= 2 * (kind == "asinh"):
            with suppress(ValueError):
                how = cls(kind, *map(float, numbers))
                if 1e-100 < how.cofactor < 1e100 and abs(how.origin) < 1e100:
                    return how
        raise InputError(f"A transform is log, sqrt, asinh or like asinh:150, not “{text}”.")

    def __str__(self) -> str:
        if self.origin:
            return f"{self.kind}:{_text(self.cofactor)}:{_text(self.origin)}"
        return self.kind if self.cofactor == 1 else f"{self.kind}:{_text(self.cofactor)}"

    def label(self, column: str) -> str:
        if self.origin:
            column = f"({column}{'-' if self.origin > 0 else '+'}{_text(abs(self.origin))})"
        return f"{self.kind}({column}{'' if self.cofactor == 1 else '/' + _text(self.cofactor)})"

    def forward(self, values: Floats) -> Floats:
        """Not finite where it is not defined."""
        with np.errstate(all="ignore"):
            function = {"log": np.log, "sqrt": np.sqrt, "asinh": np.arcsinh}[self.kind]
            return np.asarray(function((values - self.origin) / self.cofactor))

    def inverse(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            if self.kind == "sqrt":
                return np.asarray(np.square(values.clip(min=0)))
            function = np.exp if self.kind == "log" else np.sinh
            own = self.origin + self.cofactor * function(values)
            return np.where(np.abs(own) < 1e-13 * abs(self.origin), 0.0, own)  # not −1e−16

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
            elif self.kind == "log":
                runs = values
            else:
                runs = np.hypot(values - self.origin, self.cofactor)
            return np.where(runs > 0, -np.log(runs), 0.0)


def _text(number: float) -> str:
    return repr(number).removesuffix(".0")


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
