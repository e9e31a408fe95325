"""PNG and JPEG files, as the colours of their pixels."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...core.errors import InputError
from ...core.limits import MAX_ROWS
from ...core.progress import checkpoint
from ...engine.data.pixels import Levels
from ..table import Column, ReadOptions, Table

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
CHANNELS = {1: ("grey",), 3: ("red", "green", "blue")}
_LIMIT = f"the limit is {MAX_ROWS / 1e6:g} megapixels. Scale it down first"


def read_picture(path: Path, options: ReadOptions) -> Table:
    from PIL import ImageOps

    with _opened(path) as image:
        if image.width * image.height > MAX_ROWS:
            raise InputError(f"it has {image.width:,} × {image.height:,} pixels; {_LIMIT}")
        animated = image.format == "PNG" and getattr(image, "is_animated", False)
        ImageOps.exif_transpose(image, in_place=True)
        checkpoint()
        levels, see_through = _levels(image)
    if (levels == levels[0, 0]).all():
        raise InputError("all its pixels have the same colour")
    notes = {
        "Transparent parts of the picture are laid on white.": see_through,
        "Only the first frame of the animation is read.": animated,
    }
    table = pixel_table(levels, path.name)
    return replace(table, notes=tuple(note for note, holds in notes.items() if holds))


def pixel_table(levels: Levels, name: str) -> Table:
    """One row a pixel, line by line, and one column a channel."""
    height, width, channels = levels.shape
    columns = []
    for channel in range(channels):
        checkpoint(channel / channels)
        columns.append(Column(levels[..., channel].astype(float).ravel()))
    names, rows = CHANNELS[channels], range(1, height * width + 1)
    return Table(name, names, tuple(columns), rows, "pixel", all_measurements=True, picture=levels)


def _opened(path: Path) -> "Image":
    """Only the header is read. `Image.open` would warn of a huge size before it can be refused."""
    from PIL import JpegImagePlugin, PngImagePlugin

    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\x89PNG":
        return PngImagePlugin.PngImageFile(path)
    if start.startswith(b"\xff\xd8\xff"):
        return JpegImagePlugin.JpegImageFile(path)
    raise InputError("it is neither a PNG nor a JPEG picture, whatever its name says")


def _levels(image: "Image") -> tuple[Levels, bool]:
    """And whether any pixel lets the background through."""
    from PIL import Image

    if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would cut off at 255
        return np.asarray(image).astype(np.uint16)[..., None], False
    see_through = False
    if image.has_transparency_data:
        image = image.convert("RGBA")
        see_through = bool(np.asarray(image.getchannel("A")).min() < 255)
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    levels = np.asarray(image.convert("RGB"), np.uint8)
    # Three equal columns would leave every covariance singular.
    grey = all(np.array_equal(levels[..., 0], levels[..., channel]) for channel in (1, 2))
    return (levels[..., :1].copy() if grey else levels), see_through
