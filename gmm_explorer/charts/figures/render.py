"""Drawing a chart's marks on Matplotlib axes."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text as Label
from matplotlib.ticker import Formatter, MaxNLocator

from ...engine.transforms import Transform
from ..marks import Area, Bitmap, Chart, Dots, Legend, Line, Mark, Text
from ..scale_ticks import own_tick_text, own_ticks
from ..themes import Theme
from ..viewport import Bounds
from ..wording import shortened, tick

PIXELS_PER_INCH = 96  # the scale at which a figure looks like the window
_POINT = 72 / PIXELS_PER_INCH
_TEXT, _SMALLEST = 9.5, 4  # points


class _Ticks(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return tick(x, 1)

    def format_ticks(self, values: list[float]) -> list[str]:
        spacing = abs(values[1] - values[0]) if len(values) > 1 else 1
        return [tick(value, spacing) for value in values]


def frame(axes: Axes, theme: Theme, bounds: Bounds, names: tuple[str, str]) -> None:
    axes.set(xlim=bounds[:2], ylim=bounds[2:], facecolor=theme.paper, autoscale_on=False)
    for axis, name in zip((axes.xaxis, axes.yaxis), names, strict=True):
        axis.set_label_text(
            shortened(name, 64), color=theme.text, size=_TEXT + 0.5, parse_math=False
        )
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(_Ticks())
    axes.tick_params(colors=theme.muted, labelsize=_TEXT - 0.5, length=3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(theme.muted)


def tick_in_own_units(axes: Axes, transforms: Sequence[Transform | None]) -> None:
    for axis, transform in zip((axes.xaxis, axes.yaxis), transforms, strict=True):
        if transform:
            places = own_ticks(transform, *axis.get_view_interval(), 6)
            axis.set_ticks(places, [own_tick_text(transform, place) for place in places])


def shrink_to(label: Label, room: float) -> None:
    """`room` is in pixels, along the text."""
    while max(label.get_window_extent().size) > room and float(label.get_fontsize()) > _SMALLEST:
        label.set_fontsize(0.95 * float(label.get_fontsize()))


def draw(axes: Axes, chart: Chart, theme: Theme) -> None:
    title = axes.set_title(chart.title, loc="left", color=theme.text, size=_TEXT + 1, weight="bold")
    caption = axes.set_title(chart.caption, loc="right", color=theme.muted, size=_TEXT - 1.5)
    shrink_to(caption, 0.97 * axes.bbox.width - title.get_window_extent().width)
    for order, mark in enumerate(chart.marks):
        _draw_mark(axes, mark, theme, 1 + order / len(chart.marks))


def _draw_mark(axes: Axes, mark: Mark, theme: Theme, depth: float) -> None:
    match mark:
        case Bitmap():
            axes.imshow(
                mark.image, extent=mark.bounds, aspect="auto", interpolation="none", zorder=depth
            )
        case Line():
            axes.plot(
                *mark.points.T,
                color=mark.colour,
                linewidth=mark.width * _POINT,
                alpha=mark.opacity,
                linestyle="--" if mark.dashed else "-",
                zorder=depth,
            )
        case Area():
            axes.fill(*mark.points.T, color=mark.colour, alpha=mark.opacity, lw=0, zorder=depth)
        case Dots():
            axes.plot(
                *mark.places.T,
                "o",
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
