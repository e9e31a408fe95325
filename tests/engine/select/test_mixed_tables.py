"""Numbers beside categories."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx

WORDS = np.array(list("pqrstu"))


def blobs(rng, labels, columns):
    values = 5 * np.eye(3)[labels][:, np.arange(columns) % 3] + rng.normal(size=(len(labels), columns))
    return pd.DataFrame(values).add_prefix("size ")


def pitches(rng, count=1200):
    """Four columns tell of one outcome, which depends a little on the pitch."""
    kinds = rng.integers(3, size=count)
    table = blobs(rng, kinds, 4)
    outcome = (0.4 * rng.normal(size=(3, 6))[kinds] + rng.gumbel(size=(count, 6))).argmax(axis=1)
    for name in ("swing", "strike", "out", "zone"):
        implied = rng.permutation([0, 0, 0, 1, 1, 2])[outcome]
        table[name] = WORDS[np.where(implied == 2, rng.integers(2, size=count), implied)]
    return table, kinds


def test_categories_that_follow_from_each_other_do_not_hide_the_groups_in_the_numbers(rng):
    for table, kinds in (pitches(rng) for _ in range(4)):
        for options in ({}, {"clusters": 3, "covariance": "auto"}):
            result = gx.fit(table, categories="all", **options)
            assert adjusted_rand_score(kinds, result.labels) > 0.95
            assert result.categories  # they stay in the model


def test_classes_that_only_the_categories_tell_apart_stay_apart(rng):
    classes = rng.integers(4, size=1000)
    table = blobs(rng, classes // 2, 6)
    for at in range(7):
        usual = classes % 2 if at < 6 else classes // 2
        table[f"item {at}"] = WORDS[usual ^ (rng.random(1000) < 0.1)]
    table["region"] = WORDS[np.where(rng.random(1000) < 0.7, classes, rng.integers(4, size=1000))]
    assert adjusted_rand_score(classes, gx.fit(table, categories="all").labels) > 0.9
