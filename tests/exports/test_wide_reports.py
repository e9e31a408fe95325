"""Reports on many columns, many clusters or categories alone stay true and short."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.charts.text.answers import bic_remark
from gmm_explorer.cli import main
from gmm_explorer.exports.report.recipe import Recipe
from tests.exports.test_recipe import assert_repeats
from tests.exports.test_report import page, rows, section


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def genes(_in_a_folder):
    rng, group = np.random.default_rng(0), np.arange(90) % 3
    values = 2 * rng.normal(size=(3, 70))[group] + rng.normal(size=(90, 70))
    frame = pd.DataFrame(values).add_prefix("gene").assign(tissue=np.array([*"abc"])[group])
    frame.to_csv("genes.csv", index=False)
    return frame


def answers():
    rng, group = np.random.default_rng(0), np.arange(600) % 4
    chances = 0.1 + 0.8 * (np.arange(12) % 4 == group[:, None])
    return pd.DataFrame(np.where(rng.random((600, 12)) < chances, "yes", "no")).add_prefix("q")


def test_a_wide_report_has_no_walls_and_admits_its_limits(genes):
    result = gx.fit("genes.csv")
    result.report("report.html")
    assert result.entropy <= 1
    known = section("Known classes")
    assert len(known("table")) == 2
    assert "without the means or variances or covariances" in known.text
    assert "tissue (the known classes)" in section("The data").text
    assert "principal components" in section("Methods").text
    for title in ("How far to trust it", "Fit and classification"):
        assert "surer of them than of new rows" in section(title).text
    gx.fit("iris").report("report.html")
    assert "surer" not in page().text
    assert "principal components" not in section("Methods").text


@pytest.mark.parametrize("named", [False, True])
def test_the_command_lists_many_columns_only_if_they_were_chosen(genes, named):
    request = Request("genes.csv", **({"columns": list(genes)[1:-1]} if named else {}))
    outcome = request.fit(source := request.source())
    recipe = Recipe.of(source, outcome, request.options)
    assert ("--columns" in recipe.command) == named
    assert_repeats(recipe, outcome)


def test_of_many_clusters_each_shows_its_own_responsibility_and_the_next():
    centres = np.r_[0, 3, 20 * np.arange(1, 13)]
    values = centres.repeat(50)[:, None] + np.random.default_rng(0).normal(size=(700, 1))
    result = gx.fit(values, 14, covariance="tied")
    result.report("report.html")
    _, *listed = rows(section("Fit and classification")("table")[-1])
    first, second = np.argsort(np.ravel(result.means))[:2]
    own, other = result.responsibilities[result.labels == first].mean(axis=0)[[first, second]]
    assert listed[first][1:] == [f"{own:.3f}", f"Cluster {second + 1}", f"{other:.3f}"]
    assert sum(row[2] == "–" for row in listed) == 12


def test_latent_classes_are_never_named_after_a_covariance_model():
    answers().to_csv("a.csv", index=False)
    assert (
        main(
            [
                "fit",
                "a.csv",
                "-k",
                "1-5",
                "--criterion",
                "bic",
                "--report",
                "report.html",
                "-o",
                "a.json",
            ]
        )
        == 0
    )
    assert "VVV" not in page().text
    request = Request("a.csv")
    found = request.fit(request.source()).selection
    assert bic_remark(found.with_k(4)[0], found) == "BIC agrees with Find clusters."
    assert "K = 4 and noise." in bic_remark(found.with_k(4)[0], found, noisy=True)
    assert bic_remark(found.with_k(3)[0], found).endswith(
        f"K = 3. The fit of Find clusters has a lower BIC still: {found.best[0].bic:,.0f}."
    )
    better = replace(found.with_k(3)[0], bic=found.best[0].bic - 5)
    assert "BIC prefers K = 3. It judges" in bic_remark(better, found)


def test_a_fault_of_many_clusters_is_not_repeated_for_each(genes):
    assert "does K-means no harm" in gx.fit(genes, 3, algorithm="kmeans").warnings[-1]
    *explained, rest = gx.fit(genes, 8, covariance="full", init="kmeans").warnings
    assert (len(explained), rest) == (5, "Also affected: 6, 7, 8.")
