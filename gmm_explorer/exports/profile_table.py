"""The profiles as a table of plain numbers: a row for each segment and column."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from ..findings.profiles import Profiles
from .writing import as_text, csv_bytes, replacing


def write_profiles(profiles: Profiles, path: Path, protected: Collection[Path] = ()) -> None:
    rows: list[list[object]] = [["cluster", "size", "column", "mean", "sd", "z", "r_squared"]]
    for at, segment in enumerate(profiles.segments):
        for column in profiles.lines:
            figures = column.means[at], column.deviations[at], column.scores[at], column.separation
            numbers = ("" if np.isnan(figure) else float(figure) for figure in figures)
            rows.append(
                [
                    as_text(segment.title),
                    f"{profiles.sizes[at]:.12g}",
                    as_text(column.title),
                    *numbers,
                ]
            )
    content = csv_bytes(rows)
    with replacing(path, protected) as file:
        file.write(content if content.isascii() else content.decode().encode("utf-8-sig"))
