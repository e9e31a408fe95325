"""What the cases of `everything` work on. Each thing is made when a case first asks for it."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from propcache.api import cached_property
from scipy.io import savemat
from sklearn.mixture import GaussianMixture

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from gmm_explorer.workspace.archive import save_workspace
from gmm_explorer.workspace.runs import RunEntry
from gmm_explorer.workspace.workspace import Workspace

from .categories import survey
from .generated import Recipe

K = 5
COLUMNS = ["a", "b", "c", "d"]


def _write_arff(frame, path):
    kinds = [*(f"{name} numeric" for name in COLUMNS), f"group {{{','.join('vwxyz')}}}"]
    head = "".join(["@relation rows\n", *(f"@attribute {kind}\n" for kind in kinds), "@data\n"])
    path.write_text(head + frame.to_csv(index=False, header=False))


def _write_png(frame, path):
    colours = np.resize((128 + 12 * frame[COLUMNS[:3]]).clip(0, 255), (len(frame) // 100, 100, 3))
    Image.fromarray(colours.astype(np.uint8)).save(path)


_WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "txt": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "npy": lambda frame, path: np.save(path, frame[COLUMNS].to_numpy()),
    "mat": lambda frame, path: savemat(path, {"rows": frame[COLUMNS].to_numpy()}),
    "arff": _write_arff,
    "png": _write_png,
}


class Inputs:
    """A table of four measurements and a known class. `csv`, `xlsx` and so on are it as a file."""

    def __init__(self, count, folder):
        self.count, self.folder = count, Path(folder)

    def __getattr__(self, suffix):
        if suffix not in _WRITERS:
            raise AttributeError(suffix)
        if not (path := self.folder / f"rows.{suffix}").exists():
            _WRITERS[suffix](self.frame, path)
        return path

    def _made(self, dimensions):
        recipe = Recipe("", self.count, dimensions, K, 1.3, 8, spread_ratio=2, elongation=3)
        return recipe.make(seed=2024)

    @cached_property
    def frame(self):
        rows, labels = self._made(len(COLUMNS))
        groups = np.array(list("vwxyz"), object)[labels]
        return pd.DataFrame(rows.round(4), columns=COLUMNS).assign(group=groups)

    @cached_property
    def rows(self):
        return np.ascontiguousarray(self.frame[COLUMNS])

    @cached_property
    def wide(self):
        return self._made(30)[0]

    @cached_property
    def answers(self):
        return survey(self.count, 12, 3, K)

    @cached_property
    def gappy(self):
        return np.where(np.random.default_rng(0).random(self.rows.shape) < 0.1, np.nan, self.rows)

    @cached_property
    def source(self):
        return Request(self.csv).source()

    @cached_property
    def outcome(self):
        return Request(None, K).fit(self.source)

    @cached_property
    def stepped(self):
        """An outcome with 20 iterations to show."""
        return Request(None, K, init="points", max_iter=20).fit(self.source)

    @cached_property
    def result(self):
        return gx.Result.of(self.source, self.outcome)

    @cached_property
    def saved(self):
        self.result.save(path := self.folder / "saved.json")
        return path

    @cached_property
    def peer(self):
        return GaussianMixture(K, random_state=0).fit(self.rows[:10_000])

    @cached_property
    def assigned(self):
        """As many cells as an export of the assignments has."""
        shares = pd.DataFrame(self.result.responsibilities).add_prefix("responsibility_")
        added = {"cluster": self.result.labels, "distance": self.frame["a"], "outlier": 0}
        return self.frame.join(shares).assign(**added)

    @cached_property
    def workspace(self):
        return Workspace.of(RunEntry.begin(self.source, Plan(FitConfig(K, init="points")), 20))

    @cached_property
    def gmmw(self):
        save_workspace(self.workspace, path := self.folder / "saved.gmmw")
        return path

    @cached_property
    def pickled(self):
        self.frame.to_pickle(path := self.folder / "saved.pickle")
        return path
