"""Fitting a text into a width."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QFontMetricsF

from ...charts.text.wording import cut


def elided(
    metrics: QFontMetrics | QFontMetricsF, text: str, width: float, middle: bool = False
) -> str:
    """As Qt does it, but never within a number."""
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    shown = metrics.elidedText(text, mode, max(0, int(width)))
    if shown in (text, ""):
        return shown
    head = next((at for at, letter in enumerate(shown) if letter != text[at]), len(shown) - 1)
    return cut(text, head, max(0, len(shown) - head - 1))
