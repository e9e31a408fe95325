"""What a run amounts to at one iteration. The attributes are the result file's keys."""

import math
from dataclasses import dataclass

from .arrays import Floats
from .comparison import compare
from .dataset import Dataset
from .health import ailments
from .mixture import Mixture
from .run import Run
from .settings import Settings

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
    columns: list[str]
    rows_used: int
    rows_skipped: int
    algorithm: str
    covariance: str
    standardize: bool
    seed: int
    tol: float
    max_iter: int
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


def score(run: Run, iteration: int) -> Score:
    mixture, likelihood = run.mixture_at(iteration), run.log_likelihood(iteration)
    parameters = run.problem.family.free_parameters(mixture.clusters, mixture.dimensions)
    return Score(
        mixture.clusters,
        run.problem.family.key,
        likelihood,
        parameters * math.log(run.problem.points.count) - 2 * likelihood,
        2 * parameters - 2 * likelihood,
        bool(ailments(mixture)),
    )


@dataclass(frozen=True, eq=False)
class Outcome:
    """One iteration of a run, with all that an export needs to know about it."""

    dataset: Dataset
    settings: Settings
    run: Run
    iteration: int
    selection: list[Score] | None = None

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
            columns=list(dataset.columns),
            rows_used=dataset.points.count,
            rows_skipped=dataset.rows_skipped,
            algorithm=self.settings.algorithm,
            covariance=self.settings.covariance,
            standardize=bool(self.settings.standardize),
            seed=int(self.settings.seed),
            tol=float(run.tol),
            max_iter=int(run.max_iter),
            start=run.start,
            log_likelihood=scored.log_likelihood,
            bic=scored.bic,
            aic=scored.aic,
            iterations=iteration,
            converged=run.records[iteration].converged,
            warnings=[*dataset.warnings, *(ailment.message for ailment in ailments(mixture))],
            notes=list(dataset.notes),
            label_column=dataset.classes.column if dataset.classes else None,
            accuracy=agreement.accuracy if agreement else None,
            adjusted_rand_index=agreement.adjusted_rand_index if agreement else None,
            selection=self.selection,
            history=run.history[: iteration + 1],
        )
