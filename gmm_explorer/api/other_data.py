"""A model's shares in other data, from Python."""

import os
from pathlib import Path
from typing import Any

from ..charts.base.style import Style
from ..charts.figures import FIGURE_SUFFIXES, resolution, usual_size
from ..engine.results.predictor import Predictor
from ..engine.results.result import Outcome
from ..exports.writing import check_suffix, replacing
from ..findings.applied import Applied
from ..findings.applied_plot import applied_drawing
from ..tables.new_rows import Rows

_STILL_SUFFIXES = tuple(suffix for suffix in FIGURE_SUFFIXES if suffix != ".gif")


def applied_to(data: Any, rows: Rows, model: Predictor, outcome: Outcome | None) -> Applied:
    name = Path(data).name if isinstance(data, str | os.PathLike) else "the new table"
    return Applied.of(name, rows.points, model, outcome)


def compared(
    data: Any,
    rows: Rows,
    model: Predictor,
    outcome: Outcome | None,
    figure: str | os.PathLike[str] | None,
) -> Any:
    if figure is not None:
        check_suffix(Path(figure), _STILL_SUFFIXES)
    applied = applied_to(data, rows, model, outcome)
    if figure is not None:
        _save_figure(applied, outcome, Path(figure).expanduser())
    return applied.frame()


def _save_figure(applied: Applied, outcome: Outcome | None, path: Path) -> None:
    from ..exports.figures import drawing_bytes  # slow to import

    suffix = path.suffix.lower()
    style = Style().named(applied.model.naming, applied.model.mixture.clusters)
    drawing, inches = (
        applied_drawing(applied, style, outcome),
        usual_size("applied" if outcome else "attribution"),
    )
    with replacing(path, ()) as file:
        file.write(drawing_bytes(drawing, suffix, inches, resolution(suffix, None)))
