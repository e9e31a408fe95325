"""Telling comment lines from rows that only begin like one."""

import re

from ...cells import SPREADSHEET_ERROR

MARK = re.compile(r"\s*(?:#+|%+|//)")
_NUMBERED = re.compile(r"#\d")


def has_marks(block: str) -> bool:
    """Much quicker than a pattern at ruling comments out."""
    return any(mark[0] in block and mark in block for mark in ("#", "%", "//", "`"))


def comment_pattern(lines: list[str], sheet: bool) -> re.Pattern[str]:
    """Matches a whole comment line. In a sheet, a comment is alone in its row."""
    filled = [line for line in lines if line.strip()][-200:]
    tight = sum(bool(re.match(r'"?#\w', line)) for line in filled)
    # A mark that opens most lines, as in #17 or #ff8800, is part of the data.
    marks = r"#(?!\w)|%|//" if tight > max(2, len(filled) / 2) else r"#|%|//"
    rest = r"[^\t\n]*\t*$" if sheet else ".*"
    return re.compile(rf"^ *(?!{SPREADSHEET_ERROR.pattern})(?:{marks}|```){rest}", re.MULTILINE)


def sparing_rows(comment: re.Pattern[str], separator: str, width: int) -> re.Pattern[str]:
    """For a table whose rows begin with a name, which may itself begin with a mark."""
    cut = re.escape(separator)
    row = rf"(?:[^{cut}\n]*{cut}){{{width - 1}}}[^{cut}\n]*{cut}?$"
    return re.compile(rf"^(?!(?=.*{cut} *[-+]?\d){row}){comment.pattern}", re.MULTILINE)


def comments_out(comment: re.Pattern[str], first_cell: str) -> bool:
    """#17 is a name. Any other marked row may be meant as a comment, so it is skipped openly."""
    return bool(comment.match(first_cell)) and not _NUMBERED.match(first_cell)
