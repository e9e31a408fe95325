"""The values of options, from the strings and the Python values that users give."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.column_names import find_name
from ..core.errors import InputError
from ..core.limits import MAX_CLUSTERS, check_limit
from ..engine.data.dataset import MissingCodes
from ..engine.model.covariance import MCLUST_MODELS, model_key
from ..engine.run.config import FitConfig
from ..engine.select.selection import AUTO
from ..tables.cells import readings
from ..tables.spec import CATEGORY_RULES
from ..tables.table import ReadOptions

_DECIMAL_WORDS = {"point": ".", "comma": ","}
_HEADER_WORDS: dict[Any, bool] = {"yes": True, "no": False}


def cluster_counts(given: Any) -> list[Any]:
    """From a number, “1-9” or a sequence."""
    ks = given.tolist() if isinstance(given, np.ndarray) else given
    if isinstance(ks, str):
        ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-:\N{EN DASH}]\s*(\d{1,9})\s*)?", ks)
        if not ends:
            raise InputError(f"The number of clusters must be like 3, 1-9 or auto, not “{ks}”.")
        ks = range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    if not isinstance(ks, Sequence):
        return [ks]
    if not ks:
        raise InputError("A range of clusters must go from low to high, like 1-9.")
    check_limit(ks[-1], MAX_CLUSTERS, "clusters")
    return sorted({FitConfig(k).clusters or 0 for k in ks})


def covariance_keys(given: Any) -> tuple[str, ...]:
    """From “diag,tied”, “all”, “auto” or a list."""
    names = given.split(",") if isinstance(given, str) else given
    if not isinstance(names, Iterable):
        names = [names]
    if (words := tuple(str(name).strip().lower() for name in names)) in (("all",), AUTO):
        return AUTO if words == AUTO else MCLUST_MODELS
    return tuple(dict.fromkeys(map(model_key, names)))


def read_options_among(options: Mapping[str, Any]) -> ReadOptions:
    chosen: dict[str, Any] = {name: options.get(name) for name in vars(ReadOptions())}
    chosen["decimal"] = _DECIMAL_WORDS.get(chosen["decimal"] or "", chosen["decimal"])
    chosen["header"] = _HEADER_WORDS.get(chosen["header"], chosen["header"])
    return ReadOptions(**chosen)


def column_names(text: str, known: Sequence[str]) -> list[str]:
    """Names between commas. One that holds a comma goes alone, or in double quotes."""
    if find_name(text, known) is not None:
        return [text]
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [name for name in cells if name.strip()]


def names_given(given: Any, known: Sequence[str], option: str) -> tuple[str, ...]:
    """From “a,b” or a list."""
    names = column_names(given, known) if isinstance(given, str) else given
    if not isinstance(names, Iterable) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{option} takes names, such as “x1”, not numbers or arrays.")
    return tuple(names)


def category_choice(given: Any, known: Sequence[str]) -> tuple[str, ...] | str:
    if isinstance(given, str) and given.strip().lower() in CATEGORY_RULES:
        return given.strip().lower()
    return names_given(given, known, "categories")


def transform_pairs(given: Any) -> tuple[tuple[str, str], ...]:
    """From a mapping, “income=log” or a list of those."""
    if isinstance(given, Mapping):
        return tuple((str(name), str(how)) for name, how in given.items())
    if str(np.squeeze(given)).strip().lower() == "none":
        return ()
    pairs = [str(pair).rpartition("=") for pair in np.atleast_1d(given)]
    if not all(name for name, _, _ in pairs):
        raise InputError("A transform needs its column, as in income=log.")
    return tuple((name, how) for name, _, how in pairs)


def rating_steps(given: Any, known: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """From a mapping, “q1=bad,fine,good” or a list of those."""
    if not isinstance(given, Mapping):
        given = dict(_column_and_rest(str(text), known) for text in np.atleast_1d(given))
    return {str(name): names_given(steps, (), "A rating") for name, steps in given.items()}


def _column_and_rest(text: str, known: Sequence[str]) -> tuple[str, str]:
    """Both a name and a step may hold an equals sign."""
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError("A rating needs its column, as in q1=bad,fine,good.")
    return next((pair for pair in splits if find_name(pair[0], known) is not None), splits[0])


def missing_codes(given: Any) -> MissingCodes | None:
    """From “-999,pulse=0”, “none”, a number, a list of numbers, or a result's `missing_codes`."""
    if given is None:
        return None
    if isinstance(given, str):
        given = [] if given.strip().lower() == "none" else _typed_codes(given)
    codes = []
    for item in given if isinstance(given, Iterable) else [given]:
        paired = isinstance(item, tuple | list) and len(item) == 2
        column, code = item if paired and isinstance(item[0], str | None) else (None, item)
        if text := str(code):
            if "." not in (values := readings(text)):
                raise InputError(
                    f"The codes for “missing” must be numbers, or none; “{text}” is not."
                )
            codes.append((column, values["."]))
    return tuple(codes)


def _typed_codes(text: str) -> Iterator[tuple[str | None, str]]:
    for cell in column_names(text, ()):
        column, _, codes = cell.rpartition("=")
        for code in re.split(r"[;\s]+", codes.strip() or cell):
            yield column.strip() or None, code
