"""Clusters that share a name are one cluster, wherever a row gets one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.stats import norm

import gmm_explorer as gx
from gmm_explorer.api.fitted_model import Result
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.runs.attribution import make_bars
from gmm_explorer.charts.scatter.probe import point_entries
from gmm_explorer.cli import main
from gmm_explorer.engine.model.cluster_names import ClusterNames
from gmm_explorer.exports.model_files.formats import MODEL_FORMATS
from gmm_explorer.exports.row_tables import write_assignments
from gmm_explorer.findings.classification import Classification
from gmm_explorer.findings.cut_offs import cut_offs
from gmm_explorer.findings.profile_lines import ProfileLines
from gmm_explorer.findings.profiles import Profiles
from gmm_explorer.findings.row_list import RowFacts
from tests.findings.fits import fitted

X = np.linspace(-3, 3, 121)
MEANS, PRIORS = np.array([-1.0, -0.8, 1.0]), np.array([0.32, 0.33, 0.35])
APART = PRIORS * norm.pdf(X[:, None], MEANS)
APART /= APART.sum(axis=1, keepdims=True)
OF_A = APART[:, :2].sum(axis=1)
LABELS = np.where(OF_A > 0.5, 0, 2)
FRAME = pd.DataFrame({"x": X, "class": np.where(LABELS, "right", "left")})


def named(algorithm="em"):
    start = gx.Mixture(MEANS, np.ones(3), PRIORS)
    return fitted(FRAME, names="aab", init=start, max_iter=0, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", ["em", "viterbi"])
def test_the_shares_are_added_before_a_row_gets_its_label(algorithm):
    assert ((APART.argmax(axis=1) == 2) & (LABELS == 0)).sum() > 3
    source, outcome = named(algorithm)
    result, snapshot = Result.of(source, outcome), outcome.snapshot()
    assert_array_equal(result.labels, LABELS)
    assert_array_equal(result.predict_proba(FRAME).argmax(axis=1), LABELS)
    assert result.accuracy == 1
    assert set(result.sample(200, seed=0)[1]) == {0, 2}
    facts = RowFacts.of(source, snapshot, outcome.naming)
    assert_array_equal(facts.cluster, LABELS + 1)
    assert_allclose(facts.certainty, np.maximum(OF_A, 1 - OF_A))
    sizes, style = np.bincount(LABELS), Style().named(outcome.naming, 3)
    assert_array_equal(Profiles.of(source, outcome).sizes, sizes[[0, 2]])
    bars = make_bars(outcome.run, snapshot, style, 300)
    assert_array_equal(bars.counts, sizes)
    assert_array_equal(bars.points_between(snapshot, 0, bars.edges[1]), LABELS == 0)
    entries = dict(point_entries(source.dataset, snapshot, style, 60))
    assert f"Cluster 1+2 a: {OF_A[60]:.1%}" in entries


def test_by_distance_a_segment_is_as_near_as_its_nearest_member():
    assert_array_equal(Result.of(*named("kmeans")).predict(np.array([[0.09], [0.11]])), [0, 2])


def test_the_cut_off_lies_where_the_sums_cross():
    (cut,) = cut_offs(named()[1])
    densities = PRIORS * norm.pdf(cut.value, MEANS)
    assert densities[:2].sum() == pytest.approx(densities[2])


@pytest.mark.parametrize("suffix", MODEL_FORMATS)
def test_exports_and_loaded_models_agree(tmp_path, suffix):
    source, outcome = named()
    model, data, own, applied = (tmp_path / n for n in (f"m{suffix}", "d.csv", "o.csv", "a.csv"))
    Result.of(source, outcome).save(model)
    assert_array_equal(gx.load(model).predict(FRAME), LABELS)
    assert_allclose(gx.load(model).predict_proba(FRAME), np.c_[OF_A, 0 * X, 1 - OF_A])
    FRAME.to_csv(data, index=False)
    write_assignments(source, outcome, own)
    main(["predict", str(model), str(data), "-o", str(applied)])
    member = np.where(LABELS, 2, APART[:, :2].argmax(axis=1))
    for rows in map(pd.read_csv, (own, applied)):
        assert_array_equal(rows.cluster, LABELS + 1)
        assert_array_equal(rows.name, np.where(LABELS, "b", "a"))
        assert_allclose(rows.filter(like="responsibility"), np.c_[OF_A, 1 - OF_A])
        assert_allclose(rows.distance, np.abs(X - MEANS[member]), atol=1e-4)


def test_a_picture_gives_a_segment_its_mean_colour(tmp_path):
    greys = np.repeat([10, 40, 40, 200], 16).reshape(8, 8).astype(np.uint8)
    Image.fromarray(greys).save(path := tmp_path / "greys.png")
    source, outcome = fitted(path, 3)
    names = tuple("dark" if mean < 100 else "" for mean in outcome.model().mixture.means[:, 0])
    picture = Result.of(source, replace(outcome, naming=ClusterNames(names))).recoloured()
    assert np.unique(picture).tolist() == [30, 200]


def test_the_classification_table_and_the_profile_plot_pool_the_gaussians_of_a_cluster():
    _, outcome = named()
    table = Classification.of(outcome)
    sure = [OF_A[label == LABELS].mean() for label in (0, 2)]
    assert_allclose(table.means, [[share, 1 - share] for share in sure])
    lines = ProfileLines.of(outcome, None)
    assert_allclose(lines.shares, [np.mean(label == LABELS) for label in (0, 2)])
    assert_allclose(lines.strips[0].figures[:, 0, 0], [PRIORS[:2] @ MEANS[:2] / 0.65, 1])
