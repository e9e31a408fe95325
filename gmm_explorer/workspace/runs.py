"""A run as a workspace lists it, and how runs on the same points rank against each other."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..charts.scatter.first_view import telling_axes
from ..charts.scatter.pairs import telling_columns
from ..charts.scatter.separation import foreseen, separating_plane
from ..core.arrays import Floats
from ..engine.data.points import Points
from ..engine.model.cluster_names import ClusterNames
from ..engine.model.mixture import Mixture
from ..engine.results.bootstrap import Bootstrap
from ..engine.results.metrics import number_optima
from ..engine.results.result import Outcome
from ..engine.run.config import FitConfig
from ..engine.run.rough_start import run_towards
from ..engine.run.run import Run, check_start
from ..engine.run.snapshot import Snapshot, stop_reason, take_snapshot
from ..engine.select.plan import Chosen, Plan, chosen_run
from ..engine.select.selection import Selection
from ..tables.source import Source
from .comparison import Comparison
from .idle_runs import idle_run, lacks_points, stand_in_history
from .pairing import Pairing
from .run_copies import cut_at, refits_reordered, reordered

_MOST_DISPUTED = 0.1


def measured(source: Source) -> Source:
    """With the facts about its points cached now, and not in a repaint."""
    points = source.dataset.points
    _ = (
        points.covariance,
        points.widths,
        points.flat_directions,
        points.inliers.bounds,
        source.unfitted_categories,
        source.table.bundled or source.dataset.skewed,  # no one is advised on an example's
    )
    return source


def _begins_at_its_end(run: Run) -> bool:
    return run.converged and math.isclose(run.history[0], run.history[-1], rel_tol=1e-7)


_FOUND_OPTIONS = ("covariance", "algorithm", "standardize")


@dataclass(frozen=True, eq=False)
class Plane:
    """How to look at the clusters in many columns: from this side, or at these columns' pairs."""

    matrix: Floats
    columns: tuple[int, ...]

    @classmethod
    def of(cls, mixture: Mixture, rows: int) -> "Plane | None":
        if mixture.dimensions <= 2:
            return None
        return cls(separating_plane(mixture, rows), telling_columns(mixture))


