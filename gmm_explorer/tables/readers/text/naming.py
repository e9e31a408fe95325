"""Laying a header over its columns when it has more or fewer names than they are."""

import re

from ...cells import is_word, readings
from ...table import AmbiguityError
from .header import Row


def lacks_row_name_heading(head: Row, body: list[Row], width: int, first_line: str) -> bool:
    """R gives its row names no heading. They are distinct, and quoted, text or counting up."""
    if len(head.cells) != width - 1 or body[0].filled != width:
        return False
    firsts = [row.cells[0] for row in body]
    if len(set(firsts)) < len(firsts):
        return False
    if all(map(str.isdecimal, firsts)):
        counts = [int(cell) for cell in firsts]
        return counts == sorted(counts) or first_line.startswith('"')
    return not any(map(readings, firsts))


def spaced_names(head: Row, line: str, body: list[Row], width: int) -> list[str]:
    """Names with spaces in them, if wider gaps or bracketed units show where each one ends."""
    splits = [re.split(gap, line.strip()) for gap in (r"\s{2,}|\t", r"\s+(?![\s(\[])")]
    count = len(head.cells)
    evenly_spaced = len(splits[0]) == count  # so the spare names head empty columns
    if width <= count and (evenly_spaced or count <= max(row.filled for row in body)):
        return head.cells
    if names := next((names for names in splits if len(names) == width), []):
        return names
    # The first column is what holds the space, as a date with its time does.
    return ["", *head.cells] if count == width - 1 and is_word(body[0].cells[0]) else []


def refuse_short_header(head: Row, first: Row, numeric: list[int]) -> None:
    """Numbers beyond the last name mean a lost name, or numbers cut in two at their commas."""
    names = len(head.cells)
    adjoins = first.line == head.line + 1
    if adjoins and 1 < names <= numeric[-1] and all(map(is_word, head.cells)):
        raise AmbiguityError(
            f"line {head.line + 1} has {names} names, but the rows have {first.filled} cells. "
            "Is a name missing, or do the numbers hold commas without quotes?",
            "Mend the file, or read it without names by --header no.",
            "header",
            {"Read without names": False},
        )
