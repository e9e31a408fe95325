"""The report of a window in which several things were tried."""

import pandas as pd
from bs4 import BeautifulSoup

import gmm_explorer as gx
from tests.exports.test_report import rows
from tests.support import ROOT


def reported(user, folder):
    user.answer_dialogs_with(folder / "r.html").trigger("export_report")
    return BeautifulSoup((folder / "r.html").read_text("utf-8"), "html.parser")


def test_it_admits_the_other_numbers_of_clusters(launch, tmp_path):
    user = launch("old_faithful", 4, algorithm="kmeans").press("End")
    assert "No other number was compared" in reported(user, tmp_path).text
    user.type_into(user.window.sidebar.clusters, "2").trigger("converge")
    assert "K = 2 was given. Fits were also made with K = 4." in reported(user, tmp_path).text


def test_its_runs_are_listed_once_and_without_empty_columns(launch, tmp_path):
    user = launch("penguins", 3, algorithm="em", init="best").press("End")
    user.explorer.editor.rename_run(user.session.entry, "The one that I mean to keep " * 2)
    user.choose(user.window.sidebar.algorithm, "K-means")
    page = reported(user, tmp_path)
    first, *later = page.find("h2", string="The runs compared").parent("table")
    headings = [heading for table in (first, *later) for heading in rows(table)[0]]
    assert (len(later), headings.count("Algorithm"), headings.count("Warnings")) == (1, 1, 0)
    assert [cell.text for cell in later[0].select("th.words")] == ["Run", "Name"]


def test_the_window_has_the_cut_off_of_the_command_lines_report(launch, tmp_path):
    """The window comes to the fit from a rough start, and so stops a little short of it."""
    waiting = pd.read_csv(ROOT / "data" / "old_faithful.csv").iloc[:, [1]]
    waiting.to_csv(path := tmp_path / "waiting.csv", index=False)
    gx.fit(path).report(tmp_path / "r.html")
    page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser")
    user = launch(path).press("End").open("profiles")
    shown = [cut.text for cut in user.explorer.findings.cut_offs()]
    assert shown == [rows(page.find(string="Cut-off").find_parent("table"))[1][2]] == ["66.6"]
