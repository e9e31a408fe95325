"""The command and the code of a report are run, and must give its fit."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.engine.fit import editing
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.exports.report.recipe import ROWS_FILE, START_FILE, Recipe
from gmm_explorer.workspace.run_copies import reordered
from gmm_explorer.workspace.runs import RunEntry
from tests.findings.fits import shoppers

FILE = "my $hop's.csv"
NAMES = {"spend": "spend, in €", "age": "-age `now`"}
COLUMNS = [*NAMES.values(), "shoe"]


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = shoppers().rename(columns=NAMES)
    frame.loc[:3, "shoe"] = -7
    frame.to_csv(FILE, sep="\t", index=False)
    return tmp_path / FILE


def assert_repeats(recipe, outcome, tolerance=1e-9):
    for name, text in recipe.files.items():
        Path(name).write_text(text)
    # A real shell splits the words.
    script = recipe.command.replace("gmm-explorer", r"printf '%s\0'", 1)
    words = subprocess.check_output(["sh", "-c", script], text=True).split("\0")[:-1]
    assert main([*words, "-o", "again.json"]) == 0
    exec(recipe.python, scope := {})
    printed, expected = json.loads(Path("again.json").read_text()), outcome.result()
    for key in ("means", "priors", "log_likelihood", "rows_used"):
        for again in (printed[key], getattr(scope["result"], key)):
            np.testing.assert_allclose(again, getattr(expected, key), rtol=tolerance)
    assert str(Path.cwd()) not in recipe.command + recipe.python + "".join(recipe.files.values())


@pytest.mark.parametrize(
    "options",
    [
        {"covariance": "diag,tied", "columns": COLUMNS},
        {"clusters": "2-4", "criterion": "icl", "noise": "on", "missing": "skip"},
        {"clusters": 3, "algorithm": "kmeans", "standardize": True, "init": "points", "seed": 7},
        {"clusters": 3, "transform": {COLUMNS[0]: "asinh:5:-2"}, "weights_column": "times"},
        {"clusters": 2, "missing_codes": [-7], "separator": "\t", "header": True, "max_iter": 0},
        {"clusters": 2, "missing_codes": "none", "exclude_rows": range(1, 600, 2), "tol": 0.01},
        {"init": "labels", "label_column": "plan", "exclude_rows": "3,7-12", "max_iter": 2},
        {"init": gx.Mixture([30, 40], [9, 9], [0.5, 0.5]), "columns": [COLUMNS[1]]},
    ],
)
def test_a_request_is_repeated_exactly(shop, options):
    request = Request(shop, **options)
    outcome = request.fit(source := request.source())
    recipe = Recipe.of(source, outcome, request.options)
    assert (START_FILE in recipe.files) == isinstance(options.get("init"), gx.Mixture)
    assert (ROWS_FILE in recipe.files) == isinstance(options.get("exclude_rows"), range)
    assert not recipe.remarks
    assert_repeats(recipe, outcome)


def in_window(data, until=None, **options):
    request = Request(data, **options)
    source = request.source()
    return RunEntry.begin(source, request.plan(source, in_window=True), until)


def test_a_searched_run_of_the_window_is_repeated_by_its_search():
    entry = in_window("old_faithful", clusters="auto")
    outcome = entry.outcome(entry.found.selection)
    recipe = Recipe.of(entry.source, outcome)
    assert "-k auto" in recipe.command
    assert not recipe.files
    assert_repeats(recipe, outcome, 1e-3)


@pytest.mark.parametrize("until", [0, 2, None])
def test_a_seeded_run_is_repeated_by_its_seed_as_far_as_it_was_stepped(until):
    entry = in_window("iris", until, seed=4)
    recipe = Recipe.of(entry.source, entry.outcome())
    assert "--seed 4" in recipe.command
    assert not recipe.files
    assert_repeats(recipe, entry.outcome())


@pytest.mark.parametrize("change", ["edited", "renumbered", "half way", "stepped on"])
def test_any_other_run_brings_its_start_along(shop, change):
    options = {"columns": COLUMNS, "transform": {COLUMNS[0]: "log"}, "covariance": "VVE"}
    entry = in_window(shop, clusters=3, noise="on", **options)
    outcome, fit = entry.outcome(), entry.run.mixture
    if change == "renumbered":
        outcome = replace(outcome, run=reordered(entry.run, [2, 0, 1]))
    elif change == "half way":
        outcome = replace(outcome, iteration=1)
    else:
        moved = editing.with_mean(fit, 0, fit.means[0] + 1)
        plan = Plan(replace(entry.config, tol=0.01).starting_at(moved, "Edited"))
        outcome = RunEntry.begin(entry.source, plan, None).outcome()
        if change == "stepped on":
            outcome.run.step()
            outcome = replace(outcome, iteration=outcome.run.iteration)
    recipe = Recipe.of(entry.source, outcome)
    assert START_FILE in recipe.files
    assert_repeats(recipe, outcome)


def test_data_and_weights_from_memory_get_code_but_no_command(iris):
    data, weights = pd.DataFrame(iris, columns=list("abcd")), np.arange(150) % 3
    request = Request(data, 3, weights=weights)
    outcome = request.fit(source := request.source())
    recipe = Recipe.of(source, outcome, request.options)
    assert recipe.command is None
    exec(recipe.python, scope := {"data": data, "weights": weights})
    np.testing.assert_array_equal(scope["result"].means, outcome.run.mixture.means)
