"""The profiles as a heat map of z-scores."""

from functools import partial

import numpy as np

from ..charts.base.drawing import Drawing
from ..charts.base.marks import Chart
from ..charts.base.style import Style
from ..charts.base.themes import ink_on
from ..charts.base.viewport import UNIT_SQUARE, Viewport
from ..charts.text.wording import percent, shortened
from .cells import FULL_TINT, tint
from .pixel_sheet import GAP, LETTER, LINE, PixelSheet, within
from .profiles import Profiles

# In pixels at normal text size.
_LOWEST_ROW, _HIGHEST_ROW, _NARROWEST_CELL, _WIDEST_CELL = 16.0, 44.0, 17.0, 170.0
_ROOM_FOR_A_SCORE, _KEY_WIDTH, _KEY_BAR, _KEY_HEIGHT, _BAND = 36.0, 48.0, 10.0, 150.0, 4.0
_KEY_STEPS, _UPRIGHT_LETTERS = 17, 12
_STRENGTH = 0.9


def profile_drawing(profiles: Profiles, style: Style) -> Drawing:
    """It shows the columns that separate best and the largest segments, as many as fit."""
    words = [*(c.title for c in profiles.shown_lines), *(s.title for s in profiles.segments)]
    chart = partial(_chart, profiles, style)
    return Drawing(chart, UNIT_SQUARE, style.theme, words=tuple(words))


def _chart(profiles: Profiles, style: Style, viewport: Viewport) -> Chart:
    sheet, theme = PixelSheet(viewport, style), style.theme
    candidates = profiles.shown_lines[: max(1, int(sheet.height / _LOWEST_ROW))]
    letters = min(max(len(c.title) for c in candidates), max(6, int(0.4 * sheet.width / LETTER)))
    left = letters * LETTER + 2 * GAP
    room = max(sheet.width - left - _KEY_WIDTH, _NARROWEST_CELL)
    largest = np.argsort(-profiles.sizes, kind="stable")[: int(room / _NARROWEST_CELL)]
    shown = sorted(largest.tolist())
    width = min(room / len(shown), _WIDEST_CELL)
    left += (room - width * len(shown)) / 2
    top = _headings(sheet, profiles, style, shown, left, width)
    columns = candidates[: max(1, int((sheet.height - top - 2) / _LOWEST_ROW))]
    height = min(max((sheet.height - top - 2) / len(columns), _LOWEST_ROW), _HIGHEST_ROW)
    for row, column in enumerate(columns):
        y = top + row * height
        sheet.text(left - GAP, y + height / 2, shortened(column.title, letters), theme.text, 1)
        for place, score in enumerate(column.scores[shown]):
            x, fill = left + place * width, tint(score, theme, _STRENGTH)
            sheet.box(x + 0.5, y + 0.5, width - 1, height - 1, fill)
            if width >= _ROOM_FOR_A_SCORE:
                sheet.text(x + width / 2, y + height / 2, _score_text(score), ink_on(fill))
    _key(sheet, style, left + width * len(shown) + GAP, top)
    parts = ["z-scores, on the fitted scale" if profiles.rescaled else "means as z-scores"]
    if len(columns) < len(profiles.shown_lines):
        # A column of several levels has a row for each.
        noun = " columns" * (len(profiles.shown_lines) == len(profiles.columns))
        parts.append(f"best {len(columns)} of {len(profiles.shown_lines)}{noun}")
    if len(shown) < len(profiles.segments):  # first, since a narrow card drops the last parts
        parts.insert(0, f"largest {len(shown)} of {len(profiles.segments)} clusters")
    return Chart("Profiles", " · ".join(parts), sheet.marks)


def _score_text(score: float) -> str:
    if np.isnan(score):
        return "–"
    if abs(score) > 99:
        return ">99" if score > 0 else "<−99"
    text = f"{score:+.{int(abs(score) < 10)}f}".replace("-", "−")
    return "0.0" if abs(score) < 0.05 else text


def _headings(
    sheet: PixelSheet, profiles: Profiles, style: Style, shown: list[int], left: float, width: float
) -> float:
    """Each segment's title and share over a band of its colour. Gives the height of it all."""
    titles = [profiles.segments[at].title for at in shown]
    letters = int((width - 4) / LETTER)
    if max(map(len, titles)) > letters:
        titles = [title.removeprefix("Cluster ") for title in titles]
    longest = min(max(map(len, titles)), _UPRIGHT_LETTERS)
    upright = letters < min(longest, 8)
    with_shares = not upright and width >= _ROOM_FOR_A_SCORE
    band = 3 + (longest * LETTER + 3 if upright else LINE * (1 + with_shares))
    for place, (at, title) in enumerate(zip(shown, titles, strict=True)):
        x, ink = left + (place + 0.5) * width, style.theme.text
        if upright:
            sheet.text(x, band - 3, within(title, longest), ink, 0, upright=True)
        else:
            sheet.text(x, 2 + LINE / 2, within(title, letters), ink)
        if with_shares:
            sheet.text(x, 2 + 1.5 * LINE, percent(profiles.shares[at]), style.theme.muted)
        sheet.box(x - width / 2 + 0.5, band, width - 1, _BAND, profiles.segments[at].colour(style))
    return band + _BAND + 2


def _key(sheet: PixelSheet, style: Style, left: float, top: float) -> None:
    step = min(_KEY_HEIGHT, max(sheet.height - top - GAP, 3 * LINE)) / _KEY_STEPS
    for at, score in enumerate(np.linspace(FULL_TINT, -FULL_TINT, _KEY_STEPS)):
        y = top + 3 + at * step
        # Each overlaps the next, or smoothing would leave seams.
        sheet.box(left, y, _KEY_BAR, step + 0.7, tint(score, style.theme, _STRENGTH))
        if score == round(score) and (step > 4 or score % FULL_TINT == 0):
            text = f"{score:+.0f}".replace("-", "−") if score else "0"
            sheet.text(left + _KEY_BAR + 4, y + step / 2, text, style.theme.muted, 0)
