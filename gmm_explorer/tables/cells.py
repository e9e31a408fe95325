"""What the text of one cell means."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from ..core.errors import InputError
from ..engine.data.cells import ABOVE, BELOW

_MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "<na>", "?", ".", "-", "--"]
) | {"\N{EN DASH}", "\N{EM DASH}"}
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|N/V|[A-Z]+(?:/0)?[!?])")
_NO_FIGURE = re.compile(
    r":\s?(?:@?[A-Za-z]{1,3})?|\.\.\.?|…|\*{2,}|-{3,}"
)  # as statistical offices write it
_MONEY_SIGN = r"(?:(?:US |[A-Z]{0,3})\$|(?:CN|JP)¥|[£¥฿\u20a0-\u20c0])"
_MONEY_WORD = (
    "(?:USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|RUB|UAH|TRY|INR|BRL"
    "|THB|AED|SAR|ILS|PHP|IDR|MYR|VND|TWD|PKR|BDT|NGN|KES|EGP|ARS|CLP|COP|PEN|BGN|KSh|Ksh|TL"
    r"|MXN|ZAR|KRW|SGD|HKD|[Kk]r|zł|Kč|Ft|lei|Rs|Rp|RM|S?Fr|руб|грн|円|元)"
)
_BEFORE = rf"(?:{_MONEY_SIGN}|{_MONEY_WORD}[.\s])"  # without the space, kr1 is a name
_AFTER = rf"(?:{_MONEY_SIGN}|{_MONEY_WORD}\.?)"
_SPACE = "[ \u00a0\u202f]"
# Eurostat's letters, which come in the alphabet's order, and the marks of footnotes.
_FOOTNOTE = r"\*{1,3}|[†‡ᵃᵇᶜᵈᵉᵖʳ]|\([a-z]\)|\[(?:[a-z]|\d\d?)\]"
_FLAG = rf"(?:{_SPACE}(?=[b-z])b?c?d?e?f?i?n?p?r?s?u?z?(?<=[b-z])| ?(?:{_FOOTNOTE}))"
_FLAGGED = re.compile(rf"(?<=\d){_FLAG}$", re.MULTILINE)
_SUFFIXED = re.compile(r"^[-\d.,]++(?<=\d) [a-z]++$", re.MULTILINE)
_DECORATION = re.compile(rf"(?:^|(?<=^[+-])){_BEFORE}\s*|(?<!\s)\s*+(?:{_AFTER}|%)$")
# As accountants and their software write them: (5), $(5) or 5- below zero, and $ - for zero.
_DEBIT = re.compile(rf"({_BEFORE}?)\s*\((.*)\)|(.*\d)-")
_DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}")
_NO_CENTS = re.compile(r"(?<=\d[.,])[-\u2013]{1,2}$")  # as in 12,-
_SOFT_GROUPING = re.compile(r"(?<=\d)[ '\u00a0\u202f\u2009\u2019](?=\d{3}(?!\d))")
# The typeset minus and spaces, and the full-width forms that East Asian keyboards type.
_TO_ASCII = {0x2212: "-", 0xA0: " ", 0x202F: " "} | {
    0xFEE0 + ord(character): character for character in "+,-.0123456789"
}
_SURE_DECIMAL = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})", re.ASCII)  # most cells; 1.234 is in doubt
_PLAIN_NUMBER = re.compile(r"-?\d+\.?\d*", re.ASCII)
_LEADING_ZERO = re.compile(r"0(?<!\d0)")
_TO_SHAPE = str.maketrans("023456789\1", "1111111110")
_UNADORNED = re.compile(r"-?[\d.,]*\d", re.ASCII)
_PLAIN_WORD = re.compile(r"[A-Za-z][\w-]*|", re.ASCII)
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
    rf"(?:[-+(\u2212\uff0b\uff0d\u2013\u2014]|[^\S\n]|{_BEFORE}(?<!\n))*+"
    r"(?:[\d.,\uff0c\uff0e' \u00a0\u202f\u2009\u2019]++(?:[eEdD][-+\u2212]?\d+)?+|(?<=[^\n]))"
    rf"(?:[-\u2212\uff0d\u2013%)]|[^\S\n]|{_AFTER})*+(?:(?<={_SPACE})[b-z]{{1,4}}|{_FLAG})?)(?=\n)"
)
_MONTH = (
    "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_TIMESTAMP = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[-/](?:0\d|1[012])$|\d{8}[T_ ]\d{4,6}"
    r"|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\1\d\d$"
    r"|\d\d?:\d\d:\d\d|[012]?\d:[0-5]\d(?: ?[AaPp][Mm])?$"
    rf"|(?:[A-Z][a-z]+,? )?(?:\d\d?[-. /]*{_MONTH}\b|{_MONTH}\.?[-/ ]\d+))(?!\d)"
)
# A number that is really a code: reading it as a float would lose zeros or digits.
CODE = re.compile(r"0\d+|[+-]?\d{16,}")


def is_missing(text: str) -> bool:
    text = text.strip()
    if text.casefold() in _MISSING:
        return True
    return text[0] in "#:.…*-" and bool(
        SPREADSHEET_ERROR.fullmatch(text) or _NO_FIGURE.fullmatch(text)
    )


def is_declared_code(text: str) -> bool:
    """Of a cell without a number: whether it is a missing code of SPSS or Stata, as 99 or .a."""
    return bool(re.fullmatch(r"-?\d+(\.\d+)?|\.[a-z]", text))


def is_no_figure(text: str) -> bool:
    """Whether it is the mark that an office or an instrument puts for a value that it lacks."""
    return bool(_NO_FIGURE.fullmatch(text))


def is_timestamp(text: str) -> bool:
    return bool(re.match(_TIMESTAMP, text))


def is_decorated(text: str) -> bool:
    """Whether a number has a currency, a per cent sign or a flag."""
    return bool(_DECORATION.search(text) or _FLAGGED.search(text))


def is_flagged(text: str) -> bool:
    return bool(_FLAGGED.search(text) and bound_readings(text))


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
    if _PLAIN_WORD.fullmatch(text):
        return {}
    if not _UNADORNED.fullmatch(text):
        if not _NUMBER_LIKE.match(f"\n{text.strip()}\n"):
            return {}
        text = _unadorned(text)
    return {
        mark: float(text.replace(other, "").replace(mark, ".").lower().replace("d", "e"))
        for mark, other in (".,", ",.")
        if _NUMBER[mark].fullmatch(text)
    }


def is_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text) or readings(text))


def shapes_of(cells: Iterable[str]) -> Counter[str]:
    """How often each form occurs, with 1 for any digit but a leading zero. Few forms cover all."""
    marked = _LEADING_ZERO.sub("\1", "\0".join(cells))
    return Counter(marked.translate(_TO_SHAPE).split("\0"))


def _unadorned(text: str) -> str:
    text = _FLAGGED.sub("", text.translate(_TO_ASCII).strip())
    if text.endswith((")", "-")) and (debit := _DEBIT.fullmatch(text)):
        text = "-" + "".join(debit.groups(""))
    bare = _DECORATION.sub("", text)
    if bare in _DASHES and bare != text and "%" not in text:
        bare = "0"
    return _SOFT_GROUPING.sub("", _NO_CENTS.sub("00", bare))


def maybe_numbers(texts: list[str]) -> list[int]:
    """Where `bound_readings` is worth trying. One search spares it a million names or dates."""
    lines = "\n".join(["", *texts, ""])
    found = set(_NUMBER_LIKE.findall(lines))
    if found and (suffixed := set(_SUFFIXED.findall(lines))):
        flagged = set(filter(_FLAGGED.search, suffixed))
        if 4 * len(flagged) <= 3 * len(suffixed):  # beside “2 min”, “30 s” has a unit, not a flag
            found -= flagged
    return [index for index, text in enumerate(texts) if text in found] if found else []


def is_word(text: str) -> bool:
    return not is_number(text) and not is_missing(text)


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
