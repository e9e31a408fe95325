"""An exported scatter opens on the window's first view."""

import numpy as np
import pandas as pd

import gmm_explorer as gx
from gmm_explorer.charts.runs.run_drawings import first_projection
from gmm_explorer.charts.scatter.projection import PRINCIPAL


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


def test_one_group_opens_on_columns_if_a_unit_would_decide_the_components():
    values = np.random.default_rng(0).normal(size=(300, 4))
    assert first_projection(gx.fit(values)._outcome).axes == PRINCIPAL
    assert first_projection(gx.fit(values * [1, 1, 1, 1000])._outcome).axes == (0, 1)


def test_a_category_does_not_cut_the_picture_of_one_group_in_two():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    result = gx.fit(frame.assign(flag=rng.choice(["yes", "no"], 300)), categories=["flag"])
    assert (len(result.priors), first_projection(result._outcome).axes) == (1, (0, 1))
