"""Choosing what an exported figure shows, its format and its resolution."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from ...charts.figures import FIGURE_FORMATS, LEAST_DPI, PANELS
from ..widgets.controls import Choice, WholeNumber


class FigureDialog(QDialog):
    def __init__(
        self, parent: QWidget, animated: bool, chosen: Callable[[str, str, int], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self.setMinimumWidth(320)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.panel = Choice("Plots", "", lambda _: None)
        self.panel.offer([(key, title, "") for key, title in PANELS.items()], "all")
        self.dpi = WholeNumber(
            "Resolution", "In SVG and PDF, that of the points", LEAST_DPI, 999, lambda _: None
        )
        self.dpi.setSuffix(" dpi")
        self.format = Choice(
            "Format", "A GIF shows the run up to this iteration", self._choose_format
        )
        formats = [(suffix, name, "") for suffix, (name, _, _) in FIGURE_FORMATS.items()]
        self.format.offer([option for option in formats if animated or option[0] != ".gif"], ".png")
        self._choose_format(".png")
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(
            lambda: chosen(self.panel.choice, self.format.choice, self.dpi.value())
        )
        form = QFormLayout(self)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, field in (
            ("&Plots", self.panel),
            ("&Format", self.format),
            ("&Resolution", self.dpi),
        ):
            form.addRow(name, field)
        form.addRow(buttons)

    def _choose_format(self, suffix: str) -> None:
        _, usual, most = FIGURE_FORMATS[suffix]
        self.dpi.setMaximum(most)
        self.dpi.show_value(usual)
