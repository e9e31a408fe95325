"""The one error that users are meant to see."""

from collections.abc import Mapping
from typing import TypeVar

_LONGEST_MESSAGE = 1600

T = TypeVar("T")


class InputError(ValueError):
    """Bad data or a bad setting. The message names the cause and is shown as it is."""

    def __init__(self, message: str) -> None:
        if len(message) > _LONGEST_MESSAGE:  # it quotes a huge cell or name
            message = f"{message[: _LONGEST_MESSAGE // 2]} … {message[-_LONGEST_MESSAGE // 4 :]}"
        super().__init__(message)


def look_up(choices: Mapping[str, T], key: str, what: str) -> T:
    if key not in choices:
        raise InputError(f"Unknown {what} “{key}”. Choose from: {', '.join(choices)}.")
    return choices[key]
