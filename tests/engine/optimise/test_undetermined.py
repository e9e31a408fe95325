"""Warnings of parameters that the data cannot determine."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx

GROUP = np.arange(300) % 2


@pytest.mark.parametrize(("items", "k", "warned"), [(2, 2, True), (3, 2, False), (3, 3, True)])
def test_more_classes_than_the_answers_determine(items, k, warned):
    yes = np.random.default_rng(0).random((300, items)) < np.where(GROUP, 0.85, 0.15)[:, None]
    frame = pd.DataFrame(np.where(yes, "Yes", "No"), columns=["reads", "swims", "cooks"][:items])
    result = gx.fit(frame, k)
    said = f"{result.free_parameters} free parameters, but the {2**items} possible patterns"
    assert (said in " ".join(result.warnings)) == warned


@pytest.mark.parametrize(("low", "warned"), [(-5, True), (0.5, False)])
def test_a_cluster_wholly_beyond_a_limit(tmp_path, low, warned):
    rng = np.random.default_rng(0)
    lead = rng.normal(np.where(GROUP, 8, low))
    cells = np.where(lead < 0.5, "<0.5", lead.astype(str))
    frame = pd.DataFrame({"zinc": rng.normal(10 * GROUP), "lead": cells})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    result = gx.fit(path, 2)
    said = f"Cluster {result.means[:, 0].argmin() + 1} lies wholly beyond a limit in “lead”"
    assert [text.startswith(said) for text in result.warnings if "wholly" in text] == [
        True
    ] * warned
