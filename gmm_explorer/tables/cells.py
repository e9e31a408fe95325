"""What the text of one cell means."""

import math
import re

from ..core.errors import InputError
from ..engine.data.cells import ABOVE, BELOW

_MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "<na>", "?", ".", "-", "--"]
) | {"\N{EN DASH}", "\N{EM DASH}"}
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|N/V|[A-Z]+(?:/0)?[!?])")
_DECORATION = re.compile(r"(?:^|(?<=^[+-]))[$€£¥]\s*|(?<!\s)\s*+[$€£¥%]$")
# A negative number as accountants and their software write it: (5), $(5) or 5-.
_DEBIT = re.compile(r"([$€£¥]?)\s*\((.*)\)|(.*\d)-")
_SOFT_GROUPING = re.compile(r"(?<=\d)[ '\u00a0\u202f\u2009\u2019](?=\d{3}(?!\d))")
# The typeset minus, and the full-width forms that East Asian keyboards type.
_TO_ASCII = {0x2212: "-"} | {0xFEE0 + ord(character): character for character in "+,-.0123456789"}
_SURE_DECIMAL = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})", re.ASCII)  # most cells; 1.234 is in doubt
_EXPONENT = r"(?:[eEdD][+-]?\d+)?"
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\{other}\d{{3}})+)(?:\{mark}\d*)?|\{mark}\d+){_EXPONENT}",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_LIMIT = re.compile(r"\s*(?:([<≤⩽\uff1c])|[>≥⩾\uff1e])=?")
_NUMBER_LIKE = re.compile(
    r"\n((?:[^\S\n]*+[<≤⩽\uff1c>≥⩾\uff1e]=?)?+"
    r"(?:[-+($€£¥\u2212\uff0b\uff0d]|[^\S\n])*+[\d.,\uff0c\uff0e' \u00a0\u202f\u2009\u2019]++"
    r"(?:[eEdD][-+\u2212]?\d+)?+(?:[-\u2212\uff0d$€£¥%)]|[^\S\n])*+)(?=\n)"
)
# A number that is really a code: reading it as a float would lose zeros or digits.
CODE = re.compile(r"0\d+|[+-]?\d{16,}")


def is_missing(text: str) -> bool:
    text = text.strip()
    return text.casefold() in _MISSING or bool(SPREADSHEET_ERROR.fullmatch(text))


def names_nothing(text: str) -> bool:
    """“None” and “nil” are missing among numbers, but good names for a class or a level."""
    return is_missing(text) and text.strip().casefold() not in ("none", "nil")


def limit_side(text: str) -> int:
    """`BELOW` for a cell such as <0.5, `ABOVE` for >100, and otherwise 0."""
    sign = _LIMIT.match(text)
    return 0 if not sign else BELOW if sign[1] else ABOVE


def bound_readings(text: str) -> dict[str, float]:
    """The `readings` of a number, or of a limit's bound."""
    sign = _LIMIT.match(text)
    return readings(text[sign.end() :] if sign else text)


def readings(text: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    if _SURE_DECIMAL.fullmatch(text):
        return {".": float(text)}
    text = text.translate(_TO_ASCII).strip()
    if text.endswith((")", "-")) and (debit := _DEBIT.fullmatch(text)):
        text = "-" + "".join(debit.groups(""))
    text = _DECORATION.sub("", text)
    text = _SOFT_GROUPING.sub("", text)
    return {
        mark: float(text.replace(other, "").replace(mark, ".").lower().replace("d", "e"))
        for mark, other in (".,", ",.")
        if _NUMBER[mark].fullmatch(text)
    }


def maybe_numbers(texts: list[str]) -> list[int]:
    """Where `bound_readings` is worth trying. One search spares it a million names or dates."""
    found = set(_NUMBER_LIKE.findall("\n".join(["", *texts, ""])))
    return [index for index, text in enumerate(texts) if text in found] if found else []


def is_word(text: str) -> bool:
    return not is_missing(text) and not readings(text)


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return "" if math.isnan(value) else repr(value).removesuffix(".0")


def typed_number(text: str) -> float:
    values = set(readings(text).values())
    if "," not in text and "." in (found := readings(text)):
        return found["."]
    if len(values) > 1:
        raise InputError(
            f"“{text}” is ambiguous: type {number_text(max(values, key=abs))} or use a point."
        )
    if not values:
        raise InputError(f"“{text}” is not a number.")
    return values.pop()
