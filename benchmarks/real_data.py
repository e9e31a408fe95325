"""What gaps, noise and weights add to an iteration, and how fast a model is applied."""

from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points

from .engine import ROUNDS, ours
from .measure import mixture_rows, ms, print_table, seconds, shape, side_by_side, start_for


def rows_of_table():
    size, rng = (200_000, 6, 5), np.random.default_rng(0)
    start = start_for(rows := mixture_rows(*size), size[2])
    values = np.array(rows.T, order="C")
    gaps = rng.random(values.shape) < 0.1
    gaps[0, gaps.all(axis=0)] = False
    cases = {
        "10% of cells missing": (Points(values, gaps=gaps), {}),
        "noise": (Points(values), {"noise": "on"}),
        "weights": (Points(values, rng.integers(1, 5, len(rows)).astype(float)), {}),
    }
    for name, (points, options) in cases.items():
        mine, plain = side_by_side(
            ROUNDS,
            partial(ours, points, start, "em", 20, **options),
            partial(ours, rows, start, "em", 20),
        )
        yield (
            f"Soft EM with {name}, {shape(*size)}",
            ms(mine),
            f"{mine / plain:.2f}× as long as without",
        )
    for size in ((1_000_000, 2, 5), (1_000_000, 6, 5)):
        rows = mixture_rows(*size)
        models = gx.fit(rows[::500], 5), GaussianMixture(5, random_state=0).fit(rows[::500])
        mine, theirs = side_by_side(
            ROUNDS, *(partial(seconds, partial(model.predict_proba, rows)) for model in models)
        )
        yield (
            f"`predict_proba`, {shape(*size)}",
            ms(mine),
            f"{theirs / mine:.1f}× scikit-learn",
        )


def main():
    print_table(["Work", "Time", "Ratio"], rows_of_table())
