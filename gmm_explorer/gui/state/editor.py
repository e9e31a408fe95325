"""Edits by hand: of the model, which start a new run, and of the list of runs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...charts.scatter.projection import SEPARATING
from ...core.arrays import Floats
from ...core.errors import InputError
from ...engine.fit import editing
from ...engine.fit.problem import Problem
from ...engine.model.cluster_names import ClusterNames
from ...engine.model.mixture import Mixture
from ...workspace.runs import Plane, RunEntry
from .notices import Notices
from .session import Session

_LONGEST_NAME = 200


class Editor:
    def __init__(self, session: Session, notices: Notices) -> None:
        self._session, self._notices = session, notices
        self._rng = np.random.default_rng(0)

    def commit(self, mixture: Mixture, naming: ClusterNames | None = None) -> None:
        session, entry = self._session, self._session.entry
        if session.entry.plan:
            return
        session.preview(mixture)
        config = entry.config.starting_at(mixture, "Edited by hand")
        session.start(
            "the edit",
            config,
            edited=True,
            naming=naming or entry.naming,
            plane=entry.plane,
            found=entry.found,
        )

    def add_cluster(self, mean: Floats) -> None:
        self._try(lambda problem, model: editing.with_cluster(problem, model, mean, model.clusters))

    def add_cluster_where_needed(self) -> None:
        problem, mixture = self._session.run.problem, self._session.snapshot.mixture
        self.add_cluster_on_row(editing.neglected_row(problem, mixture, self._rng))

    def add_cluster_on_row(self, row: int) -> None:
        last = self._session.snapshot.mixture.clusters
        self._try(lambda problem, model: editing.with_cluster_on_row(problem, model, row, last))

    def remove_cluster(self, cluster: int) -> None:
        rest = [k for k in range(self._session.snapshot.mixture.clusters) if k != cluster]
        naming = self._session.entry.naming.taking(rest)
        self._try(lambda _, model: editing.without_cluster(model, cluster), naming)

    def reseed_cluster(self, cluster: int) -> None:
        self._try(lambda problem, model: editing.reseeded(problem, model, cluster, self._rng))

    def continue_with(self, algorithm: str) -> None:
        entry, snapshot = self._session.entry, self._session.snapshot
        title = f"{entry.run.algorithm.title} at iteration {snapshot.iteration:,}"
        config = entry.own_config.starting_at(snapshot.mixture, title)
        self._session.start(
            "the change of algorithm",
            replace(config, algorithm=algorithm),
            naming=entry.naming,
            plane=entry.plane,
        )

    def name_cluster(self, cluster: int, name: str) -> None:
        self._rename("the cluster's name", self._session.entry.naming.named(cluster, name))

    def colour_cluster(self, cluster: int, colour: str) -> None:
        self._rename("the cluster's colour", self._session.entry.naming.coloured(cluster, colour))

    def group_clusters(self, cluster: int, other: int) -> None:
        naming = self._session.entry.naming
        name = naming.name(other) or naming.name(cluster) or f"Group {min(cluster, other) + 1}"
        self._rename("the grouping", naming.named(cluster, name).named(other, name))

    def move_cluster(self, cluster: int, place: int, colours: tuple[str, ...] = ()) -> None:
        """It takes that number in every view and export. Named clusters keep their `colours`."""
        study, naming = self._session.study, self._session.entry.naming
        if naming.names and colours:
            kept = replace(naming, colours=colours[: study.entry.run.start.clusters])
            study = study.with_entry(replace(study.entry, naming=kept))
        order = list(range(study.entry.run.start.clusters))
        order.insert(place, order.pop(cluster))
        self._session.leaving.emit()
        moved = study.with_entry(study.entry.reordered(order))
        self._session.commit_study(
            "the new order", replace(moved, view=study.view.with_overlays(selected=place))
        )

    def turn_to_the_clusters(self) -> None:
        session = self._session
        study = session.study.with_entry(
            replace(
                session.entry,
                plane=Plane.of(session.snapshot.mixture, session.dataset.points.count),
            )
        )
        view = replace(study.view, axes=SEPARATING, bounds=None)
        session.amend(session.workspace.with_study(replace(study, view=view)))

    def _rename(self, title: str, naming: ClusterNames) -> None:
        self._session.commit_study(
            title, self._session.study.with_entry(replace(self._session.entry, naming=naming))
        )

    def show_run(self, number: int) -> None:
        session = self._session
        if number != session.study.shown:
            session.go_to(session.workspace.with_study(session.study.showing(number)))

    def rename_run(self, entry: RunEntry, name: str) -> None:
        named = replace(entry, name=" ".join(name.split())[:_LONGEST_NAME])
        self._session.commit_study("the new name", self._session.study.with_entry(named))

    def delete_run(self) -> None:
        study = self._session.study
        self._session.commit_study("deleting the run", study.without(study.shown))

    def delete_other_runs(self) -> None:
        study = self._session.study
        self._session.commit_study("clearing the runs", replace(study, runs=(study.entry,)))

    def show_study(self, index: int) -> None:
        self._session.go_to(self._session.workspace.showing(index))

    def close_study(self) -> None:
        self._session.commit(
            "closing the data", self._session.workspace.without(self._session.study)
        )

    def _try(
        self, edit: Callable[[Problem, Mixture], Mixture], naming: ClusterNames | None = None
    ) -> None:
        if self._session.entry.plan:  # a stand-in has no model to edit
            return
        try:
            self.commit(edit(self._session.run.problem, self._session.snapshot.mixture), naming)
        except InputError as error:
            self._notices.refuse(error)
