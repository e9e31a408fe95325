"""Telling comment lines from rows that only begin like one."""

import re

from ...cells import SPREADSHEET_ERROR

MARK = re.compile(r"\s*(?:#+|%+|//)")
RULE = re.compile(r"(?=[-=_+:|,;\t ]++$).*(?:---|===|___).*", re.MULTILINE)
_NUMBERED = re.compile(r"#\d")


def has_marks(block: str) -> bool:
    """Much quicker than a pattern at ruling comments out."""
    return any(
        mark[0] in block and mark in block for mark in ("#", "%", "//", "`", "---", "===", "___")
    )


def comment_pattern(lines: list[str], sheet: bool) -> re.Pattern[str]:
    """Matches a whole comment line or ruled line. In a sheet, a comment is alone in its row."""
    filled = [line for line in lines if line.strip()][-200:]
    tight = sum(bool(re.match(r'"?#\w', line)) for line in filled)
    # A mark that opens most lines, as in #17 or #ff8800, is part of the data.
    marks = r"#(?!\w)|%|//" if tight > max(2, len(filled) / 2) else r"#|%|//"
    rest = r"[^\t\n]*\t*$" if sheet else ".*"
    return re.compile(
        rf"^(?: *(?!{SPREADSHEET_ERROR.pattern})(?:{marks}|```){rest}|{RULE.pattern})",
        re.MULTILINE,
    )


def without_comments(text: str, comment: re.Pattern[str], separators: str) -> str:
    """Empties the comment lines, but no line inside a quoted cell. `text` begins with a row."""
    if not has_marks(text) or not comment.search(text):
        return text
    if '"' not in text:
        return comment.sub("", text)
    before = re.escape(separators.replace(" ", " \t"))
    quoted = rf'(?<![^\n{before}]) *+"(?:[^"]++|"")*+(?:"|\Z)'
    return re.sub(rf"(?m){comment.pattern}|(?P<cell>{quoted})", r"\g<cell>", text)


def sparing_rows(comment: re.Pattern[str], separator: str, width: int) -> re.Pattern[str]:
    """For a table whose rows begin with a name, which may itself begin with a mark."""
    cut = re.escape(separator)
    row = rf"(?:[^{cut}\n]*{cut}){{{width - 1}}}[^{cut}\n]*{cut}?$"
    return re.compile(rf"^(?!(?=.*{cut} *[-+]?\d){row}){comment.pattern}", re.MULTILINE)


def comments_out(comment: re.Pattern[str], line: str) -> bool:
    """#17 is a name. Any other marked row may be meant as a comment, so it is skipped openly."""
    return bool(comment.match(line)) and not _NUMBERED.match(line.lstrip())
