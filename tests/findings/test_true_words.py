"""Words about a cluster hold in its rows."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx


def test_a_cluster_that_spans_all_ages_is_not_called_high():
    rng = np.random.default_rng(0)
    ages = np.r_[rng.uniform(18, 70, 200), rng.uniform(24, 40, 200)]
    frame = pd.DataFrame({"Age": ages, "income": rng.normal(size=400) + np.repeat([12, 0], 200)})
    words = gx.fit(frame, 2).profiles().attrs["words"].values()
    assert "high income" in words


def test_a_wide_cluster_is_higher_only_on_average():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Age": np.r_[rng.uniform(18, 70, 300), rng.normal(32, 0.5, 300)]})
    assert "on average higher Age" in gx.fit(frame, 2).profiles().attrs["words"].values()


@pytest.mark.parametrize("clusters", [1, 2, 4, 6])
def test_a_near_copy_of_a_column_makes_no_count_constant_and_no_plane(clusters):
    rng = np.random.default_rng(1)
    size = rng.normal(50, 10, 300)
    frame = pd.DataFrame({"a": size.round(), "b": (size + rng.normal(0, 0.1, 300)).round()})
    frame["count"] = (1 + rng.poisson(1.0, 300)).clip(max=9)
    result = gx.fit(frame, clusters)
    assert "“a”, “b” nearly depend on each other" in result.warnings[0]
    for warning in result.warnings[1:]:
        rows = frame[result.labels == int(warning.split()[1]) - 1]
        if "have the same" in warning:
            assert all(rows[name].nunique() == 1 for name in frame if f"“{name}”" in warning)
        if "lie on" in warning:
            assert np.linalg.matrix_rank(rows - rows.mean()) < 3
