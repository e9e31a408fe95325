"""What people do to a table neither makes groups nor hides them."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_rows_that_are_odd_only_as_a_whole_hide_no_groups_and_are_noise(rng):
    truth = np.arange(150) % 3
    rows = rng.normal(4 * rng.normal(size=(150, 1)) + 2.5 * np.eye(3, 8)[truth], 0.5)
    rows[:3] = 4 * rng.normal(size=(3, 8))
    result = gx.fit(rows)
    assert len(result.priors) == 3
    assert adjusted_rand_score(np.r_[[3] * 3, truth[3:]], result.labels) > 0.95
