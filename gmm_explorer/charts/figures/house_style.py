"""Matplotlib's settings for our figures: its own defaults, and fonts for the user's names."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, rc_context, rcParamsDefault
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font

_USUAL = "DejaVu Sans"  # comes with Matplotlib

# Many fallback fonts have no bold, of which Matplotlib would complain on standard error.
logging.getLogger(font_manager.__name__).addFilter(
    lambda record: "Failed to find font weight" not in str(record.msg)
)


@contextmanager
def house_style(names: Iterable[str], fonts_by_name: bool = False) -> Iterator[None]:
    """Build and save a figure inside, so that the user's matplotlibrc changes nothing.

    A file that has its `fonts_by_name` also names a kind of font that every reader has.
    """
    defaults: Any = {key: value for key, value in rcParamsDefault.items() if key != "backend"}
    with rc_context(defaults), warnings.catch_warnings():
        # With no font for a letter, its box in the picture says it all.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        fallbacks = _fonts_for(frozenset(filter(str.isprintable, "".join(names))))
        truetype = all(_is_truetype(font.fname) for font in fallbacks)
        own: Any = {
            "font.family": [
                _USUAL,
                *(font.name for font in fallbacks),
                *["sans-serif"] * fonts_by_name,
            ],
            "text.hinting": "no_hinting",
            # Text stays editable. A PDF can embed only TrueType outlines that way.
            "svg.fonttype": "none",
            "pdf.fonttype": 42 if truetype else 3,
        }
        with rc_context(own):
            yield


@cache
def _fonts_for(letters: frozenset[str]) -> list[FontEntry]:
    """Few of the system's fonts that together have the letters that the usual one lacks."""
    lacking = letters - _drawn_by(fontManager.findfont(FontProperties(family=[_USUAL])), letters)
    if not lacking:
        return []
    offers = [(font, _drawn_by(font.fname, lacking)) for font in _system_fonts()]
    chosen = []
    while offers := [(font, drawn & lacking) for font, drawn in offers if drawn & lacking]:
        font, drawn = max(offers, key=lambda offer: len(offer[1]))
        chosen.append(font)
        lacking -= drawn
    return chosen


def _system_fonts() -> list[FontEntry]:
    """The plainest face of each family, those without serifs first."""
    # Matplotlib's list dates from its first use, and misses any font installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError):
            fontManager.addfont(path)
    families: dict[str, FontEntry] = {}
    for font in sorted(fontManager.ttflist, key=_oddness):
        if "lastresort" not in font.name.lower().replace(" ", ""):  # it has a box for every letter
            families.setdefault(font.name, font)
    return list(families.values())


def _oddness(font: FontEntry) -> tuple[bool, bool, bool, str]:
    regular = font.weight in (400, "normal", "regular")
    sans = any(word in font.name for word in ("Sans", "Gothic", "Hei", "UI"))
    return font.style != "normal", not regular, not sans, font.name


def _drawn_by(path: str, letters: frozenset[str]) -> frozenset[str]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # removed since it was listed, or damaged
        return frozenset()
    return frozenset(letter for letter in letters if font.get_char_index(ord(letter)))


def _is_truetype(path: str) -> bool:
    return path.lower().endswith(".ttf")
