"""Figures for print and slides, drawn by Matplotlib from the same marks as the window.

This module holds only what menus need, because Matplotlib is slow to import.
"""

from ...engine.errors import InputError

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
}


def resolution(suffix: str, dpi: int | None) -> int:
    _, usual, most = FIGURE_FORMATS[suffix]
    if dpi is not None and not LEAST_DPI <= dpi <= most:
        raise InputError(f"The resolution of a {suffix} must be from {LEAST_DPI} to {most} dpi.")
    return dpi or usual
