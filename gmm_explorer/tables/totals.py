"""Finding rows of totals and other summaries. A name never suffices: the numbers must agree."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.progress import checkpoint
from .table import Column, Table
from .vocabulary import words

_TOTAL = ("total", "totaal", "gesamt", "summe", "итого", "合计", "合計", "小计", "小計")
_SUM = rf".*({'|'.join(_TOTAL)}).*|sums?|somme|suma|somma|soma|summa|razem|всего|all|overall|总计"
_MEAN = r"(.* )?(means?|averages?|avg)|mittelwert|durchschnitt|moyenne|media|promedio|среднее|平均"
_DEVIATION = r"st(d|andard)? ?(dev(iation)?)?|s ?d|stabw|standardabweichung|ecart type"


def _deviations(values: Floats) -> list[float]:
    return [values.std(), values.std(ddof=1)] if len(values) > 1 else []


# By a row's name: what each of its cells may hold, given the column.
_SUMMARIES: dict[str, Callable[[Floats], Iterable[float]]] = {
    _SUM: lambda values: [values.sum(), values.mean()],
    _MEAN: lambda values: [values.mean()],
    _DEVIATION: _deviations,
    r"median[ae]?|50": lambda values: [np.median(values)],
    r"min(imum)?": lambda values: [values.min()],
    r"max(imum)?": lambda values: [values.max()],
    r"range": lambda values: [np.ptp(values)],
    r"count|n|anzahl": lambda values: [len(values)],
    r"var(iance|ianz)?": lambda values: np.square(_deviations(values)),
    r"sem?|st(d|andard)? ?err(or)?": lambda values: _deviations(values) / np.sqrt(len(values)),
    r"cv|rsd": lambda values: np.outer([1, 100], _deviations(values) / values.mean()).ravel(),
    r"q[13]|[27]5|.*quartile": lambda values: np.percentile(values, [25, 75]),
}
_EDGE_ROWS = 12
_LEAST_SUMMED = 4  # among fewer rows, one is too easily the sum of the others by chance
_PROBED = 200
_MOST_MISSES = 20
_MOST_NAMESAKES = 2  # rows with a summary's name; more make it a level, such as “Average”
_RARE = 0.05  # the share of the ordinary rows that may pass for a summary too


@np.errstate(all="ignore")
def find_totals(table: Table, numeric: list[Column]) -> list[int]:
    """Subtotals, and the rows at either end that summarise the rest."""
    count = table.row_count
    if count < 3 or not numeric:
        return []
    worded = [column for column in table.columns if column.codes is not None]
    subtotals = _subtotals(worded, numeric)
    head = range(min(_EDGE_ROWS, count // 2))
    tail = range(max(2, count - _EDGE_ROWS), count)
    body = np.ones(count, bool)
    body[subtotals] = False
    names = {row: _summary_named(worded, row, body) for row in {*head, *tail}}
    # A row that may be a summary must not spoil the sums for one at the other end.
    opening = next((row for row in head if not names[row]), len(head))
    footer: list[int] = []
    for start in {0, opening}:
        rest = body.copy()
        rest[:start] = False
        footer = footer or _block(numeric, rest, tail, names)
    body[min(footer, default=count) :] = False
    header = _block(numeric, body, range(max(1, opening))[::-1], names)
    return sorted({*subtotals, *footer, *header})


def _block(
    numeric: list[Column], body: Mask, edge: Sequence[int], names: dict[int, str | None]
) -> list[int]:
    """The summaries in `edge`, which runs outwards. Each is of the rows before the first."""
    probed = np.arange(0, len(body), 1 + len(body) // _PROBED)
    probed = np.setdiff1d(probed[body[probed]], edge)
    largest = np.array([np.fmax.reduce(abs(c.numbers[probed]), initial=0) for c in numeric])
    largest *= 2 if len(body) > _PROBED else 1  # the rows not probed may be a little larger
    cells = np.array([column.numbers[list(edge)] for column in numeric]).T
    for at, row in enumerate(edge):
        # Only a cell that stands out can be a sum, which spares most rows a pass over the table.
        large = [numeric[index] for index in np.flatnonzero(abs(cells[at]) > largest)]
        if names[row] or large:
            rest = body.copy()
            rest[list(edge[at:])] = False
            if _is_summary(numeric, large, rest, row, names[row]):
                # Beside one summary, the numbers alone tell the others.
                more = [
                    other
                    for other in edge[at + 1 :]
                    if _is_summary(numeric, numeric, rest, other, names[other])
                    or any(_agrees(numeric, rest, other, kind) for kind in _SUMMARIES)
                ]
                if (more or _closes(cells[at:], names[row])) and any(
                    _is_summary(numeric, numeric, rest, each, names[each], rarely=True)
                    for each in (row, *more)
                ):
                    return [row, *more]
    return []


def _closes(cells: Floats, name: str | None) -> bool:
    """Whether the first of these rows is a summary, though none of the others is."""
    if name in (None, _SUM):
        return True
    # Someone called Max may well give the highest rating.
    own = cells[0][np.isfinite(cells[0])]
    return bool(((own % 1 != 0) | (abs(own) > 10)).any())


def _summary_named(worded: list[Column], row: int, body: Mask) -> str | None:
    for column in worded:
        if (text := column.text(row)) and len(text) < 60:
            name = words(text)
            if name.isdecimal() and not (text.endswith("%") and column is worded[0]):
                continue
            if kind := next((kind for kind in _SUMMARIES if re.fullmatch(kind, name)), None):
                assert column.codes is not None
                if np.count_nonzero(body & (column.codes == column.codes[row])) <= _MOST_NAMESAKES:
                    return kind
    return None


def _is_summary(
    numeric: list[Column],
    large: list[Column],
    rest: Mask | slice,
    row: int,
    name: str | None,
    rarely: bool = False,
) -> bool:
    if name not in (None, _SUM):
        return _agrees(numeric, rest, row, name, rarely=rarely)
    sums = sum(_holds_sum(column, rest, row, bool(name)) for column in large)
    # Rates and weighted means may stand beside the sums, where these leave no doubt.
    if sums >= (1 if name else 3):
        return True
    return bool(name or sums) and _agrees(numeric, rest, row, _SUM, not name, rarely)


def _holds_sum(column: Column, rest: Mask | slice, row: int, named: bool) -> bool:
    value, values = float(column.numbers[row]), _finite(column, rest)
    if np.count_nonzero(values) < (2 if named else _LEAST_SUMMED):
        return False
    # The rows may have been rounded after they were added up.
    slack = (1e-2 if named else 0 if value.is_integer() else 1e-3) * abs(value)
    # Standing out from every row rules out a match by chance, as in centred data.
    return _near(value, [values.sum()], slack) and abs(value) - slack > abs(values).max()


def _agrees(
    numeric: list[Column],
    rest: Mask | slice,
    row: int,
    kind: str,
    everywhere: bool = False,
    rarely: bool = False,
) -> bool:
    """Whether most of the row's numbers are this summary of their columns.

    With `rarely`, hardly an ordinary row may agree as well: many a rating is its column's maximum.
    """
    filled = [column for column in numeric if np.isfinite(column.numbers[row])]
    hits = misses = 0
    others = []
    for column in filled:
        value, values = float(column.numbers[row]), _finite(column, rest)
        exact, slack = (
            (list(_SUMMARIES[kind](values)), 1e-3 * values.std()) if len(values) else ([], 0)
        )
        if rarely:
            own = column.numbers[rest]
            gaps = np.subtract.outer(own[:: 1 + len(own) // _PROBED], exact)
            others.append((abs(gaps) <= _tolerance(value, slack)).any(axis=1))
        if _near(value, exact, slack):
            hits += 1
        elif not np.array_equal(values[-3:] - value, [-3, -2, -1]):  # a counter runs on
            misses += 1
            if everywhere or 2 * misses >= len(filled):
                return False
    if others:
        as_well = np.sum(others, axis=0) >= hits
        return bool(hits > misses and as_well.sum() <= max(1, _RARE * len(as_well)))
    return hits > misses


def _finite(column: Column, rows: Mask | slice) -> Floats:
    checkpoint()
    values = column.numbers[rows]
    return values[np.isfinite(values)]


def _near(value: float, exact: Iterable[float], slack: float) -> bool:
    """Whether one of them rounds to the value, at as many decimals as that has."""
    tolerance = _tolerance(value, slack)
    return bool(np.isfinite(tolerance)) and any(abs(value - one) <= tolerance for one in exact)


def _tolerance(value: float, slack: float) -> float:
    decimals = len(np.format_float_positional(value).partition(".")[2])
    return 0.5 * 10.0**-decimals + slack + 1e-9 * abs(value)


def _subtotals(worded: list[Column], numeric: list[Column]) -> list[int]:
    """Rows named as totals that add up those since the one before."""
    rows: set[int] = set()
    for column in worded:
        if column.codes is not None and len(column.texts) < 100_000:
            everything = "\n".join(column.texts).lower()
            for word in (word for word in _TOTAL if word in everything):
                named = [code for code, text in enumerate(column.texts) if word in text.lower()]
                rows.update(np.flatnonzero(np.isin(column.codes, named))[:10_000].tolist())
    found: list[int] = []
    start = 0
    for tried, row in enumerate(sorted(rows)):
        # Equal to the one row above is no sign, until other groups have added up.
        if (found or row - start > 1) and _is_summary(
            numeric, numeric, slice(start, row), row, _SUM
        ):
            found.append(row)
        elif tried > 2 * len(found) + _MOST_MISSES:
            return []
        start = row + 1
    # Where few add up, “total” is the name of a class and they do so by chance.
    return found if 2 * len(found) >= len(rows) else []
