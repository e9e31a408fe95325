"""Choosing how to read a file of text that could not be read by guessing."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from ...tables.table import ReadOptions
from ..widgets.controls import Dialog, column
from ..widgets.reading import ReadingSettings


class ReadingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        options: ReadOptions,
        chosen: Callable[[ReadOptions], None],
    ) -> None:
        super().__init__(parent, f"How to read {path.name}")
        with path.open("rb") as file:
            self._head, self._options = file.read(20_000), options
        self.settings, self._text = ReadingSettings(self._change), QPlainTextEdit(readOnly=True)
        self._text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._text.setAccessibleName("The first lines")
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Open | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: chosen(self._options))
        self.setLayout(column(self.settings, self._text, buttons, margin=12))
        self.resize(760, 420)
        self._change()

    def _change(self, **changes: Any) -> None:
        self._options = replace(self._options, **changes)
        self.settings.show_options(self._options, open_choice=True)
        lines = self._head.decode(self._options.encoding or "utf-8", "replace").splitlines()
        self._text.setPlainText("\n".join(f"{n}\t{line}" for n, line in enumerate(lines[:200], 1)))
