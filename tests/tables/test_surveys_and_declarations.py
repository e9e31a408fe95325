"""What a file or its user declares outranks a guess, and lasts in a workspace."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gmm_explorer.api.request import Request
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.tables.source import select
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace
from tests.tables.readers.test_fcs import data_set

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
PLACES = np.random.default_rng(0).integers(5, size=(120, 5))
XY = pd.DataFrame(np.random.default_rng(1).normal(size=(120, 2)), columns=["x", "y"])


@pytest.mark.parametrize("steps", [AGREE, list("12345")])
def test_questions_with_abstentions_are_fitted_beside_the_ratings(steps):
    survey = pd.DataFrame(np.array(steps, object)[PLACES], columns=list("abcde"))
    survey.loc[:9, ["a", "c"]] = "Don't know"
    dataset = Request(survey).source().dataset
    assert (dataset.columns, tuple(dataset.categories)) == (("b", "d", "e"), ("a", "c"))
    assert dataset.classes is None
    assert any("no order is used in “a”, “c”" in note for note in dataset.notes)


def test_an_ordered_categorical_is_a_rating_with_all_its_steps():
    steps = ("tin", "iron", "bronze", "unwon", "silver", "gold")
    codes = PLACES[:, 0] + (PLACES[:, 0] > 2)
    source = Request(XY.assign(medal=pd.Categorical.from_codes(codes, steps, True))).source()
    assert source.dataset.ratings == {"medal": steps}
    assert_array_equal(source.numbers(2), codes + 1)


@pytest.mark.parametrize(
    ("name", "cells", "fitted"),
    [
        ("id", range(120), True),
        ("batch", PLACES[:, 0] % 2, True),
        ("site", list("abc") * 40, True),
        ("remark", [f"text {at}" for at in range(120)], False),
    ],
)
def test_a_column_that_a_guess_left_out_may_be_unrelated(name, cells, fitted):
    source = Request(XY.assign(**{name: cells}), unrelated=name).source()
    assert source.fitted_names == ("x", "y", *[name] * fitted)
    assert tuple(source.dataset.unrelated_columns) == (name,) * fitted


ARFF = "@relation r\n@attribute x real\n@attribute y real\n@data\n"
ARFF += "".join(f"{x},{y},{{{1 + at % 3}}}\n" for at, (x, y) in enumerate(XY.to_numpy()))
FILES = {
    "a.arff": ARFF.encode(),
    "a.fcs": data_set(P1N="HDR-T", SPILLOVER="2,FL1,FL2,1,0.3,0.05,1"),
    "a.csv": b"id,x\n" + b"".join(b"S%d,%d.5\n" % (at, at % 17) for at in range(500)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_workspace_reopens_with_what_the_file_declared(name, tmp_path):
    (path := tmp_path / name).write_bytes(FILES[name])
    entry = RunEntry.begin(source := Request(path).source(), Plan(FitConfig(2, init="points")), 2)
    save_workspace(Workspace.of(entry), tmp_path / "a.gmmw")
    path.unlink()
    opened = open_workspace(tmp_path / "a.gmmw").study.entry
    assert opened.source.table.same_as(source.table)
    assert (opened.source.spec, opened.source.roles) == (source.spec, source.roles)
    assert select(opened.source.table).spec == source.spec
    before, after = entry.outcome().result(), opened.outcome().result()
    assert (after.log_likelihood, after.compensated) == (before.log_likelihood, before.compensated)
