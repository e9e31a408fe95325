"""Drawing a chart's marks on Matplotlib axes."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.text import Text as Label
from matplotlib.textpath import text_to_path
from matplotlib.ticker import Formatter, MaxNLocator

from ...core.arrays import Floats
from ..base.drawing import Drawing
from ..base.marks import Area, Bitmap, Chart, Dots, Legend, Line, Mark, Text
from ..base.scale_ticks import own_tick_text, own_ticks
from ..base.themes import Theme
from ..text.wording import shortened, tick, ticks

PIXELS_PER_INCH = 96  # the scale at which a figure looks like the window
_POINT = 72 / PIXELS_PER_INCH
_TEXT, _TICKS, _SMALLEST = 9.5, 9, 4  # points
_EDGE, _LINE, _TITLE, _TICK = 0.06, 0.19, 0.22, 0.1  # inches


class _Ticks(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return tick(x, 1)

    def format_ticks(self, values: list[float]) -> list[str]:
        spacing = abs(values[1] - values[0]) if len(values) > 1 else 1
        return ticks(values, spacing)


class _Image(AxesImage):
    """Most bitmaps are made for the very pixels that they cover, or are only stretched.
    Matplotlib would take them through floats."""

    def make_image(self, renderer: Any, magnification: float = 1, unsampled: bool = False) -> Any:
        box, pixels = self.get_window_extent(), np.asarray(self.get_array())
        size = np.multiply(box.size[::-1], magnification)
        modest = (size >= 1).all() and (np.divide(box.size, self.axes.bbox.size) < 1.5).all()
        if (
            unsampled
            or not modest
            or pixels.dtype != np.uint8
            or pixels.shape[2:] not in ((3,), (4,))
        ):
            return super().make_image(renderer, magnification, unsampled)
        if pixels.shape[2] == 3:
            pixels = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
        pixels = pixels[::-1]
        for axis in (1, 0):
            if abs(size[axis] - pixels.shape[axis]) >= 1:
                middles = (np.arange(count := round(size[axis])) + 0.5) / count
                pixels = pixels.take((middles * pixels.shape[axis]).astype(np.intp), axis)
        return np.ascontiguousarray(pixels), round(box.x0), round(box.y0), None


def frame(axes: Axes, drawing: Drawing, inches: tuple[float, float]) -> None:
    theme, bounds = drawing.theme, drawing.bounds
    axes.set(xlim=bounds[:2], ylim=bounds[2:], facecolor="none", autoscale_on=False)
    if not drawing.axes:
        axes.set_axis_off()
        return
    counts = np.clip(np.multiply(inches, (1.3, 1.8)), 5, 7).astype(int).tolist()
    for axis, wanted, count in zip((axes.xaxis, axes.yaxis), drawing.axes, counts, strict=True):
        name = shortened(wanted.name, 64)
        axis.set_label_text(name, color=theme.text, size=_TEXT + 0.5, parse_math=False)
        axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10], integer=wanted.whole))
        axis.set_major_formatter(_Ticks())
        if not wanted.ticks:
            axis.set_ticks([])
        elif wanted.scale:
            low, high = axis.get_view_interval()
            places = own_ticks(wanted.scale, low, high, count)
            axis.set_ticks(places, [own_tick_text(wanted.scale, place) for place in places])
    axes.tick_params(colors=theme.muted, labelsize=_TICKS, length=3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(theme.muted)


def margins(axes: Axes) -> tuple[float, float, float, float]:
    """In inches: left, below, right and above."""
    if not axes.axison:
        return _EDGE, _EDGE, _EDGE, _EDGE + _TITLE
    across, up = map(_tick_widths, (axes.xaxis, axes.yaxis))
    left = _EDGE + _LINE * bool(axes.get_ylabel()) + (max(up) + _TICK if up else 0)
    below = _EDGE + _LINE * bool(axes.get_xlabel()) + (_LINE + _TICK / 2) * bool(across)
    overhang = _EDGE + max(across, default=0) / 2
    return max(left, overhang), below, overhang, _EDGE + _TITLE


def _tick_widths(axis: Axis) -> list[float]:
    places, (low, high) = axis.get_majorticklocs(), sorted(axis.get_view_interval())
    texts, font = axis.get_major_formatter().format_ticks(list(places)), FontProperties(size=_TICKS)
    return [
        text_to_path.get_text_width_height_descent(text, font, False)[0] / 72
        for text, place in zip(texts, places, strict=True)
        if low <= place <= high
    ]


def place_labels(axes: Axes, room: Floats) -> None:
    """At the margins' outer edges. Left to itself, each drawing would measure every tick."""
    width, height = np.divide(axes.bbox.size, axes.figure.dpi)
    axes.yaxis.set_label_coords((_EDGE + 0.8 * _LINE - room[0]) / width, 0.5)
    axes.xaxis.set_label_coords(0.5, (_EDGE + 0.8 * _LINE - room[1]) / height)


