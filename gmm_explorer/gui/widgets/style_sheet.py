"""Dressing the widgets in a theme."""

from dataclasses import asdict
from string import Template

from PySide6.QtGui import QColor, QPalette

from ...charts.base.style import Style
from ...charts.base.themes import ink_on
from .icons import FOLDER

TEXT_SIZE, SMALL_SIZE = 13, 12  # pixels
_DISABLED = "#8c95a3"


def style_sheet(style: Style) -> str:
    return Template((FOLDER / "style.qss").read_text(encoding="utf-8")).substitute(
        asdict(style.theme),
        on_accent=ink_on(style.theme.accent),
        disabled=_DISABLED,
        folder=FOLDER.as_posix(),
        text_size=round(TEXT_SIZE * style.zoom),
        small_size=round(SMALL_SIZE * style.zoom),
    )


def palette(style: Style) -> QPalette:
    theme, role = style.theme, QPalette.ColorRole
    colours = QPalette(QColor(theme.paper), QColor(theme.window))
    for colour, roles in (
        (theme.paper, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (ink_on(theme.accent), (role.HighlightedText,)),
    ):
        for each in roles:
            colours.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, each, QColor(_DISABLED))
    return colours
