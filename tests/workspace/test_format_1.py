"""format_1/work.gmmw was written by commit 475df81, and must always open whole.

Its own table is generated. runs.json has that commit's figures for each run.
"""

import json
import zipfile
from pathlib import Path

import pytest

from gmm_explorer.workspace.archive import open_workspace, save_workspace

FILE = Path(__file__).with_name("format_1") / "work.gmmw"


def stored(path):
    """Each value by its place in the manifest, with a part's bytes in place of its name."""

    def leaves(node, place):
        if isinstance(node, dict | list) and node:
            for key in node if isinstance(node, dict) else range(len(node)):
                yield from leaves(node[key], (*place, key))
        else:
            yield place, archive.read(node) if node in archive.namelist() else node

    with zipfile.ZipFile(path) as archive:
        return dict(leaves(json.loads(archive.read("workspace.json")), ()))


def test_saving_it_again_loses_nothing_but_the_outside_folder(tmp_path):
    save_workspace(open_workspace(FILE), tmp_path / "again.gmmw")
    old, new = stored(FILE), stored(tmp_path / "again.gmmw")
    changed = {place: (old[place], new.get(place)) for place in old if old[place] != new.get(place)}
    assert changed == {
        ("studies", 1, "table", "file"): ("../doses.csv", "doses.csv"),
        ("scenes", 0, "study", "table", "file"): ("../doses.csv", "doses.csv"),
    }


def test_what_the_user_made_is_there():
    workspace = open_workspace(FILE)
    entry, (scene,), (found,) = workspace.study.entry, workspace.scenes, workspace.study.comparisons
    assert [table.name for table in workspace.tables] == ["old_faithful", "doses.csv"]
    assert (entry.name, entry.naming.names) == ("With noise", ("low", "hög"))
    assert entry.snapshot.mixture.noise_prior > 0
    assert entry.points.gaps.sum() == 3
    assert (entry.shown_bootstrap.resamples, entry.shown_bootstrap.seed) == (20, 5)
    assert len({score.covariance for score in found.selection.scores}) == 14
    assert workspace.study.view.picked.mask.nonzero()[0].tolist() == [0, 1, 2, 3]
    assert (scene.title, scene.question) == ("Two doses", "Which is <low>?")
    assert scene.is_about(workspace.staging(0).study.entry)


def test_each_run_has_its_rows_and_goes_on_as_it_did():
    entries = [entry for study in open_workspace(FILE).studies for entry in study.runs]
    for entry, was in zip(
        entries, json.loads(FILE.with_name("runs.json").read_text()), strict=True
    ):
        assert (entry.config.algorithm, entry.points.count) == (was["algorithm"], was["rows"])
        assert entry.outcome().result().log_likelihood == pytest.approx(was["log_likelihood"])
        entry.run.converge()
        assert entry.run.history[-1] == pytest.approx(was["end"])
