"""What a report says of K agrees with the fit table that it prints."""

from dataclasses import replace

import numpy as np

from gmm_explorer.engine.results.fit_table import fit_table
from gmm_explorer.exports.report.lead import verdicts
from gmm_explorer.exports.report.subject import Report, Subject
from tests.findings.fits import fitted


def said_if_bic_is_lowest_at(k, clusters):
    """Of three far groups. No table is sure to make two searches differ, so this one is edited."""
    rows = np.random.default_rng(0).normal(size=(300, 2)) + 9 * np.eye(3, 2).repeat(100, axis=0)
    source, outcome = fitted(rows, clusters)
    table = fit_table(outcome, ks=[1, 2, 3, 4])
    edited = (replace(r, score=replace(r.score, bic=0.0, reason="")) for r in table.rows)
    own = tuple(new if new.score.k == k else r for new, r in zip(edited, table.rows, strict=True))
    return str(next(verdicts(Subject(Report(source, outcome, fit_table=replace(table, rows=own))))))


def test_bic_is_not_called_best_where_the_fit_table_has_a_lower_one():
    assert "BIC is best at K = 3" in said_if_bic_is_lowest_at(3, "1-4")
    assert "found a lower BIC at K = 4." in said_if_bic_is_lowest_at(4, "1-4")


def test_only_a_larger_k_of_bic_is_put_down_to_density():
    assert "but it judges density" in said_if_bic_is_lowest_at(4, "auto")
    assert "BIC prefers K = 1." in said_if_bic_is_lowest_at(1, "auto")
