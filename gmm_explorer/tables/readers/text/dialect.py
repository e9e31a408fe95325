"""Working out from its first lines how a text table is laid out."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from propcache.api import cached_property

from ....core.errors import InputError
from ....core.limits import check_limit
from ...cells import CODE, is_number, is_word, shapes_of
from ...table import ReadOptions
from .aligned import Spans, cells_at, find_spans
from .comments import MARK, comment_pattern, sparing_rows, without_comments
from .header import find_header, first_below
from .naming import (
    commented_header,
    lacks_row_name_heading,
    names_over_fewer_cells,
    refuse_short_header,
    spaced_names,
)
from .rows import WHITESPACE, Row, split_rows
from .worded import header_of_words, separator_of_words, usual_width

WIDEST = 5000
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # a tie goes to the earlier one
_TRIAL_CHARACTERS, _STEADY_LINES = 12_000, 60


@dataclass(frozen=True)
class Dialect:
    separator: str
    names: list[str]
    header_line: int  # from 1; 0 if there is none
    first_line: int  # of the data, from 0
    comment: re.Pattern[str]  # matches a whole comment line
    row_comment: re.Pattern[str] | None  # matches the first cell of a row that may be one
    sample: list[list[str]]  # the first rows of data, each as wide as `names`
    numeric: list[int]  # the positions of the columns of numbers
    spans: Spans
    notes: tuple[str, ...]

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*self.sample, strict=True))

    @cached_property
    def shapes(self) -> list[Counter[str]]:
        return list(map(shapes_of, self.columns))

    def holds_codes(self, position: int) -> bool:
        return any(map(CODE.fullmatch, self.shapes[position]))

    @cached_property
    def holds_text(self) -> list[bool]:
        return [2 * _count(is_word, own) > _count(is_number, own) for own in self.shapes]


def _count(test: Callable[[str], bool], shapes: Counter[str]) -> int:
    return sum(count for shape, count in shapes.items() if test(shape))


def find_dialect(lines: list[str], options: ReadOptions, sheet: bool) -> Dialect:
    separator = "\t" if sheet else options.separator
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n?', lines[0], re.IGNORECASE):
        separator, lines = separator or declared[1], ["\n", *lines[1:]]
    if options.header_line:
        lines = _from_header(lines, options.header_line)
    comment = comment_pattern(lines, sheet)
    _refuse_huge_lines(lines, comment, separator)
    kept = options.header_line or 0
    bare = _bare(lines, kept, comment, separator or ",;\t|")
    worded = separator_of_words(bare, [separator] if separator else _SEPARATORS)
    separator = separator or worded or _likeliest_separator(bare)
    bare = _bare(lines, kept, comment, separator)
    rows = split_rows(bare, separator)
    if worded:
        return _of_words(rows, worded, comment, options)
    if not any(row.has_number for row in rows):
        split = " with that separator" if options.separator and not sheet else ""
        raise InputError(
            f"no column holds numbers or categories{split}"
            if rows[2:]
            else "it has no rows of data"
        )
    width = _usual_width(rows)
    check_limit(min(width, max(row.filled for row in rows)), WIDEST, "columns")
    numeric = _numeric_positions(rows, width)
    spaced = separator == WHITESPACE
    head: Row | None
    if options.header_line:
        head, first = _chosen_header(rows, options.header_line, separator, lines, numeric)
    else:
        header = False if options.header_line == 0 else options.header
        head, first = find_header(rows, width, numeric, header, spaced)
    if head and options.transpose:  # what would annotate a column is a fact about a sample
        first = sum(row.line <= head.line for row in rows)
    body = rows[first:]
    if not body:
        raise InputError("it has no rows of data")
    delimited = not spaced and not sheet
    if head and lacks_row_name_heading(head, body, width, lines[body[0].line]):
        names = ["", *head.cells[: head.filled]]
    elif head and spaced:
        names = spaced_names(head, _unmarked(lines[head.line]), body, width)
    else:
        if delimited and first and options.header is not False and options.header_line != 0:
            refuse_short_header(head or rows[first - 1], body[0], numeric, bool(kept))
        if not head and options.header_line is None:
            head = commented_header(lines, body[0].line, separator, width, numeric)
        names = head.cells[: head.filled] if head else []
    if head and not sheet:
        ask = delimited and options.header is None and not kept
        names = names_over_fewer_cells(names, body, numeric, head.line, ask)
    if kept and not names:
        raise InputError(f"the names on line {kept} do not fit the {width} columns below them")
    width = max(len(names), *(min(row.filled, width) for row in body))
    check_limit(width, WIDEST, "columns")
    spans: Spans = ()
    if spaced:
        spans = find_spans((lines[row.line] for row in body), width)
        if head and all(len(row.cells) < width for row in body):
            spans = find_spans([lines[head.line]], width)
        while not head and first and _lacks_early_cells(rows[first - 1], lines, spans):
            first -= 1
        body = [
            Row(row.line, cells_at(lines[row.line], spans)) if len(row.cells) < len(spans) else row
            for row in rows[first:]
        ]
    first_line, row_comment = body[0].line, None
    if delimited and 0 not in numeric:
        row_comment, comment = comment, sparing_rows(comment, separator, width)
        below_header = range(rows[first - 1].line + 1 if first else 0, first_line)
        spared = (n for n in below_header if bare[n] != lines[n] and not comment.match(lines[n]))
        first_line = next(spared, first_line)
    skipped_above = any(not names or not head or row.line != head.line for row in rows[:first])
    return Dialect(
        separator,
        Row(0, names).padded(width),
        head.line + 1 if head and names else 0,
        first_line,
        comment,
        row_comment,
        [row.padded(width) for row in body],
        numeric,
        spans,
        (f"The data starts on line {first_line + 1}.",) if skipped_above else (),
    )


def separator_of(lines: list[str]) -> str:
    return _likeliest_separator(_bare(lines, 0, comment_pattern(lines, False), ",;\t|"))


def _of_words(
    rows: list[Row], separator: str, comment: re.Pattern[str], options: ReadOptions
) -> Dialect:
    header = options.header if options.header_line is None else bool(options.header_line)
    head, first = header_of_words(rows, width := usual_width(rows), header)
    if not (body := rows[first:]):
        raise InputError("it has no rows of data")
    names = head.cells[: head.filled] if head else []
    if head and lacks_row_name_heading(head, body, width, ""):
        names = ["", *names]
    width = max(len(names), *(min(row.filled, width) for row in body))
    check_limit(width, WIDEST, "columns")
    return Dialect(
        separator,
        Row(0, names).padded(width),
        head.line + 1 if head else 0,
        body[0].line,
        comment,
        None,
        [row.padded(width) for row in body],
        [],
        (),
        (f"The data starts on line {body[0].line + 1}.",) if first > bool(head) else (),
    )


def _from_header(lines: list[str], line: int) -> list[str]:
    """Empties what is above the header, so that it sways no guess."""
    if line > len(lines):
        raise InputError(f"the header cannot be on line {line}: the last line is {len(lines)}")
    return ["\n"] * (line - 1) + lines[line - 1 :]


def _chosen_header(
    rows: list[Row], line: int, separator: str, lines: list[str], numeric: list[int]
) -> tuple[Row, int]:
    if rows[0].line != line - 1:
        raise InputError(f"line {line} is empty, so it cannot be the header")
    # The mark of a comment is no part of the names, but “#” or “% fat” may be one.
    bare = split_rows([_unmarked(lines[line - 1])], separator)
    commented = MARK.match(lines[line - 1]) and bare and bare[0].cells[0]
    if commented and len(bare[0].cells) >= _usual_width(rows) - (separator != WHITESPACE):
        return Row(line - 1, bare[0].cells), first_below(rows, 0, numeric)
    return rows[0], first_below(rows, 0, numeric)


def _unmarked(line: str) -> str:
    mark = MARK.match(line)
    return line[mark.end() :] if mark else line


def _bare(lines: list[str], kept: int, comment: re.Pattern[str], separators: str) -> list[str]:
    """The lines with their comments emptied, but for the first `kept`."""
    text = without_comments("".join(lines[kept:]), comment, separators)
    return lines[:kept] + [line + "\n" for line in text.split("\n")][: len(lines) - kept]


def _refuse_huge_lines(lines: list[str], comment: re.Pattern[str], separator: str | None) -> None:
    """Counts without splitting, as the cells would take a hundred times their text's memory."""
    for line in lines:
        if len(line) > 8 * WIDEST and not comment.match(line):
            unquoted = re.sub(r'"[^"]*"', "", line)
            cells = 1 + max(map(unquoted.count, separator or ",;\t|"))
            if separator == WHITESPACE or (not separator and cells == 1):
                cells = sum(1 for _ in re.finditer(r"\S+", unquoted))
            if cells > 4 * WIDEST:  # so many commas are not all inside numbers
                check_limit(cells, WIDEST, "columns")


