"""Latent classes beside StepMix, and a step on a million rows. The real tables need what
`real_tables` does."""

import contextlib
import io
import warnings
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
from stepmix import StepMix

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.run.run import build_run

from .measure import ms, print_table, seconds
from .real_tables import categorical_tables

KS = range(1, 10)
REAL = ("votes", "zoo")
TIE = 0.01  # of a log-likelihood


def survey(rows, items, levels, classes):
    rng = np.random.default_rng(0)
    bounds = rng.dirichlet(np.ones(levels), (items, classes)).cumsum(axis=2)[:, :, :-1]
    truth, names = rng.integers(classes, size=rows), list("abcde")[:levels]
    codes = ((rng.random((rows, 1)) > own[truth]).sum(axis=1) for own in bounds)
    return pd.DataFrame({f"q{n}": pd.Categorical.from_codes(c, names) for n, c in enumerate(codes)})


def tables():
    yield "yes/no", survey(1000, 12, 2, 4)
    yield "four levels", survey(600, 8, 4, 4)
    yield "few items", survey(400, 6, 2, 3)
    yield "three levels", survey(3000, 8, 3, 3)
    yield "many items", survey(5000, 20, 2, 5)
    yield from ((name, frame) for name, frame, _ in categorical_tables() if name in REAL)


def ours(frame, k):
    return gx.fit(frame, k, categories="all", label_column="", noise="off")


def as_a_range(frame):
    found = {score.k: score.log_likelihood for score in ours(frame, KS).selection}
    return [found.get(k, -np.inf) for k in KS]


def one_by_one(frame):
    return [ours(frame, k).log_likelihood for k in KS]


def stepmix(frame, starts):
    """With its quickest measurement model that takes the table."""
    codes = frame.apply(lambda column: pd.factorize(column)[0]).replace(-1, np.nan).to_numpy(float)
    kind = "binary" if np.nanmax(codes) == 1 else "categorical"
    kind += "_nan" * bool(np.isnan(codes).any())
    models = (
        StepMix(k, measurement=kind, n_init=starts, random_state=0, progress_bar=0) for k in KS
    )
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return [model.fit(codes).score(codes) * len(codes) for model in models]


def timed(fit, frame):
    found = []
    return seconds(lambda: found.extend(fit(frame))), np.array(found)


def comparisons():
    for name, frame in tables():
        ranges = sorted((timed(as_a_range, frame) for _ in range(5)), key=lambda run: run[0])
        ways = {"a range": ranges[2], "one by one": timed(one_by_one, frame)}
        for starts in (1, 10):
            theirs, others = timed(partial(stepmix, starts=starts), frame)
            for way, (time, likelihoods) in ways.items():
                gains = likelihoods - others
                yield (
                    f"{name}, {len(frame):,} × {frame.shape[1]}, {way}",
                    starts,
                    ms(time),
                    ms(theirs),
                    f"{theirs / time:.1f}×",
                    f"{sum(gains > TIE)}, {sum(abs(gains) <= TIE)}, {sum(gains < -TIE)}",
                    f"{gains.min():+.2f} to {gains.max():+.2f}",
                )


def steps():
    for levels in (2, 5):
        dataset = Request(survey(1_000_000, 20, levels, 5)).source().dataset
        for algorithm in ("em", "viterbi"):
            run = build_run(dataset, FitConfig(5, algorithm, init="heuristic"))
            yield levels, algorithm, ms(median(seconds(run.step) for _ in range(3)))


def main():
    print_table(["Levels of 20 items", "Algorithm", "A step of 1,000,000 rows, K = 5"], steps())
    ranks = ["Higher, equal, lower", "Gain in log-likelihood"]
    print_table(["K = 1–9", "StepMix's starts", "Ours", "StepMix", "Speed", *ranks], comparisons())
