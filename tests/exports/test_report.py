import base64
import json
import pickle
import shlex
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import gmm_explorer as gx
from gmm_explorer.charts.base.grid import Cell, Grid
from gmm_explorer.cli import main
from gmm_explorer.engine.model.cluster_names import ClusterNames
from gmm_explorer.exports.report.blocks import Table
from gmm_explorer.exports.report.page import Report, write_report
from tests.findings.fits import fitted, shoppers
from tests.support import apart


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def page():
    return BeautifulSoup(Path("report.html").read_text("utf-8"), "html.parser")


def section(title):
    return page().find("h2", string=title).parent


def rows(table):
    return [[cell.text for cell in row(["th", "td"])] for row in table("tr")]


def test_the_command_lines_report_tells_the_fit_and_its_command_repeats_it(tmp_path):
    frame = shoppers()
    frame.to_csv("shop.csv", index=False)
    words = f"fit {tmp_path}/shop.csv -k 2-4 --columns spend,age,shoe --transform spend=log"
    words += (
        " --exclude-rows 1-10 --report report.html --bootstrap 20 -o a.json --assignments a.csv"
    )
    assert main(words.split()) == 0
    result, assigned = json.loads(Path("a.json").read_text()), pd.read_csv("a.csv")
    first = assigned[assigned.cluster == 1]
    _, sizes, spend, *_ = rows(section("Profiles").table)
    assert sizes[1] == f"{len(first)} ({len(first) / 590:.0%})"
    assert float(spend[1].split(" ± ")[0]) == pytest.approx(first.spend.mean(), abs=0.05)
    for told in ("590 of 600", "1-10", "customer_id (an identifier)", "log(spend)"):
        assert told in section("The data").text
    assert rows(section("The model").table)[1][:4:3] == ["Full (VVV)", f"{result['bic']:,.1f}"]
    assert "plan" in section("Known classes").text
    assert [h.text for h in page()("h2")][:2] == ["What was found", "How far to trust it"]
    assert len(page().select(".lead img")) == 1
    for told in ("very stable", "BIC is best at K = ", "90% certainty"):
        assert told in section("How far to trust it").text
    assert "20 bootstrap resamples" in section("Methods").text
    assert not page().select(".caution, script, link")
    addresses = [tag.get("src") or tag["href"] for tag in page().select("[src], [href]")]
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert len(page()("img")) == 5
    assert str(tmp_path) not in str(page())
    command = shlex.split(section("Reproducing it").pre.text.replace("\\\n", ""))
    assert main([*command[1:], "-o", "b.json"]) == 0
    assert json.loads(Path("b.json").read_text())["history"] == result["history"]


def test_a_given_k_is_set_against_the_fit_table():
    gx.fit(apart(300, 2, 3), 2).report("report.html")
    assert "BIC prefers K = 3" in section("How far to trust it").text


def test_users_text_stays_text():
    words = [f'</td><b onclick="x">{{{{ {n} }}}} & $a_$' for n in range(5)]
    frame = pd.DataFrame(apart(90, 2, 2), columns=words[:2])
    frame["class"] = np.where(frame[words[0]] > 4, words[2], "plain")
    frame.to_csv("<b>.csv", index=False)
    source, outcome = fitted("<b>.csv", 2)
    runs = Grid(1, 1, lambda at: "Run", lambda row, at: Cell(words[4]))
    named = replace(outcome, naming=ClusterNames((words[3],), ("#123456",)))
    write_report(Report(source, named, runs=runs), Path("report.html"))
    assert not page().select("b, [onclick]")
    assert all(word in page().text for word in words)
    assert page().h1.text == "Clusters in <b>.csv"
    assert "#123456" in page().select_one(".swatch")["style"]
    scatter = ElementTree.fromstring(base64.b64decode(page().img["src"].partition(",")[2]))
    assert words[0] in "".join(scatter.itertext())


