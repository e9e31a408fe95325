import csv
import json
import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.exports.model_files.formats import MODEL_FORMATS, write_model
from gmm_explorer.exports.snippets import python_text
from tests.support import FAMILIES, ROOT, assert_same_model, responsibilities

every_format = pytest.mark.parametrize("suffix", MODEL_FORMATS)


def saved(result, path):
    write_model(result, path)
    return path


@every_format
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("columns", "clusters"), [(None, 3), ("petal_length", 2), (None, 1)])
def test_every_export_loads_again_exactly(tmp_path, suffix, family, columns, clusters):
    result = gx.fit("iris", clusters, init="kmeans", covariance=family, columns=columns)
    path = saved(result, tmp_path / f"model{suffix}")
    assert_same_model(gx.fit("iris", init_file=path, covariance=family, max_iter=0), result)


@every_format
def test_columns_are_matched_by_name(tmp_path, suffix):
    result = gx.fit("old_faithful", 2, init="kmeans")
    path = saved(result, tmp_path / f"model{suffix}")
    swapped = gx.fit("old_faithful", init_file=path, columns="waiting,eruptions", max_iter=0)
    assert_array_equal(swapped.means, result.means[:, ::-1])
    assert_array_equal(swapped.vars, result.vars[:, ::-1, ::-1])
    with pytest.raises(gx.InputError, match="The start is for the columns eruptions, waiting"):
        gx.fit("allvow", init_file=path)


def test_a_newer_format_is_refused(tmp_path):
    path = tmp_path / "model.json"
    path.write_text(json.dumps({"format_version": 4, "means": [[2, 55]]}))
    with pytest.raises(gx.InputError, match="format_version is 4"):
        gx.fit("old_faithful", init_file=path)


@pytest.mark.parametrize(
    ("algorithm", "prefix"), [("viterbi", "viterb"), ("kmeans", "kmeans"), ("em", "em")]
)
def test_the_mat_file_has_viterbs_variables(tmp_path, algorithm, prefix):
    result = gx.fit("old_faithful", 2, algorithm=algorithm, init="kmeans")
    variables = loadmat(saved(result, tmp_path / "model.mat"))
    assert_array_equal(variables[f"{prefix}_result_means"][0, 1], result.means[1:])
    assert_array_equal(variables[f"{prefix}_result_vars"][0, 1], result.vars[1])
    assert_array_equal(variables[f"{prefix}_result_priors"], [result.priors])


def pasted(data, **options):
    request = Request(data, 3, init="points", **options)
    outcome = request.fit(request.source())
    result, names = outcome.result(), {}
    exec(python_text(result.mixture, ["it's", '"', "\n", "d"], outcome.run.problem), names)
    return names["gmm"], result


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    ("family", "kind"),
    [*zip(FAMILIES, FAMILIES, strict=True), ("EII", "spherical"), ("VEI", "diag"), ("VEV", "full")],
)
def test_the_python_text_gives_the_same_responsibilities(iris, family, kind, standardize):
    gmm, result = pasted(iris, covariance=family, standardize=standardize)
    assert gmm.covariance_type == ("diag" if standardize and kind == "spherical" else kind)
    assert_allclose(gmm.predict_proba(iris), responsibilities(iris, result), atol=1e-11)


@pytest.mark.parametrize("standardize", [False, True])
def test_the_python_text_predicts_the_clusters_of_k_means(iris, standardize):
    gmm, result = pasted(iris, algorithm="kmeans", standardize=standardize)
    offsets = (iris[:, None] - result.means) / (iris.std(axis=0) if standardize else 1)
    assert_array_equal(gmm.predict(iris), (offsets**2).sum(axis=2).argmin(axis=1))


