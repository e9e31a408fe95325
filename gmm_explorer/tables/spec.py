"""Which part of a table is fitted."""

from dataclasses import dataclass

from ..core.errors import InputError
from ..engine.data.dataset import MissingCodes
from .row_set import RowSet

NO_LABELS = ""


@dataclass(frozen=True)
class DataSpec:
    """None leaves a choice to the guesses. A `Source` holds the spec with every choice made.

    Rows are named by their position in the table, which no spec changes.
    """

    columns: tuple[str, ...] | None = None
    label_column: str | None = None
    excluded: tuple[int, ...] | None = None  # guessed: the rows of totals
    missing_codes: MissingCodes | None = None
    missing: str = "use"  # or "skip", for the rows with gaps
    transforms: tuple[tuple[str, str], ...] = ()  # each with its column, such as "asinh:150"
    weights_column: str | None = None
    left_out: RowSet | None = None  # by the user

    def __post_init__(self) -> None:
        if self.missing not in ("use", "skip"):
            raise InputError(f"The choice for missing values is use or skip, not “{self.missing}”.")
