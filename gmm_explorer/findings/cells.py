"""How the findings' numbers are rounded and tinted."""

import math
import re

import numpy as np

from ..charts.base.grid import Cell
from ..charts.base.themes import Theme, rgb
from ..charts.text.wording import number, percent, shortened
from ..core.arrays import Floats
from ..tables.cells import number_text
from .summaries import Summary

FULL_TINT = 2.0  # the z-score with the strongest colour
NO_VALUE = Cell("–")
_BEHIND_TEXT = 0.42
_DUST = 1e-9  # of a mean: a smaller deviation is rounding error


def rounded(value: float, spread: float) -> str:
    """To the place of the spread's second digit, so that a row's numbers line up."""
    if not spread > 0:
        digits = max(6, len(f"{abs(value):.0f}")) if abs(value) < 1e15 else 6
        return number_text(float(f"{value:.{digits}g}")).replace("-", "−")
    place = math.floor(math.log10(spread)) - 1
    if place < -7 or max(abs(value), spread) >= 1e13:
        digits = math.floor(math.log10(abs(value))) - place + 1 if value else 1
        return number(value, min(max(digits, 2), 16))
    return f"{value:z,.{max(0, -place)}f}".replace("-", "−")


def nats(value: float) -> str:
    """A log-likelihood or a criterion. A gap of 1 matters, however large they are."""
    return rounded(value, 1.0)


def least_spread(spreads: Floats) -> float:
    """The one to round a row by. One that is all but 0 would give the others too many digits."""
    positive = spreads[spreads > 0]
    return float(max(positive.min(), positive.max() / 100)) if positive.size else 0.0


def share_cell(share: float, fill: str | None = None) -> Cell:
    return NO_VALUE if math.isnan(share) else Cell(percent(share), exact(share), fill=fill)


def exact(value: float) -> str:
    return number_text(float(value))


def tint(score: float, theme: Theme, strength: float = _BEHIND_TEXT) -> str:
    """Red above the average and blue below it."""
    share = 0.0 if math.isnan(score) else strength * min(abs(score) / FULL_TINT, 1.0)
    ink = np.array(rgb(theme.alarm if score > 0 else theme.accent))
    levels = share * ink + (1 - share) * np.array(rgb(theme.paper))
    return "#" + bytes(levels.round().astype(np.uint8)).hex()


def title_cell(summary: Summary) -> Cell:
    if summary.level is None:
        return Cell(shortened(summary.name), summary.name)
    return Cell(f"{shortened(summary.name, 24)}: {shortened(summary.level, 24)}", summary.title)


def summary_cell(summary: Summary, segment: int, theme: Theme) -> Cell:
    """Mean ± SD, or the value alone if there is just one, or a level's share."""
    if summary.level is not None:
        return share_cell(summary.means[segment], tint(summary.scores[segment], theme))
    figures = [x for x in (summary.means[segment], summary.deviations[segment]) if not np.isnan(x)]
    if not figures:
        return NO_VALUE
    spread, own = least_spread(summary.deviations), summary.deviations[segment]
    if _DUST * abs(figures[0]) < own < spread:  # beside wild noise, it would read “0 ± 0”
        spread = own
    text = " ± ".join(rounded(figure, spread) for figure in figures)
    is_year = re.search("year|date", summary.name, re.IGNORECASE) and 1000 <= figures[0] < 2200
    return Cell(
        text.replace(",", "") if is_year else text,
        " ± ".join(map(exact, figures)),
        fill=tint(summary.scores[segment], theme),
    )
