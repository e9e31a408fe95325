"""SPSS's .sav and .zsav files."""

from pathlib import Path
from typing import Any

import numpy as np

from ..cells import number_text
from ..table import ReadOptions, Table
from .formats import optional_library
from .labelled import Variable, from_variables
from .matrices import check_shape


def read_spss(path: Path, options: ReadOptions) -> Table:
    read_sav = optional_library("pyreadstat", "SPSS").read_sav
    _, facts = read_sav(path, metadataonly=True, encoding=options.encoding)
    check_shape(facts.number_rows or 0, facts.number_columns)
    frame, facts = read_sav(path, user_missing=True, encoding=options.encoding)
    return from_variables([_variable(name, frame[name], facts) for name in frame], path.name)


def _variable(name: str, values: Any, facts: Any) -> Variable:
    coded = np.zeros(len(values), bool)
    for span in facts.missing_ranges.get(name, ()):
        if values.dtype.kind == "f":
            coded |= values.between(span["lo"], span["hi"]).to_numpy()
        else:
            coded |= (values == span["lo"]).to_numpy()
    return Variable(
        name,
        values.mask(coded),
        coded,
        [number_text(code) if isinstance(code, float) else code for code in values[coded]],
        facts.variable_value_labels.get(name, {}),
        facts.variable_measure.get(name),
    )
