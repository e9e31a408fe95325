"""The `NAME_filled` column, where a cell is a limit."""

import json

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy.stats import truncnorm

from gmm_explorer.cli import main


def test_a_limit_is_filled_with_its_expected_value(tmp_path):
    zinc, lead = np.random.default_rng(0).multivariate_normal([5, 1], [[1, 0.6], [0.6, 1]], 200).T
    cells = np.select([lead < 0.5, lead > 2.5], ["<0.5", ">2.5"], lead.astype(str))
    cells[0] = ""
    data, model, out = (str(tmp_path / name) for name in ("a.csv", "m.json", "out.csv"))
    pd.DataFrame({"zinc": zinc, "lead": cells}).to_csv(data, index=False)
    main(["fit", data, "-k", "1", "-o", model, "--assignments", out])
    saved = json.loads((tmp_path / "m.json").read_text(encoding="utf-8"))
    (mean,), (var,) = np.array(saved["means"]), np.array(saved["vars"])
    centre = mean[1] + var[0, 1] / var[0, 0] * (zinc - mean[0])
    spread = np.sqrt(var[1, 1] - var[0, 1] ** 2 / var[0, 0])
    below = truncnorm.mean(-np.inf, (0.5 - centre) / spread, centre, spread)
    above = truncnorm.mean((2.5 - centre) / spread, np.inf, centre, spread)
    expected = np.select(
        [cells == "", cells == "<0.5", cells == ">2.5"], [centre, below, above], lead
    )
    assert_allclose(pd.read_csv(out).lead_filled, expected, atol=1e-6)
