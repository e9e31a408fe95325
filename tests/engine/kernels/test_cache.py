"""A small kernel in a package of its own, so that the engine is not compiled again."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gmm_explorer.engine.kernels import compiler

SOURCES = {
    "limits": "FACTOR = 2",
    "inner": f"""
from {compiler.__name__} import helper
from .limits import FACTOR
@helper
def scaled(x):
    return x * FACTOR
""",
    "outer": f"""
from {compiler.__name__} import INT, kernel
from .inner import scaled
@kernel(INT)
def answer(x) -> int:
    return scaled(x) + 1
""",
}
CALL = f"""
import {compiler.__name__} as compiler
from gmm_explorer.trial.outer import answer
awaited = compiler.awaits_caching("answer")
compiler.build("answer")
assert awaited == (not compiler._kernels["answer"].dispatcher.stats.cache_hits)
print(answer(10), "compiled" if awaited else "cached")
"""


@pytest.fixture
def trial(tmp_path):
    package = Path(sys.modules["gmm_explorer"].__file__).parent
    ignored = shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(package, tmp_path / package.name, ignore=ignored) / "trial"
    folder.mkdir()
    for name, text in SOURCES.items():
        (folder / f"{name}.py").write_text(text)
    assert call(folder) == "21 compiled"
    return folder


def call(folder, **settings):
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | settings
    command = [sys.executable, "-B", "-c", CALL]
    return subprocess.check_output(command, cwd=folder.parents[1], env=env, text=True).strip()


def test_a_damaged_file_is_compiled_again(trial):
    (file,) = trial.rglob("*.nbc")
    whole = file.read_bytes()
    for damaged in (b"", whole[:500], whole[:900] + bytes([whole[900] ^ 1]) + whole[901:]):
        file.write_bytes(damaged)
        assert call(trial) == "21 compiled"
    assert call(trial) == "21 cached"


def test_a_file_that_cannot_be_written_stops_nothing(trial):
    (file,) = trial.rglob("*.nbc")
    file.unlink()
    file.mkdir()
    assert call(trial) == "21 compiled"
    assert list(file.parent.iterdir()) == [file]


def test_every_source_is_noticed(trial):
    (trial / "limits.py").write_text("FACTOR = 3")
    assert call(trial) == "31 compiled"
    (trial / "inner.py").write_text(SOURCES["inner"].replace("*", "+"))
    assert call(trial) == "14 compiled"
    (trial / "limits.py").write_text("FACTOR = 3\nUNUSED = 1")
    assert call(trial) == "14 cached"


def test_each_cpu_has_its_own_code(trial):
    assert call(trial, NUMBA_CPU_NAME="generic") == "21 compiled"
    assert call(trial) == "21 cached"


def test_numbas_switch_for_debugging_leaves_the_kernels_compiled(trial):
    shutil.rmtree(trial / "cache")
    assert call(trial, NUMBA_DISABLE_JIT="1") == "21 compiled"
