"""Matching column names as people type them."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence


def tidy(text: str) -> str:
    """The one spelling of texts that differ only in surrounding spaces or Unicode form."""
    return unicodedata.normalize("NFC", text).strip()


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """The exact name, or else the only one that differs from it just in case."""
    if tidy(wanted) in names:
        return names.index(tidy(wanted))
    matches = [i for i, name in enumerate(names) if name.casefold() == tidy(wanted).casefold()]
    return matches[0] if len(matches) == 1 else None


def with_commas(names: Sequence[str]) -> str:
    """One that holds a comma goes in double quotes."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def placeholder(position: int) -> str:
    """The name of a column that has none."""
    return f"x{position + 1}"


def unnamed(names: Sequence[str]) -> bool:
    return all(re.fullmatch(r"x\d+", name) for name in names)
