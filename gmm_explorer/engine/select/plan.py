"""From a dataset, a `FitConfig` and perhaps a choice of models, to a run."""

from dataclasses import replace
from typing import NamedTuple

from ..data.dataset import Dataset
from ..fit.algorithms import SOFT_EM
from ..model.mixture import Mixture
from ..run.config import FitConfig
from ..run.run import Run, build_run
from .model_search import select_model
from .selection import Scope, Selection


class Plan(NamedTuple):
    """With a scope, K and the covariance model are still to be chosen."""

    config: FitConfig
    scope: Scope | None = None


def chosen_run(
    dataset: Dataset, config: FitConfig, scope: Scope | None
) -> tuple[Run, Selection | None]:
    """At iteration 0. With a scope, its K and covariance model are the winner's."""
    if scope is None:
        return build_run(dataset, config), None
    selection = select_model(dataset, config, scope)
    return run_of(dataset, config, selection.best[0].covariance, selection.best[1]), selection


def run_of(dataset: Dataset, config: FitConfig, covariance: str, fit: Mixture) -> Run:
    """The run for one fit of a selection. Another algorithm or start takes only its model."""
    config = replace(config, clusters=fit.clusters, covariance=covariance)
    if config.init == "best" and config.algorithm == SOFT_EM.key:
        return Run(dataset.points, fit, **vars(config))
    return build_run(dataset, config)
