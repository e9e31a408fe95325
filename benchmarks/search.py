"""How often the default fit reaches the best known optimum, and how long it takes."""

import time
import warnings
from statistics import median

from sklearn.datasets import load_wine
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import gmm_explorer as gx
from gmm_explorer.examples.data_sets import EXAMPLES

from .generated import RECIPES, reference_likelihood
from .measure import ms, print_table

SEEDS = range(5)
PATIENCE = 10  # seconds on one set, after which a peer gets no further seed


def ours(rows, clusters, seed):
    return gx.fit(rows, clusters, seed=seed).log_likelihood


def scikit(rows, clusters, seed, **options):
    # On data this small, threads only slow scikit-learn down.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        model = GaussianMixture(clusters, random_state=seed, **options).fit(rows)
    return model.score(rows) * len(rows)


def tuned(rows, clusters, seed):
    return scikit(rows, clusters, seed, n_init=10, tol=1e-6, max_iter=1000)


def cases():
    """Each set's name and, for each seed, its rows and labels. Generated sets differ by seed."""
    for recipe in RECIPES:
        yield recipe.name, [recipe.make(seed) for seed in SEEDS]
    for key in ("allvow", "iris", "penguins", "peterson_barney"):
        dataset = EXAMPLES[key].source().dataset
        yield key, [(dataset.points.values.T, dataset.classes.codes)] * len(SEEDS)
    yield "wine", [load_wine(return_X_y=True)] * len(SEEDS)


def rows_of_table():
    for name, samples in cases():
        results = {fit: [] for fit in (ours, tuned, scikit)}
        for seed, (rows, labels) in zip(SEEDS, samples, strict=True):
            clusters, reference = int(labels.max()) + 1, reference_likelihood(rows, labels)
            for fit, outcomes in results.items():
                if fit is not ours and sum(seconds for _, seconds in outcomes) > PATIENCE:
                    continue
                start = time.perf_counter()
                reached = fit(rows, clusters, seed) > reference - 1
                outcomes.append((reached, time.perf_counter() - start))
        tallies = (zip(*outcomes, strict=True) for outcomes in results.values())
        cells = [f"{sum(hits)} of {len(hits)}, {ms(median(times))}" for hits, times in tallies]
        yield name, f"{len(rows):,} × {rows.shape[1]}, K = {clusters}", *cells


def main():
    gx.fit("iris")  # load the engine before timing it
    headings = ["Set", "Size", "GMM Explorer", "scikit-learn, tuned", "scikit-learn, defaults"]
    print_table(headings, rows_of_table())
