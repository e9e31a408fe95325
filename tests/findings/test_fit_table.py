"""The fit table, its likelihood-ratio test and the classification table."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.cli import main
from gmm_explorer.core.errors import InputError
from gmm_explorer.core.progress import Cancelled, Monitor

SHARED = ["log_likelihood", "free_parameters", "aic", "bic", "icl", "entropy"]


def two_groups(seed=0, rows=160):
    rng = np.random.default_rng(seed)
    group = rng.random(rows) < 0.4
    frame = pd.DataFrame(rng.normal(size=(rows, 2)) + 10 + 3 * group[:, None], columns=["x", "y"])
    for name in "abcd":
        frame[name] = np.where(rng.random(rows) < 0.1 + 0.8 * group, "yes", "no")
    return frame


def with_gaps():
    frame = two_groups()
    frame.loc[::7, "x"], frame.loc[::9, "a"] = np.nan, None
    return frame


def with_limits():
    frame = two_groups()
    return frame.assign(x=[f"{x:.3f}" if x > 9 else "<9" for x in frame.x])


def with_labels():
    frame = two_groups()
    return frame.assign(known=np.where(frame.x > 11.5, "high", "low")).assign(
        known=lambda f: f.known.where(f.index % 4 == 0)
    )


NUMBERS = {"columns": ["x", "y"]}
TESTABLE = {
    "numbers": (two_groups, NUMBERS),
    "categories": (two_groups, {"columns": list("abcd")}),
    "mixed with gaps": (with_gaps, {"columns": list("xyabcd")}),
    "counts": (two_groups, NUMBERS | {"weights": 1 + np.arange(160) % 2}),
    "logs": (two_groups, NUMBERS | {"transform": {"x": "log"}}),
    "shrunk intervals": (
        lambda: two_groups().round(),
        NUMBERS | {"covariance": "shrunk", "rounding": "use"},
    ),
}
UNTESTABLE = {
    "noise": (two_groups, NUMBERS | {"noise": "on"}),
    "limits": (with_limits, NUMBERS),
    "held labels": (with_labels, NUMBERS | {"label_column": "known", "hold_labels": True}),
    "weights": (two_groups, NUMBERS | {"weights": np.linspace(0.5, 1.5, 160)}),
}


def test_old_faithful_has_mclusts_figures():
    table = gx.fit("old_faithful", 3, covariance="EEE").fit_table(199, "1-3")
    assert list(table.bic) == pytest.approx([2607.623, 2325.220, 2314.316], abs=0.03)
    assert list(2 * np.diff(table.log_likelihood)) == pytest.approx([299.22, 27.72], abs=0.03)
    assert list(table.blrt_p) == pytest.approx([np.nan, 0.005, 0.005], nan_ok=True)
    fit, count = -2 * table.log_likelihood, table.free_parameters
    np.testing.assert_allclose(table.sabic, fit + count * np.log(274 / 24))
    np.testing.assert_allclose(table.caic, fit + count * (np.log(272) + 1))


@pytest.mark.parametrize("kind", TESTABLE | UNTESTABLE)
def test_the_results_own_row_is_the_result_and_the_test_runs_or_names_the_cause(kind):
    make, options = (TESTABLE | UNTESTABLE)[kind]
    result = gx.fit(make(), 2, **options)
    own = result.fit_table(clusters="1-3").set_index("k").loc[2]
    assert list(own[SHARED]) == pytest.approx([getattr(result, name) for name in SHARED])
    assert own.smallest_share == pytest.approx(result.priors.min())
    np.testing.assert_allclose(result.classification_table().dropna().sum(axis=1), 1)
    if kind in TESTABLE:
        assert result.fit_table(19, "2-3").blrt_p[0] == 0.05
    else:
        with pytest.raises(InputError, match=kind):
            result.fit_table(19)


def test_the_notes_say_when_no_row_is_the_result_or_a_better_fit_exists():
    hard = gx.fit("iris", 3, algorithm="kmeans").fit_table(clusters=3)
    assert "No row is this K-means fit." in hard.attrs["notes"]
    assert hard.bic[0] == pytest.approx(gx.fit("iris", 3).bic)
    poor = gx.fit("iris", 3, init="heuristic", seed=1)
    table = poor.fit_table(clusters=3)
    assert table.bic[0] == pytest.approx(poor.bic)
    assert "A better fit with K = 3" in table.attrs["notes"][-1]


@pytest.mark.parametrize("columns", [["x", "y"], list("abcd")])
def test_about_one_true_null_in_twenty_is_rejected(columns):
    def p(seed):
        rng = np.random.default_rng(seed)
        frame = two_groups(seed).apply(lambda column: rng.permutation(column))
        frame[["x", "y"]] = rng.normal(size=(len(frame), 2))
        return gx.fit(frame, 1, columns=columns, seed=seed).fit_table(19, 2).blrt_p[0]

    ps = np.array([p(seed) for seed in range(100)])
    assert 1 <= (ps <= 0.05).sum() <= 11
    assert np.nanmean(ps) == pytest.approx(0.525, abs=0.09)


def test_the_test_reports_progress_and_can_be_cancelled():
    class Impatient(Monitor):
        def check(self):
            if (self.fraction or 0) > 0.7:
                raise Cancelled

    result, monitor = gx.fit("old_faithful", 2), Impatient()
    with pytest.raises(Cancelled), monitor.watching():
        result.fit_table(999)
    assert monitor.fraction < 0.9


def test_classification_is_the_weighted_mean_of_the_responsibilities():
    weights = np.linspace(1, 3, 150)
    result = gx.fit("iris", 3, weights=weights)
    shares, labels = result.responsibilities, result.labels
    means = [np.average(shares[labels == k], 0, weights[labels == k]) for k in range(3)]
    np.testing.assert_allclose(result.classification_table(), means)
    hard = gx.fit("iris", 3, algorithm="viterbi").classification_table()
    assert 0.9 < np.diag(hard).min() < 0.999


def test_the_option_reaches_the_table_and_the_report(tmp_path):
    assert gx.fit("old_faithful", "1-2", likelihood_ratio=19).fit_table().blrt_p[1] == 0.05
    with pytest.raises(InputError, match="draws"):
        gx.fit("iris", likelihood_ratio=3)
    page, model = tmp_path / "report.html", tmp_path / "model.json"
    main(["fit", "old_faithful", "--likelihood-ratio", "19", f"--report={page}", f"-o{model}"])
    assert all(word in page.read_text() for word in ("SABIC", "BLRT p", "Assigned to"))


def test_latent_classes_have_stepmixs_figures():
    rng = np.random.default_rng(1)
    chances = 0.25 + 0.55 * rng.integers(2, size=(200, 1))
    frame = pd.DataFrame(np.where(rng.random((200, 6)) < chances, "yes", "no")).add_prefix("q")
    result = gx.fit(frame, 2)
    figures = result.fit_table(clusters=2).loc[0, ["aic", "bic", "caic", "entropy"]]
    assert list(figures) == pytest.approx([1510.0494, 1552.9276, 1565.9276, 0.7509], abs=1e-3)
    sure = sorted(np.diag(result.classification_table()))
    assert sure == pytest.approx([0.9241, 0.9395], abs=1e-3)


@pytest.mark.parametrize(("tol", "told"), [(1.0, True), (5e-4, False)])
def test_a_fit_that_stopped_just_short_of_the_optimum_is_not_called_worse(tol, told):
    best = gx.fit(two_groups(), 2, columns=["x", "y"])
    early = gx.fit(two_groups(), 2, columns=["x", "y"], init="points", tol=tol)
    lag = best.log_likelihood - early.log_likelihood
    assert lag > 1 if told else 1e-3 < lag < 0.5
    assert ("A better fit" in early.fit_table(clusters=2).attrs["notes"][-1]) == told


def test_every_row_has_the_noise_of_the_result_so_no_other_box_looks_better():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 1)) + rng.normal(size=(200, 4)) / 5
    rows[0] = 4, -4, 4, -4
    result = gx.fit(rows)
    assert result.noise_prior
    assert "A better fit" not in " ".join(result.fit_table(clusters=1).attrs["notes"])


@pytest.mark.parametrize("covariance", ["full", "tied"])
def test_the_likelihood_does_not_fall_as_k_grows(covariance):
    rows = np.random.default_rng(1).normal(size=(1500, 2))
    table = gx.fit(rows, 1, covariance=covariance).fit_table()
    assert table.log_likelihood.is_monotonic_increasing
