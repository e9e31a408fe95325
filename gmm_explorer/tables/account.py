"""In words, all that was left out on the way from a table to its points."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import Integers, Mask
from ..core.wording import counted, listing
from .cells import is_declared_code, is_flagged, is_missing, is_no_figure, names_nothing
from .choice import shown_role
from .levels import Levels
from .missing_codes import blanked, code_warnings, codes_of
from .ratings import is_scale_with_abstentions, rated, step_values
from .roles import Role
from .spec import DataSpec
from .table import Table

_SKIPS_NAMED = 5
_TEXTS_SEEN = 10_000


class Account:
    """`warnings` tell of data that could not be used, `notes` of ordinary choices made.

    `column_notes` are those notes that only give columns' roles. `spec` has every choice made.
    """

    def __init__(self, given: Table, spec: DataSpec) -> None:
        self._given, self._spec = given, spec
        self._chosen = (*(spec.columns or ()), *spec.categories)
        self.warnings: list[str] = []
        self.notes = list(given.notes)
        self.column_notes: list[str] = []

    def of_columns(self, asked: DataSpec, roles: list[Role], fitted: Sequence[str]) -> None:
        """A warning where they may have been meant as measurements, and for their codes."""
        spec, positions = self._spec, {name: at for at, name in enumerate(self._given.names)}
        beside = [name for name in (spec.label_column, spec.weights_column) if name]
        taken, wanted = {*fitted, *beside}, self._chosen if asked.columns else None
        left_out = [positions[name] for name in wanted or positions if name not in taken]
        shown = {at: shown_role(self._given.columns[at], roles[at]) for at in left_out}
        for role in Role:
            if names := [f"“{self._given.names[at]}”" for at in left_out if shown[at] is role]:
                subject = f"Columns {listing(names)} are" if names[1:] else f"Column {names[0]} is"
                surprising = role in (Role.CONSTANT, Role.MIXED, Role.SPARSE)
                tell = self.warnings.append if surprising else self._note_column
                tell(f"{subject} not fitted ({role.value}).")
        emptied = {at for at in left_out if roles[at] in (Role.SPARSE, Role.EMPTY)}  # by codes
        affected = sorted(emptied | {positions[name] for name in (*self._chosen, *beside)})
        self.warnings += code_warnings(self._given, spec.missing_codes or (), affected)

    def of_gaps(
        self, table: Table, fitted: list[int], levels: Mapping[str, Levels], used: Mask
    ) -> None:
        """A warning where they are text and may be typos. `table` is without its codes."""
        counts, typos = [], []
        for position in fitted:
            column, name = table.columns[position], table.names[position]
            if column.span:
                continue
            if (rows := np.flatnonzero(used & ~np.isfinite(column.numbers))).size:
                counts.append(f"“{name}” ({len(rows):,})")
                spelt = column.codes is not None and column.codes[rows] >= 0
                if column.codes is not None and np.any(spelt):
                    # Marks that the file's own kind has for a gap are no typos.
                    marks, places = np.unique(column.codes[rows], return_inverse=True)
                    meant = is_no_figure if table.original else _is_declared
                    spelt &= ~np.array([*map(meant, column.texts[marks])])[places]
                worded = rows[np.isinf(column.numbers[rows]) | spelt]
                for row in worded[:1].tolist():
                    place = f"{table.line_word} {table.lines[row]}, column “{name}”"
                    more = f" (and {len(worded) - 1:,} more)" if len(worded) > 1 else ""
                    typos.append(f"{place}: “{column.cell(row)[:40]}” is not a number{more}")
        for name, own in levels.items():
            if lacking := len(own.codes) - int(own.sizes.sum()):
                counts.append(f"“{name}” ({lacking:,})")
        if typos:
            self.warnings.append(f"Taken as missing: {'; '.join(typos[:_SKIPS_NAMED])}.")
        if counts:
            self.notes.append(
                "Rows with gaps are fitted on the values that they have. "
                f"Missing: {listing(counts)}."
            )

    def of_readings(self, fitted: Sequence[str]) -> None:
        """How cells with words or flags became numbers."""
        ratings, sharing, flagged = dict(self._spec.ratings), dict[str, list[str]](), []
        for name in fitted:
            if steps := ratings.get(name):
                values = step_values(steps)
                order = f"from {values[0]} to {values[-1]} ({' < '.join(steps)})"
                sharing.setdefault(order, []).append(f"“{name}”")
            elif any(map(is_flagged, self._given.column(name).texts[:_TEXTS_SEEN])):
                flagged.append(f"“{name}”")
        self.notes += [
            f"Read as ratings {how}: {listing(names)}." for how, names in sharing.items()
        ]
        if flagged:
            self.notes.append(f"Flags after a number are passed over in {listing(flagged)}.")

    def of_kinds(
        self, numbers: Sequence[str], levels: Mapping[str, Levels], limits: Integers | None
    ) -> None:
        if levels:
            self._note_column(f"Fitted as categories: {listing(f'“{name}”' for name in levels)}.")
        if scales := [f"“{n}”" for n in levels if is_scale_with_abstentions(self._given.column(n))]:
            self.notes.append(
                f"Answers such as “Don't know” have no place on a scale, so no order is used in "
                f"{listing(scales)}. Empty those cells to fit ratings with gaps."
            )
        if limits is not None:
            counts = zip(numbers, np.count_nonzero(limits, axis=1), strict=True)
            places = listing(f"“{name}” ({count:,})" for name, count in counts if count)
            self.notes.append(f"Cells with < or > are read as limits: {places}.")

    def of_rows(self, fitted: Sequence[str], used: Mask) -> None:
        table, spec, totals = self._given, self._spec, self._spec.excluded or ()
        skipped = np.flatnonzero(~(used | spec.left_out.mask) if spec.left_out else ~used)
        if spec.left_out:
            self.notes.append(f"Excluded by choice: {counted(spec.left_out.count, 'row')}.")
        if lost := np.setdiff1d(skipped, totals, assume_unique=True).tolist():
            alike: dict[str, list[int]] = {}
            for row in lost[:_SKIPS_NAMED]:
                alike.setdefault(why_skipped(table, spec, fitted, row), []).append(table.lines[row])
            reasons = (
                f"{table.line_word} {first}: {reason}"
                + f", as in {table.line_word}{'s' * (len(rest) > 1)} {listing(rest)}" * bool(rest)
                for reason, (first, *rest) in alike.items()
            )
            more = f"; and {len(lost) - _SKIPS_NAMED:,} more" if lost[_SKIPS_NAMED:] else ""
            self.warnings.append(
                f"Skipped {counted(len(lost), 'row')}: {'; '.join(reasons)}{more}."
            )
        if totals:
            lines = listing(table.lines[row] for row in totals)
            self.warnings.append(f"Left out as totals: {table.line_word} {lines}.")

    def of_guessed_classes(self, column: str) -> None:
        self._note_column(f"Column “{column}” is not fitted; it gives the known classes.")

    def _note_column(self, note: str) -> None:
        self.notes.append(note)
        self.column_notes.append(note)


def _is_declared(text: str) -> bool:
    return is_declared_code(text) or is_no_figure(text)


def without_cells(warning: str) -> str:
    """For other readers than the table's owner: text among numbers may be anything."""
    return re.sub("”: “.*?” is not a number", "”: a cell is not a number", warning, flags=re.DOTALL)


