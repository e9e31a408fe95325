"""A picture beside itself in the clusters' mean colours, and those colours for the other plots."""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ...core.arrays import Floats
from ...core.wording import counted
from ...engine.data.dataset import Dataset
from ...engine.data.pixels import Pixels, Rgb
from ...engine.results import picture_colours
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Drawing
from ..base.marks import Bitmap, Chart, Image, Mark, Text
from ..base.style import Style
from ..base.themes import Theme, rgb
from ..base.viewport import UNIT_SQUARE, Viewport

_GAP, _LABEL = 8, 19  # pixels
_LEAST_CONTRAST = 48  # levels of brightness between a cluster's colour and the paper
_BRIGHTNESS = np.array([0.299, 0.587, 0.114])

# The original at the size last drawn, as shrinking a photo takes longer than a step.
_originals: WeakKeyDictionary[Pixels, Image] = WeakKeyDictionary()


def in_mean_colours(theme: Theme, dataset: Dataset, snapshot: Snapshot) -> Theme:
    """For a picture in colour. A mean that would vanish on the paper moves towards the text."""
    pixels, mixture = dataset.pixels, snapshot.mixture
    if not pixels or pixels.levels.shape[2] == 1:  # greys are too hard to tell apart
        return theme
    palette = picture_colours.palette(pixels, mixture, snapshot.classifier)
    means = palette[: mixture.clusters].astype(float)
    paper, text = np.array(rgb(theme.paper)), np.array(rgb(theme.text))
    whole = (text - paper) @ _BRIGHTNESS
    contrast = (means - paper) @ _BRIGHTNESS * np.sign(whole)
    # The lift tapers off, so that two pale clusters stay apart.
    share = (_LEAST_CONTRAST - contrast / 2).clip(min=0) / (abs(whole) - contrast).clip(min=1)
    inks = (means + share[:, None] * (text - means)).round().astype(np.uint8)
    own = tuple(f"#{bytes(ink).hex()}" for ink in inks)
    return replace(theme, clusters=own + theme.clusters[len(own) :])


def recoloured_drawing(pixels: Pixels, snapshot: Snapshot, style: Style) -> Drawing:
    def chart(viewport: Viewport) -> Chart:
        size, corners = _layout(pixels, viewport, style.zoom)
        width, height = (max(1, round(side * viewport.density)) for side in size)
        shown = [("Original", _original(pixels, width, height))]
        clusters = snapshot.mixture.clusters
        if not style.bare:
            image = _recoloured(pixels, snapshot, style, width, height)
            shown.append((f"In {counted(clusters, 'colour')}", image))
        marks: list[Mark] = []
        for (name, image), corner in zip(shown, corners, strict=False):
            (left, top), (right, bottom) = viewport.to_data(np.array([corner, corner + size]))
            marks.append(Bitmap(image, (left, right, bottom, top)))
            below = np.array([(left + right) / 2, bottom])
            marks.append(Text(below, name, style.theme.muted, (0.5, 0), (0, 2)))
        bits = counted(math.ceil(math.log2(snapshot.mixture.groups)), "bit")
        return Chart("Picture", "" if style.bare else f"{bits} a pixel, not {pixels.bits}", marks)

    return Drawing(chart, UNIT_SQUARE, style.theme)


def _layout(pixels: Pixels, viewport: Viewport, zoom: float) -> tuple[Floats, list[Floats]]:
    """The size of each picture and their top left corners, in a row or a column, as is larger."""
    shape, room = np.array(pixels.levels.shape[1::-1]), np.array([viewport.width, viewport.height])
    label = np.array([0, _LABEL * zoom])

    def scale(along: Floats) -> float:
        return float((((room - _GAP * along) / (1 + along) - label) / shape).min())

    along = max(np.eye(2), key=scale)
    size = np.floor(shape * scale(along)).clip(min=1)
    step = (size + label + _GAP) * along
    first = np.floor((room - step - size - label) / 2)
    return size, [first, first + step.round()]


def _opaque(colours: Rgb) -> Image:
    image = np.full((*colours.shape[:-1], 4), 255, np.uint8)
    image[..., :3] = colours
    return image


def _original(pixels: Pixels, width: int, height: int) -> Image:
    from PIL import Image as Pillow  # slow to import

    known = _originals.get(pixels)
    if known is None or known.shape[:2] != (height, width):
        # Skipping pixels down to twice the size first keeps a resize of the window smooth.
        skip = max(1, pixels.levels.shape[1] // (2 * width))
        whole = Pillow.fromarray(np.ascontiguousarray(pixels.rgb(pixels.levels[::skip, ::skip])))
        method = Pillow.Resampling.NEAREST if width > 3 * whole.width else Pillow.Resampling.HAMMING
        known = _originals[pixels] = _opaque(np.asarray(whole.resize((width, height), method)))
    return known


def _recoloured(pixels: Pixels, snapshot: Snapshot, style: Style, width: int, height: int) -> Image:
    """Only the pixels that are drawn are attributed, so a large photo costs no more."""
    levels, snapshot = pixels.levels, snapshot.grouped(style.naming)
    for axis, wanted in enumerate((height, width)):
        if (side := levels.shape[axis]) > wanted:
            levels = levels.take(((np.arange(wanted) + 0.5) * side / wanted).astype(int), axis)
    labels = snapshot.classifier.labels(pixels.values(levels)).reshape(levels.shape[:2])
    palette = picture_colours.palette(pixels, snapshot.mixture, snapshot.classifier).copy()
    if style.selected is not None:
        others = np.arange(len(palette)) != style.highlighted
        palette[others] = 0.15 * palette[others] + 0.85 * np.array(rgb(style.theme.paper))
    return _opaque(palette).take(labels, axis=0)
