"""A row gets the same answer alone, in any batch, and from every model file."""

import re
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal, norm

import gmm_explorer as gx
from gmm_explorer.api.request import Request, own_data
from gmm_explorer.cli import main
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.labelling import all_shares
from gmm_explorer.estimator import GaussianMixture
from gmm_explorer.exports.model_files.formats import MODEL_FORMATS
from gmm_explorer.exports.model_files.saved_model import read_model
from gmm_explorer.exports.report.recipe import Recipe
from gmm_explorer.gui.menus.applied_dialog import OtherTable

pytestmark = pytest.mark.filterwarnings("ignore:Took .* as missing")
every_format = pytest.mark.parametrize("suffix", MODEL_FORMATS)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(np.repeat([[5, 5], [12, 12]], 100, axis=0)), columns=["a", "b"])


def reloaded(result, path):
    result.save(path)
    return gx.load(path)


@every_format
@pytest.mark.parametrize(("code", "named"), [(0, 0), (-999, None)])
def test_a_model_keeps_its_missing_codes(frame, tmp_path, suffix, code, named):
    frame.loc[150:170, "a"] = code
    result = gx.fit(frame, 2, missing_codes=named)
    means, deviations = result.means[:, 1], np.sqrt(result.vars[:, 1, 1])
    of_b_alone = np.log(result.priors @ norm.pdf(frame.b[150], means, deviations))
    for model in (result, reloaded(result, tmp_path / f"model{suffix}")):
        assert_array_equal(model.predict(frame), result.labels)
        for row in (frame.iloc[[150]], frame.to_numpy()[150]):
            assert_allclose(model.score_samples(row), [of_b_alone])
        assert model.score_samples(frame.iloc[[150]], missing_codes="none")[0] < of_b_alone - 10


def test_a_code_that_the_fit_did_not_have_is_a_value_with_a_warning(frame):
    result = gx.fit(frame, 2)
    frame.loc[150:152, "a"] = -999
    with pytest.warns(UserWarning, match=r"Took -999 as a value in “a” \(3\)"):
        scores = result.score_samples(frame)
    assert scores[150] == result.score_samples(frame.iloc[[150]])[0]


@pytest.mark.parametrize("suffix", [".json", ".npz", ".mat"])
@pytest.mark.parametrize(("code", "named"), [(0, 0), (-999, "none")])
def test_the_codes_hold_on_a_models_own_data(frame, tmp_path, suffix, code, named):
    frame.loc[150:170, "a"] = code
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    result = gx.fit(data, 2, missing_codes=named)
    result.save(path := tmp_path / f"model{suffix}")
    again = gx.fit(data, **own_data(read_model(path)).options, max_iter=0)
    assert again.log_likelihood == pytest.approx(result.log_likelihood)


def test_the_command_and_the_window_use_the_codes(frame, tmp_path):
    frame.loc[150:170, "a"] = 0
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    request = Request(data, 2, missing_codes=0)
    other = OtherTable.read(data, request.fit(request.source()), "use")
    sizes = np.bincount(gx.fit(data, 2, missing_codes=0).labels)
    assert_array_equal(other.applied.counts.T, [sizes, [0, 0]])
    assert np.isnan(other.rows.values).sum() == 21
    model, out = str(tmp_path / "model.csv"), str(tmp_path / "out.csv")
    main(["fit", str(data), "-k", "2", "--missing-codes", "0", "-o", model])
    main(["predict", model, str(data), "-o", out])
    assert pd.read_csv(out).a_filled[150:171].median() == pytest.approx(12, abs=0.5)