def test_assignments_keep_the_rows_and_their_order(tmp_path):
    path, out = ROOT / "data" / "penguins.csv", tmp_path / "rows.csv"
    assert main(["fit", str(path), "-k", "3", "--init", "kmeans", "--assignments", str(out)]) == 0
    written, original = pd.read_csv(out), pd.read_csv(path)
    result = gx.fit(path, 3, init="kmeans")
    pd.testing.assert_frame_equal(written[original.columns], original)
    assert written.index[written.cluster.isna()].tolist() == [3, 271]
    fitted = written.dropna(subset="cluster")
    expected = responsibilities(fitted[result.columns].to_numpy(), result)
    assert_allclose(fitted.filter(like="responsibility"), expected, atol=1e-9)
    assert_array_equal(fitted.cluster, expected.argmax(axis=1) + 1)
    assert gx.fit(out, 3, init="kmeans").columns == result.columns


def test_assignments_keep_text_that_looks_like_a_number_or_a_gap(tmp_path):
    lines = ["x,well,country", "1.5,1A5,NA", "2.5,1E5,DE", "4,2B3,NA", "7,1.10,FR"]
    (path := tmp_path / "in.csv").write_text("\n".join(lines) + "\n")
    assert main(["fit", str(path), "-k", "1", "--assignments", str(tmp_path / "out.csv")]) == 0
    written = (tmp_path / "out.csv").read_text().splitlines()
    assert [",".join(line.split(",")[:3]) for line in written] == lines


def test_a_name_too_long_for_the_disk(tmp_path, capsys):
    assert main(["fit", "iris", "-o", str(tmp_path / f"{'x' * 300}.json")]) == 1
    assert "Cannot write" in capsys.readouterr().err


def test_a_start_with_scikit_learn_s_names(tmp_path):
    start = '{"means": [[0], [1]], "covariances": [2, 3], "weights": [0.9, 0.1]}'
    (path := tmp_path / "start.json").write_text(start)
    result = gx.fit(np.arange(9.0), init_file=path, max_iter=0)
    assert (result.vars.ravel().tolist(), result.priors.tolist()) == ([2, 3], [0.9, 0.1])


def test_history(tmp_path):
    options = ["-k", "3", "--algorithm", "kmeans", "--init", "points"]
    assert main(["fit", "iris", *options, "--history", str(tmp_path / "history.csv")]) == 0
    written = pd.read_csv(tmp_path / "history.csv")
    result = gx.fit("iris", 3, algorithm="kmeans", init="points")
    assert_allclose(written.criterion, result.history, rtol=1e-14)
    assert written.log_likelihood.iloc[-1] == result.log_likelihood
    assert (written.filter(like="size").sum(axis=1) == 150).all()


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    labels = ["=1+1", "+cmd", "-cmd", "@SUM(A1)"]
    rows = [f"{-1.5 - i},{i * i % 7},{labels[i % 4]}" for i in range(12)]
    (tmp_path / "in.csv").write_text("\n".join(["=x,-y,@kind", *rows]))
    out, model = tmp_path / "rows.csv", tmp_path / "model.csv"
    main(["fit", str(tmp_path / "in.csv"), "-k", "1", "--assignments", str(out), "-o", str(model)])
    written = list(csv.reader(out.read_text().splitlines()))
    assert written[0][:3] == ["'=x", "'-y", "'@kind"]
    assert [row[2] for row in written[1:5]] == [f"'{label}" for label in labels]
    assert written[1][0] == "-1.5"
    assert all(name[0].isalpha() for name in model.read_text().splitlines()[0].split(","))


@every_format
def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch, suffix):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / f"model{suffix}"
    path.write_text("precious")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(gx.InputError, match="No space left"):
        saved(gx.fit("iris", 1), path)
    assert path.read_text() == "precious"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("option", ["-o", "--assignments", "--history"])
def test_the_input_is_never_overwritten(tmp_path, capsys, faithful, option):
    path, link = tmp_path / "data.csv", tmp_path / "link.csv"
    np.savetxt(path, faithful, delimiter=",")
    link.symlink_to(path)
    before = path.read_bytes()
    assert main(["fit", str(path), "-k", "2", option, str(link)]) == 1
    assert "it is the input data file" in capsys.readouterr().err
    assert path.read_bytes() == before
