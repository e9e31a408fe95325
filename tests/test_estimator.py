"""An argument that is set does what it does in scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import mixture
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

import gmm_explorer as gx
from gmm_explorer.estimator import GaussianMixture

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_kind = pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
IRIS = load_iris().data
ARRAYS = "weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"


def both(**options):
    return (
        kind(3, random_state=1, **options) for kind in (GaussianMixture, mixture.GaussianMixture)
    )


def assert_same(ours, theirs):
    for name in (*ARRAYS, "lower_bound_", "n_iter_", "converged_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-6, 1e-9, err_msg=name)
    assert_allclose(ours.predict_proba(IRIS), theirs.predict_proba(IRIS), atol=1e-6)
    assert ours.bic(IRIS) == pytest.approx(theirs.bic(IRIS))


@every_kind
@pytest.mark.parametrize(
    "options",
    [
        {"max_iter": 0},
        {"max_iter": 1},
        {"tol": 0.1},
        {"reg_covar": 0},
        {"reg_covar": 0.5},
        {"n_init": 1},
        {"n_init": 4, "init_params": "random"},
        {"init_params": "k-means++"},
        {"init_params": "random_from_data"},
        {"weights_init": [0.1, 0.2, 0.7]},
        {"means_init": IRIS[[100, 0, 50]]},
    ],
    ids=lambda options: "-".join(options),
)
def test_an_argument_gives_scikit_learns_fit(kind, options):
    assert_same(*(model.fit(IRIS) for model in both(covariance_type=kind, **options)))


@every_kind
def test_precisions_alone_and_samples(kind):
    precisions = (
        mixture.GaussianMixture(3, covariance_type=kind, random_state=0).fit(IRIS).precisions_
    )
    ours, theirs = (m.fit(IRIS) for m in both(covariance_type=kind, precisions_init=precisions))
    assert_same(ours, theirs)
    for mine, other in zip(ours.sample(50), theirs.sample(50), strict=True):
        assert_allclose(mine, other, atol=1e-6)


def test_a_warm_start_loop_shows_each_iteration():
    ours, theirs = both(max_iter=1, warm_start=True)
    for _ in range(4):
        with pytest.warns(ConvergenceWarning, match="max_iter=1"):
            ours.fit(IRIS)
        assert_same(ours, theirs.fit(IRIS))
    ours.means_[0] += 0.3
    theirs.means_[0] += 0.3
    assert_same(ours.fit(IRIS), theirs.fit(IRIS))


@every_kind
def test_edited_and_assigned_attributes_count(kind):
    ours = GaussianMixture(3, covariance_type=kind, random_state=0).fit(IRIS)
    labels = ours.predict(IRIS)
    for name in ARRAYS[:2] if kind == "tied" else ARRAYS:
        getattr(ours, name)[:] = getattr(ours, name)[::-1].copy()
    assert_array_equal(ours.predict(IRIS), 2 - labels)
    for unfitted in both(covariance_type=kind):
        vars(unfitted).update({name: getattr(ours, name) for name in ARRAYS})
        assert_allclose(unfitted.score_samples(IRIS), ours.score_samples(IRIS))


def test_the_default_searches_and_more_starts_do_no_worse():
    default = GaussianMixture(5, random_state=0).fit(IRIS)
    assert default.score(IRIS) > mixture.GaussianMixture(5, random_state=0).fit(IRIS).score(IRIS)
    assert default.lower_bound_ == pytest.approx(default.score(IRIS))
    assert len(default.lower_bounds_) == default.n_iter_
    assert GaussianMixture(5, n_init=2, random_state=0).fit(IRIS).score(IRIS) >= default.score(IRIS)
    best = gx.fit(IRIS, 3).log_likelihood / len(IRIS)
    assert GaussianMixture(3, random_state=0).fit(IRIS).score(IRIS) == pytest.approx(best)


@pytest.mark.parametrize(
    "options", [{"covariance_type": "VEV"}, {"noise": "on"}, {"n_components": "auto"}]
)
def test_em_with_gaps_and_our_own_options(options):
    rows = IRIS.copy()
    rows[::7, 1] = np.nan
    model = GaussianMixture(**{"n_components": 3} | options, tol=0, max_iter=5, random_state=0)
    assert model.fit(rows).n_iter_ == 5
    assert (np.diff([*model.lower_bounds_, model.score(rows)]) > -1e-6).all()
    assert (model.noise_weight_ > 0) == ("noise" in options)


def test_degenerate_data():
    rows = np.repeat([[0.0, 1], [5, 1]], 10, axis=0)
    assert_allclose(GaussianMixture(2, reg_covar=0.01).fit(rows).covariances_[0], np.eye(2) / 100)
    assert len(set(GaussianMixture(3, random_state=0).fit_predict(rows))) == 2
    start = {"means_init": rows[[0, -1]], "precisions_init": [np.eye(2)] * 2}
    with pytest.raises(ValueError, match="reg_covar"):
        GaussianMixture(2, reg_covar=0, weights_init=[0.5, 0.5], **start).fit(rows)
    start |= {"precisions_init": [1, 1], "weights_init": [0.5, 0.5]}
    with pytest.warns(ConvergenceWarning, match="collapsed"):
        GaussianMixture(2, covariance_type="spherical", reg_covar=0, **start).fit(rows)


def test_verbose_prints_the_same_lines(capsys):
    options = {"verbose": 1, "verbose_interval": 2, "n_init": 2, "max_iter": 5}
    ours, theirs = (model.fit(IRIS) and capsys.readouterr().out for model in both(**options))
    assert ours == theirs != ""


@pytest.mark.parametrize(
    "options",
    [{"tol": -1}, {"n_init": 0}, {"max_iter": 1.5}, {"init_params": "x"}, {"reg_covar": "a"}],
)
def test_a_bad_argument_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        GaussianMixture(2, **options).fit(IRIS)


def test_auto_is_find_clusters_in_the_columns_own_units():
    rng = np.random.default_rng(0)
    assert (
        GaussianMixture("auto", random_state=0).fit(rng.lognormal(size=(300, 2))).n_components_ == 1
    )
    rows = np.column_stack([rng.normal(size=300) + np.arange(300) % 2 * 7, rng.random((300, 4))])
    for model in (GaussianMixture("auto"), GaussianMixture(2, covariance_type="auto")):
        assert_allclose(np.sort(model.fit(rows).means_[:, 0]), [0, 7], atol=0.3)
