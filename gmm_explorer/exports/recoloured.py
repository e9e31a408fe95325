"""A picture with every pixel in its cluster's mean colour, at its full size."""

from collections.abc import Collection
from pathlib import Path

from ..engine.results.picture_colours import palette, pixel_labels
from ..engine.results.result import Outcome
from .writing import check_suffix, replacing

RECOLOURED_FORMATS = {".png": "PNG", ".jpg": "JPEG"}
RECOLOURED_SUFFIXES = (*RECOLOURED_FORMATS, ".jpeg")


def write_recoloured(outcome: Outcome, path: Path, protected: Collection[Path] = ()) -> None:
    """A PNG holds the K colours as its palette, and each pixel as its cluster's number from 0."""
    from PIL import Image  # slow to import

    suffix = check_suffix(path, RECOLOURED_SUFFIXES)
    pixels, model = outcome.dataset.as_picture(), outcome.model()
    image = Image.fromarray(pixel_labels(pixels, model.grouped))
    image.putpalette(palette(pixels, model.mixture, model.grouped).tobytes())
    with replacing(path, protected) as file:
        if suffix == ".png":
            image.save(file, "PNG")
        else:
            image.convert("RGB").save(file, "JPEG", quality=95, subsampling=0)
