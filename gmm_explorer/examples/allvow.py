"""The lab's simulated vowels. `scripts/make_allvow.py` saves them as `data/allvow.csv`."""

import numpy as np

from ..tables.table import Column, Table

ROWS = 20_000
# Vowel: (prior, mean F1 and F2 in Hz, S). The class's covariance is S·S.
VOWELS = {
    "a": (0.25, (730, 1090), ((35, 20), (20, 230))),
    "e": (0.30, (530, 1840), ((120, 25), (25, 190))),
    "i": (0.25, (270, 2290), ((50, 5), (5, 190))),
    "o": (0.15, (570, 840), ((40, 20), (20, 140))),
    "y": (0.05, (440, 1020), ((80, 40), (40, 130))),
}


def simulate() -> Table:
    rng = np.random.RandomState(0)  # NumPy keeps this generator's stream the same for ever
    classes = [
        mean + rng.standard_normal((round(prior * ROWS), 2)) @ np.array(root)
        for prior, mean, root in VOWELS.values()
    ]
    order = rng.permutation(ROWS)
    first, second = np.concatenate(classes)[order].round(2).T
    codes = np.repeat(np.arange(len(classes)), [len(rows) for rows in classes])[order]
    columns = (Column(first), Column(second), Column.of_texts(codes, list(VOWELS)))
    return Table("allvow", ("F1", "F2", "vowel"), columns, range(2, ROWS + 2), "line")