@dataclass(frozen=True)
class RunEntry:
    """`snapshot` is the iteration last shown, so that coming back to a run costs nothing."""

    source: Source
    run: Run
    snapshot: Snapshot
    number: int = 0
    name: str = ""
    edited: bool = False
    naming: ClusterNames = field(default_factory=ClusterNames)
    plane: Plane | None = None  # for the scatter, which stays still while the run steps
    bootstrap: tuple[int, Bootstrap] | None = None  # with the iteration that it is of
    plan: Plan | None = None  # while the run is only a stand-in, so that the points can be shown
    to_the_end: bool = False  # whether the run that it stands in for is shown converged
    selection: Selection | None = None  # on its way into the study's comparisons
    found: Comparison | None = None  # by Find clusters, whose choices this run has taken over
    separation: str = ""  # of the answer that it leads to
    axes: tuple[int, ...] | None = None  # that show that answer best
    given: int = 0  # the iterations that came ready-made with a scene
    scene: str = ""  # the title of the one that was on stage when the user started this run

    def __post_init__(self) -> None:
        object.__setattr__(self, "naming", self.source.dataset.naming(self.naming, self.run.start))
        # A snapshot may come from a twin of this run that has another stopping rule.
        shown = self.snapshot
        reason = stop_reason(self.run, shown.iteration) if shown.attributed else ""
        if reason != shown.stop_reason:
            object.__setattr__(self, "snapshot", replace(shown, stop_reason=reason))

    @classmethod
    def begin(
        cls,
        source: Source,
        plan: Plan,
        until: int | None = 0,
        plane: Plane | None = None,
        known: Callable[[Source], Source] = measured,
    ) -> "RunEntry":
        """Build a run and step it to iteration `until`, or with None to its end.

        A searched run gets a rough start, so that there is a convergence to watch.
        A given `plane` spares the look ahead that finds one. A source that Find clusters has
        treated goes through `known`, which may give it the points of earlier runs.
        """
        if lacks_points(source, plan.config):
            return cls.awaiting(source, plan)
        _, run, selection = chosen = chosen_run(measured(source).dataset, *plan)
        if selection and selection.answers:
            return cls.answering(Comparison(source, plan.config, selection), chosen, until, known)
        if run.config.init == "best":
            return replace(cls.towards(source, run.config, run.start, until), selection=selection)
        run.converge(until)
        shown = take_snapshot(run, run.iteration)
        ahead = not run.finished and run.start.dimensions > 2
        if not plane:
            end = foreseen(run.problem, shown.mixture) if ahead else shown.mixture
            plane = Plane.of(end, run.problem.points.count)
        return cls(source, run, shown, plane=plane, selection=selection)

    @classmethod
    def answering(
        cls, found: Comparison, chosen: Chosen, until: int | None, known: Callable[[Source], Source]
    ) -> "RunEntry":
        """The run to one of the answers of Find clusters."""
        from ..engine.select.find_clusters import separation

        source, run = found.source, chosen.run
        if chosen.dataset is not source.dataset:
            source = measured(known(source.treated_as(chosen.dataset)))
        if run.config.init != "best":
            return replace(cls.begin(source, Plan(run.config), until), found=found)
        points, fit = source.dataset.points, run.problem.classifier(run.working_mixture(0))
        if run.start.clusters > 1:
            entry = cls.towards(source, run.config, run.start, until)
        else:  # there is nothing to watch
            run = Run(points, run.start, **vars(run.config))
            run.converge()
            entry = cls(source, run, take_snapshot(run, run.iteration))
        apart = separation(source.dataset, fit)
        return replace(entry, found=found, separation=apart, axes=telling_axes(points, fit))

    @classmethod
    def towards(
        cls, source: Source, config: FitConfig, fit: Mixture, until: int | None = None
    ) -> "RunEntry":
        run = run_towards(source.dataset.points, config, fit)
        plane = Plane.of(run.mixture, run.problem.points.count)
        if until is not None and not _begins_at_its_end(run):
            run = Run(source.dataset.points, run.start, **vars(config))
            run.converge(until)
        return cls(source, run, take_snapshot(run, run.iteration), plane=plane)

    @classmethod
    def awaiting(cls, source: Source, plan: Plan) -> "RunEntry":
        """It needs no kernel."""
        if lacks_points(source, plan.config):
            idle = idle_run(source.dataset.points, plan.config)
            return cls(source, idle, take_snapshot(idle, 0), plan=Plan(idle.config))
        check_start(source.dataset, plan.config)
        points = measured(source).dataset.points
        past = stand_in_history(points, 1)
        config = plan.config.starting_at(past.checkpoints.newest, "Not yet made")
        run = Run.resumed(points, config, past)
        return cls(source, run, take_snapshot(run, 0), plan=plan)

    @property
    def lacks_points(self) -> bool:
        """Whether it waits for more to be painted."""
        return bool(self.plan) and lacks_points(self.source, self.config)

    @property
    def searched(self) -> bool:
        """Whether it leads to the best fit that a search found."""
        return self.config.init == "best"

    @property
    def is_rough(self) -> bool:
        """Whether the iteration on screen is still on its way to the fit."""
        return not (self.snapshot.stop_reason or _begins_at_its_end(self.run))

    @property
    def is_answer(self) -> bool:
        """Whether it leads to a fit of Find clusters."""
        return bool(self.found) and self.searched

    @property
    def own_source(self) -> Source:
        """Without the scales, rounding and bystanders that Find clusters chose."""
        return self.found.source if self.found else self.source

    @property
    def own_config(self) -> FitConfig:
        """Without the model that Find clusters chose, or its K of 1, which would
        leave nothing to watch."""
        config = self.config
        if not self.found:
            return config
        answers = self.found.selection.answers
        if config.random and config.clusters == 1 and answers[0] == 1 and answers[1:]:
            config = replace(config, clusters=answers[1])
        asked = self.found.config  # slices come from another algorithm
        return replace(config, **{name: getattr(asked, name) for name in _FOUND_OPTIONS})

    def relabelled(self, new: Source) -> "RunEntry":
        """With this source's known classes, if it has the same points before any treatment."""
        entry, points = self, new.dataset.points
        if self.found and self.found.source is not new and self.own_source.dataset.points is points:
            said = {name: getattr(new.dataset, name) for name in ("classes", "notes", "warnings")}
            dataset = replace(self.source.dataset, **said, truth=None)
            found = replace(self.found, source=new)
            entry = replace(self, source=new.treated_as(dataset), found=found)
        return replace(entry, source=new) if self.points is points else entry

    @property
    def title(self) -> str:
        return self.name or f"Run {self.number}"

    @property
    def config(self) -> FitConfig:
        return self.run.config

    @property
    def points(self) -> Points:
        return self.source.dataset.points

    @property
    def task(self) -> tuple[object, ...]:
        return self.points, *self.config.task

    @property
    def cost(self) -> float:
        return self.run.history[self.run.iteration] * self.run.algorithm.objective.sign

    @property
    def has_names(self) -> bool:
        """Whether the user has named or coloured its clusters."""
        return self.naming != self.source.dataset.naming(ClusterNames(), self.run.start)

    @property
    def is_work(self) -> bool:
        """Whether it is more than a start that anyone could draw again."""
        stepped = self.run.iteration and not (self.is_answer and self.run.start.clusters == 1)
        return bool(stepped or self.edited or self.name or self.has_names)

    @property
    def is_users(self) -> bool:
        """Whether the user has stepped it, and not only been shown it."""
        return self.run.iteration > self.given

    @property
    def shown_bootstrap(self) -> Bootstrap | None:
        """If it is of the iteration on screen."""
        iteration, found = self.bootstrap or (None, None)
        return found if iteration == self.snapshot.iteration else None

    def outcome(self, selection: Selection | None = None) -> Outcome:
        shown = self.snapshot
        moment = shown.iteration, selection, shown.attributed
        return Outcome(self.source.dataset, self.run, *moment, self.naming)

    def named_like(self, old: "RunEntry") -> "RunEntry":
        """With the old run's names, colours and order, if it has found much the same clusters."""
        clusters = self.run.start.clusters
        if not old.has_names or old.points is not self.points or old.run.start.clusters != clusters:
            return self
        sample = self.points.part(self.points.spread_rows(20_000))
        first, second = (entry.snapshot.classifier.labels(sample) for entry in (old, self))
        pairing = Pairing.of((first, second), (clusters, clusters), None)
        if not self.run.converged or pairing.disputed.mean() > _MOST_DISPUTED:
            return self
        return replace(
            self.reordered(np.argsort(pairing.partners[:-1]).tolist()), naming=old.naming
        )

    def rewound(self) -> "RunEntry":
        """A copy that ends at the iteration on screen, and steps on without changing this one."""
        last = self.snapshot.iteration
        kept = self.bootstrap if self.bootstrap and self.bootstrap[0] <= last else None
        return replace(self, run=cut_at(self.run, last), bootstrap=kept)

    def reordered(self, order: Sequence[int]) -> "RunEntry":
        run, shown = reordered(self.run, order), self.snapshot
        snapshot = take_snapshot(run, shown.iteration, shown.attributed)
        resampled = self.bootstrap and (
            self.bootstrap[0],
            refits_reordered(self.bootstrap[1], order),
        )
        naming = self.naming.taking(order)
        return replace(self, run=run, snapshot=snapshot, naming=naming, bootstrap=resampled)

    def stopping_at(self, **rule: Any) -> "RunEntry":
        return replace(self, run=self.run.stopping_at(**rule))

    def repeats(self, listed: "RunEntry") -> bool:
        """Whether Find clusters has come to the very same run again."""
        if not (self.is_answer and listed.is_answer and self.points is listed.points):
            return False
        starts = self.run.start.centres, listed.run.start.centres
        return self.config == listed.config and np.array_equal(*starts)

    def gives_way_to(self, new: "RunEntry") -> bool:
        """A start that was never stepped is not worth listing, unless it is the user's own."""
        if self.plan:
            return True
        if self.run.iteration or self.name or (self.naming != new.naming and self.has_names):
            return False
        if new.edited:
            return self.edited
        return isinstance(self.config.init, str) or self.config.init is new.config.init


def optima(entries: Sequence[RunEntry]) -> dict[int, tuple[int, int]]:
    """By the number of each converged run: the rank of its optimum, and how many ended there."""
    rivals = defaultdict(list)
    for entry in entries:
        if entry.run.converged:
            rivals[entry.task].append(entry)
    ranks: dict[int, tuple[int, int]] = {}
    for group in rivals.values():
        numbers = number_optima([entry.cost for entry in group])
        ranks |= {e.number: (n, numbers.count(n)) for e, n in zip(group, numbers, strict=True)}
    return ranks
