"""Installed outside the checkout, the app runs and finds its examples."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT

OPEN_WINDOW = """
import gmm_explorer as gx
window = gx.explore("penguins", block=False)
assert not window.windowIcon().pixmap(16).isNull()
print(gx.__file__, window.result().rows_used)
window.close()
"""


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install(tmp_path, source):
    copy, target = tmp_path / "source", tmp_path / "installed"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "screenshots")
    shutil.copytree(ROOT, copy, ignore=ignored)
    pip, offline = (
        [sys.executable, "-m", "pip"],
        ["--no-deps", "--no-build-isolation", "--no-index"],
    )
    if source == "wheel":
        run(*pip, "wheel", *offline, "--no-cache-dir", "--wheel-dir", tmp_path, copy)
        package = next(tmp_path.glob("*.whl"))
    else:
        git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            run(*git, *words)
        package = f"git+{copy.as_uri()}"
    run(*pip, "install", *offline, "--target", target, package)
    shutil.rmtree(copy)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    # Compiling takes long, so the copy gets the checkout's cache.
    kernels = "gmm_explorer/engine/kernels"
    shutil.copytree(ROOT / kernels, target / kernels, dirs_exist_ok=True)
    assert (
        json.loads(run(target / "bin" / "gmm-explorer", "fit", "iris", **outside))["rows_used"]
        == 150
    )
    location, rows = run(sys.executable, "-c", OPEN_WINDOW, **outside).rsplit(maxsplit=1)
    assert (location.startswith(str(target)), rows) == (True, "342")


@pytest.mark.parametrize(
    ("python", "system", "machine", "has_wheel"),
    [
        ("3.11", "linux", "x86_64", True),
        ("3.13", "darwin", "arm64", True),
        ("3.13", "win32", "AMD64", True),
        ("3.14", "linux", "x86_64", False),
        ("3.11", "linux", "aarch64", False),
        ("3.11", "darwin", "x86_64", False),
    ],
)
def test_mat_io_is_required_only_where_it_has_a_wheel(python, system, machine, has_wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (marker,) = (r.marker for r in map(Requirement, project["dependencies"]) if r.name == "mat-io")
    where = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    assert marker.evaluate(where) == has_wheel
