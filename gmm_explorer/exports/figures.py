"""Figures as PNG, SVG and PDF, and a whole run as an animated GIF."""

import io
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from ..charts.figures import FIGURE_SUFFIXES, resolution
from ..charts.figures.house_style import house_style
from ..charts.figures.sheet import Setting, Sheet
from ..engine.errors import InputError
from ..engine.progress import checkpoint
from ..engine.result import Outcome
from .models import check_suffix
from .writing import replacing

_MOST_FRAMES = 60
_FRAME_MILLISECONDS, _HOLD_MILLISECONDS = 200, 1500


@dataclass(frozen=True)
class FigureOptions:
    panel: str = "all"
    dpi: int | None = None
    view: Setting = field(default_factory=Setting)


def write_figure(
    outcome: Outcome, options: FigureOptions, path: Path, protected: Collection[Path] = ()
) -> None:
    suffix = check_suffix(path, FIGURE_SUFFIXES)
    with replacing(path, protected) as file:
        file.write(_drawn(outcome, options, suffix))


def png_bytes(outcome: Outcome, options: FigureOptions) -> bytes:
    return _drawn(outcome, options, ".png")


def _drawn(outcome: Outcome, options: FigureOptions, suffix: str) -> bytes:
    """In memory, since Matplotlib answers a full disk with errors of its own."""
    file, dataset = io.BytesIO(), outcome.dataset
    classes = (dataset.classes.column, *dataset.classes.names) if dataset.classes else ()
    with house_style([*dataset.columns, *classes]):
        sheet = Sheet(outcome, options.panel, resolution(suffix, options.dpi), options.view)
        if suffix == ".gif":
            _write_animation(sheet, outcome.iteration, file)
        else:
            sheet.show(outcome.iteration)
            checkpoint()
            sheet.figure.savefig(file, format=suffix[1:])
    return file.getvalue()


def frame_iterations(last: int) -> list[int]:
    """All of a short run; of a long one, mostly the early iterations, where things move."""
    if last < _MOST_FRAMES:
        return list(range(last + 1))
    return sorted(set((np.geomspace(1, last + 1, _MOST_FRAMES).round().astype(int) - 1).tolist()))


def _write_animation(sheet: Sheet, last: int, file: BinaryIO) -> None:
    if not last:
        raise InputError("An animation needs a run with at least one iteration.")
    canvas, iterations = FigureCanvasAgg(sheet.figure), frame_iterations(last)
    frames = []
    for index, iteration in enumerate(iterations):
        checkpoint(index / len(iterations))
        sheet.show(iteration)
        pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
        frame = Image.frombytes("RGBA", size, pixels).convert("RGB")
        frames.append(frame.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
    durations = [_FRAME_MILLISECONDS] * len(frames)
    durations[0] = durations[-1] = _HOLD_MILLISECONDS
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
