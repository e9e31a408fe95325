"""Data and plain references that several test modules share."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import gmm_explorer as gx

ROOT = Path(__file__).parents[1]
ALGORITHMS = ["kmeans", "viterbi", "em"]
FAMILIES = ["full", "tied", "diag", "spherical"]


def load(name, columns):
    path = ROOT / "data" / f"{name}.csv"
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(columns))


def blobs(count, dimensions, clusters, seed=0, gap=3.0):
    rng = np.random.default_rng(seed)
    centres = rng.normal(scale=gap, size=(clusters, dimensions))
    return centres[rng.integers(clusters, size=count)] + rng.normal(size=(count, dimensions))


def start_on(data, clusters, seed=0):
    rows = np.random.default_rng(seed).choice(len(data), clusters, replace=False)
    spread = np.atleast_2d(np.cov(data.T))
    return gx.Mixture(data[rows], [spread] * clusters, np.full(clusters, 1 / clusters))


def log_joint(data, model):
    """N×K log(prior × density), by SciPy."""
    parts = zip(model.means, model.vars, model.priors, strict=True)
    return np.column_stack(
        [np.log(p) + multivariate_normal(m, v).logpdf(data) for m, v, p in parts]
    )


def responsibilities(data, model):
    joint = log_joint(data, model)
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def assert_same_model(first, second):
    for name in ("means", "vars", "priors"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))


def content(workspace):
    """All that a workspace holds, as plain values that compare, read without the saving code."""

    def model(mixture):
        return [array.tolist() for array in mixture.arrays.values()]

    def source(source):
        dataset = source.dataset
        classes = dataset.classes and (dataset.classes.names, dataset.classes.codes.tobytes())
        file = dataset.file and Path(dataset.file).name
        said = dataset.columns, dataset.warnings, dataset.notes, file, dataset.read_options
        return source.spec, source.used.tobytes(), dataset.points.values.tobytes(), classes, said

    def run(entry):
        run, shown, config = entry.run, entry.snapshot, entry.config
        return {
            "facts": (entry.number, entry.name, entry.naming, entry.searched, entry.edited),
            "plane": entry.plane and (entry.plane.matrix.tolist(), entry.plane.columns),
            "bootstrap": entry.bootstrap
            and (entry.bootstrap[0], entry.bootstrap[1].means.tobytes()),
            "source": source(entry.source),
            "found": entry.found and (comparison(entry.found), entry.separation),
            "config": (config.plain(), config.clusters, config.start_title, config.random),
            "history": (
                list(run.history),
                [(r.sizes.tolist(), r.changed) for r in run.past.records],
            ),
            "models": [
                model(run.working_mixture(i)) for i in (0, run.iteration // 2, run.iteration)
            ],
            "shown": (shown.iteration, shown.attributed, shown.stop_reason, model(shown.mixture)),
        }

    def comparison(found):
        selection = found.selection
        fits = [(score, model(m)) for score, m in selection.fits]
        return source(found.source), found.config.plain(), vars(selection) | {"fits": fits}

    def study(study):
        table = study.table
        rows = range(0, table.row_count, 1 + table.row_count // 500)
        return {
            "table": (
                table.name,
                table.names,
                table.faults,
                table.parts,
                table.part,
                table.options,
                table.read_as,
                table.original and b"".join(table.original.blocks()),
            ),
            "cells": [(int(table.lines[r]), [c.cell(r) for c in table.columns]) for r in rows],
            "runs": [run(entry) for entry in study.runs],
            "comparisons": list(map(comparison, study.comparisons)),
            "view": (study.shown, study.view),
        }

    scenes = [vars(scene) | {"study": study(scene.study)} for scene in workspace.scenes]
    return vars(workspace) | {"studies": list(map(study, workspace.studies)), "scenes": scenes}


def apart(count, dimensions, clusters):
    """Groups that nobody could mistake."""
    rng = np.random.default_rng(0)
    centres = 9 * np.vstack([np.zeros(dimensions), np.eye(dimensions), -np.eye(dimensions)])
    return centres[rng.integers(clusters, size=count)] + rng.normal(size=(count, dimensions))


def every_kind_of_cell(rows):
    """Two groups in rounded numbers, limits, categories, a worded scale and some labels."""
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=rows)
    frame = pd.DataFrame(
        (rng.normal(size=(rows, 2)) + 4 * group[:, None]).round(1), columns=[*"uv"]
    )
    return frame.assign(
        lead=["<0.5" if x < 0.5 else f"{x:.2f}" for x in rng.normal(1 + group)],
        flag=rng.binomial(1, 0.2 + 0.6 * group),
        word=np.array([*"abc"])[group + rng.integers(2, size=rows)],
        mood=np.array(["bad", "fine", "good"])[group + rng.integers(2, size=rows)],
        label=np.where(np.arange(rows) < rows / 5, np.array(["p", "q"])[group], ""),
    )
