"""Stata's .dta files."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..table import ReadOptions, Table
from .labelled import Variable, from_variables
from .matrices import check_shape

_DATE = re.compile(r"%(t[cCdwmqhy]|d)")


def read_stata(path: Path, options: ReadOptions) -> Table:
    import pandas as pd

    # The labels are applied here: pandas refuses two values with one label.
    reader = pd.read_stata(path, iterator=True, convert_categoricals=False, convert_missing=True)
    with warnings.catch_warnings(action="ignore"), reader:
        frame = reader.read(convert_dates=False)  # it fails on a date with a missing code
        label_sets = reader.value_labels()
        # Which variable has which set, and which format, is not public.
        set_names, formats = reader._lbllist, reader._fmtlist
        check_shape(*frame.shape)
        dated = [name for name, form in zip(frame, formats, strict=True) if _DATE.match(form)]
        if dated:
            frame[dated] = pd.read_stata(path, columns=dated, convert_categoricals=False)
    variables = [
        _variable(name, frame[name], label_sets.get(set_name, {}))
        for name, set_name in zip(frame, set_names, strict=True)
    ]
    return from_variables(variables, path.name)


def _variable(name: str, values: Any, labels: dict[Any, str]) -> Variable:
    from pandas.io.stata import StataMissingValue

    if values.dtype != object:
        return Variable(name, values, np.zeros(len(values), bool), [], labels)
    strings = [cell.string if isinstance(cell, StataMissingValue) else "" for cell in values]
    marks = np.array(strings, object)
    if any(strings):
        values = values.mask(marks != "").astype(float)
    coded = (marks != "") & (marks != ".")
    return Variable(name, values, coded, marks[coded].tolist(), labels)
