"""The slider for the one number that tunes the algorithm: ε, or the concentration."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from ...engine.run.config import usual_epsilon
from ..state.explorer import Explorer
from ..state.tuner import Tuner
from ..widgets.controls import Caption, column, describe, label, row
from ..widgets.fields import Slider

_NOTCHES = (1, 1.5, 2, 3, 5, 7)  # in each power of ten
_EPSILON_POWERS = (-4, 2)  # about that of the usual ε
_CONCENTRATION_POWERS = (-4, 3)
_WORDS = {
    "epsilon": ("Variance ε", "Every cluster's variance. The smaller, the more like K-means."),
    "concentration": ("Concentration α₀", "The smaller, the sooner surplus clusters fade out."),
}


class _HeldSlider(Slider):
    """A press jumps before Qt counts the slider as down, so it tells the tuner itself."""

    def __init__(self, tuner: Tuner, chosen: Callable[[int], object]) -> None:
        super().__init__("", "", chosen)
        self._tuner = tuner

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._tuner.hold()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._tuner.release()


class TuningPanel(QWidget):
    """Hidden under an algorithm that has no such number."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._session, self._tuner = explorer.session, explorer.tuner
        self._values: list[float] = []
        self.slider = _HeldSlider(self._tuner, lambda notch: self._tuner.tune(self._values[notch]))
        self.name, self.value = label(), Caption(align=Qt.AlignmentFlag.AlignRight)
        self.setLayout(column(row(self.name, (self.value, 1)), self.slider, gap=0))
        self._shown: object = None
        for signal in (self._session.changed, self._tuner.changed, explorer.work_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        problem, waiting = session.run.problem, session.building or bool(session.entry.plan)
        if (shown := (problem, waiting, self._tuner.wanted)) == self._shown:
            return
        self._shown, algorithm = shown, problem.algorithm
        if algorithm.variance:
            power = round(math.log10(usual_epsilon(problem.points, problem.scale)))
            least, most = (power + offset for offset in _EPSILON_POWERS)
            self._show(self._tuner.wanted or algorithm.variance, least, most)
        elif algorithm.concentration:
            self._show(self._tuner.wanted or algorithm.concentration, *_CONCENTRATION_POWERS)
        self.slider.setEnabled(not waiting)
        # Without a parent, showing would open a window of its own.
        if self.parentWidget() or not algorithm.option:
            self.setVisible(bool(algorithm.option))

    def _show(self, value: float, least: int, most: int) -> None:
        name, tip = _WORDS[self._session.run.algorithm.option]
        self._values = [float(f"{n}e{p}") for p in range(least, most) for n in _NOTCHES]
        self._values.append(float(f"1e{most}"))
        distances = [abs(math.log(each / value)) for each in self._values]
        self.slider.show_value(distances.index(min(distances)), len(self._values) - 1)
        describe(self.slider, name, tip)
        self.name.setText(name)
        self.value.setText(f"{value:,.6g}".replace("-", "\N{MINUS SIGN}"))
