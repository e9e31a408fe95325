"""The window's pages, their tabs, and the plots on them."""

from typing import NamedTuple

PAGES = {"fit": "Fit", "clusters": "Clusters", "compare": "Compare", "data": "Data"}


class Tab(NamedTuple):
    """`share` is the left side's part of the width."""

    page: str
    title: str
    share: float


TABS = {
    "fit": Tab("fit", "Fit", 0.62),
    "profiles": Tab("clusters", "Profiles", 0.42),
    "heat_map": Tab("clusters", "Profile plot", 0.6),
    "other": Tab("clusters", "Other columns", 0.42),
    "classes": Tab("clusters", "Known classes", 0.4),
    "trust": Tab("clusters", "How sure?", 0.3),
    "runs": Tab("compare", "Runs", 0.42),
    "choose_k": Tab("compare", "Models and K", 0.38),
    "side": Tab("compare", "Side by side", 0.5),
    "rows": Tab("data", "Rows", 0.4),
    "data": Tab("data", "Columns and reading", 0.62),
}

# Each with its title and a tab that shows it.
PLOTS = {
    "scatter": ("Scatter", "fit"),
    "curve": ("Likelihood curve", "fit"),
    "attribution": ("Attribution chart", "fit"),
    "picture": ("Pictures", "fit"),
    "bound": ("Lower bound", "fit"),
    "collapse": ("Likelihood as a cluster shrinks", "fit"),
    "pairs": ("Pairs of columns", "fit"),
    "profile_plot": ("Profile plot", "heat_map"),
    "heat_map": ("Heat map of the profiles", "heat_map"),
    "run_curves": ("Curves of the runs", "runs"),
    "scores": ("Criterion by K", "choose_k"),
    "rival": ("Scatter of the other run", "side"),
}
