"""Whatever state the window gets into, its workspace opens again whole."""

import json
import zipfile

import numpy as np
import pytest

from gmm_explorer.workspace.archive import open_workspace
from gmm_explorer.workspace.encoding import MANIFEST
from tests.gui.test_kinds_of_columns import table
from tests.support import content


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.gmmw"


def assert_reopens(user, path):
    assert "error" not in user.explorer.notices.posted
    user.window.save(path)
    assert content(open_workspace(path)) == content(user.window.workspace)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change((manifest := json.loads(parts[MANIFEST]))["studies"][0])
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in (parts | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, part)


def bootstrapped(launch, algorithm):
    return launch("iris", algorithm=algorithm).open("trust").click("Run the bootstrap")


def test_a_scene_takes_along_no_bootstrap_of_a_later_iteration(launch, path):
    user = bootstrapped(launch, "em")
    user.trigger("add_scene").click("Done").trigger("back").trigger("add_scene").click("Done")
    assert [bool(s.study.entry.bootstrap) for s in user.explorer.lesson.scenes] == [True, False]
    assert_reopens(user, path)


def test_a_bootstrap_does_not_outlast_the_tuning_of_its_run(launch, path):
    user = bootstrapped(launch, "fixed")
    user.window.sidebar.tuning.slider.setValue(0)
    assert not user.settle().session.entry.bootstrap
    assert_reopens(user, path)
    assert user.trigger("undo").session.entry.shown_bootstrap


def test_a_file_with_a_bootstrap_beyond_its_run_opens_without_it(launch, path):
    bootstrapped(launch, "em").window.save(path)
    rewrite(path, lambda study: study["runs"][0]["bootstrap"].update(iteration=9999))
    assert not open_workspace(path).study.entry.bootstrap


@pytest.mark.parametrize("covariance", ["full,tied", "auto"])
def test_models_compared_from_a_start_of_ones_own(launch, path, covariance):
    start = launch("iris", algorithm="em").trigger("converge").window.result()
    user = launch("iris", init=start, covariance=covariance, algorithm="em")
    assert_reopens(user, path)

    def as_before(study):
        for each in [*study["comparisons"], *(r["found"] for r in study["runs"] if "found" in r)]:
            each["config"]["init"] = {"title": "Your own"}

    rewrite(path, as_before)
    assert content(open_workspace(path)) == content(user.window.workspace)


def test_a_held_class_is_excluded_and_put_back(launch, path, tmp_path):
    table()[["height", "lead", "class"]].to_csv(tmp_path / "held.csv", index=False)
    user = launch(str(tmp_path / "held.csv"), hold_labels=True).trigger("converge")
    names = user.session.entry.naming.names
    user.press("C").trigger("exclude_rows")
    assert user.session.entry.naming.names == names[1:]
    assert_reopens(user, path)
    assert sorted(user.trigger("put_back").session.entry.naming.names) == sorted(names)
    assert_reopens(user, path)


def test_a_sample_that_lacks_a_rare_level(launch, path, tmp_path):
    frame = table()[["height", "gears"]].assign(rare=np.where(np.arange(600) < 2, "yes", "no"))
    frame.to_csv(tmp_path / "rare.csv", index=False)
    user = launch(str(tmp_path / "rare.csv"), 1, init="points", algorithm="em", categories="rare")
    assert user.session.dataset.categories
    assert not user.trigger("sample_30").session.dataset.categories
    assert_reopens(user, path)


def test_a_scene_does_not_call_a_run_converged_whose_tolerance_was_since_tightened(launch):
    user = launch("old_faithful", 2, algorithm="em", init="kmeans++", tol=1e-3).press("End")
    user.explorer.lesson.add()
    user.explorer.lesson.leave()
    user.session.change(tol=1e-12)
    user.settle().explorer.lesson.go_to(0)
    assert ("Converged" in user.settle().status) == user.session.run.converged


@pytest.mark.parametrize("label", ["known", ""])
def test_the_known_classes_come_back_with_the_only_rows_that_had_any(launch, tmp_path, label):
    frame = table()[["height"]].assign(known=["a", "b"] * 10 + [""] * 580)
    frame.to_csv(tmp_path / "few.csv", index=False)
    user = launch(str(tmp_path / "few.csv"), 2, label_column=label).trigger("converge")
    for rows in (np.arange(600) < 30, np.arange(570) < 30):
        user.explorer.display.pick_points(rows)
        assert not user.trigger("exclude_rows").session.source.spec.label_column
    assert user.trigger("put_back").session.source.spec.label_column == label
