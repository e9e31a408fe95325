"""“Clear” is said only where every cluster lies apart."""

import numpy as np
import pytest

import gmm_explorer as gx


def blobs(sizes, centres):
    centres = np.repeat(centres, sizes, axis=0)
    return centres + np.random.default_rng(0).normal(size=centres.shape)


def test_a_small_cluster_is_clear_when_it_lies_along_a_column_that_the_others_share():
    result = gx.fit(blobs([600, 500, 8], [[0, 0], [6, 0], [3, 14]]))
    assert (len(result.priors), result.separation) == (3, "clear")


def test_one_small_cluster_that_stands_alone_does_not_make_scraps_clear():
    rows = blobs([900, 9], [[0, 0], [3, 14]])
    assert [gx.fit(rows, k).separation for k in (2, 4)] == ["clear", "overlapping"]


@pytest.mark.parametrize(("gap", "word"), [(3.3, "overlapping"), (7, "clear")])
def test_one_close_pair_among_a_dozen_clusters_counts(gap, word):
    others = [[12 * (at % 4), 12 + 12 * (at // 4)] for at in range(10)]
    result = gx.fit(blobs(100, [[0, 0], [gap, 0], *others]), 12)
    assert result.separation == word


def test_too_many_clusters_for_dozens_of_groups_are_no_slices_of_one_cloud(rng, monkeypatch):
    """Even where the test of two to four clusters sees none."""
    monkeypatch.setattr("gmm_explorer.engine.select.find_clusters.judged", lambda d: (d, False))
    centres = rng.uniform(-50, 50, (60, 4))
    rows = rng.normal(centres.repeat(20, axis=0), 2)
    assert gx.fit(rows, 90, algorithm="kmeans").separation == "overlapping"
    assert gx.fit(rng.uniform(size=(1200, 4)), 90, algorithm="kmeans").separation == "none"
