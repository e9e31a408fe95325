"""Points with their names, their known classes and what was left out on the way."""

from dataclasses import dataclass, field
from typing import Any

from .arrays import Integers
from .points import Points


@dataclass(frozen=True, eq=False)
class Classes:
    """Known classes. `codes` indexes `names` for each point; −1 means no label."""

    column: str
    names: tuple[str, ...]
    codes: Integers


@dataclass(frozen=True, eq=False)
class Dataset:
    """`warnings` tell of data that could not be used, `notes` of ordinary choices made."""

    name: str
    columns: tuple[str, ...]
    points: Points
    classes: Classes | None = None
    rows_skipped: int = 0
    # Where the fitted columns stood among those chosen, if constant ones were dropped.
    kept: tuple[bool, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    file: str | None = None  # its path, or the name of an example
    read_options: dict[str, Any] = field(default_factory=dict)