def _lacks_early_cells(row: Row, lines: list[str], spans: Spans) -> bool:
    """Whether a short line above the first full one is a row of the same aligned table."""
    cells = cells_at(lines[row.line], spans)
    return len(cells) == len(spans) and bool(cells[-1]) and all(map(is_number, row.cells))


def _usual_width(rows: list[Row]) -> int:
    """Later rows count for more, since titles and export details come first."""
    votes: Counter[int] = Counter()
    for weight, row in enumerate([row for row in rows if row.has_number] or rows, 5):
        votes[len(row.cells)] += weight
    return votes.most_common(1)[0][0]


def _likeliest_separator(lines: list[str]) -> str:
    trial, characters, steady, last = [], 0, 0, tuple[int, ...]()
    for line in filter(str.strip, lines):
        trial.append(line)
        characters += len(line)
        counts = tuple(map(line.count, "\t;|,"))
        # So many lines cut alike are the table itself.
        steady, last = steady + 1 if any(counts) and counts == last else 0, counts
        if steady > _STEADY_LINES or (characters > _TRIAL_CHARACTERS and len(trial) > 80):
            break
    # Those that never occur all give one column, so one of them stands for the rest.
    marks = set("".join(trial))
    marks |= {WHITESPACE} if "\t" in marks else set()
    absent = [mark for mark in _SEPARATORS if mark not in marks]
    tried = (mark for mark in _SEPARATORS if mark not in absent[1:])
    return max(tried, key=lambda separator: _merit(trial, separator))


