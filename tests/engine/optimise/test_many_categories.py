"""Latent classes among hundreds of categories that each say little, as genotypes do."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx


def genotypes(rng, count, loci, populations, drift):
    labels, usual = rng.integers(populations, size=count), rng.uniform(0.1, 0.9, loci)
    own = rng.beta(usual * (1 / drift - 1), (1 - usual) * (1 / drift - 1), (populations, loci))
    words = np.array(["AA", "AB", "BB"])[rng.binomial(2, own[labels])]
    return pd.DataFrame(words).add_prefix("locus "), labels


def test_the_search_for_a_given_k_finds_them():
    rng = np.random.default_rng(0)
    for _ in range(3):
        table, labels = genotypes(rng, 400, 200, 5, 0.12)
        assert adjusted_rand_score(labels, gx.fit(table, 5).labels) > 0.98