def why_skipped(table: Table, spec: DataSpec, fitted: Sequence[str], row: int) -> str:
    if row in (spec.excluded or ()):
        return "it holds totals"
    if spec.left_out and spec.left_out.mask[row]:
        return "it was excluded"
    if row in table.faults:
        return table.faults[row]
    if spec.weights_column and not table.column(spec.weights_column).numbers[row] > 0:
        return "it has no weight"
    cells = (table.column(name).cell(row) for name in fitted)
    if fitted[1:] and all(map(is_missing, cells)):
        return "it has no value in any fitted column"
    weights = [spec.weights_column] if spec.weights_column else []
    # A chosen column may have turned constant only by losing this row.
    for name in (*weights, *fitted, *(spec.columns or ())):
        cell = table.column(name)[row : row + 1]
        known = blanked(cell, codes_of(name, spec.missing_codes or ()))
        if name in spec.categories and not names_nothing(known.cell(0)):
            continue
        if steps := dict(spec.ratings).get(name):
            known = rated(known, steps)[0]
        if not np.isfinite(known.numbers[0]):
            text = cell.cell(0)[:40]
            fault = (
                "means “missing”"
                if cell.number_count or name in spec.categories or is_declared_code(text)
                else "is not a number"
            )
            return f"in column “{name}”, " + (
                f"“{text}” {fault}" if text else "the value is missing"
            )
    return ""
