"""The bootstrap beside mclust's `MclustBootstrap`, on the models that default `Mclust` chooses.

Needs R with mclust and jsonlite. The data sets are R's and mclust's, whose help pages credit them.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.results.bootstrap import DEFAULT_RESAMPLES, bootstrap, refitted
from gmm_explorer.findings.trust import Trust

from .mclust import ONE_COLUMN
from .measure import ms, print_table, seconds, shape


def mclust_bootstraps():
    with tempfile.TemporaryDirectory() as folder:
        command = ["Rscript", Path(__file__).with_suffix(".R"), folder, str(DEFAULT_RESAMPLES)]
        names = subprocess.check_output(command, text=True).split()
        return {name: json.loads(Path(folder, f"{name}.json").read_text()) for name in names}


def compare(name, theirs):
    rows, model = np.array(theirs["rows"]), ONE_COLUMN.get(theirs["model"], theirs["model"])
    start = gx.Mixture(theirs["means"], theirs["vars"], theirs["priors"])
    request = Request(rows, init=start, covariance=model, noise="off")
    outcome = request.fit(request.source())
    bootstrap(outcome, 20)  # load the engine before timing it
    trust = Trust.of(bootstrap(outcome), outcome)
    intervals, with_stability = (
        np.median([seconds(lambda work=work: work(outcome)) for _ in range(theirs["rounds"])])
        for work in (refitted, bootstrap)
    )
    ours = np.vstack([trust.priors, *trust.means])[:, 1:]
    ends = np.vstack([theirs["prior_ends"], *theirs["mean_ends"]])
    widths = np.diff(ends)
    return (
        name,
        f"{shape(*rows.shape, start.clusters)}, {theirs['model']}",
        ms(theirs["seconds"]),
        f"{theirs['seconds'] / intervals:.1f}×",
        f"{theirs['seconds'] / with_stability:.1f}×",
        f"{np.median(np.diff(ours) / widths):.2f}",
        f"{np.median(np.abs(ours - ends) / widths):.0%}",
    )


def main():
    headings = ["Set", "Size", "mclust", "Speed-up", "With stability, which mclust lacks"]
    headings += ["Median width / mclust's", "Median gap between ends / width"]
    print_table(headings, [compare(*found) for found in mclust_bootstraps().items()])
