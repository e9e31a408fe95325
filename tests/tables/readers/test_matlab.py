import sys

import matio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import loadmat, savemat

import gmm_explorer as gx
from gmm_explorer.tables.readers.matlab import load_mat, mat_variables, read_mat
from gmm_explorer.tables.table import ReadOptions

POINTS = np.random.default_rng(0).normal(size=(20, 3))
every_version = pytest.mark.parametrize("version", ["v7", "v7.3"])


@every_version
def test_only_a_table_needs_mat_io(tmp_path, monkeypatch, version):
    variables = {"T": pd.DataFrame({"a": [1.0, 2]}), "X": POINTS, "z": POINTS * 1j, "b": POINTS > 0}
    matio.save_to_mat(
        path := tmp_path / "a.mat", variables | {"b": POINTS[:2] > 0}, version=version
    )
    monkeypatch.setitem(sys.modules, "matio", None)
    kinds = {name: kind for name, (_, kind) in mat_variables(path).items()}
    assert kinds == {"T": "table", "X": "double", "z": "complex double", "b": "logical"}
    assert read_mat(path, ReadOptions()).part == "X"
    assert_array_equal(load_mat(path, ["X"])["X"], POINTS)
    with pytest.raises(gx.InputError, match="pip install mat-io"):
        read_mat(path, ReadOptions(table="T"))


@every_version
def test_a_model_that_was_saved_again(tmp_path, version):
    result = gx.fit(pd.DataFrame(POINTS, columns=["größe", "b", "c"]), 2, covariance="diag")
    result.save(first := tmp_path / "first.mat")
    variables = {k: v for k, v in loadmat(first).items() if not k.startswith("__")}
    matio.save_to_mat(again := tmp_path / "again.mat", variables, version=version)
    model = gx.load(again)
    assert list(model.columns) == ["größe", "b", "c"]
    assert_array_equal(model.vars, result.vars)


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}])
def test_the_older_versions_are_listed(tmp_path, options):
    savemat(path := tmp_path / "a.mat", {"X": POINTS, "a_longer_name": POINTS.T}, **options)
    assert mat_variables(path) == {"X": ((20, 3), "double"), "a_longer_name": ((3, 20), "double")}
