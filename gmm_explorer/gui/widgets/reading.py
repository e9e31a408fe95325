"""The settings by which a file is read."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from ...tables.table import ReadOptions
from .controls import check_box, label, row
from .fields import Choice, WholeNumber

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac-roman": "Old Mac",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_DECIMALS = {".": "Point", ",": "Comma"}


class ReadingSettings(QWidget):
    """`changed` gets the option's name as a keyword. Only the settings that apply are shown."""

    def __init__(self, changed: Callable[..., object]) -> None:
        super().__init__()
        self.parts = Choice(
            "Sheet or variable", "Which table of the file", lambda v: changed(table=v)
        )
        self.encoding = Choice(
            "Encoding", "Change it if letters look wrong", lambda v: changed(encoding=v)
        )
        self.separator = Choice(
            "Separator", "What stands between cells", lambda v: changed(separator=v)
        )
        self.decimal = Choice("Decimal mark", "What 1,234 means", lambda v: changed(decimal=v))
        self.header_line = WholeNumber(
            "Header line",
            "The line with the columns' names",
            0,
            9999,
            lambda v: changed(header_line=v, header=None),
        )
        self.header_line.setSpecialValueText("None")
        self.header_line.setFixedWidth(72)
        self.header_line.setSizePolicy(self.encoding.sizePolicy())
        fields = (self.parts, self.encoding, self.separator, self.decimal, self.header_line)
        names = ("Table", "Encoding", "Separator", "Decimal", "Header line")
        self._labels = {
            field: label(name, "muted") for field, name in zip(fields, names, strict=True)
        }
        self.transpose = check_box(
            "Transpose", "The columns are the things to cluster", lambda v: changed(transpose=v)
        )
        labelled = (part for field in fields for part in (self._labels[field], field))
        self.setLayout(row(*labelled, self.transpose, gap=8))

    def show_options(
        self, options: ReadOptions, parts: tuple[str, ...] = (), open_choice: bool = False
    ) -> None:
        """With `open_choice`, a setting that is None is offered as still to be guessed."""
        choices: list[tuple[Choice, dict[Any, str], Any]] = [
            (self.parts, {part: part for part in parts}, options.table if parts[1:] else None),
            (self.encoding, _ENCODINGS, options.encoding),
            (self.separator, _SEPARATORS, options.separator),
            (self.decimal, _DECIMALS, options.decimal),
        ]
        for choice, titles, value in choices:
            titles = titles | {value: titles.get(value, "Guess" if value is None else value)}
            choice.offer([(key, title, "") for key, title in titles.items()], value)
            self._show(choice, value is not None or (open_choice and choice is not self.parts))
        self.transpose.setChecked(bool(options.transpose))
        self.header_line.show_value(options.header_line or 0)
        self._show(self.header_line, options.header_line is not None or open_choice)
        self.header_line.setSpecialValueText("Guess" if options.header_line is None else "None")

    def _show(self, field: Choice | WholeNumber, shown: bool) -> None:
        field.setVisible(shown)
        self._labels[field].setVisible(shown)
