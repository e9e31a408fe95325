"""The forms in which Python's users hand rows to a model."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.column_names import find_name
from ..core.errors import InputError
from ..engine.results.predictor import Predictor

_WIDEST_ROW = 10_000


def as_rows(data: Any, model: Predictor) -> Any:
    """A single row, or records, as a DataFrame. A bare vector would be read as one column."""
    if isinstance(data, str | os.PathLike) or hasattr(data, "columns"):
        return data
    import pandas as pd

    if isinstance(data, pd.Series):
        named = not pd.api.types.is_numeric_dtype(data.index) and len(data) <= _WIDEST_ROW
        labels = list(map(str, data.index)) if named else []
        named = any(find_name(name, labels) is not None for name in model.fitted_columns)
        is_row = (
            named or 1 < len(model.fitted_columns) == len(data) or len(data) == model.input_columns
        )
        return data.to_frame().T.infer_objects() if is_row else data
    if isinstance(data, Mapping):
        try:
            return pd.DataFrame(dict(data) if any(map(np.ndim, data.values())) else [dict(data)])
        except ValueError:
            raise InputError("The columns of the data differ in length.") from None
    if isinstance(data, np.ndarray):
        if data.dtype.names or data.ndim not in (1, 2):
            return data
    elif not isinstance(data, list | tuple):
        return data
    elif data and all(isinstance(row, Mapping | pd.Series) for row in data):
        return pd.DataFrame([dict(row) for row in data])
    row = data[0] if len(data) == 1 and np.ndim(data[0]) == 1 else data
    if not 0 < len(row) <= _WIDEST_ROW or np.ndim(row[0]):
        return data
    if len(model.fitted_columns) == 1 and len(row) != model.input_columns:
        return data
    return pd.DataFrame(row[None] if isinstance(row, np.ndarray) else [row])
