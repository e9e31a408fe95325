"""Variables with value labels and missing codes, as statistics packages keep them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Mask
from ...core.wording import listing
from ..cells import number_text
from ..table import Column, Table
from .columns import names_column, series_column
from .matrices import from_columns

_RATING = re.compile(r"agree|satisf|likely|\b(never|always|very|poor|not at all)\b", re.IGNORECASE)
_FEWEST_STEPS, _MOST_CODES = 4, 12


@dataclass(frozen=True)
class Variable:
    name: str
    values: Any  # a Series, with gaps where `coded` is set
    coded: Mask  # the cells that hold a missing code
    missing_codes: Sequence[str]  # one for each of those cells
    labels: Mapping[Any, str]
    measure: str | None = None  # "nominal", "ordinal" or "scale", if the file declares it


def from_variables(variables: Sequence[Variable], name: str) -> Table:
    columns = (_column(variable, variables) for variable in variables)
    rows = len(variables[0].values) if variables else 0
    table = from_columns([variable.name for variable in variables], columns, rows, name)
    pairs = zip(table.names, variables, strict=True)
    table = replace(table, nominal=tuple(name for name, v in pairs if v.measure == "nominal"))
    if coded := [f"“{variable.name}”" for variable in variables if variable.coded.any()]:
        return replace(table, notes=(f"The file's own missing codes apply in {listing(coded)}.",))
    return table


def _column(variable: Variable, variables: Sequence[Variable]) -> Column:
    column = series_column(variable.values)
    if column.codes is not None:
        return column
    present = np.unique(column.numbers[~np.isnan(column.numbers)]).tolist()
    nominal = variable.measure == "nominal"
    labelled = all(value in variable.labels for value in present)
    if present and (labelled or (nominal and len(present) <= _MOST_CODES)):
        codes = np.where(np.isnan(column.numbers), -1, np.searchsorted(present, column.numbers))
        labels = [variable.labels.get(value) or number_text(value) for value in present]
        if not _is_rating(variable, variables):
            return Column.of_texts(codes, labels, ordered=nominal)
        column = Column(column.numbers, codes, np.array(labels, object), ordered=True)
    elif variable.measure == "ordinal":
        column = Column(column.numbers, np.full(len(column.numbers), -1), ordered=True)
    if not variable.coded.any():
        return column
    # The codes stay as text, so that an export still tells “refused” from “not asked”.
    missing = names_column(variable.missing_codes)
    codes = np.full(len(column.numbers), -1) if column.codes is None else column.codes
    codes[variable.coded] = np.add(len(column.texts), np.asarray(missing.codes))
    return replace(column, codes=codes, texts=np.concatenate([column.texts, missing.texts]))


def _is_rating(variable: Variable, variables: Sequence[Variable]) -> bool:
    """The steps of a rating scale are measurements; other labelled values are categories."""
    if variable.measure in ("nominal", "ordinal", "scale"):
        # Two steps have no distances, and “scale” is what a variable is until someone says.
        return variable.measure != "nominal" and len(variable.labels) > 2
    if any(map(_RATING.search, variable.labels.values())):
        return True
    shared = sum(other.labels == variable.labels for other in variables) > 1
    return len(variable.labels) >= _FEWEST_STEPS and shared
