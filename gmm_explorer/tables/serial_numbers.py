"""Numbers that name or time their rows: identifiers, counters and clocks."""

import re

import numpy as np

from . import vocabulary
from .samples import LONGEST_SCALE, SAMPLE, Sample
from .table import Column, Table

_LEAST_UNITS = 4  # fewer are a category anyway


def is_clock(column: Column, sample: Sample) -> bool:
    """Unlike durations, even sorted ones, it runs on at a steady rate or counts from 1970."""
    if re.fullmatch(vocabulary.CALENDAR, sample.name):  # it starts again with each day or country
        return bool(np.mean(np.diff(column.numbers[:SAMPLE]) >= 0) > 0.9)
    if not re.fullmatch(vocabulary.CLOCK, sample.name):
        return False
    values = sample.values
    if values.min() >= 1e8 and values.max() < 3 * values.min():
        return True
    steady = np.linspace(values[0], values[-1], len(values))
    rises = (np.diff(values) >= 0).all()
    return bool(rises and np.abs(values - steady).max() < 0.1 * np.ptp(values))


def are_dates(sample: Sample) -> bool:
    """Written as 20240131."""
    days = sample.distinct
    if len(days) < 3 or not sample.whole or days[0] < 19e6 or days[-1] > 21e6:
        return False
    month, day = np.divmod(days % 10_000, 100)
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def calendar_parts(table: Table) -> list[int]:
    """What follows a month or a year in a date that is spread over columns.

    A `year` or `month` with few values is left to be a category.
    """
    names = list(map(vocabulary.words, table.names))

    def named(pattern: str, most: int) -> list[int]:
        found = (at for at, name in enumerate(names) if re.fullmatch(pattern, name))
        own = ((at, table.columns[at].numbers[:SAMPLE]) for at in found)
        return [at for at, head in own if not ((head > most) | (head < 0) | (head % 1 > 0)).any()]

    years, months = named("year|yr|yy|yyyy", 2200), named("month|mon|mn|mo|mm", 12)
    if not months or not (years or "month" in names):
        return []
    days = named("day|day of month|dd|dy", 31)
    times = named("hour|hr|hh|minute|mm|mn", 60) if days else []
    return [at for at in (*years, *months, *days, *times) if names[at] not in ("year", "month")]


def numbers_objects(column: Column, sample: Sample) -> bool:
    """It rises from row to row, though it may skip, or start again with each image."""
    named = re.fullmatch(f"labels?|{vocabulary.MAYBE_IDENTIFIER}", sample.name)
    if not named or len(sample.distinct) <= LONGEST_SCALE:
        return False
    head = column.numbers[:SAMPLE]
    steps = np.diff(head[np.isfinite(head)])
    return bool(steps.size and steps.all() and np.mean(steps > 0) > 0.9)


def is_counter(column: Column, sample: Sample) -> bool:
    """Doses and days run from 1 to N too, so any other name keeps a column in."""
    if sample.nameless:
        head = column.numbers[:SAMPLE]
        steps = np.diff(head[np.isfinite(head)])
        # From another start, it may be years or wavelengths.
        start = head[0] in (0, 1) or head[0] >= 10_000
        return bool(start and len(steps) > 3 and np.mean(steps == 1) > 0.95 and steps.min() >= 0)
    count = len(sample.values)
    if not re.fullmatch(vocabulary.MAYBE_IDENTIFIER, sample.name) or len(sample.distinct) < count:
        return False
    # Measured so closely together, some values would coincide.
    return bool(np.ptp(sample.distinct) < min(10, count / 4) * column.number_count)


def numbers_units(column: Column, sample: Sample) -> bool:
    """Whether it numbers the animals, lots or schools that the rows come in, or the rows of each.

    A table may also be sorted by a rating or a count, but those thin out towards an end.
    """
    codes, amount = sample.distinct, f"{vocabulary.QUANTITY}|{vocabulary.COORDINATE}"
    named = bool(re.fullmatch(vocabulary.UNIT, sample.name))
    if not named and (sample.nameless or re.fullmatch(amount, sample.name)):
        return False
    if not sample.whole or len(codes) < _LEAST_UNITS or sample.cells.ordered:
        return False
    runs = 1 + np.count_nonzero(np.diff(sample.values))
    in_blocks = runs == len(codes) <= len(sample.values) / 2
    if codes[0] not in (0, 1) or np.ptp(codes) >= len(codes) * (2 if named else 1.25):
        many = in_blocks and len(codes) > LONGEST_SCALE  # as 10002, 10005, …
        return bool(many and (named or _are_tags(sample)))
    head = column.numbers[:SAMPLE]
    steps = np.diff(head[np.isfinite(head)])
    steps = steps[steps != 0]
    sizes = np.bincount(np.searchsorted(codes, sample.values))
    if named:
        rounds = steps.size and np.mean(steps == 1) > 0.7
        return bool(in_blocks or rounds or sizes.min() == sizes.max())
    if not in_blocks:
        return False
    if len(codes) <= LONGEST_SCALE:
        return bool(codes[0] == 1 and sizes.min() == sizes.max())
    first, middle, last = (part.mean() for part in np.array_split(sizes, [3, len(sizes) - 3]))
    return bool(min(first, last) > middle / 2)


