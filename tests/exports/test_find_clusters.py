"""What is said of Find clusters' answers, and how they are saved and made again."""

import html
import json
import pickle
import re
import shlex

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.cli import main
from gmm_explorer.exports.report.recipe import Recipe


def awkward():
    """Two groups in a skewed column and a count, beside bystanders."""
    rng = np.random.default_rng(3)
    group = np.arange(500) % 2
    frame = pd.DataFrame({name: rng.uniform(size=500) for name in ("u", "v", "w")})
    frame["spend"] = np.exp(4 * group + 0.7 * rng.normal(size=500))
    frame["visits"] = rng.poisson(6 + 4 * group)
    return frame


def cloud():
    return np.random.default_rng(0).normal(size=(400, 2))


def page_of(result, tmp_path, **options):
    result.report(tmp_path / "r.html", **options)
    return html.unescape(re.sub(r'"data:[^"]*"', "", (tmp_path / "r.html").read_text("utf-8")))


def treatment(result):
    return result.transforms, result.rounding_steps, result.unrelated_columns


@pytest.fixture(scope="module")
def treated():
    result = gx.fit(awkward())
    assert all(treatment(result))
    return result


def test_one_group_is_said_plainly_and_its_alternatives_are_slices(tmp_path):
    result = gx.fit(cloud())
    for text in (repr(result), " ".join(result.notes), page_of(result, tmp_path, bootstrap=20)):
        assert "form one group" in text
        assert "there are slices with K" in text
        assert "stable" not in text
    assert "are slices of one cloud" in repr(result.alternatives[0])
    assert "one group" not in repr(gx.fit("old_faithful", 1))
    assert "one group" not in repr(gx.fit("old_faithful", 1, covariance="auto"))


def test_the_command_calls_slices_slices(tmp_path, capsys):
    np.savetxt(data := tmp_path / "d.csv", cloud(), delimiter=",")
    report = tmp_path / "r.html"
    assert not main(["fit", str(data), "-k", "3", "--bootstrap", "20", "--report", str(report)])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["separation"] == "none"
    assert "slices of one cloud" in printed.err
    assert not re.search(r"\bstable\b", report.read_text("utf-8"))


def test_what_was_chosen_is_told(treated, tmp_path):
    for text in (repr(treated), " ".join(treated.notes), page_of(treated, tmp_path)):
        assert "Find clusters fitted log(spend)" in text
        assert "visits as intervals" in text
        assert "alike in every cluster: u, v, w" in text


@pytest.mark.parametrize("suffix", [None, ".json", ".csv", ".npz", ".mat"])
def test_an_answer_is_a_start_with_all_its_treatment(treated, tmp_path, suffix):
    start = {"init": treated}
    if suffix:
        treated.save(path := tmp_path / f"m{suffix}")
        start = {"init_file": path}
    again = gx.fit(awkward(), **start)
    assert treatment(again) == treatment(treated)
    assert again.log_likelihood == pytest.approx(treated.log_likelihood, abs=0.01)
    assert not gx.fit(awkward(), unrelated="none", **start).unrelated_columns
    assert len(gx.fit(awkward(), algorithm="kmeans", **start).priors) == 2


@pytest.mark.parametrize("suffix", [".json", ".npz", ".mat"])
def test_the_file_has_the_keys_and_loads(tmp_path, suffix):
    result = gx.fit("iris", "auto")
    result.save(path := tmp_path / f"m{suffix}")
    np.testing.assert_array_equal(gx.load(path).means, result.means)
    assert not gx.fit("iris", init_file=path).unrelated_columns
    if suffix == ".json":
        keys = json.loads(path.read_text())
        assert (keys["separation"], keys["unrelated_columns"]) == (result.separation, [])
        overall = {score.k: score.overall for score in result.selection}
        ks = [len(other.priors) for other in result.alternatives]
        assert keys["alternatives"] == [{"k": k, "overall": overall[k]} for k in ks]
        keys["alternatives"][0]["priors"] = [0.67, 0.33]  # as earlier files have them
        path.write_text(json.dumps(keys))
        np.testing.assert_array_equal(gx.load(path).means, result.means)


def test_a_pickle_has_no_other_column_and_keeps_its_answers():
    frame = awkward()
    result = gx.fit(frame.assign(email=[f"p{n}@example.org" for n in frame.index]))
    sizes = [len(other.priors) for other in result.alternatives]
    saved = pickle.dumps(result)
    assert b"example.org" not in saved
    assert len(saved) < 12 * frame.to_numpy().nbytes
    again = pickle.loads(saved)
    assert [len(other.priors) for other in again.alternatives] == sizes
    assert again.separation == result.separation


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"clusters": 3, "covariance": "auto"},
        {"transform": "none", "rounding": "ignore", "unrelated": "none"},
        {"transform": {"spend": "sqrt"}},
        {"algorithm": "viterbi"},
    ],
)
def test_the_recipe_makes_the_answer_and_its_alternatives_again(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    awkward().to_csv("d.csv", index=False)
    answer = gx.fit("d.csv", **options)
    for result in (answer, *answer.alternatives[:1]):
        recipe = Recipe.of(result._source, result._outcome, result._asked)
        for name, text in recipe.files.items():
            (tmp_path / name).write_text(text)
        assert not main([*shlex.split(recipe.command.replace("\\\n", ""))[1:], "-o", "m.json"])
        exec(recipe.python, made := {})
        for again in (gx.load("m.json"), made["result"]):
            assert treatment(result)[:2] == (again.transforms, again.rounding_steps)
            np.testing.assert_allclose(again.means, result.means, rtol=1e-3, atol=1e-3)


def test_the_verdict_tells_how_much_is_noise(tmp_path):
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(360, 2)) + 10 * (np.arange(360) % 2)[:, None]
    result = gx.fit(np.r_[groups, rng.uniform(-60, 60, (40, 2))])
    share = f"{np.mean(result.labels < 0):.0%}"
    verdict = f"The 2 clusters are clearly separate. {share} of the rows are noise"
    for text in (" ".join(result.notes), page_of(result, tmp_path)):
        assert verdict in text
    assert "noise" not in " ".join(gx.fit(groups).notes)


