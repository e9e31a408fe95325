"""A fit that owes its likelihood to tied values is not praised without a word of them."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.findings import fit_indices


def two_groups_and_a_heap():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": np.r_[rng.normal(0, 1, 200), rng.normal(5, 1, 200), [0.3] * 70]})


@pytest.fixture(scope="module")
def plain():
    result = gx.fit(two_groups_and_a_heap(), 2, init="kmeans")
    assert not result.warnings
    return result


def test_a_spike_is_not_called_a_better_fit(plain):
    note = plain.fit_table(clusters=2).attrs["notes"][-1]
    assert "better" not in note
    assert "has a spike" in note


def test_the_report_says_that_the_choice_of_bic_has_a_spike(plain, tmp_path):
    plain.report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "BIC prefers K = 3. That fit has a spike" in page
    assert "3 (spike)" in page
    assert "2 (this fit)<" in page


def test_a_report_explains_each_spike_once(plain, tmp_path, monkeypatch):
    fits = []
    monkeypatch.setattr(fit_indices, "explained", lambda _, fit, *__: fits.append(fit) or "A spike")
    plain.report(tmp_path / "r.html")
    assert 0 < len(fits) == len(set(map(id, fits)))
