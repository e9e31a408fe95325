"""Other ways to take a table, which its shape suggests but only its owner can confirm."""

import re
import shlex
from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.wording import listing
from ..engine.data.dataset import MissingCodes
from .missing_codes import codes_text
from .source import Source, select
from .spec import DataSpec
from .table import AmbiguityError, Table
from .transposed import MOST_TURNED, is_axis, naming_column
from .vocabulary import words

_COUNTS = re.compile(
    r"(.* )?(counts?|freq|frequency|frequencies|tally|occurrences)|n|(number|no|n) of .*"
    r"|people|persons|cases|anzahl|häufigkeit|effectifs?|frecuencia"
)
_SHARES = re.compile(r"(.* )?(percent(age)?|pct|share|proportion|cum(ulative)?|rel(ative)?)( .*)?|")
_MOST_BINNED = 2  # columns
_LOOKED_AT, _MEASURED = 5000, 8  # rows, and the different values that a measurement has
TURN = "Each column may be a sample, as there are far more columns than rows."


def looks_turned(table: Table) -> bool:
    if table.options.transpose or table.bundled or table.row_count > MOST_TURNED:
        return False
    numeric = sum(column.number_count > 0 for column in table.columns)
    return numeric >= max(10, 2 * table.row_count) and (
        naming_column(table) is not None or is_axis(table) or bool(table.path and table.nameless)
    )


def select_or_offer(table: Table, spec: DataSpec | None = None) -> Source:
    """A table that is refused as it stands may be meant to be turned."""
    try:
        return select(table, spec)
    except InputError as error:
        if not looks_turned(table):
            raise
        raise AmbiguityError(
            f"{error} {TURN}", "To cluster them, add --transpose.", "transpose", {"Transpose": True}
        ) from None


def next_table(table: Table) -> str | None:
    """The one below this, in the same text or sheet."""
    if table.part is None or table.part == table.parts[-1]:
        return None
    following = table.parts[table.parts.index(table.part) + 1]
    return following if table.original or re.search(r" #\d+$", following) else None


def likely_weights(source: Source) -> str | None:
    """A fitted column of counts, beside values that each occur once, sorted or on a grid."""
    table = source.table
    names = [name for name in source.dataset.columns if not _SHARES.fullmatch(words(name))]
    if source.spec.weights_column or table.bundled or len(names) > _MOST_BINNED + 1:
        return None
    name = next((name for name in reversed(names) if _COUNTS.fullmatch(words(name))), None)
    if name is None or table.row_count > 100_000:
        return None
    counts, codes = table.column(name).numbers[source.used], source.dataset.points.cells.codes
    beside = [other for other in names if other != name]
    if not beside and codes is None:  # bins at even steps may have been taken for a counter
        beside = [other for other in table.names if other != name]
    if len(beside) > _MOST_BINNED or not ((counts >= 0) & (counts % 1 == 0)).all():
        return None
    values = [source.numbers(table.position(other))[source.used] for other in beside]
    keys = [*values, *(() if codes is None else codes)]
    if codes is not None and (classes := source.dataset.classes):  # a side of a cross-table
        keys.append(classes.codes)
    once = bool(keys) and np.unique(keys, axis=1).shape[1] == len(counts)
    return name if once and all(_is_sorted(own) or _on_a_grid(own) for own in values) else None


def _is_sorted(values: Floats) -> bool:
    return len(values) > 4 and abs(np.sign(np.diff(values)).sum()) == len(values) - 1


def _on_a_grid(values: Floats) -> bool:
    steps = np.diff(np.unique(values))
    return len(steps) > 1 and bool(np.isclose(steps, np.median(steps), rtol=0.02).mean() > 0.6)


def about_weights(name: str) -> str:
    return f"“{name}” may say how often each row occurs."


def likely_gaps(source: Source) -> list[str]:
    """Fitted columns whose 0 may mean “not measured”, as a pulse of 0 does. In one at least it
    lies so far from the other values that its rows would be a cluster."""
    dataset, found, far = source.dataset.untreated, list[str](), False
    if source.table.bundled or dataset.pictured:
        return found
    if not (from_zero := np.flatnonzero(dataset.points.bounds[0] == 0).tolist()):
        return found
    sample = dataset.points.known(dataset.points.spread_rows(_LOOKED_AT))
    for at in from_zero:
        rest = sample[at, sample[at] > 0]
        if len(steps := np.diff(np.unique(rest))) < _MEASURED or rest.min() < 3 * steps.min():
            continue  # a code, or a count that starts at 0
        found.append(dataset.columns[at])
        zeros = int(np.count_nonzero(sample[at] == 0))
        far |= bool(rest.min() > rest.std()) and 1 < zeros < len(rest)
    return found if far else []


def with_zeros_missing(source: Source, names: list[str]) -> MissingCodes:
    return (*(source.spec.missing_codes or ()), *((name, 0.0) for name in names))


def about_zeros(names: list[str]) -> str:
    quoted = listing(f"“{name}”" for name in names)
    return f"0 may mean “missing” in {quoted}. As a value, it can make clusters of its own."


def hints(source: Source) -> Iterator[str]:
    """The offers in the words of the command line."""
    if name := likely_weights(source):
        yield f"{about_weights(name)} To use it as the weights, name it with --weights-column."
    if names := likely_gaps(source):
        codes = shlex.quote(codes_text(source.table, with_zeros_missing(source, names)))
        yield f"{about_zeros(names)} To take it as missing, add --missing-codes={codes}"
    if looks_turned(source.table):
        yield f"{TURN} To cluster them, add --transpose."
    if next_table(source.table):
        yield "To read another table, name it with --table."
