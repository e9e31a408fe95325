"""The profile plot: a line for each cluster across the columns."""

import textwrap
from functools import partial
from itertools import pairwise

import numpy as np

from ..charts.base.drawing import Drawing
from ..charts.base.marks import Chart
from ..charts.base.style import Style
from ..charts.base.viewport import UNIT_SQUARE, Viewport, padded, round_step
from ..charts.text.wording import percent, tick
from ..core.arrays import Floats
from .pixel_sheet import GAP, LETTER, LINE, PixelSheet, within
from .profile_lines import ProfileLines, Strip
from .trust import LEVEL

# In pixels at normal text size.
_AXIS, _NARROWEST_PLACE, _TICK_ROOM, _KEY_LINE, _CAP, _DODGE = 56.0, 17.0, 42.0, 24.0, 2.5, 6.0
_MOST_LINES, _LABEL_ROWS, _KEY_LETTERS = 12, 3, 24
# Corners, turn and radius of a circle, square, triangle, diamond and so on, for print in grey.
_MARKERS = ((20, 0, 4.0), (4, 45, 5.0), (3, -90, 5.4), (4, 0, 5.2), (3, 90, 5.4), (5, -90, 4.6))


def profile_plot(lines: ProfileLines, style: Style) -> Drawing:
    """It shows the columns that separate best and the largest segments, as many as fit."""
    words = [title for strip in lines.strips for title in strip.titles]
    words += [segment.title for segment in lines.segments]
    return Drawing(partial(_chart, lines, style), UNIT_SQUARE, style.theme, words=tuple(words))


def _chart(lines: ProfileLines, style: Style, viewport: Viewport) -> Chart:
    sheet = PixelSheet(viewport, style)
    shown, top = _key(sheet, lines, style)
    axes = {strip.axis: _axis_width(strip, shown, sheet.height) for strip in lines.strips}
    room = max(sheet.width - sum(axes.values()) - GAP, _NARROWEST_PLACE)
    strips = _best(lines.strips, int(room / _NARROWEST_PLACE))
    places, all_places = (sum(len(s.titles) for s in each) for each in (strips, lines.strips))
    width = room / places
    labels, depth = _labels([t for s in strips for t in s.titles], width, 0.36 * sheet.height)
    bottom, left = max(sheet.height - depth - GAP, top + LINE), 0.0
    inks = [lines.segments[at].colour(style) for at in shown]
    for strip in strips:
        name, left = left + LINE * 0.7, left + axes[strip.axis]
        xs = left + width * (np.arange(len(strip.titles)) + 0.5)
        right = left + width * len(xs)
        ys = _axis(sheet, strip, shown, style, (left, right, top, bottom))
        sheet.text(name, (top + bottom) / 2, strip.axis, style.theme.text, upright=True)
        _lines(sheet, strip, xs, ys, inks, min(_DODGE, 0.45 * width / len(shown)))
        for x in xs:
            label = labels.pop(0)
            if isinstance(label, str):
                sheet.text(x, bottom + 5, label, style.theme.text, 1, upright=True)
            else:
                for row, words in enumerate(label):
                    sheet.text(x, bottom + 4 + (row + 0.5) * LINE, words, style.theme.text)
        left = right
    parts = [f"{LEVEL:.0%} intervals" if lines.resamples else "no intervals"]
    if places < all_places:
        with_levels = any(strip.runs.any() for strip in lines.strips)
        parts.append(f"best {places} of {all_places}" + " columns" * (not with_levels))
    if len(shown) < len(lines.segments):  # first, since a narrow card drops the last parts
        parts.insert(0, f"largest {len(shown)} of {len(lines.segments)} clusters")
    return Chart("Profile plot", " · ".join(parts), sheet.marks)


def _best(strips: tuple[Strip, ...], most: int) -> list[Strip]:
    """In the table's order, which is often that of a questionnaire."""
    separations = np.concatenate([strip.separations for strip in strips])
    kept = np.zeros(len(separations), bool)
    kept[np.argsort(-separations, kind="stable")[:most]] = True
    each = np.split(kept, np.cumsum([len(strip.titles) for strip in strips])[:-1])
    return [
        s.keeping(np.flatnonzero(own)) for s, own in zip(strips, each, strict=True) if own.any()
    ]