def test_a_report_on_one_group_compares_no_clusters(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).gamma(3, size=(400, 3)), columns=[*"abc"])
    result = gx.fit(frame.assign(town=["Ur", "Kish"] * 200))
    page, best = page_of(result, tmp_path), result.fit_table().set_index("k").bic.idxmin()
    assert len(result.priors) == 1 < best
    last = " (its last row)" * int(best == result.fit_table().k.max())
    assert f"BIC prefers K = {best}{last}, but" in page
    for words in ("R²", "separating first", "the clusters differ"):
        assert words not in page
    assert "Other slices have K = 3." in result.alternatives[0].notes


def test_a_bic_that_falls_to_the_end_of_the_table_is_said_to(tmp_path):
    rows = np.exp(np.random.default_rng(0).normal(size=(3000, 2)))
    assert "BIC prefers K = 6 (its last row)" in page_of(gx.fit(rows, 2), tmp_path)
    assert "its last row" not in page_of(gx.fit("old_faithful", 4), tmp_path)


def test_the_report_says_what_its_refits_show_of_slices(tmp_path):
    slices = gx.fit(cloud(), 2, covariance="auto")
    assert "These are slices. Whether or not" in page_of(slices, tmp_path, bootstrap=20)
    unchecked = page_of(slices, tmp_path)
    assert "intervals from 200 bootstrap refits" in unchecked
    assert "Intervals alone do not show" in unchecked


def test_the_report_gives_the_sizes_that_each_answer_has_once_it_is_chosen(tmp_path):
    centres = np.array([[0, 0], [3, 0], [9, 9]])[np.arange(300) % 3]
    result = gx.fit(np.random.default_rng(1).normal(size=(300, 2)) + centres)
    assert result.alternatives
    for shown in (result, result.alternatives[-1]):
        page = page_of(shown, tmp_path)
        for answer in (result, *result.alternatives):
            sizes = sorted(np.bincount(answer.labels), reverse=True)
            assert ", ".join(f"{size / 300:.0%}" for size in sizes) in page


def test_one_group_and_noise_have_no_profile_plot(tmp_path):
    result = gx.fit(np.r_[cloud(), [[0, 500]]])
    assert result.noise_prior
    assert "The model's means" not in page_of(result, tmp_path)


def test_weighted_sizes_are_called_so(tmp_path):
    weighted = gx.fit(cloud(), weights=np.arange(400) % 3 + 1)
    assert "likeliest one, with its weight." in page_of(weighted, tmp_path)
    assert "with its weight" not in page_of(gx.fit(cloud()), tmp_path)


def test_the_methods_name_no_rule_that_did_not_apply(tmp_path):
    numbers = page_of(gx.fit(frame := awkward()), tmp_path)
    assert "where the clusters were Gaussian or plainly apart." in numbers
    assert "had to beat" not in numbers  # Gaussian groups need not, on normal scores
    assert "separate the clusters best" not in numbers  # the pairs include bystanders
    frame["town"] = ["Ur", "Kish"] * 250
    mixed = page_of(gx.fit(frame, categories=["town"]), tmp_path)
    assert "can go by the numeric columns alone" in mixed
    assert "BIC can then overrule" in mixed
    assert "BIC could overrule" not in mixed  # it cannot while the categories are searched
    assert "Categories fitted" in mixed
    assert "Fitted as categories" not in mixed


def test_the_methods_name_the_exact_test_in_few_rows(tmp_path):
    assert "by Wilks" in page_of(gx.fit(cloud()[:30]), tmp_path)
    assert "by Wilks" not in page_of(gx.fit(cloud()), tmp_path)


def test_the_methods_do_not_call_many_gaps_few(tmp_path):
    rows = cloud()[:60]
    rows[::3, 0] = np.nan
    assert "few gaps" not in page_of(gx.fit(rows), tmp_path)


def test_a_report_does_not_score_one_group_as_the_largest_class(tmp_path):
    frame = pd.DataFrame(cloud(), columns=["a", "b"]).assign(kind=["x", "x", "x", "y"] * 100)
    page = page_of(gx.fit(frame, label_column="kind"), tmp_path)
    assert "One group cannot tell the classes of “kind” apart." in page
    assert "accuracy" not in page
    assert "supervised" not in page


@pytest.mark.parametrize("clusters", ["auto", 2])
def test_the_methods_call_a_start_the_best_only_if_the_likelihood_chose_it(tmp_path, clusters):
    gx.fit("old_faithful", clusters).report(path := tmp_path / "report.html")
    assert ("the best start" in path.read_text("utf-8")) == (clusters == 2)
