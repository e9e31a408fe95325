"""What the tests of the findings share."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gmm_explorer.api.request import Request
from gmm_explorer.engine.model.cluster_names import ClusterNames


def fitted(data, clusters=None, names=(), **options):
    """The source and the outcome."""
    request = Request(data, clusters, **options)
    source = request.source()
    return source, replace(request.fit(source), naming=ClusterNames(tuple(names)))


def texts(grid):
    headings = [grid.heading(at) for at in range(grid.columns)]
    rows = [[grid.cell(row, at).text for at in range(grid.columns)] for row in range(grid.rows)]
    return [headings, *rows]


def shoppers(count=600):
    """Three groups, with a skewed column, gaps, weights and columns that are not measurements."""
    rng = np.random.default_rng(1)
    group = rng.integers(3, size=count)
    frame = pd.DataFrame(
        {
            "customer_id": rng.permutation(count) + 100_000,
            "spend": np.exp(3 + 1.5 * group + 0.3 * rng.normal(size=count)),
            "age": 30 + 8 * (group == 1) + 3 * rng.normal(size=count),
            "shoe": 40 + 2 * rng.normal(size=count),
            "visits": 5 + group + rng.normal(size=count),
            "times": rng.integers(1, 5, size=count),
            "plan": np.where(rng.random(count) < 0.2 + 0.3 * group, "gold", "basic"),
            "town": [f"town {n}" for n in rng.geometric(0.2, count)],
            "email": [f"person{n}@example.org" for n in range(count)],
        }
    )
    frame.loc[rng.random(count) < 0.1, "age"] = np.nan
    frame.loc[rng.random(count) < 0.1, "visits"] = np.nan
    return frame
