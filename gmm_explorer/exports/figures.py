"""Figures as PNG, SVG and PDF, and a whole run as an animated GIF."""

import io
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from ..charts.base.drawing import Drawing
from ..charts.figures import FIGURE_SUFFIXES, PANELS, Inches, figure_size, resolution, usual_size
from ..charts.figures.house_style import house_style
from ..charts.figures.sheet import Sheet
from ..charts.runs.run_drawings import RunDrawings, Setting
from ..charts.text.wording import status
from ..core.errors import InputError
from ..core.progress import checkpoint
from ..engine.results.bootstrap import quick_refits, refitted
from ..engine.results.result import Outcome
from ..engine.run.snapshot import Snapshot, take_snapshot
from ..findings.profile_lines import ProfileLines
from ..findings.profile_plot import profile_plot
from .writing import check_suffix, replacing

_MOST_FRAMES = 60
_FRAME_MILLISECONDS, _HOLD_MILLISECONDS = 200, 1500


@dataclass(frozen=True)
class FigureOptions:
    """`drawing` is a plot that the window has ready. Without one, `panel` is of the run."""

    panel: str = "all"
    dpi: int | None = None
    inches: Inches | None = None
    setting: Setting = field(default_factory=Setting)
    drawing: Drawing | None = None
    resamples: int | None = None  # for the profile plot; if None, only refits that cost little

    @classmethod
    def asked(
        cls,
        panel: str,
        size: str | None = None,
        dpi: int | None = None,
        bootstrap: int | None = None,
    ) -> "FigureOptions":
        return cls(panel, dpi, figure_size(str(size)) if size else None, resamples=bootstrap)


def write_figure(
    outcome: Outcome, options: FigureOptions, path: Path, protected: Collection[Path] = ()
) -> None:
    suffix = check_suffix(path, FIGURE_SUFFIXES)
    with replacing(path, protected) as file:
        file.write(figure_bytes(outcome, options, suffix))


def figure_bytes(outcome: Outcome, options: FigureOptions, suffix: str) -> bytes:
    """In memory, since Matplotlib answers a full disk with errors of its own."""
    if options.panel not in PANELS and not options.drawing:
        raise InputError(f"There is no plot “{options.panel}”. There are: {', '.join(PANELS)}.")
    inches, dpi = options.inches or usual_size(options.panel), resolution(suffix, options.dpi)
    if options.drawing and suffix != ".gif":
        return drawing_bytes(options.drawing, suffix, inches, dpi)
    if options.panel == "profile_plot":
        if suffix == ".gif":
            raise InputError("The profile plot is not animated. Save it as .png, .svg or .pdf.")
        return drawing_bytes(_profile_plot(outcome, options), suffix, inches, dpi)
    if options.panel == "pairs" and len(outcome.dataset.columns) < 2:
        raise InputError("Pairs of columns need two columns or more.")
    plots = RunDrawings(outcome, options.setting)
    panels = ("scatter", "curve", "attribution") if options.panel == "all" else (options.panel,)

    def drawn(snapshot: Snapshot) -> list[Drawing]:
        return [plots.of(panel, snapshot) for panel in panels]

    if suffix == ".gif":
        return _animation(outcome, drawn, inches, dpi, options.setting.style.half_steps)
    return still_bytes(drawn(outcome.snapshot()), suffix, inches, dpi)


def _profile_plot(outcome: Outcome, options: FigureOptions) -> Drawing:
    refits = refitted(outcome, options.resamples) if options.resamples else quick_refits(outcome)
    style = options.setting.style.named(outcome.naming, outcome.run.start.clusters)
    return profile_plot(ProfileLines.of(outcome, refits), style)


def drawing_bytes(drawing: Drawing, suffix: str, inches: Inches, dpi: int) -> bytes:
    return still_bytes([drawing], suffix, inches, dpi)


def still_bytes(drawings: Sequence[Drawing], suffix: str, inches: Inches, dpi: int) -> bytes:
    file = io.BytesIO()
    with house_style((word for drawing in drawings for word in drawing.words), suffix == ".svg"):
        sheet = Sheet(drawings, inches, dpi)
        sheet.show(drawings)
        checkpoint()
        if suffix == ".png":  # quicker to pack than by Matplotlib's choices, and no larger
            pixels = sheet.pixels()
            picture = Image.frombytes("RGB", pixels.shape[1::-1], pixels.data, "raw", "RGBX")
            picture.save(file, "PNG", compress_type=zlib.Z_RLE, dpi=(dpi, dpi))
        else:
            sheet.figure.savefig(file, format=suffix[1:])
    return file.getvalue()


def frame_iterations(last: int, most: int = _MOST_FRAMES) -> list[int]:
    """All of a short run; of a long one, mostly the early iterations, where things move."""
    if last < most:
        return list(range(last + 1))
    return sorted(set((np.geomspace(1, last + 1, most).round().astype(int) - 1).tolist()))


def _in_palettes(film: Iterator[np.ndarray]) -> list[Image.Image]:
    """One frame finds its palette on another core while the next is drawn."""

    def paletted(pixels: np.ndarray) -> Image.Image:
        frame = Image.fromarray(pixels).convert("RGB")
        return frame.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    frames: list[Future[Image.Image]] = []
    with ThreadPoolExecutor(1) as pool:
        for pixels in film:
            wait(frames[-1:])  # or large frames would pile up in memory
            frames.append(pool.submit(paletted, pixels))
    return [frame.result() for frame in frames]


def _animation(
    outcome: Outcome,
    drawn: Callable[[Snapshot], list[Drawing]],
    inches: Inches,
    dpi: int,
    half_steps: bool,
) -> bytes:
    if not outcome.iteration:
        raise InputError("An animation needs a run with at least one iteration.")
    moments = [
        (iteration, attributed)
        for iteration in frame_iterations(outcome.iteration)
        for attributed in ((False, True) if half_steps and iteration else (True,))
        if (iteration, attributed) < (outcome.iteration, outcome.attributed)
    ] + [(outcome.iteration, outcome.attributed)]

    def scenes() -> Iterator[tuple[list[Drawing], str]]:
        for index, moment in enumerate(moments):
            checkpoint(index / len(moments))
            snapshot = take_snapshot(outcome.run, *moment)
            yield drawn(snapshot), status(snapshot, half_steps)

    file, last = io.BytesIO(), outcome.snapshot()
    ending = drawn(last)
    with house_style(word for drawing in ending for word in drawing.words):
        frames = _in_palettes(Sheet(ending, inches, dpi, status(last)).film(scenes()))
    durations = [_FRAME_MILLISECONDS * (1 + half_steps)] * len(frames)
    durations[0] = durations[-1] = _HOLD_MILLISECONDS
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()
