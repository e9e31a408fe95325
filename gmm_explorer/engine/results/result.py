"""What a run amounts to at one iteration. The attributes are the result file's keys."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ...core.threads import serial_blas
from ...core.wording import listing
from ..data.dataset import Dataset, MissingCodes
from ..fit.algorithms import SOFT_EM
from ..model.cluster_names import ClusterNames
from ..model.mixture import Mixture
from ..optimise.degeneracy import degeneracies, dependence, explained, undetermined
from ..run.config import FitConfig
from ..run.given_start import GivenStart
from ..run.run import Run
from ..run.snapshot import Snapshot, take_snapshot
from ..select.criteria import NotFitted, Score
from ..select.model_search import evaluated
from ..select.plan import Chosen, chosen_run
from ..select.selection import Scope, Selection
from .account import account
from .metrics import compare
from .predictor import FACTS, Predictor
from .row_facts import noise_account, noise_rows

FORMAT_VERSION = 3  # a file has the lowest version whose readers would not misread it

_FAULTS_TOLD = 5
_QUICK_CELLS = 500_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    format_version: int
    means: Floats
    vars: Floats
    priors: Floats
    names: list[str] | None = None  # of the clusters, if the user gave any
    noise_prior: float
    noise_sides: Floats | None = None
    regularized: Integers
    columns: list[str]  # the numeric ones
    categories: dict[str, dict[str, Any]]
    unrelated_columns: list[str]
    input_columns: int | None = None
    missing_codes: MissingCodes
    transforms: dict[str, str]
    sqrt_steps: dict[str, float] | None = None
    rounding_steps: dict[str, float]
    ratings: dict[str, tuple[str, ...]] | None = None
    compensated: bool | None = None  # of a cytometer's events
    scale: Floats | None = None  # of standardized K-means, which its distances need
    total_weight: float | None = None  # under variational Bayes, whose doubt depends on it
    weights_column: str | None = None
    rows_used: int
    rows_skipped: int
    data_file: str | None = None
    read_options: dict[str, Any] | None = None
    config: FitConfig = field(repr=False)  # its options are attributes and keys too
    start: Mixture
    log_likelihood: float
    bic: float
    aic: float
    icl: float
    entropy: float
    free_parameters: int
    iterations: int
    converged: bool
    warnings: list[str]
    notes: list[str]
    label_column: str | None = None
    hold_labels: bool
    accuracy: float | None = None  # not of held labels, which the fit was told
    adjusted_rand_index: float | None = None
    criterion: str | None = None
    selection: list[Score] | None = None
    not_fitted: list[NotFitted] | None = None
    history: list[float]
    _outcome: "Outcome" = field(repr=False)

    def __getattr__(self, name: str) -> Any:
        if name not in FitConfig.names():
            raise AttributeError(f"A result has no attribute {name!r}.")
        return getattr(self.config, name)

    def as_start(self) -> GivenStart:
        return replace(GivenStart.of(vars(self)), names=tuple(self.names or ()))

    @cached_property
    def separation(self) -> str:
        """“clear”, “overlapping” or “none”. It takes a look at the data of its own."""
        return self._outcome.separation

    @property
    def mixture(self) -> Mixture:
        return self.as_start().mixture()


@dataclass(frozen=True, eq=False)
class Outcome:
    """One iteration of a run, with all that an export needs to know about it."""

    dataset: Dataset
    run: Run
    iteration: int
    selection: Selection | None = None
    attributed: bool = True  # false between the M and the E step
    naming: ClusterNames = field(default_factory=ClusterNames)

    def __post_init__(self) -> None:
        object.__setattr__(self, "naming", self.dataset.naming(self.naming, self.run.start))

    @property
    def last_attributed(self) -> int:
        return self.iteration - (not self.attributed)

    @cached_property
    def separation(self) -> str:
        from ..select.find_clusters import separation

        with serial_blas:
            return separation(
                self.dataset, self._predictor(self.run.mixture_at(self.iteration)).grouped
            )

    @cached_property
    def noise_rows(self) -> Integers:
        model = self._predictor(self.run.mixture_at(self.iteration))
        return noise_rows(self.dataset.points, model.grouped)

    @property
    def alternatives(self) -> list[Score]:
        """Of Find clusters' other answers. Only K and `overall` hold until one is converged."""
        found, k = self.selection, self.run.start.clusters
        return [found.with_k(other)[0] for other in found.answers if other != k] if found else []

    def snapshot(self) -> Snapshot:
        return take_snapshot(self.run, self.iteration, self.attributed)

    def model(self) -> Predictor:
        return self._predictor(self.run.working_mixture(self.last_attributed))

    def _predictor(self, attributing: Mixture) -> Predictor:
        mixture, classifier = (
            self.run.mixture_at(self.iteration),
            self.run.problem.classifier(attributing),
        )
        facts = {name: getattr(self.dataset, name) for name in FACTS}
        return Predictor(mixture, classifier, self.dataset.columns, self.naming, **facts)

    def result(self) -> Result:
        dataset, run, iteration = self.dataset, self.run, self.iteration
        mixture, points, chosen = run.mixture_at(iteration), dataset.points, self.selection
        seen = run.posterior(iteration)
        scored = Score.of(run.problem, mixture, seen.cost, seen.hard_entropy)
        most_entropy = points.total_weight * math.log(mixture.groups)
        warnings = [*dataset.warnings, *dependence(points, dataset.scale_names)]
        warnings += _on_faults(self)
        model = self._predictor(mixture)
        warnings += noise_account(dataset, self.noise_rows)
        gaussian = run.algorithm.e_step.gaussian
        if gaussian:
            warnings += undetermined(mixture, points, dataset.scale_names)
        if run.config.noise == "on" and not mixture.noise:
            warnings.append("There is no noise component under K-means, or with 256 clusters.")
        if points.cells.limits is not None and not gaussian:
            warnings.append(
                f"{run.algorithm.title} takes a limit such as <0.5 as the value 0.5. "
                "Soft EM and Viterbi-EM fit it as a bound."
            )
        notes = [*dataset.notes, *([chosen.near_tie] if chosen and chosen.near_tie else [])]
        notes += account(self) if chosen and chosen.answers else []
        untold = None if dataset.held_classes else dataset.classes
        agreement = untold and compare(points, model.grouped, untold)
        return Result(
            format_version=_least_version(model),
            unrelated_columns=list(dataset.unrelated_columns),
            hold_labels=bool(dataset.held_classes),
            **model.entries(),
            scale=run.problem.scale.copy() if run.config.standardize and not gaussian else None,
            total_weight=points.total_weight if run.algorithm.concentration else None,
            weights_column=dataset.weights_column,
            rows_used=dataset.points.count,
            rows_skipped=dataset.rows_skipped,
            data_file=dataset.file,
            read_options=dataset.read_options or None,
            config=run.config,
            start=run.start,
            log_likelihood=scored.log_likelihood,
            bic=scored.bic,
            aic=scored.aic,
            icl=scored.icl,
            entropy=1 - max(0.0, seen.entropy) / most_entropy if most_entropy else 1.0,
            free_parameters=scored.free_parameters,
            iterations=iteration,
            converged=run.converged_at(iteration),
            warnings=warnings + (chosen.warnings if chosen else []),
            notes=notes,
            label_column=dataset.classes.column if dataset.classes else None,
            accuracy=agreement.accuracy if agreement else None,
            adjusted_rand_index=agreement.adjusted_rand_index if agreement else None,
            criterion=chosen.scope.criterion if chosen else None,
            selection=chosen.scores if chosen else None,
            not_fitted=list(chosen.not_fitted) if chosen else None,
            history=run.history[: iteration + 1],
            _outcome=self if self.attributed else replace(self, attributed=True),
        )


