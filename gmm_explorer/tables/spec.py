"""Which part of a table is fitted."""

from dataclasses import dataclass

from ..core.errors import InputError
from ..engine.data.dataset import MissingCodes
from .row_set import RowSet

NO_LABELS = NO_WEIGHTS = ""
CATEGORY_RULES = ("auto", "all", "none")


@dataclass(frozen=True)
class DataSpec:
    """None leaves a choice to the guesses. A `Source` holds the spec with every choice made.

    Rows are named by their position in the table, which no spec changes. `categories` is one of
    `CATEGORY_RULES` or names. In a `Source` it is names, and `columns` has only those of numbers.
    """

    columns: tuple[str, ...] | None = None
    label_column: str | None = None
    excluded: tuple[int, ...] | None = None  # guessed: the rows of totals
    missing_codes: MissingCodes | None = None
    missing: str = "use"  # or "skip", for the rows with gaps
    transforms: tuple[tuple[str, str], ...] = ()  # each with its column, such as "asinh:150"
    weights_column: str | None = None  # guessed: those that the file declares
    left_out: RowSet | None = None  # by the user
    categories: tuple[str, ...] | str = "auto"
    rounding: str = "ignore"  # or "use", to take a rounded cell as an interval
    hold_labels: bool = False
    unrelated: tuple[str, ...] = ()  # fitted, but alike in every cluster
    ratings: tuple[tuple[str, tuple[str, ...]], ...] = ()  # columns, with their words in order
    guess_ratings: bool = True  # for the other columns

    def __post_init__(self) -> None:
        if self.missing not in ("use", "skip"):
            raise InputError(f"The choice for missing values is use or skip, not “{self.missing}”.")
        if self.rounding not in ("use", "ignore"):
            raise InputError(f"The choice for rounding is use or ignore, not “{self.rounding}”.")
        if isinstance(self.categories, str) and self.categories not in CATEGORY_RULES:
            raise InputError(f"The categories are auto, all, none or names: “{self.categories}”.")
        if not isinstance(self.hold_labels, bool):
            raise InputError(f"hold_labels is True or False, not “{self.hold_labels}”.")