@every_format
def test_a_nameless_table_must_have_a_known_width(frame, tmp_path, suffix):
    pair, path = frame.to_numpy(), tmp_path / f"model{suffix}"
    wide = np.c_[pair, np.ones(200)]
    np.savetxt(text := tmp_path / "wide.csv", wide, delimiter=",")
    np.save(matrix := tmp_path / "wide.npy", wide)
    model = reloaded(result := gx.fit(pair, 2), path)
    for data in (wide, wide[0], text, matrix):
        with pytest.raises(gx.InputError, match=r"has 2 columns .* has 3"):
            model.predict(data)
    assert_array_equal(model.predict(pd.read_csv(text, names=["x1", "x2", "x3"])), result.labels)
    wide = wide[:, [2, 0, 1]]
    model = reloaded(result := gx.fit(wide, 2), path)  # without its constant column
    for data in (wide, pair):
        assert_array_equal(model.predict(data), result.labels)
    with pytest.raises(gx.InputError, match=r"out of 3, but .* has 4"):
        model.predict(np.c_[wide, wide[:, 0]])


@every_format
def test_the_density_at_0_under_a_square_root(frame, tmp_path, suffix):
    frame.loc[:10, "a"] = 0
    result = gx.fit(frame, 1, transform={"a": "sqrt"}, noise="off")
    half_step = frame.a[11:].min() / 2
    expected = multivariate_normal(result.means[0], result.vars[0]).logpdf(frame.iloc[0])
    expected += np.log(np.sqrt(half_step) / half_step)
    model = reloaded(result, tmp_path / f"model{suffix}")
    for rows in ([0], [0, 150], range(200)):
        assert model.score_samples(frame.iloc[rows])[0] == pytest.approx(expected)
    assert result.score_samples(frame).sum() == pytest.approx(result.log_likelihood)


def test_rows_in_every_shape(frame):
    result, mixed = gx.fit(frame, 2), frame[["b", "a"]].assign(id="x")
    row, shares = mixed.iloc[150], result.responsibilities
    for one in (row, dict(row), [dict(row)], [row], pd.Series(frame.to_numpy()[150])):
        assert_array_equal(result.predict_proba(one), shares[150:151])
    for many in (mixed.to_dict("records"), mixed.to_dict("list")):
        assert_array_equal(result.predict_proba(many), shares)
    assert result.predict([None, 12]).tolist() == [result.labels[150]]
    single = gx.fit(frame.a, 2)
    assert_array_equal(single.predict(frame.a), single.labels)
    assert single.predict(row).tolist() == [single.labels[150]]
    with pytest.raises(gx.InputError, match="no column “b”"):
        result.predict(row.drop("b"))
    with pytest.raises(TypeError, match="takes no option columns, transform"):
        result.predict(frame, transform={"a": "log"}, columns=["a"])


def test_shares_with_gaps_take_little_more_than_their_own_memory(frame):
    result = gx.fit(frame, 2)
    frame.loc[::3, "a"] = np.nan
    few, values = result.predict_proba(frame), np.tile(frame.to_numpy().T, 10_000).copy()
    tracemalloc.start()
    shares = all_shares(Points(values), result.model.classifier)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.5 * shares.nbytes
    assert_allclose(shares[-200:], few)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "kmeans"},
        {"algorithm": "kmeans", "standardize": True},
        {"algorithm": "variational", "concentration": 0.5},
        {"algorithm": "fixed", "epsilon": 0.3, "standardize": True},
    ],
)
def test_a_csv_model_predicts_by_its_algorithm(faithful, tmp_path, options):
    result = gx.fit(faithful, 4, init="kmeans++", **options)
    model = reloaded(result, path := tmp_path / "model.csv")
    assert model.algorithm == options["algorithm"]
    assert_allclose(model.predict_proba(faithful), result.responsibilities, atol=1e-12)
    table = pd.read_csv(path)
    assert list(table)[:9] == [
        *("cluster", "prior", "mean_x1", "mean_x2"),
        *("var_x1_x1", "var_x1_x2", "var_x2_x1", "var_x2_x2", "format_version"),
    ]
    assert table.format_version[0] == 1
    table.to_csv(path, sep=";", index=False)  # as a spreadsheet may save it
    assert_array_equal(gx.load(path).predict(faithful), result.labels)


