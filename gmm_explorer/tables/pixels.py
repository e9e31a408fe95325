"""A picture as a table: one row a pixel, line by line, and one column a channel."""

from collections.abc import Mapping, Sequence

from ..core.progress import checkpoint
from ..engine.data.pixels import Levels, Pixels
from ..engine.data.transforms import Transform
from .table import Column, Table

CHANNELS = {1: ("grey",), 3: ("red", "green", "blue")}


def pixel_table(levels: Levels, name: str) -> Table:
    height, width, channels = levels.shape
    columns = []
    for channel in range(channels):
        checkpoint(channel / channels)
        columns.append(Column(levels[..., channel].astype(float).ravel()))
    return Table(
        name,
        CHANNELS[channels],
        tuple(columns),
        range(1, height * width + 1),
        "pixel",
        all_measurements=True,
        picture=levels,
    )


def pixels_of(
    table: Table, fitted: Sequence[int], transforms: Mapping[str, Transform]
) -> Pixels | None:
    if table.picture is None or max(fitted) >= table.picture.shape[2]:
        return None
    scales = tuple(transforms.get(table.names[position]) for position in fitted)
    return Pixels(table.picture, tuple(fitted), scales)
