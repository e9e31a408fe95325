"""The one error that users are meant to see, and the stated limits."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

MAX_ROWS = 20_000_000
MAX_COLUMNS = 256
MAX_CLUSTERS = 256
MAX_MAGNITUDE = 1e100  # sums of squares must stay finite in float64
_LONGEST_MESSAGE = 1600

T = TypeVar("T")


class InputError(ValueError):
    """Bad data or a bad setting. The message names the cause and is shown as it is."""

    def __init__(self, message: str) -> None:
        if len(message) > _LONGEST_MESSAGE:  # it quotes a huge cell or name
            message = f"{message[: _LONGEST_MESSAGE // 2]} … {message[-_LONGEST_MESSAGE // 4 :]}"
        super().__init__(message)


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {what}; the limit is {limit:,}.")


def look_up(choices: Mapping[str, T], key: str, what: str) -> T:
    if key not in choices:
        raise InputError(f"Unknown {what} “{key}”. Choose from: {', '.join(choices)}.")
    return choices[key]


def listing(names: Iterable[object], most: int = 12) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
