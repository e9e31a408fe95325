import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence

from gmm_explorer.cli import windowed
from gmm_explorer.gui.menus.keyboard import on_platform

KEPT_BY_A_MAC = {"F11", "F12", "Ins", "Ctrl+M", "Ctrl+H", "Ctrl+Space", "Ctrl+Tab", "Ctrl+,"}
LACKING_ON_A_LAPTOP = {"Del", "Home", "End", "Ins"}


@pytest.mark.parametrize("platform", ["linux", "win32", "darwin"])
def test_no_two_commands_share_a_key_and_a_mac_has_them_all(launch, platform):
    actions = [action for action in launch("iris").window.actions() if action.shortcuts()]
    keys = [
        on_platform(tuple(k.toString() for k in action.shortcuts()), platform) for action in actions
    ]
    sequences = [QKeySequence(key).toString() for own in keys for key in own]
    assert "" not in sequences
    assert len(set(sequences)) == len(sequences)
    if platform == "darwin":
        assert not KEPT_BY_A_MAC & set(sequences)
        assert all(set(own) - LACKING_ON_A_LAPTOP for own in keys)


def test_without_a_console_a_refusal_is_shown_in_a_box(qapp, monkeypatch, tmp_path):
    def read_and_close():
        shown.append((box := qapp.activeModalWidget()).text())
        box.close()

    shown = []
    monkeypatch.setattr(sys, "argv", ["gmm-explorer-window", str(tmp_path / "absent.csv")])
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(sys, stream, None)
    QTimer.singleShot(0, read_and_close)
    assert windowed.main() == 1
    assert "absent.csv" in shown[0]
