"""Each scene does what its text says."""

from dataclasses import replace

import numpy as np
import pytest

from gmm_explorer.engine.fitting import fit_to_the_end
from gmm_explorer.engine.metrics import compare
from gmm_explorer.examples.scenes import SCENES
from gmm_explorer.tables.source import select

VOWEL_O, VOWEL_Y = 3, 4


def played(key, **changes):
    scene = SCENES[key]
    return fit_to_the_end(select(scene.table()).dataset, replace(scene.config, **changes))


def confusion(outcome):
    run, dataset = outcome.run, outcome.dataset
    return compare(dataset.points, run.problem.classifier(run.mixture), dataset.classes).confusion


def test_heuristic_merges_two_vowels_and_starves_a_cluster():
    outcome = played("lab-heuristic")
    assert len(set(confusion(outcome).argmax(axis=1))) == 4
    assert outcome.run.mixture.priors.min() < 0.002


def test_points_split_one_vowel_and_merge_two():
    counts = confusion(played("lab-points"))
    assert len(set(counts.argmax(axis=1))) == 4
    assert (np.sort(counts, axis=1)[:, -2] > 0.3 * counts.sum(axis=1)).sum() == 1


def test_kmeans_cuts_bands_and_o_and_y_stay_together():
    outcome = played("lab-kmeans")
    start = outcome.run.start
    assert np.diff(np.sort(start.means[:, 1])).min() > 250  # one above the other
    owners = confusion(outcome).argmax(axis=1)
    assert owners[VOWEL_O] == owners[VOWEL_Y]


def test_the_supervised_start_hardly_moves():
    run = played("lab-labels").run
    assert run.iteration <= 10
    np.testing.assert_allclose(run.mixture.means, run.start.means, rtol=0.03)


def test_rough_guesses_find_all_five_vowels():
    assert played("lab-own").result().accuracy > 0.97


def test_bishops_figures():
    kmeans, em = played("bishop-kmeans").run, played("bishop-em").run
    assert (kmeans.iteration, round(kmeans.history[-1], 1)) == (4, 79.6)
    assert em.iteration == pytest.approx(17, abs=1)
    assert em.history[-1] == pytest.approx(-1130.264, abs=1e-3)


def test_the_plateau():
    history = played("plateau").run.history
    assert history[23] - history[2] < 2
    assert history[-1] - history[23] > 150
    assert played("plateau", tol=1e-3).run.history[-1] < history[-1] - 150


def test_em_succeeds_where_kmeans_fails():
    outcome = played("mouse")
    assert outcome.result().accuracy == pytest.approx(0.8, abs=0.03)
    handed_over = replace(outcome.run.config.starting_at(outcome.run.mixture, ""), algorithm="em")
    assert fit_to_the_end(outcome.dataset, handed_over).result().accuracy > 0.97


def test_the_collapse():
    result = played("collapse").result()
    assert result.warnings[0].startswith("Cluster 3 is collapsed: it sits on a single point")
    assert result.priors[2] * 272 == pytest.approx(1, abs=0.01)
    assert np.diff(result.history)[1:].max() > 2
