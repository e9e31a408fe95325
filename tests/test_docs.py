"""The manual's commands and snippets run, and its links and pictures are all in use."""

import re
import shlex
import shutil

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QMainWindow

from gmm_explorer.cli import main
from gmm_explorer.gui import app, loop
from tests.examples.test_scenes import played
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def windows_close_at_once(qapp, monkeypatch):
    for module in (app, loop):
        monkeypatch.setattr(module, "wait_until_closed", lambda window: window.close())
    yield
    for widget in qapp.topLevelWidgets():
        if isinstance(widget, QMainWindow):
            widget.close()
            widget.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.mark.usefixtures("windows_close_at_once")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "\ngmm-explorer" in p.read_text()], ids=lambda page: page.name
)
def test_commands_and_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "data", "data")
    for block in blocks(page, "json"):
        (tmp_path / "start.json").write_text(block)
    lines = [
        shlex.split(line, comments=True) for b in blocks(page, "sh") for line in b.splitlines()
    ]
    commands = [words[1:] for words in lines if words[:1] == ["gmm-explorer"]]
    assert commands
    for words in commands:
        assert main(words) == 0, words
    exec("\n".join(blocks(page, "python")), {})


def test_the_labs_table_is_what_the_scenes_give():
    text = (ROOT / "docs" / "lab.md").read_text()
    for number in range(1, 6):
        result = played(f"Start {number}").result()
        row = f"| {result.iterations} | {result.history[-1]:,.0f} | {result.accuracy:.1%} |"
        assert row.replace("-", "−") in text


def test_links_lead_somewhere_and_every_picture_is_used():
    linked = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"\]\(([^)#]+)", page.read_text())
    }
    assert [path for path in linked if not path.exists()] == []
    assert {*(ROOT / "screenshots").iterdir(), *PAGES[1:]} <= linked
