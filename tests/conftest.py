import gc
import os

import pytest
from hypothesis import settings

from gmm_explorer.engine.kernels import loading
from gmm_explorer.gui.app import application
from tests.support import load

os.environ["QT_QPA_PLATFORM"] = "offscreen"
loading.load()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="module", autouse=True)
def _quick_collections():
    """Each window is collected as it closes, which need not go through all that was imported."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def qapp():
    return application()


@pytest.fixture(autouse=True)
def _own_settings(tmp_path_factory, monkeypatch):
    for kind in ("CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp(kind)))


@pytest.fixture(scope="session")
def faithful():
    return load("old_faithful", 2)


@pytest.fixture(scope="session")
def iris():
    return load("iris", 4)


@pytest.fixture(scope="session")
def vowels():
    return load("allvow", 2)