def _merit(lines: list[str], separator: str) -> tuple[float, bool]:
    """The right separator leaves the most digits in whole numbers, under a header that fits."""
    try:
        rows = split_rows(lines, separator)
    except InputError:
        rows = []
    width = _usual_width(rows) if rows else 0
    body = [row for row in rows if len(row.cells) == width and row.has_number]
    if not body:
        return 0, False
    numbers = [cell for row in body for cell in row.cells if is_number(cell)]
    # Cutting 1,05 in two leaves a leading zero behind.
    digits = len(re.sub(r"\D+", "", "".join(numbers))) - 0.01 * sum(
        map(bool, map(CODE.match, numbers))
    )
    heading = next((row for row in reversed(rows) if row.line < body[0].line), None)
    above = heading.cells if heading else []
    if width > 1 and separator != WHITESPACE:
        digits *= 3 if len(above) == width else 1
    elif any(re.search(r"[,;\t|]", cell) for cell in above):
        digits /= 2
    elif heading and "\t" not in lines[heading.line]:
        digits += 0.001  # one heading over 1,5 means a decimal comma
    return digits, width > 1


def _numeric_positions(rows: list[Row], width: int) -> list[int]:
    body = [row.cells for row in rows if len(row.cells) == width and row.has_number][-60:]
    shapes = list(map(shapes_of, zip(*body, strict=True)))
    numbers, words = ([_count(test, own) for own in shapes] for test in (is_number, is_word))
    numeric = [at for at in range(width) if numbers[at] >= max(1, words[at], max(numbers) / 4)]
    return numeric or [numbers.index(max(numbers))]
