import gc
import os

import pytest
from hypothesis import settings

from gmm_explorer.engine.kernels import loading
from gmm_explorer.gui.app import application
from gmm_explorer.gui.state.preferences import HOME_VARIABLE
from tests.support import load

os.environ["QT_QPA_PLATFORM"] = "offscreen"
loading.load("all")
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


def _move_home(patch, folder):
    """By the environment, so that it also holds for the programs that a test starts."""
    patch.setenv(HOME_VARIABLE, str(folder))
    patch.setenv("XDG_CONFIG_HOME", str(folder))  # for what Qt's own dialogs remember


@pytest.fixture(scope="session", autouse=True)
def _home_of_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _move_home(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    _move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def faithful():
    return load("old_faithful", 2)


@pytest.fixture(scope="session")
def iris():
    return load("iris", 4)


@pytest.fixture(scope="session")
def vowels():
    return load("allvow", 2)
