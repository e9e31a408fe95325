"""Categories, intervals, limits and held labels, from `gx.fit` to every export."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import gmm_explorer as gx
from gmm_explorer.cli import main
from gmm_explorer.core.errors import InputError
from gmm_explorer.engine.results.bootstrap import bootstrap
from gmm_explorer.exports.model_files.saved_model import read_model
from gmm_explorer.exports.snippets import python_text
from gmm_explorer.findings.classes import KnownClasses
from gmm_explorer.findings.cut_offs import cut_offs
from gmm_explorer.findings.other_columns import OtherColumns
from gmm_explorer.findings.trust import Trust
from tests.support import every_kind_of_cell

ROWS = 400
GROUP = np.arange(ROWS) % 2
ITEMS = ["reads", "swims", "cooks", "sings", "drives"]


def survey():
    rng = np.random.default_rng(0)
    yes = rng.random((ROWS, len(ITEMS))) < np.where(GROUP, 0.85, 0.15)[:, None]
    frame = pd.DataFrame(np.where(yes, "Yes", "No"), columns=ITEMS)
    frame["drink"] = np.where(rng.random(ROWS) < 0.5, "water", np.where(GROUP, "tea", "café"))
    frame.loc[:9, "reads"] = None
    return frame


def numbers(apart=4):
    values = np.random.default_rng(1).normal(size=(ROWS, 2)) + apart * GROUP[:, None]
    return pd.DataFrame(values + 5, columns=["height", "width"])


def limited():
    frame = numbers().round(3)
    return frame.assign(height=["<4.5" if x < 4.5 else str(x) for x in frame.height])


def labelled(frame):
    known = np.arange(ROWS) < 60
    return frame.assign(kind=np.where(known, np.where(GROUP, "pear", "apple"), None))


HELD = {"label_column": "kind", "hold_labels": True}
CASES = {
    "survey": (survey, {}),
    "noisy survey": (survey, {"noise": "on"}),
    "mixed": (lambda: survey().join(numbers(2)), {"categories": "all"}),
    "rounded": (lambda: numbers().round(), {"rounding": "use", "categories": "none"}),
    "limits": (limited, {}),
    "shrunk": (numbers, {"covariance": "shrunk"}),
    "held": (lambda: labelled(numbers()), HELD),
    "held survey": (lambda: labelled(survey()), HELD),
    "unrelated": (lambda: numbers().assign(luck=np.sin(np.arange(ROWS))), {"unrelated": ["luck"]}),
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    make, options = CASES[request.param]
    frame = make()
    return frame, options, gx.fit(frame, 2, **options)


@pytest.mark.parametrize("suffix", [".json", ".csv", ".npz", ".mat"])
def test_a_file_predicts_and_starts_as_the_fit(case, suffix, tmp_path):
    frame, options, result = case
    result.save(path := tmp_path / f"model{suffix}")
    loaded, turned = gx.load(path), frame[frame.columns[::-1]]
    np.testing.assert_allclose(
        loaded.predict_proba(turned), result.predict_proba(frame), atol=1e-12
    )
    np.testing.assert_allclose(loaded.score_samples(turned), result.score_samples(frame))
    assert (loaded.names, loaded.rounding_steps) == (result.names, result.rounding_steps)
    assert "cluster" in repr(loaded)
    again = gx.fit(turned, init_file=path, max_iter=0, **options)
    assert again.log_likelihood == pytest.approx(result.log_likelihood, rel=1e-9)
    if suffix in (".json", ".npz"):
        saved = read_model(path)
        assert (saved.hold_labels, [*saved.unrelated_columns]) == (
            result.hold_labels,
            result.unrelated_columns,
        )
        start = gx.fit(frame, init=saved.replay.config.init, max_iter=0, **options).start
        np.testing.assert_allclose(start.probabilities, result.start.probabilities)


def test_predicting_the_fitted_rows_repeats_the_fit(case):
    frame, _, result = case
    free = slice(60 * result.hold_labels, None)
    np.testing.assert_allclose(
        result.predict_proba(frame)[free], result.responsibilities[free], atol=1e-12
    )
    if not result.hold_labels:
        assert result.score_samples(frame).sum() == pytest.approx(result.log_likelihood)


def test_the_report_tells_the_method(case, tmp_path):
    frame, options, result = case
    result.report(tmp_path / "r.html", bootstrap=20)
    page = (tmp_path / "r.html").read_text()
    told = {
        "latent class model": not result.columns,
        "Gaussian mixture with": result.columns,
        "counted as intervals": result.rounding_steps,
        "censored": frame.astype(str).eq("<4.5").any(axis=None),
        "penalised likelihood": options.get("covariance"),
        "held fixed for 60 rows": result.hold_labels,
        "shared one distribution": result.unrelated_columns,
        "missing values (10)": result.categories,
    }
    assert {words: words in page for words in told} == {w: bool(is_so) for w, is_so in told.items()}


def test_a_plain_model_has_no_new_key(tmp_path):
    result = gx.fit(numbers(), 2)
    result.save(tmp_path / "m.json")
    keys = json.loads((tmp_path / "m.json").read_text())
    assert not keys.keys() & {"categories", "rounding_steps", "unrelated_columns", "hold_labels"}
    assert (keys["format_version"], result.categories, result.unrelated_columns) == (1, {}, [])
    assert isinstance(result.sample(3)[0], np.ndarray)


def test_levels_are_sampled_by_name():
    result = gx.fit(survey(), 2)
    rows, labels = result.sample(20_000, seed=0)
    drink = result.categories["drink"]
    shares = pd.crosstab(labels, rows.drink, normalize="index")[drink["levels"]]
    np.testing.assert_allclose(shares, drink["probabilities"], atol=0.02)
    assert result.format_version == 3


def test_a_start_is_matched_by_the_names_of_its_levels(tmp_path):
    drink = {
        "levels": ["water", "tea", "café"],
        "probabilities": [[0.5, 0.4, 0.1], [0.2, 0.1, 0.7]],
    }
    (path := tmp_path / "start.json").write_text(json.dumps({"categories": {"drink": drink}}))
    found = gx.fit(survey(), init_file=path, columns=["swims", "drink"], max_iter=0).categories[
        "drink"
    ]
    np.testing.assert_allclose(found["probabilities"][:, found["levels"].index("tea")], [0.4, 0.1])
    drink["probabilities"] = [[0.5, 0.5], [0.5, 0.5]]
    path.write_text(json.dumps({"categories": {"drink": drink}}))
    with pytest.raises(InputError, match="one for each level"):
        gx.fit(survey(), init_file=path)


def test_a_result_is_a_start_for_columns_in_another_order():
    result = gx.fit(frame := survey(), 2)
    again = gx.fit(frame[frame.columns[::-1]], init=result, max_iter=0)
    assert again.log_likelihood == pytest.approx(result.log_likelihood)


@pytest.mark.parametrize("name", ["survey", "mixed"])
def test_the_python_text_knows_the_levels(name):
    make, options = CASES[name]
    result, names = gx.fit(frame := make(), 2, **options), {}
    problem = result._outcome.run.problem
    exec(python_text(result.mixture, result.columns, problem, (), result.model.categories), names)
    np.testing.assert_allclose(names["predict_proba"](frame), result.responsibilities, atol=1e-9)


def test_profiles_and_intervals_of_levels():
    result = gx.fit(frame := survey(), 2)
    profiles, outcome = result.profiles(), result._outcome
    share = frame.reads[result.labels == 0].dropna().eq("Yes").mean()
    assert profiles.loc["reads: Yes", ("Cluster 1", "mean")] == pytest.approx(share)
    assert f"mostly {'Yes' if share > 0.5 else 'No'}" in profiles.attrs["words"]["Cluster 1"]
    assert not OtherColumns.of(result._source, outcome).columns
    trust = Trust.of(bootstrap(outcome, 400), outcome)
    fit, low, high = trust.means[0, trust.columns.index("swims: Yes")]
    assert low < fit < high
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(fit * (1 - fit) / 200), rel=0.25)


def test_held_classes_name_their_clusters_and_earn_no_accuracy():
    result = gx.fit(labelled(numbers(1)), 3, **HELD)
    assert [result.names[k] for k in result.labels[:2]] == ["apple", "pear"]
    assert result.names.count("") == 1
    assert result.accuracy is None
    assert KnownClasses.of(result._outcome).agreement.accuracy < 0.9


def test_the_report_names_no_rare_level(tmp_path):
    frame = survey()
    frame.loc[:2, "drink"] = "absinthe"
    result = gx.fit(frame, 2)
    assert "absinthe" in result.categories["drink"]["levels"]
    result.report(tmp_path / "r.html", bootstrap=20)
    page = (tmp_path / "r.html").read_text()
    assert "absinthe" not in page
    assert "drink: tea" in page


def test_k_means_says_that_it_takes_limits_as_values():
    assert any("as the value" in w for w in gx.fit(limited(), 2, algorithm="kmeans").warnings)


@pytest.mark.filterwarnings("ignore:.*are outliers")
def test_a_cut_off_parts_rounded_rows_as_predict_does():
    frame = pd.DataFrame({"score": np.where(GROUP, numbers().height * 2, numbers().height).round()})
    result = gx.fit(frame, 2, rounding="use", categories="none")
    value = min((cut.value for cut in cut_offs(result._outcome)), key=lambda x: abs(x - 10))
    assert len(set(result.predict(pd.DataFrame({"score": [value - 1e-6, value + 1e-6]})))) == 2


def assigned(frame, folder, name="rows.csv"):
    frame.to_csv(data := folder / "data.csv", index=False)
    main(
        [
            "fit",
            str(data),
            "-k",
            "2",
            "-o",
            str(folder / "m.json"),
            "--assignments",
            str(folder / name),
            "--history",
            str(folder / "history.csv"),
        ]
    )
    path = folder / name
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_excel(path, engine="openpyxl")


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_limits_come_back_as_written_and_are_not_far(tmp_path, name):
    rows = assigned(frame := limited(), tmp_path, name)
    below = frame.height == "<4.5"
    assert below.mean() == pytest.approx(norm.cdf(-0.5) / 2, abs=0.05)
    assert (rows.height[below] == "<4.5").all()
    assert rows.outlier.sum() <= 2


def test_rows_of_a_survey_get_distances_and_filled_gaps(tmp_path):
    rows = assigned(survey(), tmp_path)
    typical = rows[ITEMS].eq("Yes").all(axis=1)
    assert (
        rows.distance[typical].max()
        < rows.distance[rows[ITEMS].eq("Yes").sum(axis=1) == 3].median()
    )
    assert rows.outlier.mean() < 0.01
    assert (rows.reads_filled[10:] == rows.reads[10:]).all()
    assert (
        rows.reads_filled[:10].eq("Yes") == rows.cluster[:10].eq(rows.cluster[typical].iloc[0])
    ).mean() >= 0.8
    main(
        [
            "predict",
            str(tmp_path / "m.json"),
            str(tmp_path / "data.csv"),
            "-o",
            str(tmp_path / "new.csv"),
        ]
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new.csv"), rows)


def test_a_csv_model_with_a_broken_cell_names_its_column(tmp_path):
    gx.fit(every_kind_of_cell(60), 2, categories="word").save(path := tmp_path / "model.csv")
    path.write_text(path.read_text().replace("{", "", 1))
    with pytest.raises(gx.InputError, match="“categories” does not hold valid JSON"):
        gx.load(path)


@pytest.mark.parametrize("suffix", ["json", "csv", "npz", "mat"])
def test_a_saved_model_holds_each_class_in_its_own_cluster_again(tmp_path, suffix):
    """The free cluster lies nearer to the wide class's mean than that class's own."""
    rng = np.random.default_rng(0)
    rows = np.r_[rng.normal(0, 6, 300), rng.normal(3, 0.2, 300), rng.normal(40, 1, 100)]
    names = np.full(700, "", object)
    names[np.argsort(np.abs(np.abs(rows[:300] - 3) - 5))[:20]], names[-20:] = "wide", "far"
    table, path = pd.DataFrame({"x": rows, "kind": names}), tmp_path / f"model.{suffix}"
    options = {"label_column": "kind", "hold_labels": True}
    held = [[0, 1], [0, 0], [1, 0]]
    start = gx.Mixture([[0], [3], [40]], [36, 0.04, 1], [0.4, 0.4, 0.2], held=held)
    (fitted := gx.fit(table, init=start, **options)).save(path)
    again = gx.fit(table, init_file=path, max_iter=0, **options)
    assert gx.fit(table, init=fitted, max_iter=0, **options).names == again.names
    assert fitted.names == again.names == ["wide", "", "far"]
    assert again.log_likelihood == pytest.approx(fitted.log_likelihood)


def test_the_chart_of_the_probabilities_says_that_its_headings_are_priors(tmp_path):
    result = gx.fit(survey(), 2)
    result.figure(tmp_path / "chart.svg", "probabilities")
    assert f"prior {result.priors[0]:.0%}" in (tmp_path / "chart.svg").read_text("utf-8")


def test_unfitted_words_with_few_values_are_called_a_category(tmp_path):
    remarks = [f"remark {row}" for row in range(ROWS)]
    table = numbers().assign(drink=survey().drink, remark=remarks)
    (result := gx.fit(table, 2, label_column="")).report(tmp_path / "report.html")
    assert "Column “drink” is not fitted (a category)." in result.notes
    assert "drink (a category), remark (text)" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(InputError, match="drink is a category, remark is text"):
        gx.fit(table[["drink", "remark"]], categories="none")


@pytest.mark.parametrize(("covariance", "word"), [("full", "free"), ("shrunk", "effective")])
def test_the_report_counts_effective_parameters_for_a_shrunk_fit(tmp_path, covariance, word):
    (result := gx.fit(numbers()[:30], 2, covariance=covariance)).report(tmp_path / "report.html")
    assert (result.free_parameters < 11) == (covariance == "shrunk")
    said = f"with {result.free_parameters} {word} parameters"
    assert said in (tmp_path / "report.html").read_text("utf-8")
