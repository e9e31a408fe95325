"""The stated limits."""

from numbers import Integral

from .errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 256
MAX_CLUSTERS = 256
MAX_MAGNITUDE = 1e100  # sums of squares must stay finite in float64


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {what}; the limit is {limit:,}.")


def check_whole(value: object, least: int, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number from {least} up, not {value!r}.")
