"""A model file opens the same way by every route."""

import shutil

import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer.exports.model_files.formats import write_model
from tests.support import ROOT, assert_same_model, blobs, every_kind_of_cell


@pytest.fixture(params=[".json", ".npz", ".mat"])
def model(request, tmp_path):
    (tmp_path / "data").mkdir()
    data = shutil.copy(ROOT / "data" / "iris.csv", tmp_path / "data" / "flowers.csv")
    result = gx.fit(data, 3, algorithm="kmeans", standardize=True, init="points")
    write_model(result, path := tmp_path / f"model{request.param}")
    return data, path, result


def test_every_route_restores_the_options(launch, model):
    data, path, saved = model
    opened = launch(data, init="points").answer_dialogs_with(path).click("Open")
    for user in (opened, launch(data, init_file=path), launch(path)):
        result = user.window.result()
        assert (result.algorithm, result.standardize) == ("kmeans", True)
        assert_same_model(result, saved)
    assert launch(data, init_file=path, algorithm="em").window.result().algorithm == "em"


def test_over_other_data_it_offers_its_own(launch, model):
    _, path, saved = model
    user = launch("old_faithful").answer_dialogs_with(path).click("Open")
    assert_same_model(user.click("Open flowers.csv").window.result(), saved)


def test_data_that_has_moved_is_asked_for(launch, model, tmp_path):
    data, path, saved = model
    shutil.move(data, tmp_path / "moved.csv")
    user = launch(path)
    user.answer_dialogs_with(tmp_path / "moved.csv").click("Choose its data file…")
    assert_same_model(user.window.result(), saved)


def test_data_outside_its_folder_is_found_among_the_recent_files(launch, model, tmp_path):
    data, _, saved = model
    (tmp_path / "models").mkdir()
    write_model(saved, path := tmp_path / "models" / "model.json")
    launch(data, init="points").window.close()
    assert_same_model(launch(path).click("Open flowers.csv").window.result(), saved)


@pytest.fixture
def headless(tmp_path):
    np.savetxt(data := tmp_path / "bare.csv", blobs(60, 2, 2), delimiter=",")
    write_model(result := gx.fit(data, 2, init="points"), path := tmp_path / "bare.json")
    return data, path, result


def test_a_model_without_column_names_offers_its_own_data(launch, headless):
    _, path, saved = headless
    user = launch("iris").answer_dialogs_with(path).click("Open")
    assert_same_model(user.click("Open bare.csv").window.result(), saved)


def test_over_data_without_column_names_it_offers_its_own(launch, model, headless):
    _, path, saved = model
    user = launch(headless[0]).answer_dialogs_with(path).click("Open")
    assert_same_model(user.click("Open flowers.csv").window.result(), saved)


def test_a_model_whose_data_is_gone_is_not_laid_on_the_example(launch, headless):
    data, path, _ = headless
    data.unlink()
    assert "is a model of bare.csv" in launch(path).messages


@pytest.mark.parametrize(
    "taken",
    [{"rounding": "use"}, {"unrelated": "v"}, {"hold_labels": True}, {"weights_column": "w"}],
)
def test_a_model_takes_the_table_as_it_took_its_own_and_so_replays(launch, tmp_path, taken):
    data, path = tmp_path / "cells.csv", tmp_path / "model.json"
    every_kind_of_cell(120).assign(w=np.arange(120) % 3 + 1).to_csv(data, index=False)
    options = {"columns": "u,v", "init": "points", "algorithm": "em"}
    saved = gx.fit(data, 2, **options, **taken)
    saved.save(path)
    user = launch(data, 2, **options).answer_dialogs_with(path).click("Open")
    assert user.window.result().log_likelihood == pytest.approx(saved.log_likelihood, rel=1e-12)
    assert "not the same data" not in user.click("Replay the run").messages
