"""What R's default `Mclust` makes of a table. Needs R with mclust and jsonlite."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

MODELS = ("EII", "VII", "EEI", "VEI", "EVI", "VVI", "EEE")
MODELS += ("VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV")
ONE_COLUMN = {"E": "EII", "V": "VII"}


class Mclust(NamedTuple):
    seconds: float  # measured inside R
    bic: np.ndarray  # K = 1–9 by MODELS; lower is better, and NaN where the fit failed
    degenerate: np.ndarray  # likewise: under D + 1 rows in a cluster, or a near-singular one
    k: int
    model: str  # X, XII, XXI or XXX when K is 1
    labels: np.ndarray


def run(rows):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "rows.csv"), rows, delimiter=",")
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        found = json.loads(Path(folder, "result.json").read_text())
    columns = [MODELS.index(ONE_COLUMN.get(model, model)) for model in found["models"]]
    bic, degenerate = np.full((9, len(MODELS)), np.nan), np.zeros((9, len(MODELS)), bool)
    bic[:, columns], degenerate[:, columns] = np.array(found["bic"], float), found["degenerate"]
    labels = np.array(found["labels"])
    return Mclust(found["seconds"], bic, degenerate, found["k"], found["model"], labels)


def cached(data, folder):
    """`run` on a labelled set, kept in the folder under the set's name."""
    path = Path(folder, f"{data.name}.mclust.npz")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **run(data.rows)._asdict())
    with np.load(path) as saved:
        return Mclust(**{key: value[()] for key, value in saved.items()})
