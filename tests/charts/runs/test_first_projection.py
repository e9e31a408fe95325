"""An exported scatter opens on the window's first view."""

import numpy as np

import gmm_explorer as gx
from gmm_explorer.charts.runs.run_drawings import first_projection


def test_an_answer_is_drawn_in_the_columns_that_show_it():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 4))
    values[:, 2:] += 8 * np.array([[0, 0], [1, 0], [0, 1]])[rng.integers(3, size=300)]
    assert first_projection(gx.fit(values)._outcome).axes == (2, 3)


def test_a_column_that_is_set_aside_is_no_axis():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 4))
    values[:, 2:] += np.outer(rng.integers(2, size=300), [1, 30])
    result = gx.fit(values, "auto", unrelated=["x1", "x2"])
    assert first_projection(result._outcome).axes == (2, 3)