def _on_faults(outcome: Outcome) -> list[str]:
    run, points, names = outcome.run, outcome.dataset.points, outcome.dataset.scale_names
    mixture = run.mixture_at(outcome.iteration)
    faults = degeneracies(mixture, points, run.ended_by_chance(outcome.iteration))
    warnings = [explained(fault, mixture, points, names) for fault in faults[:_FAULTS_TOLD]]
    if rest := faults[_FAULTS_TOLD:]:
        warnings.append(f"Also affected: {listing(fault.cluster + 1 for fault in rest)}.")
    if not run.algorithm.e_step.gaussian and any(fault.kind == "collapsed" for fault in faults):
        warnings.append(
            f"A collapse does {run.algorithm.title} no harm. "
            "It affects only the vars, the likelihood and BIC."
        )
    return warnings


def _least_version(model: Predictor) -> int:
    shifted = any(how.origin for how in model.transforms.values())
    if model.categories or model.rounding_steps or model.ratings or model.compensated or shifted:
        return 3
    return 2 if model.mixture.noise or model.transforms else 1


def fit_to_the_end(dataset: Dataset, config: FitConfig, scope: Scope | None = None) -> Outcome:
    return finished(chosen_run(dataset, config, scope))


def finished(chosen: Chosen) -> Outcome:
    dataset, run, selection = chosen
    run.converge()
    if selection and run.algorithm.key == SOFT_EM.key and run.config.init == "best":
        # So that the winner's row has the very figures of the result.
        final = evaluated(run.problem, run.mixture, dataset.columns)
        if not final.degenerate:
            twins = (
                s for s in selection.scores if (s.k, s.covariance) == (final.k, final.covariance)
            )
            final = replace(final, overall=next(twins).overall)
            selection = selection.with_fit(final, run.mixture)
    return Outcome(dataset, run, run.iteration, selection)


def has_quick_answers(dataset: Dataset) -> bool:
    """Whether the alternatives of Find clusters converge in about a second."""
    return dataset.points.count * len(dataset.fitted_columns) <= _QUICK_CELLS
