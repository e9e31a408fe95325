"""The best fit, and the choice of model."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from benchmarks.generated import RECIPES, Recipe, reference_likelihood
from tests.support import blobs, log_joint

QUICK = [
    r for r in RECIPES if r.name in ("overlapping", "unequal sizes", "elongated", "small, 4-D")
]


@pytest.mark.parametrize("recipe", QUICK, ids=lambda recipe: recipe.name)
def test_the_search_reaches_what_the_true_labels_do(recipe):
    rows, labels = recipe.make()
    assert gx.fit(rows, recipe.clusters).log_likelihood > reference_likelihood(rows, labels) - 1


@pytest.mark.parametrize("seed", range(4))
def test_few_rows_for_many_columns(seed):
    rows, labels = load_wine(return_X_y=True)
    assert gx.fit(rows, 3, seed=seed).log_likelihood > reference_likelihood(rows, labels) - 1


def test_a_tiny_cluster_is_not_lost_to_the_subsample():
    rows, labels = Recipe("", 150_000, 2, 3, gap=4, size_ratio=5000).make()
    assert gx.fit(rows, 3).priors.min() * len(rows) == pytest.approx(
        np.bincount(labels).min(), abs=2
    )


@pytest.mark.parametrize("algorithm", ["viterbi", "em"])
def test_the_best_fit_of_the_vowels(algorithm):
    supervised = gx.fit("allvow", algorithm=algorithm, init="labels")
    assert gx.fit("allvow", 5, algorithm=algorithm).history[-1] > supervised.history[-1] - 1


def test_the_best_kmeans_is_as_good_as_many_restarts():
    data = blobs(3000, 2, 20, gap=10)
    restarts = KMeans(20, n_init=30, random_state=0).fit(data).inertia_
    assert gx.fit(data, 20, algorithm="kmeans").history[-1] <= restarts * (1 + 1e-4)


def test_a_healthy_fit_beats_a_collapse(faithful):
    data = np.vstack([faithful, [[2.4, 71]] * 3])
    assert not gx.fit(data, 4).warnings


@pytest.mark.parametrize(
    ("name", "family", "clusters", "bic"),
    [("old_faithful", "tied", 3, 2314.3), ("iris", "VEV", 2, 561.7)],
)
def test_bic_chooses_as_mclust_does(name, family, clusters, bic):
    result = gx.fit(name, "1-9", covariance="all")
    assert (result.covariance, len(result.priors), len(result.selection)) == (family, clusters, 126)
    assert result.bic == pytest.approx(bic, abs=0.05)


def test_five_vowels_are_chosen():
    assert len(gx.fit("allvow", "4-6").priors) == 5


def test_a_collapsed_fit_cannot_win():
    data = np.repeat([[0.0, 1], [4, 7], [9, 2]], 4, axis=0)
    result = gx.fit(data, "1-3", init="kmeans")
    assert [score.degenerate for score in result.selection] == [False, True, True]
    assert len(result.priors) == 1


@pytest.mark.parametrize("row", [[3600, 79], [-999, -999]])
def test_a_choice_that_an_outlier_forced_names_it(faithful, row):
    warning = gx.fit(np.vstack([faithful, row]), "1-3", noise="off").warnings[0]
    assert f"a single point, where “x1” is {row[0]}" in warning


@pytest.mark.parametrize(("scale", "shift"), [([1e3, 1, 1e-4, 1], 0), (1, [0, 1e6, 0, -50])])
def test_rescaling_a_column_keeps_the_clustering(iris, scale, shift):
    moved = iris * scale + shift
    plain, result = gx.fit(iris, 3), gx.fit(moved, 3)
    back = gx.Mixture(
        (result.means - shift) / scale, result.vars / np.outer(scale, scale), result.priors
    )
    labels = [log_joint(iris, model).argmax(axis=1) for model in (plain, back)]
    assert adjusted_rand_score(*labels) == 1


def test_penguins_species_are_found():
    assert gx.fit("penguins", 3).adjusted_rand_index > 0.9


@pytest.mark.parametrize("every", [1, 10])
def test_noise_leaves_a_sparse_cluster_its_rows(every):
    rng = np.random.default_rng(0)
    tight = [rng.normal(centre, 0.3, (9000, 2)) for centre in ([0, 0], [3, 0], [0, 3])]
    broad = [rng.normal(centre, 2.5, (900, 2)) for centre in ([12, 0], [0, 12])]
    rows = np.vstack([*tight, *broad, rng.uniform(-15, 25, (600, 2))])
    sizes = np.sort(gx.fit(rows[::every], 5, noise="on").priors) * len(rows)
    assert sizes == pytest.approx([900, 900, 9000, 9000, 9000], rel=0.15)
