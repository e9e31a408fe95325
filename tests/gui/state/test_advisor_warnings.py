"""The window warns as the result does."""

import numpy as np
import pandas as pd

from gmm_explorer.engine.data.transforms import Transform


def test_a_cluster_beyond_a_limit_is_named_with_its_scale(launch, tmp_path):
    rng, group = np.random.default_rng(0), np.arange(300) % 2
    lead = np.where(group, rng.lognormal(2, 0.2, 300).astype(str), "<0.5")
    frame = pd.DataFrame({"zinc": rng.normal(10 * group), "lead": lead})
    frame.to_csv(tmp_path / "a.csv", index=False)
    user = launch(tmp_path / "a.csv", 2)
    user.explorer.loader.transform({"lead": Transform("log")})
    user.settle().explorer.playback.converge()
    assert "wholly beyond a limit in “log(lead)”" in user.settle().messages
