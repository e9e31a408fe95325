"""Which column is the label beside categories, and the order that a source gives its levels."""

import pickle

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace
from tests.tables.test_kinds import drawn, items, kinds

RANKS = ("private", "corporal", "sergeant")


@pytest.mark.parametrize(
    "name", ["class_name", "ClassName", "class_type", "species name", "ground_truth", "label"]
)
@pytest.mark.parametrize("values", [("cat", "dog", "eel"), (1, 2, 3, 4)])
def test_a_clear_name_makes_the_label_wherever_it_stands(name, values):
    survey = items("y", "n").assign(blood_type=drawn("A", "B", "O"), **{name: drawn(*values)})
    assert kinds(survey) == ((), ("q1", "q2", "q3", "blood_type"), name)


def test_one_category_alone_is_fitted_only_on_request():
    table = items("y", "n")[["q1"]]
    assert kinds(table, categories="all") == ((), ("q1",), "")
    with pytest.raises(gx.InputError, match="Its only category is “q1”"):
        kinds(table)


def customers(first):
    numbers = np.random.default_rng(0).normal(size=(len(drawn("a")), 3))
    words = {first: drawn("north", "south", "east"), "plan": drawn("free", "paid")}
    return pd.DataFrame(numbers, columns=[*"uvw"]).assign(**words)


def test_all_categories_include_the_one_that_merely_stands_first():
    table = customers("region")
    assert kinds(table)[1:] == ((), "region")
    assert Request(table).source().unfitted_categories == ("region", "plan")
    assert kinds(table, categories="all")[1:] == (("region", "plan"), "")
    assert kinds(table, categories="all", label_column="region")[1:] == (("plan",), "region")
    assert Request(table, label_column="plan").source().unfitted_categories == ("region",)
    assert not Request(table.drop(columns="plan")).source().unfitted_categories


@pytest.mark.parametrize("name", ["species", "class", "outcome"])
def test_but_not_a_label_by_name(name):
    assert kinds(customers(name), categories="all")[1:] == (("plan",), name)
    assert Request(customers(name)).source().unfitted_categories == ("plan",)


def test_the_year_of_recording_is_not_offered():
    assert Request("penguins").source().unfitted_categories == ("island", "sex")


@pytest.mark.parametrize("ordered", [True, False])
def test_an_ordered_categorical_keeps_its_order(ordered, tmp_path):
    table = items(*RANKS).astype(pd.CategoricalDtype(["recruit", *RANKS], ordered))
    result = pickle.loads(pickle.dumps(gx.fit(table, 2, categories="all")))
    assert list(result.categories["q1"]["levels"]) == (list if ordered else sorted)(RANKS)
    assert result.score_samples(table.astype(str)).sum() == pytest.approx(result.log_likelihood)
    again = gx.fit(table.astype(str), init=result, max_iter=0)
    assert again.log_likelihood == pytest.approx(result.log_likelihood)
    entry = RunEntry.begin(Request(table).source(), Plan(FitConfig(2, init="points")), 2)
    save_workspace(Workspace.of(entry), tmp_path / "ranks.gmmw")
    opened = open_workspace(tmp_path / "ranks.gmmw").study.entry
    assert opened.source.dataset.categories == entry.source.dataset.categories
