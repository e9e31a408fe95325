"""Every feature that `everything` times, beside a peer or the bare library call.

The parameters of a case's functions name attributes of `Inputs`, which are made before the clock
starts. A function that returns a `Process` has that timed, from its launch to its exit.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image
from scipy.io import loadmat
from scipy.io.arff import loadarff
from sklearn.cluster import KMeans
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.results.bootstrap import bootstrap
from gmm_explorer.exports.figures import FigureOptions, write_figure
from gmm_explorer.exports.history import write_history
from gmm_explorer.exports.row_tables import write_assignments
from gmm_explorer.findings.classes import KnownClasses
from gmm_explorer.findings.other_columns import OtherColumns
from gmm_explorer.findings.profiles import Profiles
from gmm_explorer.workspace.archive import open_workspace, save_workspace

from .inputs import K


class Case(NamedTuple):
    feature: str
    large: int  # rows
    ours: Callable
    peer_name: str = ""
    peer: Callable | None = None


class Process(tuple):
    """The arguments of a new Python."""


def command(*words):
    return Process(["-m", "gmm_explorer", *map(str, words)])


def script(csv, then=""):
    code = f"""
import pandas as pd
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits
threadpool_limits(1, "blas")
table = pd.read_csv({str(csv)!r})
rows = table.select_dtypes("number")
{then or f"print(GaussianMixture({K}, random_state=0).fit(rows).means_)"}"""
    return Process(["-c", code])


def predicting_script(csv, folder):
    fitted = f"model = GaussianMixture({K}, random_state=0).fit(rows[:1000])"
    written = f"table.join(pd.DataFrame(model.predict_proba(rows))).to_csv({str(folder / 'p')!r})"
    return script(csv, f"{fitted}\n{written}")


def read(path):
    return Request(path).source()


def scikit(rows, clusters=K):
    return GaussianMixture(clusters, random_state=0).fit(rows)


def lowest_bic(rows):
    return min(scikit(rows, clusters).bic(rows) for clusters in range(1, 10))


def refits(rows, peer):
    start = {"means_init": peer.means_, "precisions_init": peer.precisions_}
    model = GaussianMixture(K, weights_init=peer.weights_, init_params="random", **start)
    for seed in range(100):
        model.fit(rows[np.random.default_rng(seed).integers(len(rows), size=len(rows))])


def figure(suffix):
    return lambda stepped, folder: write_figure(stepped, FigureOptions(), folder / f"a.{suffix}")


def bare_scatter(suffix):
    def draw(rows, folder):
        sheet = Figure()
        sheet.add_subplot().scatter(*rows.T[:2], s=2, rasterized=True)
        sheet.savefig(folder / f"b.{suffix}")

    return draw


def assignments(suffix):
    return lambda source, outcome, folder: write_assignments(
        source, outcome, folder / f"a.{suffix}"
    )


def models_and_back(result, folder):
    for suffix in ("json", "csv", "npz", "mat"):
        result.save(folder / f"model.{suffix}")
        gx.load(folder / f"model.{suffix}")


M, SKLEARN, SCRIPT = 1_000_000, "scikit-learn", "pandas and scikit-learn"
# fmt: off
CASES = [
    Case("Read .csv", M, lambda csv: read(csv), "`read_csv`", lambda csv: pd.read_csv(csv)),
    Case("Read decimal commas", M, lambda txt: read(txt),
         "`read_csv`", lambda txt: pd.read_csv(txt, sep=";", decimal=",")),
    Case("Read .xlsx", 50_000, lambda xlsx: read(xlsx),
         "`read_excel`, calamine", lambda xlsx: pd.read_excel(xlsx, engine="calamine")),
    Case("Read .parquet", M, lambda parquet: read(parquet),
         "`read_parquet`", lambda parquet: pd.read_parquet(parquet)),
    Case("Read .dta", M, lambda dta: read(dta), "`read_stata`", lambda dta: pd.read_stata(dta)),
    Case("Read .arff", 100_000, lambda arff: read(arff),
         "`loadarff`", lambda arff: loadarff(arff)),
    Case("Read .npy", M, lambda npy: read(npy), "`np.load`", lambda npy: np.load(npy)),
    Case("Read .mat", M, lambda mat: read(mat), "`loadmat`", lambda mat: loadmat(mat)),
    Case("Read .png", M, lambda png: read(png), "Pillow", lambda png: np.array(Image.open(png))),
    Case("Read a DataFrame", M, lambda frame: read(frame)),

    Case("Fit", M, lambda rows: gx.fit(rows, K), SKLEARN, lambda rows: scikit(rows)),
    Case("Fit 30 columns", 50_000, lambda wide: gx.fit(wide, K),
         SKLEARN, lambda wide: scikit(wide)),
    Case("Fit K = 256", 3000, lambda rows: gx.fit(rows[:, :2], 256),
         SKLEARN, lambda rows: scikit(rows[:, :2], 256)),
    Case("Fit with gaps", M, lambda gappy: gx.fit(gappy, K)),
    Case("Fit with noise", M, lambda rows: gx.fit(rows, K, noise="on")),
    Case("Fit K-means", M, lambda rows: gx.fit(rows, K, algorithm="kmeans"),
         SKLEARN, lambda rows: KMeans(K, random_state=0).fit(rows)),
    Case("Fit Viterbi-EM", M, lambda rows: gx.fit(rows, K, algorithm="viterbi")),
    Case("Fit variational, K = 10", 20_000, lambda rows: gx.fit(rows, 10, algorithm="variational"),
         SKLEARN, lambda rows: BayesianGaussianMixture(n_components=10, random_state=0).fit(rows)),
    Case("Fit K = 1–9", 50_000, lambda rows: gx.fit(rows, "1-9"),
         SKLEARN, lambda rows: lowest_bic(rows)),
    Case("Fit categories", M, lambda answers: gx.fit(answers, K)),
    Case("Find clusters, categories", 100_000, lambda answers: gx.fit(answers)),
    Case("Find clusters", M, lambda rows: gx.fit(rows)),
    Case("Find clusters, 30 columns", 10_000, lambda wide: gx.fit(wide)),

    Case("Predict", M, lambda result, rows: result.predict(rows),
         SKLEARN, lambda peer, rows: peer.predict(rows)),
    Case("Predict probabilities", M, lambda result, rows: result.predict_proba(rows),
         SKLEARN, lambda peer, rows: peer.predict_proba(rows)),
    Case("Predict with gaps", M, lambda result, gappy: result.predict_proba(gappy)),
    Case("Sample", M, lambda result, count: result.sample(count),
         SKLEARN, lambda peer, count: peer.sample(count)),

    Case("Profiles", M, lambda source, outcome: Profiles.of(source, outcome),
         "`groupby`", lambda frame: frame.groupby("group").agg(["mean", "std"])),
    Case("Other columns", M, lambda source, outcome: OtherColumns.of(source, outcome),
         "`crosstab`", lambda assigned: pd.crosstab(assigned["group"], assigned["cluster"])),
    Case("Known classes", M, lambda outcome: KnownClasses.of(outcome)),
    Case("Bootstrap, 100 resamples", 10_000, lambda outcome: bootstrap(outcome, 100),
         SKLEARN, refits),

    Case("Fit table", 50_000, lambda result: result.fit_table(),
         SKLEARN, lambda rows: lowest_bic(rows)),
    Case("Classification table", M, lambda result: result.classification_table()),
    Case("Compare with other data", 100_000, lambda result, frame: result.compare(frame)),

    Case("Export and load 4 model formats", M, models_and_back),
    Case("Export the history", M, lambda stepped, folder: write_history(stepped, folder / "h.csv")),
    Case("Export assignments, .csv", M, assignments("csv"),
         "`to_csv`", lambda assigned, folder: assigned.to_csv(folder / "b.csv", index=False)),
    Case("Export assignments, .xlsx", 20_000, assignments("xlsx"), "`to_excel`",
         lambda assigned, folder: assigned.to_excel(folder / "b.xlsx", engine="xlsxwriter")),
    Case("Figure, .png", M, figure("png"), "one `scatter`", bare_scatter("png")),
    Case("Figure, .pdf", M, figure("pdf"), "one `scatter`", bare_scatter("pdf")),
    Case("Figure, .svg", M, figure("svg"), "one `scatter`", bare_scatter("svg")),
    Case("Animation of 20 steps", M, figure("gif")),
    Case("Report", M, lambda result, folder: result.report(folder / "a.html")),
    Case("Save a workspace", M,
         lambda workspace, folder: save_workspace(workspace, folder / "a.gmmw"),
         "`to_pickle`", lambda frame, folder: frame.to_pickle(folder / "b.pickle")),
    Case("Open a workspace", M, lambda gmmw: open_workspace(gmmw),
         "`read_pickle`", lambda pickled: pd.read_pickle(pickled)),

    Case("Command: fit", 100_000, lambda csv: command("fit", csv, "-k", K),
         SCRIPT, lambda csv: script(csv)),
    Case("Command: predict", 100_000,
         lambda saved, csv, folder: command("predict", saved, csv, "-o", folder / "a.csv"),
         SCRIPT, predicting_script),
]
# fmt: on
