"""A table in the forms that a spreadsheet or a word processor can paste."""

import csv
import html
import io
from dataclasses import dataclass

from ..charts.base.grid import Grid
from ..core.progress import checkpoint
from .writing import as_text

_MOST_HTML_CELLS = 50_000  # more are data for a spreadsheet, and would stall a word processor
_MINUS, _RULE = "\N{MINUS SIGN}", "1px solid #000"


@dataclass(frozen=True)
class Copied:
    text: str
    html: str = ""


def copied_grid(
    grid: Grid, rows: range, columns: range, headed: bool = True, exact: bool = True
) -> Copied:
    lines = [[grid.heading(column) for column in columns]] if headed else []
    for row in rows:
        checkpoint()
        cells = (grid.cell(row, column) for column in columns)
        lines.append([(exact and cell.exact) or _legible(cell.text) for cell in cells])
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(as_text, x) for x in lines)
    if len(lines) * len(columns) > _MOST_HTML_CELLS:
        return Copied(text.getvalue())
    sides = ["left" if column < grid.worded else "right" for column in columns]
    return Copied(text.getvalue(), _table(lines, sides, headed))


def _legible(text: str) -> str:
    """A spreadsheet takes a typeset minus sign for a letter."""
    return text.replace(_MINUS, "-")


def _table(lines: list[list[str]], sides: list[str], headed: bool) -> str:
    """With a paper's three rules. They are on the cells, where word processors keep them."""
    rows = []
    for at, line in enumerate(lines):
        tag = "th" if headed and not at else "td"
        rules = f";border-top:{_RULE}" * (not at)
        rules += f";border-bottom:{_RULE}" * (tag == "th" or at == len(lines) - 1)
        cells = (
            f'<{tag} style="text-align:{side};padding:2px 8px{rules}">{_markup(text)}</{tag}>'
            for text, side in zip(line, sides, strict=True)
        )
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f'<meta charset="utf-8"><table style="border-collapse:collapse">{"".join(rows)}</table>'


def _markup(text: str) -> str:
    """Spreadsheets prefer HTML to text, so it must hold no formula either. In a cell such as
    “-1.2 (-1.5, -0.9)”, a typeset minus sign does that without an apostrophe in the paper."""
    if as_text(text) != text and text[0] == "-" and text[1:2].isdigit():
        text = _MINUS + text[1:].replace("(-", f"({_MINUS}").replace(" -", f" {_MINUS}")
    return html.escape(" ".join(as_text(text).splitlines()))