def _are_tags(sample: Sample) -> bool:
    """Of one width and with about as many rows each, but not the round steps of an experiment."""
    codes, sizes = np.unique(sample.values, return_counts=True)
    wide = codes[0] >= 100 and len(str(int(codes[0]))) == len(str(int(codes[-1])))
    even = np.median(sizes) / 2 <= sizes.min() and sizes.max() <= 2 * np.median(sizes)
    return bool(wide and even and np.ptp(np.diff(codes)) and np.mean(codes % 5 == 0) < 0.5)


def has_long_codes(sample: Sample, first: bool) -> bool:
    """Numbers of five or more digits that are written or spread as no measurement is."""
    if re.fullmatch(vocabulary.QUANTITY, sample.name) or sample.distinct[0] < 0:
        return False
    cells, count = sample.cells, len(sample.values)
    if cells.codes is not None and not sample.nameless:
        texts = cells.texts[cells.codes[(cells.codes >= 0) & np.isfinite(cells.numbers)]]
        widths = {len(text) for text in texts if text.startswith("0") and text.isdecimal()}
        if len(widths) == 1 and max(4, np.log10(sample.distinct[-1])) < widths.pop():
            return True
    if np.median(sample.values) >= 10_000 and _has_lettered_codes(cells):
        return True
    low, high = sample.distinct[[0, -1]]
    if count < 10 or low < 10_000 or not _all_differ(sample) or high >= 10 * low:
        return False
    if re.fullmatch(vocabulary.MAYBE_IDENTIFIER, sample.name):
        return True
    if sample.nameless:
        return False  # only its neighbours can tell it from a coordinate
    even = np.linspace(low, high, len(sample.distinct))
    uniform = np.abs(sample.distinct - even).max() < 1.4 * (high - low) / np.sqrt(count)
    return bool(high - low < 2 * count or (uniform and low >= (1e5 if first else 1e9)))


def _has_lettered_codes(cells: Column) -> bool:
    """Such as “PC 17599” among plain numbers. Typos are fewer, and remarks repeat."""
    if cells.codes is None:
        return False
    worded = cells.codes[(cells.codes >= 0) & np.isnan(cells.numbers)]
    kinds = sum(bool(re.match(r"[A-Z].*\d{3}$", text)) for text in set(cells.texts[worded]))
    return kinds > max(LONGEST_SCALE, len(cells.numbers) / 20)


def _all_differ(sample: Sample) -> bool:
    """Or nearly, since a customer may come twice. Prices and counts are often round."""
    differ = len(sample.distinct) >= 0.9 * len(sample.values)
    return bool(differ and np.mean(sample.distinct % 10 == 0) < 0.5)


def nameless_identifier(samples: dict[int, Sample]) -> list[int]:
    """The one column of long whole numbers, if it comes first or has a fixed width."""
    if len(samples) < 2 or not any(sample.nameless for sample in samples.values()):
        return []
    sizes = {at: float(np.median(np.abs(sample.distinct))) for at, sample in samples.items()}
    *_, second, at = sorted(sizes, key=sizes.__getitem__)
    sample = samples[at]
    low, high = sample.distinct[[0, -1]]
    if not (sample.nameless and sample.whole and low >= 0 and len(sample.values) >= 10):
        return []
    long = sizes[at] >= 1e5 if at == 0 else low >= 1e6 and high < 10 * low
    # Measured so closely together, some values would coincide.
    count = len(sample.values)
    packed = at == 0 and low >= 10_000 and len(sample.distinct) == count and high - low < 3 * count
    stands_out = long and sizes[at] > 20 * sizes[second]
    return [at] if _all_differ(sample) and (packed or stands_out) else []
