"""Decimal marks: turning cells of text into numbers, and refusing to guess."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cells import CODE, bound_readings, is_decorated, limit_side, maybe_numbers, readings
from ...table import AmbiguityError, Column
from .dialect import Dialect

_STRAY_FACTOR = 50


class DecimalMarks:
    """Knows one file's decimal mark, from the user's choice or from cells that allow only one."""

    def __init__(self, dialect: Dialect, chosen: str | None) -> None:
        self._names, self._holds_text = dialect.names, dialect.holds_text
        evidence = [_evidence(shapes) for shapes in dialect.shapes]
        overall = sum(evidence, Counter[str]())
        self._known = chosen or _likeliest(overall)
        # A column pasted in from elsewhere may have a mark of its own.
        self._of_column = [chosen or _likeliest(own) for own in evidence]
        self._commas_separate = dialect.separator == ","
        self._seen: Counter[str] = Counter()
        self._points_in_doubt = dialect.separator != "," and any(
            _groups_thousands(shapes, dialect.separator) for shapes in dialect.shapes
        )

    @property
    def for_parser(self) -> str:
        return self._known or "."

    @property
    def applied(self) -> str:
        """The mark of the rows read so far; the first ones may all be whole numbers."""
        return self._known or _likeliest(self._seen) or "."

    def needs_care(self, position: int) -> bool:
        """Whether the fast parser could misread this column."""
        own = self._of_column[position]
        return own not in (None, self.for_parser) or (self._points_in_doubt and not self._known)

    def column(
        self, position: int, codes: NDArray[np.intp], cells: NDArray[Any], lines: Any
    ) -> Column:
        """A column from its distinct cells, and each row's index into them (−1 if empty)."""
        texts = [str(cell).strip() for cell in cells.tolist()]
        values = np.full(len(texts) + 1, np.nan)
        doubtful: dict[int, dict[str, float]] = {}
        seen: Counter[str] = Counter()
        for index in maybe_numbers(texts):
            options = bound_readings(texts[index])
            if len(set(options.values())) > 1:
                doubtful[index] = options
            elif options:
                values[index] = next(iter(options.values()))
                if len(options) == 1:
                    seen.update(options.keys())
        mark = self._of_column[position] or _likeliest(seen) or self._known
        self._seen += seen
        clear = values[np.isfinite(values)]
        whole = not np.any(clear % 1)
        if doubtful and mark is None and self._commas_separate:
            # "1,250" among whole numbers
            mark = "." if np.isfinite(values[codes]).mean() > 0.5 else None
        largest = 0 if whole else np.abs(clear).max()
        for index, options in doubtful.items():
            if mark is None and ("," in texts[index] or self._points_in_doubt):
                line = lines[int(np.argmax(codes == index))]
                raise _ambiguity(texts[index], options, line, self._names[position])
            value = options[mark or "."]
            # A lone 3,333 among 1.8 and 3.6 is a slip, not a thousand times its neighbours.
            slip = (mark or ".") not in texts[index] and abs(value) > _STRAY_FACTOR * largest > 0
            values[index] = np.nan if slip else value
        spellings = np.array(texts, object)
        kept = spellings != ""
        # Among words, 1E5 and 1.10 are names, which must be written back as they were.
        if not self._holds_text[position]:
            for index in np.flatnonzero(~np.isnan(values)).tolist():
                kept[index] = not _is_plain(texts[index])
        if not kept.any():
            return Column(values[codes])
        places = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        worded = np.isnan(values).all()
        numbers = np.broadcast_to(np.nan, len(codes)) if worded else values.take(codes)
        own = codes.astype(np.int32) if kept.all() else places.take(codes)
        return Column(numbers, own, spellings[kept])


def _is_plain(text: str) -> bool:
    """Whether writing the number back loses nothing of the cell."""
    return not (CODE.fullmatch(text) or limit_side(text) or is_decorated(text))


def _evidence(shapes: Counter[str]) -> Counter[str]:
    found: Counter[str] = Counter()
    for shape, count in shapes.items():
        if len(marks := bound_readings(shape)) == 1:
            found[next(iter(marks))] += count
    return found


def _likeliest(evidence: Counter[str]) -> str | None:
    return evidence.most_common(1)[0][0] if evidence else None


def _groups_thousands(cells: Counter[str], separator: str) -> bool:
    """Whether the column looks like 950 beside 1.234, as whole numbers do in much of Europe."""
    shortest = 1 if separator == ";" else 3  # elsewhere 2 beside 1.234 is the common case
    whole = any(cell.isdecimal() and shortest <= len(cell) <= 3 for cell in cells)
    return whole and any("." in cell and len(readings(cell)) == 2 for cell in cells)


def _ambiguity(text: str, options: dict[str, float], line: int, name: str) -> AmbiguityError:
    point, comma = (f"{options[mark]:g}" for mark in ".,")
    where = f"line {line}" + (f", column “{name}”" if name else "")
    return AmbiguityError(
        f"“{text}” ({where}) is ambiguous: it is {point} if the file has decimal points, "
        f"and {comma} if it has decimal commas.",
        "Say which with --decimal point or --decimal comma.",
        "decimal",
        {f"{text} is {point}": ".", f"{text} is {comma}": ","},
    )
