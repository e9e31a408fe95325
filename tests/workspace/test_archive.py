"""The .gmmw file, and the autosave's folder."""

import io
import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.fit.problem import Problem
from gmm_explorer.engine.run import history
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.model_search import select_model
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.engine.select.selection import Scope
from gmm_explorer.workspace import archive
from gmm_explorer.workspace.archive import open_workspace, save_workspace
from gmm_explorer.workspace.autosave import Autosave, leftovers
from gmm_explorer.workspace.comparison import Comparison
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace
from tests.support import ALGORITHMS, ROOT, assert_same_model, blobs, content


@pytest.fixture
def workspace():
    odd = pd.DataFrame(blobs(50, 1, 2)).assign(text=["é\n", None] * 25)
    odd.columns = pd.Index(["=a\ud800", "text"], dtype=object)
    made = Workspace.of(RunEntry.begin(Request(odd).source(), Plan(FitConfig(2, init="points")), 2))
    source = Request(ROOT / "data" / "penguins.csv", decimal="point").source()
    for algorithm in ALGORITHMS:
        made = made.introducing(RunEntry.begin(source, Plan(FitConfig(3, algorithm, "points")), 6))
    config = FitConfig(init="kmeans")
    selection = select_model(source.dataset, config, Scope((1, 2), ("diag",), "bic"))
    return made.with_study(made.study.with_comparison(Comparison(source, config, selection)))


@pytest.fixture
def file(workspace, tmp_path):
    save_workspace(workspace, path := tmp_path / "work.gmmw")
    return path


def rewritten(file, change):
    with zipfile.ZipFile(file) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(parts.pop("workspace.json"))
    change(manifest, parts)
    with zipfile.ZipFile(path := file.with_name("changed.gmmw"), "w", zipfile.ZIP_DEFLATED) as new:
        for name, part in ({"workspace.json": json.dumps(manifest)} | parts).items():
            new.writestr(name, part)
    return path


def test_it_opens_whole_without_refitting(workspace, file, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(Problem, "_iterate")
        opened = open_workspace(file)
    assert content(opened) == content(workspace)
    assert len({entry.points for entry in opened.study.runs}) == 1
    for old, new in zip(workspace.study.runs, opened.study.runs, strict=True):
        old.run.converge()
        new.run.converge()
        assert new.run.history == old.run.history


def test_a_thinned_run_keeps_every_iteration(monkeypatch, tmp_path):
    monkeypatch.setattr(history, "MEMORY_CAP", 1000)
    entry = RunEntry.begin(Request("iris").source(), Plan(FitConfig(2, init="points", tol=0)), 21)
    save_workspace(Workspace.of(entry), tmp_path / "work.gmmw")
    opened = open_workspace(tmp_path / "work.gmmw").study.entry.run
    for iteration in range(22):
        assert_same_model(opened.mixture_at(iteration), entry.run.mixture_at(iteration))


def test_any_zip_and_npy_reader_can_take_the_data(file, tmp_path):
    with zipfile.ZipFile(file) as parts:
        manifest = parts.read("workspace.json")
        column = json.loads(manifest)["studies"][1]["table"]["columns"][2]
        numbers = np.load(io.BytesIO(parts.read(column["numbers"])), allow_pickle=False)
    expected = pd.read_csv(ROOT / "data" / "penguins.csv")[column["name"]]
    assert np.array_equal(numbers, expected, equal_nan=True)
    assert b'"file": "/' not in manifest


def test_a_newer_file_is_refused(file):
    with pytest.raises(gx.InputError, match="newer release"):
        open_workspace(rewritten(file, lambda manifest, _: manifest.update(format_version=3)))


def test_the_limit_holds_both_ways(workspace, file, monkeypatch):
    before = file.read_bytes()
    bomb = rewritten(file, lambda _, parts: parts.update(zeros=bytes(2_000_000)))
    monkeypatch.setattr(archive, "MAX_BYTES", 1_000_000)
    with pytest.raises(gx.InputError, match="unpacks to more than the limit"):
        open_workspace(bomb)
    monkeypatch.setattr(archive, "MAX_BYTES", 10_000)
    with pytest.raises(gx.InputError, match="a workspace may hold"):
        save_workspace(workspace, file)
    assert file.read_bytes() == before


def test_damaged_bytes_are_refused_or_harmless(workspace, file):
    whole, rng, expected, refused = file.read_bytes(), random.Random(0), content(workspace), 0
    for trial in range(60):
        at = rng.randrange(len(whole))
        file.write_bytes(whole[:at] + (bytes([whole[at] ^ 16]) + whole[at + 1 :]) * (trial % 2))
        try:
            assert content(open_workspace(file)) == expected
        except gx.InputError:
            refused += 1
    assert refused > 50


def test_any_wrong_value_in_the_manifest_is_refused_or_usable(file):
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    def spoil(manifest, _):
        node, key = rng.choice(list(places(manifest)))
        node[key] = rng.choice([None, -1, 10**9, 0.5, "", "x", [], {}, True])

    rng, refused = random.Random(0), 0
    for _ in range(150):
        try:
            opened = open_workspace(rewritten(file, spoil))
        except gx.InputError:
            refused += 1
        else:
            assert opened.study.entry.outcome().result().rows_used
    assert refused > 75


def test_autosave_writes_only_what_changed(workspace, tmp_path):
    def files():
        return {path.name: path.stat().st_ino for path in slot.folder.iterdir()}

    slot = Autosave(tmp_path)
    slot.write(workspace, None, True)
    before = files()
    workspace.study.entry.run.step()
    workspace = replace(workspace, tab="runs")
    slot.write(workspace, None, True)
    assert len(files()) == len(before)
    assert sorted(name[:3] for name, _ in files().items() - before.items()) == ["run"] * 3 + ["wor"]
    assert content(leftovers(tmp_path)[0].open()) == content(workspace)


@pytest.mark.parametrize(("missing", "rows"), [("skip", 38), ("use", 40)])
def test_what_is_done_with_gaps_is_kept(tmp_path, missing, rows):
    data = blobs(40, 3, 2)
    data[[1, 7], 0] = np.nan
    entry = RunEntry.begin(
        Request(data, missing=missing).source(), Plan(FitConfig(2, init="points")), 2
    )
    save_workspace(Workspace.of(entry), tmp_path / "work.gmmw")
    source = open_workspace(tmp_path / "work.gmmw").study.entry.source
    assert (source.spec.missing, source.dataset.points.count) == (missing, rows)


def test_a_file_elsewhere_is_stored_by_name_and_still_joins_its_runs(file):
    assert b'"file": "penguins.csv"' in file.read_bytes()
    opened, again = open_workspace(file), Request(ROOT / "data" / "penguins.csv", decimal="point")
    assert opened.known(again.source()).table is opened.study.table


def test_runs_on_the_same_points_keep_their_own_notes(tmp_path):
    source = Request(pd.DataFrame(blobs(50, 2, 2))).source()
    noted = replace(source, dataset=replace(source.dataset, notes=("A guess.",)))
    first, second = (
        RunEntry.begin(own, Plan(FitConfig(2, init="points")), 1) for own in (source, noted)
    )
    made = Workspace.of(first)
    made = made.with_study(replace(made.study, runs=(*made.study.runs, replace(second, number=2))))
    save_workspace(made, path := tmp_path / "work.gmmw")
    one, other = (entry.source.dataset for entry in open_workspace(path).study.runs)
    assert (one.notes, other.notes) == (source.dataset.notes, ("A guess.",))
    assert one.points is other.points
