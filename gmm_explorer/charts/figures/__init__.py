"""Figures for print and slides, drawn by Matplotlib from the same marks as the window.

This module holds only what menus need, because Matplotlib is slow to import.
"""

import re

from ...core.errors import InputError

# For each format: its name, its usual dots per inch, and the most that it allows.
FIGURE_FORMATS = {
    ".png": ("PNG", 200, 600),
    ".svg": ("SVG", 200, 600),
    ".pdf": ("PDF", 200, 600),
    ".gif": ("Animated GIF", 96, 200),
}
FIGURE_SUFFIXES = tuple(FIGURE_FORMATS)
LEAST_DPI = 50
PANELS = {
    "all": "All three plots",
    "scatter": "Scatter",
    "curve": "Likelihood curve",
    "attribution": "Attribution chart",
    "pairs": "Pairs of columns",
    "probabilities": "Probabilities of the categories",
    "profile_plot": "Profile plot",
    "picture": "Pictures",
}
Inches = tuple[float, float]
LEAST_INCHES, MOST_INCHES, CM_PER_INCH = 2.0, 20.0, 2.54
_USUAL_INCHES = {
    "all": (12.0, 6.0),
    "curve": (7.5, 4.0),
    "attribution": (7.5, 3.5),
    "profile_plot": (7.5, 4.2),
    "picture": (10.0, 4.2),
}
_SIZE = re.compile(r"(\d*\.?\d+)\s*[x×]\s*(\d*\.?\d+)\s*(mm|cm|in)")


def usual_size(panel: str) -> Inches:
    return _USUAL_INCHES.get(panel, (7.5, 6.0))


def figure_size(text: str) -> Inches:
    if not (found := _SIZE.fullmatch(text.strip().lower())):
        raise InputError(f"A figure's size is like 8.5x6cm, 85x60mm or 7x5in, not “{text}”.")
    per_inch = {"mm": 10 * CM_PER_INCH, "cm": CM_PER_INCH, "in": 1.0}[found[3]]
    width, height = float(found[1]) / per_inch, float(found[2]) / per_inch
    if not LEAST_INCHES <= min(width, height) <= max(width, height) <= MOST_INCHES:
        raise InputError("A figure's sides must be from 2 to 20 inches (5.1 to 50.8 cm).")
    return width, height


def resolution(suffix: str, dpi: int | None) -> int:
    _, usual, most = FIGURE_FORMATS[suffix]
    if dpi is not None and not LEAST_DPI <= dpi <= most:
        raise InputError(f"The resolution of a {suffix} must be from {LEAST_DPI} to {most} dpi.")
    return dpi or usual
