"""Numbers and states in words."""

import math
import re
from collections.abc import Sequence

from ...core.wording import counted
from ...engine.fit.algorithms import FIXED_VARIANCE, SOFT_EM, Algorithm
from ...engine.optimise.degeneracy import degeneracies
from ...engine.run.snapshot import Snapshot

_MINUS = "\N{MINUS SIGN}"
_NUMBER = re.compile(r"[-−+]?\d+([.,]\d+)*(e[-−+]?\d+)?%?")


def number(value: float, digits: int = 5, signed: bool = False) -> str:
    """At least `digits` significant digits, with thousands separated."""
    sign = "+" if signed else ""
    if not value:
        return "0"
    if not 1e-4 <= abs(value) < 1e13:
        return f"{value:{sign}.{digits - 1}e}".replace("-", _MINUS)
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    return f"{value:{sign},.{decimals}f}".replace("-", _MINUS)


def located(value: float, spread: float) -> str:
    """A position, with the digits that its spread makes meaningful, as timestamps need."""
    extra = math.log10(abs(value) / spread) if value and spread else 0
    return number(value, min(16, max(5, 3 + math.ceil(extra))))


def ticks(values: Sequence[float], spacing: float) -> list[str]:
    """The labels of one axis, which all group their thousands if one does."""
    largest = max(map(abs, values), default=0.0)
    return [tick(value, spacing, largest) for value in values]


def tick(value: float, spacing: float, largest: float = 0.0) -> str:
    """Exactly the digits that tell neighbouring ticks apart."""
    if abs(value) < spacing * 1e-6:
        return "0"
    place = math.floor(math.log10(spacing) + 1e-9)
    if place < -6 or place > 8:
        digits = max(0, math.floor(math.log10(abs(value))) - place)
        return f"{value:.{digits}e}".replace("-", _MINUS)
    grouping = "," if max(abs(value), largest) >= 10_000 or spacing >= 2000 else ""
    return f"{value:{grouping}.{max(0, -place)}f}".replace("-", _MINUS)


def size(points: float) -> str:
    return f"{points:,.0f}" if points >= 99.95 or points == round(points) else f"{points:.1f}"


def percent(share: float, decimals: int = 0) -> str:
    """Only none and all are 0% and 100%."""
    least = 10.0 ** -(decimals + 2)
    if 0 < share <= least / 2:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if 1 - least / 2 <= share < 1 else f"{share:.{decimals}%}"


def prior_text(prior: float, decimals: int = 4) -> str:
    """That of a few rows among very many is not 0."""
    return f"{prior:.{decimals}f}" if prior >= 10.0**-decimals else number(prior, 2)


def is_bounded(algorithm: Algorithm) -> bool:
    """Whether its M step climbs a lower bound of its objective."""
    return algorithm.key in (SOFT_EM.key, FIXED_VARIANCE.key)


def status(snapshot: Snapshot, half_steps: bool = False) -> str:
    """With `half_steps`, the change after an E step is that step's own."""
    objective, about = snapshot.problem.algorithm.objective, "≈ " if snapshot.estimated else ""
    value = f"{about}{number(snapshot.criterion, 7)}"
    if snapshot.iteration == 0:
        return f"Iteration 0 · the start · {objective.name} {value}"
    title, bounded = f"Iteration {snapshot.iteration:,}", is_bounded(snapshot.problem.algorithm)
    gain = snapshot.e_gain if half_steps and snapshot.attributed else snapshot.gain
    value += f" ({number(gain, 3, signed=True)})"
    if not snapshot.attributed:
        parts = [
            f"{title}, after the M step",
            f"{'lower bound' if bounded else objective.name} {value}",
            f"KL gap {number(snapshot.e_gain, 3)}" if bounded else "",
        ]
    else:
        parts = [
            f"{title}, after the E step" if half_steps else title,
            f"{counted(snapshot.changed, 'point')} changed cluster",
            f"{objective.name} {value}",
        ]
    if faded := int(snapshot.faded.sum()):
        parts.append(f"{faded} of {snapshot.mixture.clusters} clusters faded")
    return " · ".join(filter(None, [*parts, _ending(snapshot)]))


def _ending(snapshot: Snapshot) -> str:
    """A run that only the least variance has stopped has reached no maximum."""
    if snapshot.stop_reason.startswith("Converged") and snapshot.problem.algorithm is SOFT_EM:
        for fault in degeneracies(snapshot.mixture, snapshot.problem.points):
            if fault.kind == "collapsed":
                return f"Stopped: cluster {fault.cluster + 1} is held at the least variance"
    return snapshot.stop_reason


def half_step(snapshot: Snapshot) -> str:
    """What has just happened."""
    algorithm = snapshot.problem.algorithm
    letter, half = ("E", algorithm.e_step) if snapshot.attributed else ("M", algorithm.m_step)
    words = half.words.replace("Gaussian", "cluster") if snapshot.mixture.levels else half.words
    return f"{letter} step: {words}."


def shortened(name: str, most: int = 44) -> str:
    """Cut in the middle, since long names often differ only at their end."""
    return name if len(name) <= most else cut(name, most // 2, most // 2 - 1)


def cut(text: str, head: int, tail: int = 0) -> str:
    """At most so many letters of each end. Part of a number would read as another, so it goes."""
    resume = len(text) - tail
    for found in _NUMBER.finditer(text):
        if found.start() < head < found.end():
            head = found.start()
        if found.start() < resume < found.end():
            resume = found.end()
    return f"{text[:head]}…{text[resume:]}"
