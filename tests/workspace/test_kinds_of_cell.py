"""Categories, limits, rounding and held labels in a workspace and in the report's command."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.results.bootstrap import bootstrap
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.exports.report.recipe import Recipe
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace

CASES = [
    ({"columns": "u,v"}, "full", 1),
    ({"columns": "u,flag", "categories": "none"}, "full", 1),
    ({"columns": "u,v"}, "shrunk", 2),
    ({"columns": "u,lead"}, "full", 2),
    ({"columns": "flag,word"}, "full", 2),
    ({"categories": "all", "rounding": "use", "hold_labels": True, "unrelated": "v"}, "full", 2),
]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=100)
    frame = pd.DataFrame((rng.normal(size=(100, 2)) + 4 * group[:, None]).round(1), columns=[*"uv"])
    return frame.assign(
        lead=["<0.5" if x < 0.5 else f"{x:.2f}" for x in rng.normal(1 + group)],
        flag=rng.binomial(1, 0.2 + 0.6 * group),
        word=np.array([*"abc"])[group + rng.integers(2, size=100)],
        label=np.where(np.arange(100) < 20, np.array(["p", "q"])[group], ""),
    )


@pytest.mark.parametrize(("options", "covariance", "version"), CASES)
def test_a_workspace_opens_whole(table, options, covariance, version, tmp_path):
    source = Request(table, **options).source()
    plan = Plan(FitConfig(2, init="points", covariance=covariance))
    assert RunEntry.awaiting(source, plan).run.start.levels == source.dataset.points.cells.levels
    old = RunEntry.begin(source, plan, 2)
    save_workspace(Workspace.of(old), path := tmp_path / "work.gmmw")
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("workspace.json"))["format_version"] == version
    new = open_workspace(path).study.entry
    assert new.source.spec == source.spec
    old.run.converge()
    new.run.converge()
    assert new.run.history == old.run.history


@pytest.mark.parametrize("own_start", [False, True])
@pytest.mark.parametrize(("options", "covariance", "version"), CASES)
def test_the_recipe_gives_the_same_fit(table, options, covariance, version, own_start, tmp_path):
    source = Request(table, **options).source()
    entry = RunEntry.begin(source, Plan(FitConfig(2, init="points", covariance=covariance)), 3)
    if own_start:
        entry = RunEntry.begin(source, Plan(entry.config.starting_at(entry.run.mixture, "Own")), 2)
    recipe = Recipe.of(source, entry.outcome())
    for name, text in recipe.files.items():
        (tmp_path / name).write_text(text)
    files = {"init_file": tmp_path / "start.json"} if own_start else {}
    again = gx.fit(table, **recipe.options | files)
    assert again.log_likelihood == pytest.approx(entry.outcome().result().log_likelihood)


def test_the_names_of_held_classes_and_a_bootstrap_of_levels_come_back(table, tmp_path):
    source = Request(table, **CASES[-1][0]).source()
    old = RunEntry.begin(source, Plan(FitConfig(2, init="points")), None)
    old = replace(old, bootstrap=(old.run.iteration, bootstrap(old.outcome(), 20)))
    save_workspace(Workspace.of(old), path := tmp_path / "work.gmmw")
    new = open_workspace(path).study.entry
    assert sorted(new.naming.names) == ["p", "q"]
    assert not new.has_names
    np.testing.assert_array_equal(new.shown_bootstrap.means, old.shown_bootstrap.means)