@pytest.mark.parametrize(("steps", "said"), [(0, "never fitted"), (1, "not converged")])
def test_an_unfinished_fit_says_so_first(steps, said):
    gx.fit(apart(60, 1, 2), 3, init="heuristic", max_iter=steps).report("report.html")
    assert said in page().body.get_text("\n", strip=True).splitlines()[0]


def test_one_column_has_its_cut_off_and_the_result_its_profiles():
    values = apart(200, 1, 2)[:, 0]
    result = gx.fit(values, 2, algorithm="kmeans")
    result.report("report.html")
    cut = rows(section("What was found")("table")[1])[1]
    assert float(cut[2]) == pytest.approx(result.means.mean(), abs=0.005)
    profiles = result.profiles()
    assert profiles.loc["x1", ("Cluster 2", "sd")] == pytest.approx(
        values[result.labels == 1].std(ddof=1)
    )


def test_a_result_from_a_file_still_has_its_profiles_after_pickling():
    result = gx.fit("iris", 2)
    assert pickle.loads(pickle.dumps(result)).profiles().equals(result.profiles())


def test_a_wide_table_is_cut_into_parts_that_each_name_their_rows():
    grid = Grid(2, 41, str, lambda row, at: Cell(f"row {row}, {at}"))
    parts = Table.of("", grid).parts
    assert len(parts) > 3
    assert max(map(len, (part[0] for part in parts))) <= 11  # or DejaVu Sans overflows the page
    assert {part[1][0].text for part in parts} == {"row 0, 0"}
    assert [cell.text for part in parts for cell in part[0][1:]] == list(map(str, range(1, 41)))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--report report.pdf", ".html"),
        ("--report nowhere/report.html", "no folder"),
        ("--bootstrap 200", "--report"),
        ("--report report.html --bootstrap 3", "from 20 up"),
    ],
)
def test_refusals(words, message, capsys):
    assert main(["fit", "iris", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert not list(Path().iterdir())


def test_the_methods_name_the_tables_and_tests_that_the_report_has():
    gx.fit("iris", 2, likelihood_ratio=19).report("report.html")
    words = section("Methods").text
    assert all(part in words for part in ("BCH", "The fit table", "ratio test with 19 draws"))
    gx.fit(shoppers()[["age", "shoe"]], 2).report("report.html")
    words = section("Methods").text
    assert "The fit table" in words
    assert not any(part in words for part in ("BCH", "Wald", "ratio test"))
    gx.fit("iris", 3, algorithm="kmeans").report("report.html")
    words = section("Methods").text
    assert "without a correction" in words
    assert not any(part in words for part in ("BCH", "The fit table"))


@pytest.mark.parametrize("count", [2, 7])
def test_the_supervised_model_has_its_variances_and_a_few_covariances(count):
    values = np.random.default_rng(0).normal(size=(200, count)) * 2
    values[100:] += 20
    frame = pd.DataFrame(values).add_prefix("x").assign(kind=["a"] * 100 + ["b"] * 100)
    gx.fit(frame, 2, label_column="kind").report("report.html")
    known = section("Known classes")
    parts = map(rows, known("table")[1:])
    of_a = {key: text for part in parts for key, text in zip(part[0], part[2], strict=True)}
    assert of_a["Estimate"] == "supervised"
    assert float(of_a["Var x1"]) == pytest.approx(values[:100, 1].var(), rel=2e-3)
    assert ("Cov x0, x1" in of_a) == (count == 2) != ("without the covariances" in known.text)


def test_a_report_on_categories_names_their_own_test_and_explains_an_unnamed_level():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(["yes", "no"], 200) for name in ("a", "b", "c")})
    gx.fit(frame).report("report.html")
    assert "several classes, by BIC, with one class" in section("Methods").text
    assert "normal scores" not in section("Methods").text
    assert "unnamed" not in section("Profiles").text
    frame.loc[:2, "a"] = "maybe"
    gx.fit(frame).report("report.html")
    assert "An unnamed level has fewer than 10 rows" in section("Profiles").text
