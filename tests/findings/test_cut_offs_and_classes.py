from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from gmm_explorer.api.fitted_model import Result
from gmm_explorer.charts.base.style import Style
from gmm_explorer.findings.classes import KnownClasses, class_grid, confusion_grid
from gmm_explorer.findings.cut_offs import cut_off_grid, cut_offs
from tests.findings.fits import fitted, texts
from tests.support import ROOT

IRIS = pd.read_csv(ROOT / "data" / "iris.csv")


def test_the_cut_off_of_mclusts_model_of_acidity():
    model = gx.Mixture([4.370946, 6.320153], [0.186370] * 2, [0.62336, 0.37664])
    _, outcome = fitted(np.linspace(3, 7, 50), init=model, covariance="tied", max_iter=0)
    assert texts(cut_off_grid(cut_offs(outcome), Style())) == [
        ["Below", "Above", "Cut-off", "Grey zone"],
        ["Cluster 1", "Cluster 2", "5.39", "5.18 to 5.60"],  # ± ln 9 × variance / the means' gap
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"noise": "on"},
        {"covariance": "tied"},
        {"algorithm": "kmeans"},
        {"transform": {"x1": "log"}},
        {"transform": {"x1": "asinh:5"}, "algorithm": "viterbi"},
    ],
)
@pytest.mark.filterwarnings("ignore:.*of the new rows are outliers")
def test_cut_offs_are_where_the_prediction_changes(options):
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.normal(20, 4, 300), rng.normal(20, 0.3, 200), rng.normal(40, 1, 99)])
    rows = np.append(rows, [0.5, 70])
    source, outcome = fitted(rows, 3, **options)
    result, found = Result.of(source, outcome), cut_offs(outcome)
    assert len(found) == np.count_nonzero(np.diff(result.predict(np.linspace(0.5, 70, 50_000))))
    for cut in found:
        sides = result.predict(cut.value * np.array([1 - 1e-9, 1 + 1e-9]))
        assert [(side % 4,) for side in sides] == [cut.below.groups, cut.above.groups]


@pytest.mark.parametrize(("middle", "text"), [(10.52, "10.5"), (10.02, "10.02"), (9.98, "9.98")])
def test_a_cut_off_is_not_rounded_onto_the_value_of_some_rows(middle, text):
    model = gx.Mixture([middle - 4, middle + 4], [4, 4], [0.5, 0.5])
    _, outcome = fitted(np.arange(60.0) % 20, init=model, max_iter=0)
    assert [cut.text for cut in cut_offs(outcome)] == [text]


def test_no_cut_off_lies_inside_a_segment_nor_in_several_columns():
    start = gx.Mixture([0, 10, 20, 5], np.ones(4), [0.25, 0.25, 0.5, 0])
    _, outcome = fitted(np.linspace(-2, 22), None, ["low", "low"], init=start, max_iter=0)
    [cut] = cut_offs(outcome)
    assert (cut.below.title, cut.above.title) == ("1+2 low", "Cluster 3")
    assert cut.value == pytest.approx(15 - np.log(2) / 10)
    assert cut_offs(fitted(np.linspace(-2, 22), 1)[1]) == []
    assert cut_offs(fitted("old_faithful", 2)[1]) == []


def test_each_class_has_a_fitted_a_supervised_and_a_difference_row():
    source, outcome = fitted("iris", 3)
    found, result = KnownClasses.of(outcome), Result.of(source, outcome)
    counts = [row[1:] for row in texts(confusion_grid(found, Style()))[1:]]
    assert counts == [["50", "·", "·"], ["·", "45", "5"], ["·", "·", "50"]]
    grid = class_grid(found, Style())
    at = texts(grid)[0].index("Mean petal_length")
    assert [row[:2] for row in texts(grid)[4:7]] == [
        ["versicolor", "fitted"],
        ["", "supervised"],
        ["", "difference"],
    ]
    mean, known = result.means[found.cluster_of(1), 2], IRIS.petal_length[50:100].mean()
    exact = [float(grid.cell(row, at).exact) for row in (3, 4, 5)]
    assert exact == pytest.approx([mean, known, mean - known])


def test_clusters_of_one_name_meet_their_class_together():
    source, outcome = fitted("iris", None, ["", "big", "big"], init="labels", algorithm="viterbi")
    found, labels = KnownClasses.of(outcome), Result.of(source, outcome).labels
    assert found.agreement.accuracy == pytest.approx(2 / 3)
    index = adjusted_rand_score(IRIS.species, labels > 0)
    assert found.agreement.adjusted_rand_index == pytest.approx(index)
    big = IRIS.iloc[labels > 0, :4]
    np.testing.assert_allclose(found.fitted.vars[1], big.cov(ddof=0))
    assert texts(confusion_grid(found, Style()))[0] == ["Class", "Cluster 1", "2+3 big"]
    assert [row[2] for row in texts(class_grid(found, Style()))].count("–") == 2
    assert KnownClasses.of(fitted("old_faithful", 2)[1]) is None


@pytest.mark.parametrize(
    ("mean", "gap", "text"), [(19.8895, 5e-15, "0"), (19.8895, 2e-3, "−0.0040")]
)
def test_equal_values_that_round_apart_differ_by_0(mean, gap, text):
    found = KnownClasses.of(fitted("iris", 3)[1])
    low, high = (found.fitted.replace(means=np.full((3, 4), mean + by)) for by in (-gap, gap))
    shown = texts(class_grid(replace(found, fitted=low, supervised=high), Style()))
    assert shown[1][3] != shown[2][3]
    assert shown[3][3] == text
