"""Figures for print and slides, drawn by Matplotlib from the same geometry as the window."""

FIGURE_SUFFIXES = (".png", ".svg", ".pdf", ".gif")
PANELS = {
    "all": "All three plots",
    "scatter": "Scatter",
    "curve": "Likelihood curve",
    "attribution": "Attribution chart",
}
