"""Laying a header over its columns when it has more or fewer names than they are."""

import re

from ...cells import is_word, readings
from ...table import AmbiguityError
from .annotations import holds_units
from .comments import MARK, RULE
from .rows import Row, split_rows

_PART_OF_A_NAME = re.compile(r"(?i)model|(sur|last|first)?[ _]?name|last|state|country|species")
_OFTEN_EMPTY = re.compile(r"(?i)note|comment|remark|flag|status|info|other|extra|error")


def lacks_row_name_heading(head: Row, body: list[Row], width: int, first_line: str) -> bool:
    """R gives its row names no heading. They are distinct, and quoted, text or counting up."""
    if len(head.cells) != width - 1 or body[0].filled != width or not head.cells[0]:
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
    splits = [re.split(gap, line.strip()) for gap in (r"\s{2,}|\t", r"(?<!\s)\s++(?![(\[])")]
    count = len(head.cells)
    evenly_spaced = len(splits[0]) == count  # so the spare names head empty columns
    if width <= count and (evenly_spaced or count <= max(row.filled for row in body)):
        return head.cells
    if names := next((names for names in splits if len(names) == width), []):
        return names
    # The first column is what holds the space, as a date with its time does.
    return ["", *head.cells] if count == width - 1 and is_word(body[0].cells[0]) else []


def names_over_fewer_cells(
    names: list[str], body: list[Row], numeric: list[int], line: int, ask: bool
) -> list[str]:
    """Spare names head empty columns at the end, unless the first column has two, as MAKE MODEL."""
    spare = len(names) - max(len(row.cells) for row in body)
    if spare <= 0 or 0 in numeric or _OFTEN_EMPTY.search(names[-1]):
        return names
    if 1 in numeric and all(map(_PART_OF_A_NAME.fullmatch, names[1 : spare + 1])):
        return [" ".join(names[: spare + 1]), *names[spare + 1 :]]
    if ask:
        raise AmbiguityError(
            f"line {line + 1} has {len(names)} names, but the rows have {len(names) - spare} "
            f"cells. Is the column “{names[-1]}” empty, or has another column two names?",
            "If it is empty, say so with --header yes. Else mend the file, or use --header no.",
            "header",
            {f"“{names[-1]}” is empty": True, "Read without names": False},
        )
    return names


def commented_header(
    lines: list[str], first: int, separator: str, width: int, numeric: list[int]
) -> Row | None:
    """The names in a comment just above the data, as NumPy writes them, or above their units."""
    found = None
    for line in reversed(range(first)):
        mark = MARK.match(lines[line])
        text = lines[line][mark.end() if mark else 0 :]
        if RULE.match(text):
            continue
        rows = split_rows([text], separator) if mark else []
        if not rows or len(rows[0].cells) != width or rows[0].has_number:
            break
        found = Row(line, rows[0].cells)
        if not holds_units(found, numeric):
            break
    return found


def refuse_short_header(head: Row, first: Row, numeric: list[int], chosen: bool) -> None:
    """Numbers beyond the last name mean a lost name, or numbers cut in two at their commas."""
    names = len(head.cells)
    adjoins = first.line == head.line + 1
    if adjoins and 1 < names <= numeric[-1] and all(map(is_word, head.cells)):
        raise AmbiguityError(
            f"line {head.line + 1} has {names} names, but the rows have {first.filled} cells. "
            "Is a name missing, or do the numbers hold commas without quotes?",
            f"Mend the file, or read it without names by --header{'-line 0' if chosen else ' no'}.",
            "header_line" if chosen else "header",
            {"Read without names": 0 if chosen else False},
        )
