import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import mahalanobis
from sklearn import mixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import gmm_explorer as gx
from gmm_explorer.cli import main
from gmm_explorer.estimator import GaussianMixture
from tests.support import log_joint, responsibilities


@pytest.fixture
def frame(faithful):
    return pd.DataFrame(faithful.copy(), columns=["time", "wait"])


def test_a_result_labels_predicts_and_samples(frame, faithful):
    result = gx.fit(frame, 2)
    assert_array_equal(result.labels, log_joint(faithful, result).argmax(axis=1))
    assert_allclose(result.responsibilities, responsibilities(faithful, result), atol=1e-12)
    for data in (faithful, frame[["wait", "time"]].assign(other="a")):
        assert_array_equal(result.predict_proba(data), result.responsibilities)
    for row in (faithful[1], faithful[1:2], list(faithful[1]), frame[1:2]):
        assert result.predict(row).tolist() == [result.labels[1]]
    assert result.score_samples(frame).sum() == pytest.approx(result.log_likelihood)
    points, labels = result.sample(20_000, seed=0)
    assert_allclose(points[labels == 1].mean(axis=0), result.means[1], rtol=0.01)
    assert "K = 2" in repr(result)
    with pytest.raises(gx.InputError, match="has no column “wait”"):
        result.predict(frame[["time"]])


@pytest.mark.parametrize("suffix", [".json", ".csv", ".npz", ".mat"])
def test_noise_and_transforms_survive_every_format(frame, tmp_path, suffix):
    frame.loc[3, "time"], frame.loc[5, "wait"] = 900, np.nan
    result = gx.fit(frame, 2, transform={"wait": "asinh:2.5"})
    result.save(path := tmp_path / f"model{suffix}")
    loaded = gx.load(path)
    assert (loaded.transforms, loaded.noise_prior) == ({"wait": "asinh:2.5"}, result.noise_prior)
    assert_array_equal(loaded.predict(frame), result.labels)
    assert_allclose(loaded.score_samples(frame), result.score_samples(frame))
    assert gx.fit(frame, init_file=path, max_iter=0).bic == pytest.approx(result.bic)


@pytest.mark.parametrize("suffix", [".json", ".csv", ".npz", ".mat"])
@pytest.mark.parametrize("origin", [-1.5, 40])
def test_a_shifted_scale_is_the_plain_one_of_shifted_values(frame, tmp_path, suffix, origin):
    result = gx.fit(frame, 2, transform={"wait": f"asinh:2.5:{origin}"})
    plain = gx.fit(frame.assign(wait=frame.wait - origin), 2, transform={"wait": "asinh:2.5"})
    assert_allclose(result.means, plain.means, rtol=1e-6)
    assert result.bic == pytest.approx(plain.bic)
    assert (plain.format_version, result.format_version) == (2, 3)
    result.save(path := tmp_path / f"model{suffix}")
    loaded = gx.load(path)
    assert loaded.transforms == result.transforms == {"wait": f"asinh:2.5:{origin}"}
    assert_allclose(loaded.score_samples(frame), result.score_samples(frame))


@pytest.mark.parametrize("text", ["log:1", "asinh:0", "asinh:1:x", "asinh:1:nan", "asinh:1:2:3"])
def test_a_malformed_transform_is_refused(frame, text):
    with pytest.raises(gx.InputError, match="A transform is log"):
        gx.fit(frame, 2, transform={"wait": text})


@pytest.mark.parametrize("suffix", [".json", ".npz", ".mat"])
def test_standardized_kmeans_predicts_as_it_was_fitted(frame, tmp_path, suffix):
    result = gx.fit(frame, 4, algorithm="kmeans", standardize=True)
    result.save(path := tmp_path / f"model{suffix}")
    assert_array_equal(gx.load(path).predict(frame), result.labels)


def test_the_predict_command(frame, tmp_path, capsys):
    result = gx.fit(frame, 2)
    result.save(model := tmp_path / "model.json")
    (new := tmp_path / "new.csv").write_text("id,WAIT,time\n007,80,4.4\n8,,2\n9,30,5\n10,,\n")
    main(["predict", str(model), str(new)])
    table = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"id": str})
    assert table["id"][0] == "007"
    assert_array_equal(table["cluster"], [1, 2, 1, np.nan])
    assert_array_equal(table["outlier"], [0, 0, 1, np.nan])
    precision = np.linalg.inv(result.vars[0])
    assert table["distance"][0] == pytest.approx(
        mahalanobis([4.4, 80], result.means[0], precision), abs=1e-4
    )
    (time, wait), var = result.means[1], result.vars[1]
    assert_allclose(table["WAIT_filled"][:2], [80, wait + var[0, 1] / var[0, 0] * (2 - time)], 1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_passes_scikit_learns_checks():
    statuses = {check["status"] for check in check_estimator(GaussianMixture())}
    assert "passed" in statuses
    assert "failed" not in statuses


@pytest.mark.parametrize("kind", ["full", "tied", "diag", "spherical"])
def test_the_estimator_has_scikit_learns_attributes(faithful, kind):
    options = {"covariance_type": kind, "means_init": [[2, 55], [4, 80]], "tol": 1e-12}
    ours = GaussianMixture(2, **options).fit(faithful)
    theirs = mixture.GaussianMixture(2, reg_covar=0, random_state=0, **options).fit(faithful)
    for name in ("weights_", "means_", "covariances_", "precisions_", "precisions_cholesky_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-4, atol=1e-12)
    assert ours.bic(faithful) == pytest.approx(theirs.bic(faithful))


def test_the_estimator_in_a_pipeline_and_a_grid_search(faithful):
    pipeline = make_pipeline(StandardScaler(), GaussianMixture(random_state=0))
    search = GridSearchCV(pipeline, {"gaussianmixture__n_components": [1, "auto"]}, cv=2).fit(
        faithful
    )
    assert search.best_estimator_[-1].n_components_ == 2