def test_the_estimator_does_not_count_empty_rows(frame):
    rows = frame.to_numpy()
    padded = np.vstack([rows, np.full((50, 2), np.nan)])
    plain, ours = (GaussianMixture(2, random_state=0).fit(X) for X in (rows, padded))
    assert ours.lower_bound_ == plain.lower_bound_
    assert (ours.bic(padded), ours.score(padded)) == (plain.bic(rows), plain.score(rows))


def test_the_estimators_limits_and_noise(frame):
    rows = np.vstack([frame, [[90, -70], [-60, 80]]])
    model = GaussianMixture(2, noise="on", random_state=0).fit(rows)
    assert model.noise_weight_ == pytest.approx(2 / 202, abs=0.005)
    assert model.weights_.sum() + model.noise_weight_ == pytest.approx(1)
    assert model.predict(rows)[-2:].tolist() == [-1, -1]
    for factor in (1e200, 1e-200):
        with pytest.raises(ValueError, match="Column “x1” reaches"):
            GaussianMixture(2).fit(rows * factor)
    with pytest.raises(ValueError, match="beyond"):
        model.predict(rows * 1e200)


def test_what_is_said_of_weights(frame):
    frame["w"] = np.resize([1, 2, 4], 200)
    frame.loc[[3, 4], "w"] = 9999
    took, skipped = gx.fit(frame, 2, weights_column="w").warnings
    assert took == "Took 9999 as missing in “w” (2)."
    assert skipped.startswith("Skipped 2 rows: row 4: in column “w”, “9999” means “missing”, as")
    with pytest.raises(gx.InputError, match="“w” holds the weights, which leaves no column"):
        gx.fit(frame, 2, columns=["w"], weights_column="w")


def test_a_report_knows_weights_from_an_array_and_keeps_every_other_note(frame, tmp_path):
    frame = frame.rename(columns={"a": "a not fitted"}).assign(text="x")
    frame.iloc[0, 0] = np.nan
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    request = Request(data, 2, weights=np.resize([1, 2], 200))
    recipe = Recipe.of(source := request.source(), request.fit(source))  # as the window asks
    assert recipe.command is None
    assert "weights=weights" in recipe.python
    gx.fit(data, 1).report(page := tmp_path / "report.html")
    assert "Missing: “a not fitted” (1)" in page.read_text("utf-8")
    assert "“text” is not fitted" not in page.read_text("utf-8")


@pytest.mark.parametrize(("copies", "words"), [(1, "30%"), (100, "About (29|30|31)%")])
def test_predict_warns_when_many_rows_fit_no_cluster(frame, tmp_path, capsys, copies, words):
    result, new = gx.fit(frame, 2), frame.copy()
    new.loc[:59, "a"] += 40
    new = pd.concat([new] * copies)
    loaded, words = reloaded(result, tmp_path / "m.json"), f"{words} of the new rows are outliers"
    for predict in (result.predict, loaded.predict, loaded.predict_proba):
        with pytest.warns(UserWarning, match=words):
            predict(new)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            predict(frame)
    new.to_csv(tmp_path / "new.csv", index=False)
    main(["predict", *(str(tmp_path / name) for name in ("m.json", "new.csv"))])
    assert re.search(words, capsys.readouterr().err)


@pytest.mark.parametrize(("kind", "value"), [("log", 0), ("sqrt", -1), (None, 1e200)])
def test_a_value_that_the_model_cannot_take_costs_only_its_row(frame, tmp_path, kind, value):
    result = gx.fit(frame, 2, transform={"a": kind} if kind else None)
    frame.loc[7, "a"], wanted = value, np.where(frame.index == 7, -1, result.labels)
    with pytest.warns(UserWarning, match="1 value|1 row"):
        assert_array_equal(result.predict(frame), wanted)
    with pytest.warns(UserWarning, match="1 value|1 row"):
        assert result.predict(frame[7:8]).tolist() == [-1]
    result.save(model := tmp_path / "m.json")
    frame.to_csv(data := tmp_path / "new.csv", index=False)
    main(["predict", str(model), str(data), "-o", str(tmp_path / "rows.csv")])
    assert_array_equal(pd.read_csv(tmp_path / "rows.csv").cluster.fillna(0) - 1, wanted)