def shrink_to(label: Label, room: float) -> None:
    """`room` is in pixels, along the text."""
    while max(label.get_window_extent().size) > room and float(label.get_fontsize()) > _SMALLEST:
        label.set_fontsize(0.95 * float(label.get_fontsize()))


def draw(axes: Axes, chart: Chart, theme: Theme) -> None:
    # Without a height, a title measures all the ticks at each drawing, in search of one.
    heading = partial(axes.set_title, y=1, parse_math=False)
    title = heading(chart.title, loc="left", color=theme.text, size=_TEXT + 1, weight="bold")
    caption = heading(chart.caption, loc="right", color=theme.muted, size=_TEXT - 1.5)
    shrink_to(title, axes.bbox.width)
    room = 0.97 * axes.bbox.width - title.get_window_extent().width
    if 1.25 * room < caption.get_window_extent().width:
        caption.set_text("")  # it could only be shown too small to read
    shrink_to(caption, room)
    for order, mark in enumerate(chart.marks):
        _draw_mark(axes, mark, theme, 1 + order / len(chart.marks))


def _add_line(axes: Axes, points: Floats, **style: Any) -> None:
    """`plot` would also work out limits, which are fixed."""
    axes.add_artist(Line2D(points[:, 0], points[:, 1], **style))


def _draw_mark(axes: Axes, mark: Mark, theme: Theme, depth: float) -> None:
    match mark:
        case Bitmap():
            image = _Image(axes, interpolation="none", extent=mark.bounds, zorder=depth)
            image.set_data(mark.image)
            axes.add_image(image).set_clip_path(axes.patch)
        case Line():
            _add_line(
                axes,
                mark.points,
                color=mark.colour,
                linewidth=mark.width * _POINT,
                alpha=mark.opacity,
                linestyle="--" if mark.dashed else "-",
                zorder=depth,
            )
        case Area():
            axes.fill(*mark.points.T, color=mark.colour, alpha=mark.opacity, lw=0, zorder=depth)
        case Dots():
            _add_line(
                axes,
                mark.places,
                marker="o",
                linestyle="none",
                markersize=2 * mark.radius * _POINT,
                markerfacecolor=mark.fill or "none",
                markeredgecolor=mark.rim or "none",
                markeredgewidth=mark.rim_width * _POINT,
                zorder=depth,
            )
        case Text():
            axes.annotate(
                mark.text,
                (mark.place[0], mark.place[1]),
                (mark.offset[0] * _POINT, -mark.offset[1] * _POINT),
                textcoords="offset points",
                color=mark.colour,
                size=_TEXT - 1,
                weight="bold" if mark.bold else "normal",
                horizontalalignment=("left", "center", "right")[round(2 * mark.anchor[0])],
                verticalalignment=("top", "center_baseline", "bottom")[round(2 * mark.anchor[1])],
                rotation=90 * mark.upright,
                bbox={"fc": theme.paper, "alpha": 0.78, "lw": 0, "pad": 1} if mark.backed else None,
                rotation_mode="anchor",
                parse_math=False,
                zorder=depth,
            )
        case Legend():
            legend = axes.legend(
                [Line2D([], [], marker="o", ls="", color=ink or "none") for _, ink in mark.entries],
                [text for text, _ in mark.entries],
                loc="upper right",
                fontsize=_TEXT - 1,
                facecolor=theme.paper,
                edgecolor=theme.border,
                labelcolor=theme.text,
            )
            for text in legend.get_texts():
                text.set_parse_math(False)
