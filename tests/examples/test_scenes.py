"""Each scene does what its text says."""

from dataclasses import replace

import numpy as np
import pytest

from gmm_explorer.engine.results.metrics import compare
from gmm_explorer.engine.results.result import fit_to_the_end
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.examples.data_sets import EXAMPLES
from gmm_explorer.workspace.recipes import recipes

VOWEL_O, VOWEL_Y = 3, 4


def played(title, run=0, **changes):
    recipe = next(r for r in [*recipes("lab"), *recipes("chapter")] if title in r["title"])
    config = FitConfig(**FitConfig.among(recipe["runs"][run]))
    return fit_to_the_end(EXAMPLES[recipe["data"]].source().dataset, replace(config, **changes))


def confusion(outcome):
    run, dataset = outcome.run, outcome.dataset
    return compare(dataset.points, run.problem.classifier(run.mixture), dataset.classes).confusion


def test_heuristic_merges_two_vowels_and_starves_a_cluster():
    outcome = played("Start 1")
    assert len(set(confusion(outcome).argmax(axis=1))) == 4
    assert outcome.run.mixture.priors.min() < 0.002


def test_points_split_one_vowel_and_merge_two():
    counts = confusion(played("Start 2"))
    assert len(set(counts.argmax(axis=1))) == 4
    assert (np.sort(counts, axis=1)[:, -2] > 0.3 * counts.sum(axis=1)).sum() == 1


def test_kmeans_cuts_bands_and_o_and_y_stay_together():
    outcome = played("Start 3")
    start = outcome.run.start
    assert np.diff(np.sort(start.means[:, 1])).min() > 250  # one above the other
    owners = confusion(outcome).argmax(axis=1)
    assert owners[VOWEL_O] == owners[VOWEL_Y]


def test_the_supervised_start_hardly_moves():
    run = played("Start 4").run
    assert run.iteration <= 10
    np.testing.assert_allclose(run.mixture.means, run.start.means, rtol=0.03)


def test_rough_guesses_find_all_five_vowels():
    assert played("Start 5").result().accuracy > 0.97


def test_bishops_figures():
    kmeans, em = played("(9.1)").run, played("(9.2)").run
    assert (kmeans.iteration, round(kmeans.history[-1], 1)) == (4, 79.6)
    assert em.iteration == pytest.approx(17, abs=1)
    assert em.history[-1] == pytest.approx(-1130.264, abs=1e-3)


def test_the_plateau():
    history = played("plateau").run.history
    assert history[23] - history[2] < 2
    assert history[-1] - history[23] > 150
    assert played("plateau", tol=1e-3).run.history[-1] < history[-1] - 150


def test_em_succeeds_where_kmeans_fails():
    outcome = played("K-means fails")
    assert outcome.result().accuracy == pytest.approx(0.8, abs=0.03)
    handed_over = replace(outcome.run.config.starting_at(outcome.run.mixture, ""), algorithm="em")
    assert fit_to_the_end(outcome.dataset, handed_over).result().accuracy > 0.97


def test_the_collapse():
    result = played("collapse").result()
    assert result.warnings[0].startswith("Cluster 3 is collapsed: it sits on a single point")
    assert result.priors[2] * 272 == pytest.approx(1, abs=0.01)
    assert np.diff(result.history)[1:].max() > 2


def test_em_takes_back_the_head():
    assert played("beside EM").result().accuracy > 0.97


def test_the_ringed_point_stays_shared():
    outcome = played("(9.2)")
    point = outcome.dataset.points.values[:, [243]]
    assert 0.1 < outcome.model().classifier.attribute(point).responsibilities[0, 0] < 0.9


def test_two_starts_end_apart():
    assert played("Local optima").run.history[-1] < played("Local optima", 1).run.history[-1] - 100


def test_the_surplus_fades_unless_the_concentration_is_high():
    assert (played("Variational").run.mixture.priors > 0.01).sum() == 2
    assert (played("Variational", concentration=100).run.mixture.priors > 0.01).sum() > 2


def test_gaussians_miss_the_moons():
    assert played("mixtures fail").result().accuracy < 0.92
