"""What a run amounts to at one iteration. The attributes are the result file's keys."""

import math
from dataclasses import dataclass, field
from typing import Any

from .arrays import Floats, Integers
from .config import FitConfig
from .dataset import Dataset
from .metrics import compare
from .model.degeneracy import degeneracies
from .model.mixture import Mixture
from .run import Run
from .snapshot import Snapshot, take_snapshot

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Score:
    """One row of a model choice. A degenerate fit has an empty or collapsed cluster."""

    k: int
    covariance: str
    log_likelihood: float
    bic: float
    aic: float
    degenerate: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    format_version: int = FORMAT_VERSION
    means: Floats
    vars: Floats
    priors: Floats
    regularized: Integers
    columns: list[str]
    rows_used: int
    rows_skipped: int
    data_file: str | None = None
    read_options: dict[str, Any] | None = None
    config: FitConfig = field(repr=False)  # its options are attributes and keys too
    start: Mixture
    log_likelihood: float
    bic: float
    aic: float
    iterations: int
    converged: bool
    warnings: list[str]
    notes: list[str]
    label_column: str | None = None
    accuracy: float | None = None
    adjusted_rand_index: float | None = None
    selection: list[Score] | None = None
    history: list[float]

    def __getattr__(self, name: str) -> Any:
        if name not in FitConfig.names():
            raise AttributeError(f"A result has no attribute {name!r}.")
        return getattr(self.config, name)

    @property
    def mixture(self) -> Mixture:
        return Mixture(self.means, self.vars, self.priors, self.regularized)


def score(run: Run, iteration: int) -> Score:
    mixture, likelihood = run.mixture_at(iteration), run.log_likelihood(iteration)
    parameters = run.problem.covariance_model.free_parameters(mixture.clusters, mixture.dimensions)
    return Score(
        mixture.clusters,
        run.problem.covariance_model.key,
        likelihood,
        parameters * math.log(run.problem.points.count) - 2 * likelihood,
        2 * parameters - 2 * likelihood,
        bool(degeneracies(mixture)),
    )


@dataclass(frozen=True, eq=False)
class Outcome:
    """One iteration of a run, with all that an export needs to know about it."""

    dataset: Dataset
    run: Run
    iteration: int
    selection: list[Score] | None = None
    attributed: bool = True  # false between the M and the E step

    @classmethod
    def at_end(cls, dataset: Dataset, run: Run) -> "Outcome":
        run.converge()
        return cls(dataset, run, run.iteration)

    @property
    def last_attributed(self) -> int:
        return self.iteration - (not self.attributed)

    def snapshot(self) -> Snapshot:
        return take_snapshot(self.run, self.iteration, self.attributed)

    def result(self) -> Result:
        dataset, run, iteration = self.dataset, self.run, self.iteration
        mixture, scored = run.mixture_at(iteration), score(run, iteration)
        agreement = dataset.classes and compare(
            dataset.points, run.problem.classifier(mixture), dataset.classes
        )
        return Result(
            means=mixture.means.copy(),
            vars=mixture.vars.copy(),
            priors=mixture.priors.copy(),
            regularized=mixture.regularized.copy(),
            columns=list(dataset.columns),
            rows_used=dataset.points.count,
            rows_skipped=dataset.rows_skipped,
            data_file=dataset.file,
            read_options=dataset.read_options or None,
            config=run.config,
            start=run.start,
            log_likelihood=scored.log_likelihood,
            bic=scored.bic,
            aic=scored.aic,
            iterations=iteration,
            converged=run.converged_at(iteration),
            warnings=[
                *dataset.warnings,
                *(degeneracy.message for degeneracy in degeneracies(mixture)),
            ],
            notes=list(dataset.notes),
            label_column=dataset.classes.column if dataset.classes else None,
            accuracy=agreement.accuracy if agreement else None,
            adjusted_rand_index=agreement.adjusted_rand_index if agreement else None,
            selection=self.selection,
            history=run.history[: iteration + 1],
        )
