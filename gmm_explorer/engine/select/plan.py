"""From a dataset, a `FitConfig` and perhaps a choice of models, to a run."""

from dataclasses import replace
from typing import NamedTuple

from ...core.threads import serial_blas
from ..data.dataset import Dataset
from ..fit.algorithms import KMEANS, SOFT_EM, VITERBI
from ..run.config import FitConfig
from ..run.run import Run, build_run
from .criteria import Score
from .model_search import select_model
from .selection import Scope, Selection


class Plan(NamedTuple):
    """With a scope, K and the covariance model are still to be chosen."""

    config: FitConfig
    scope: Scope | None = None


class Chosen(NamedTuple):
    """A run at iteration 0, on the dataset as Find clusters may have treated it."""

    dataset: Dataset
    run: Run
    selection: Selection | None = None


def chosen_run(dataset: Dataset, config: FitConfig, scope: Scope | None) -> Chosen:
    """With a scope, its K and covariance model are the winner's."""
    if scope is None:
        return Chosen(dataset, build_run(dataset, config))
    selection = select_model(dataset, config, scope)
    return run_of(dataset, config, selection, selection.best[0])


def run_of(dataset: Dataset, config: FitConfig, selection: Selection, score: Score) -> Chosen:
    """The run for one fit of a selection, which may have been made on another form of the dataset.

    Another algorithm or start takes only its K, and as much of its model as it can.
    """
    if selection.answers:
        from .settling import settled

        if score.k != selection.answers[0]:
            with serial_blas:
                selection = settled(dataset, selection, score.k)
        score, fit = selection.with_k(score.k)
        if selection.slices and score.k > 1 and config.algorithm in (SOFT_EM.key, KMEANS.key):
            dataset = dataset.treated(selection.treatments[score.k])
            config = replace(
                config,
                algorithm=KMEANS.key,
                standardize=True,
                clusters=score.k,
                covariance=score.covariance,
            )
            if config.init == "best":
                return Chosen(dataset, Run(dataset.points, fit, **vars(config)), selection)
        elif config.algorithm in (SOFT_EM.key, VITERBI.key):
            dataset = dataset.treated(selection.treatments[score.k])
        else:
            dataset = dataset.treated(selection.given)
            score = replace(score, covariance=config.covariance)
    else:
        fit = dict(selection.fits)[score]
    config = replace(config, clusters=score.k, covariance=score.covariance)
    if config.init == "best" and config.algorithm == SOFT_EM.key:
        return Chosen(dataset, Run(dataset.points, fit, **vars(config)), selection)
    return Chosen(dataset, build_run(dataset, config), selection)
