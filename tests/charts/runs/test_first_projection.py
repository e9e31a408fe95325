"""An exported scatter opens on the window's first view."""

import numpy as np

import gmm_explorer as gx
from gmm_explorer.charts.runs.run_drawings import first_projection


def test_an_answer_is_drawn_in_the_columns_that_show_it():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 4))
    values[:, 2:] += 8 * np.array([[0, 0], [1, 0], [0, 1]])[rng.integers(3, size=300)]
    assert first_projection(gx.fit(values)._outcome).axes == (2, 3)