def _key(sheet: PixelSheet, lines: ProfileLines, style: Style) -> tuple[list[int], float]:
    """The segments that it has room for, and its height."""
    letters = max(4, min(_KEY_LETTERS, int((sheet.width - _KEY_LINE) / LETTER) - 9))
    texts = [
        f"{within(segment.title, letters)} ({percent(share)})"
        for segment, share in zip(lines.segments, lines.shares, strict=True)
    ]
    width = _KEY_LINE + GAP + LETTER * max(map(len, texts))
    across = max(1, int((sheet.width - GAP) / width))
    most = min(_MOST_LINES, across * max(1, int(0.3 * sheet.height / LINE)))
    shown = sorted(np.argsort(-lines.shares, kind="stable")[:most].tolist())
    rows = -(-len(shown) // across)
    across = -(-len(shown) // rows)
    left = max(2.0, min(_AXIS, sheet.width - across * width))
    for place, at in enumerate(shown):
        x, y = left + place % across * width, 4 + (place // across + 0.5) * LINE
        ink = lines.segments[at].colour(style)
        sheet.line([(x, y), (x + _KEY_LINE - 4, y)], ink, 1.8)
        _marker(sheet, x + _KEY_LINE / 2 - 2, y, place, ink)
        sheet.text(x + _KEY_LINE, y, texts[at], style.theme.text, 0)
    return shown, rows * LINE + 2 * GAP


def _labels(titles: list[str], width: float, most: float) -> tuple[list[str | list[str]], float]:
    """Level and in rows if all fit so, or else upright. Gives their height too."""
    letters = max(1, int((width - 2) / LETTER))
    rows = []
    for title in titles:
        spaced = title if len(title) <= letters else title.replace("_", " ")
        rows.append(textwrap.wrap(spaced, letters, break_long_words=False))
    deepest = max(map(len, rows))
    if deepest <= _LABEL_ROWS and all(len(row) <= letters for own in rows for row in own):
        return [*rows], deepest * LINE
    letters = min(max(map(len, titles)), max(4, int(most / LETTER)))
    return [_both_ends(title, letters) for title in titles], letters * LETTER


def _both_ends(title: str, letters: int) -> str:
    """Levels of one column, and items of one scale, differ at the end."""
    if len(title) <= letters:
        return title
    return within(title, letters - letters // 2) + title[-(letters // 2) :]


def _ticks(strip: Strip, shown: list[int], height: float) -> tuple[float, float, dict[float, str]]:
    """The ends of its axis, and the labels by their values."""
    figures = strip.figures[shown]
    ends = (0.0, 1.0) if strip.probabilities else (np.nanmin(figures), np.nanmax(figures))
    low, high = padded(*ends, 0.03 if strip.probabilities else 0.07)
    step = round_step((high - low) * max(LINE / height, min(_TICK_ROOM / height, 1 / 5.5)))
    values = (step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)).tolist()
    return low, high, {value: tick(value, step) for value in values}


def _axis_width(strip: Strip, shown: list[int], height: float) -> float:
    longest = max(map(len, _ticks(strip, shown, height)[2].values()), default=0)
    return max(_AXIS, LINE + GAP + LETTER * longest)


def _axis(
    sheet: PixelSheet, strip: Strip, shown: list[int], style: Style, frame: tuple[float, ...]
) -> Floats:
    """Gives the heights of the figures."""
    (left, right, top, bottom), theme = frame, style.theme
    low, high, labels = _ticks(strip, shown, bottom - top)
    scale = (bottom - top) / (high - low)
    for value, label in labels.items():
        y, zero = bottom - (value - low) * scale, not value and not strip.probabilities
        sheet.line(
            [(left, y), (right, y)], theme.axis if zero else theme.border, 1 if zero else 0.6
        )
        sheet.text(left - 5, y, label, theme.muted, 1)
    sheet.line([(left, top), (left, bottom), (right, bottom)], theme.muted)
    return np.asarray(bottom - (strip.figures[shown] - low) * scale)


def _lines(
    sheet: PixelSheet, strip: Strip, xs: Floats, ys: Floats, inks: list[str], dodge: float
) -> None:
    """Each segment stands a little aside, so that no interval hides another."""
    breaks = [0, *np.flatnonzero(np.diff(strip.runs)) + 1, len(xs)]
    for at, (ink, own) in enumerate(zip(inks, ys, strict=True)):
        places = xs + dodge * (at - (len(inks) - 1) / 2)
        for first, end in pairwise(breaks):
            if end - first > 1:
                sheet.line(np.column_stack([places, own[:, 0]])[first:end], ink, 1.8)
        for x, (y, low, high) in zip(places, own, strict=True):
            if not np.isnan(low):
                caps = [[(x - _CAP, end), (x + _CAP, end)] for end in (low, high)]
                sheet.line([*caps[0], (x, low), (x, high), *caps[1]], ink, 1.1)
            _marker(sheet, x, y, at, ink)


def _marker(sheet: PixelSheet, x: float, y: float, number: int, ink: str) -> None:
    corners, turn, radius = _MARKERS[number % len(_MARKERS)]
    angles = np.radians(turn + 360 * np.arange(corners) / corners)
    sheet.shape(0.85 * radius * np.column_stack([np.cos(angles), np.sin(angles)]) + (x, y), ink)
