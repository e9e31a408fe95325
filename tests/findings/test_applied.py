import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import binomtest, norm

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points
from gmm_explorer.findings.applied import Applied
from tests.support import ROOT


def numbers(rng, count, share, gap=2.5):
    return pd.DataFrame({"x": rng.normal(size=count) + gap * (rng.random(count) < share)})


def answers(rng, count, share):
    chances = np.where(rng.random((count, 1)) < share, 0.75, 0.25)
    return pd.DataFrame(np.where(rng.random((count, 5)) < chances, "yes", "no"), columns=[*"abcde"])


def test_the_shares_are_the_likeliest_and_do_not_lean_to_the_original():
    rng = np.random.default_rng(0)
    result = gx.fit(numbers(rng, 20_000, 0.5, 2), 2, covariance="tied")
    new, upper = numbers(rng, 20_000, 0.1, 2), result.means.argmax()
    low, high = (
        norm.pdf(new.x, mean, result.vars[0, 0, 0] ** 0.5) for mean in np.sort(result.means[:, 0])
    )
    best = minimize_scalar(lambda p: -np.log(p * high + (1 - p) * low).sum(), bounds=(0, 1))
    row = (
        Applied.of("new", Points.from_rows(new), result.model, result._outcome, 20)
        .frame()
        .iloc[upper]
    )
    assert row.new == pytest.approx(best.x, abs=1e-4)
    assert row.new_low < 0.1 < row.new_high < 0.2 < row.rows / len(new)
    assert row.original == pytest.approx(result.priors[upper], abs=1e-3)


@pytest.mark.parametrize("draw", [numbers, answers])
def test_the_intervals_cover_about_95_percent(draw):
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        result = gx.fit(
            draw(rng, 400, 0.4), 2, **({"covariance": "tied"} if draw is numbers else {})
        )
        points = result._rows(draw(rng, 400, 0.2), {}).points
        found = Applied.of("new", points, result.model, result._outcome, 30)
        at = found.new[:, 0].argmin()
        pairs = (found.original, 0.4), (found.new, 0.2), (found.difference, -0.2)
        covered.append([own[at, 1] <= truth <= own[at, 2] for own, truth in pairs])
    assert np.mean(covered, axis=0).min() >= 0.86
    assert 0.9 <= np.mean(covered) < 0.995


def test_an_absent_cluster_gets_wilsons_interval():
    rng = np.random.default_rng(2)
    result = gx.fit(numbers(rng, 200, 0.5, 20), 2)
    row = result.compare(numbers(rng, 50, 0)).iloc[result.means.argmax()]
    wilson = binomtest(0, 50).proportion_ci(method="wilson")
    assert (row.new, row.new_low, row.new_high) == pytest.approx((0, 0, wilson.high), abs=1e-6)
    assert row.difference_high < 0


def test_a_cluster_that_overlaps_another_is_still_seen_to_be_gone():
    frame = pd.read_csv(ROOT / "data" / "penguins.csv").dropna()
    result = gx.fit(frame, 3, categories="none", covariance="full")
    gone = result.compare(frame[frame.species != "Chinstrap"]).sort_values("new").iloc[0]
    assert gone.new_high < 0.05
    assert gone.difference_high < -0.1


def test_k_means_counts_its_rows():
    rng = np.random.default_rng(3)
    result, new = gx.fit(numbers(rng, 200, 0.5), 2, algorithm="kmeans"), numbers(rng, 80, 0.2)
    assert result.compare(new).new.tolist() == pytest.approx(np.bincount(result.predict(new)) / 80)


@pytest.mark.parametrize("draw", [numbers, answers])
def test_a_model_file_gives_the_same_shares_and_says_what_it_lacks(draw, tmp_path):
    rng = np.random.default_rng(4)
    result, new = gx.fit(draw(rng, 300, 0.4), 2), draw(rng, 300, 0.2)
    result.save(tmp_path / "model.json")
    whole = result.compare(new, figure=tmp_path / "both.svg")
    loaded = gx.load(tmp_path / "model.json").compare(new, figure=tmp_path / "shares.svg")
    assert loaded.new.tolist() == pytest.approx(whole.new.tolist())
    assert loaded[["original_low", "difference_high"]].isna().all(axis=None)
    assert "no rows" in loaded.attrs["method"]
    assert "Original: 300 rows" in (tmp_path / "both.svg").read_text("utf-8")
    assert "Original: " not in (tmp_path / "shares.svg").read_text("utf-8")
    result.report(tmp_path / "report.html", other=new)
    assert f"{100 * whole.new.iloc[0]:.1f} (" in (tmp_path / "report.html").read_text("utf-8")


def test_refusals(tmp_path):
    result = gx.fit(numbers(np.random.default_rng(5), 100, 0.5), 2)
    with pytest.raises(gx.InputError, match=r"\.png"):
        result.compare([1.0, 2.0], figure=tmp_path / "a.gif")
    with pytest.raises(gx.InputError, match="no row"), pytest.warns(match="No cluster"):
        result.compare(pd.DataFrame({"x": [np.nan, np.nan]}))
