"""Opening data. A load that fails or is cancelled leaves everything as it was."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...api.request import PICTURE_DEFAULTS, Request, with_clusters
from ...core.errors import InputError
from ...core.progress import stage
from ...engine.fit.algorithms import SOFT_EM, VITERBI
from ...engine.kernels import loading
from ...engine.run.config import FitConfig
from ...engine.select.plan import Plan
from ...engine.select.selection import Scope
from ...examples.data_sets import EXAMPLES, Example
from ...tables.offers import select_or_offer
from ...tables.readers.formats import read_clipboard, read_table, reading
from ...tables.row_set import RowSet
from ...tables.source import Source, select
from ...tables.spec import NO_LABELS
from ...tables.table import AmbiguityError, ReadOptions, Table
from ...tables.transposed import as_asked
from ...workspace.overruling import own_changes
from ...workspace.runs import RunEntry
from ...workspace.study import Study
from ...workspace.workspace import Workspace
from ..workers import Worker
from .notices import Notice, Notices, Remedy
from .preferences import Preferences
from .session import Session


def first_run(source: Source, plan: Plan, workspace: Workspace | None = None) -> RunEntry:
    """On the points of earlier runs, if the workspace has the same data. Where the run would
    keep the user waiting, the points are shown first."""
    source = workspace.known(source) if workspace else source
    if plan.scope or plan.config.init == "best" or not loading.ready():
        return RunEntry.awaiting(source, plan)
    return RunEntry.begin(source, plan)


def is_text(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".txt", ".dat", ".data") and path.is_file()


def _from_original(table: Table, options: ReadOptions) -> Table:
    from ...tables.readers.text.parser import read_text

    assert table.original
    with reading(table.name):
        again = read_text(table.original.blocks(), table.original.size, table.name, options)
    read_as = replace(again.read_as, encoding=table.read_as.encoding, table=again.part)
    return as_asked(replace(again, path=table.path, options=options, read_as=read_as))


class Loader:
    def __init__(
        self, worker: Worker, session: Session, notices: Notices, preferences: Preferences
    ) -> None:
        self._worker, self._session = worker, session
        self._notices, self._preferences = notices, preferences
        self.named = Request(None)  # the options that the window was opened with
        self.ask_how_to_read: Callable[[Path, ReadOptions], None] = lambda path, options: None
        session.travelling.connect(worker.cancel)

    def open_path(self, path: Path, options: ReadOptions | None = None) -> None:
        self._read(path.name, partial(read_table, path), options or ReadOptions(), path=path)

    def paste(self, text: str) -> None:
        self._read("the clipboard", partial(read_clipboard, text), ReadOptions())

    def read_again(self, **changes: Any) -> None:
        """With other settings. The kept text serves if it can, as the file may be gone."""
        table = self._session.source.table
        other_part = "table" in changes
        fresh = ReadOptions(encoding=table.options.encoding)
        options = replace(fresh if other_part else table.options, **changes)
        if "header_line" in changes:
            options = replace(options, header=None)
        if table.original and "encoding" not in changes:
            self._read(table.name, partial(_from_original, table), options, table)
        elif table.path:
            self._read(table.name, partial(read_table, table.path), options, table)

    def open_request(self, request: Request, then: Callable[[], None] | None = None) -> None:
        def arrive(entry: RunEntry) -> None:
            self._arrive(entry)
            if then:
                then()

        def work() -> RunEntry:
            source = request.source()
            return first_run(source, request.plan(source, in_window=True), workspace)

        workspace = self._session.workspace
        name = request.path.name if request.path else request.data
        self._worker.start(work, arrive, title=f"Opening {name}")

    def open_example(self, example: Example) -> None:
        def work() -> RunEntry:
            source = example.source()
            suited = replace(config, **PICTURE_DEFAULTS) if source.dataset.pixels else config
            # Another example's own seed was not the user's choice.
            if config.seed in {other.seed for other in EXAMPLES.values()}:
                suited = replace(suited, seed=example.seed)
            if source.dataset.categories and config.algorithm != VITERBI.key:
                suited = replace(suited, algorithm=SOFT_EM.key)
            return first_run(source, Plan(with_clusters(suited, source)), workspace)

        config, workspace = self._fresh_config(), self._session.workspace
        self._worker.start(work, self._arrive, title=f"Opening {example.title}")

    def transform(self, changes: Mapping[str, object]) -> None:
        """None takes a column's transform away."""
        transforms = {**dict(self._session.source.spec.transforms), **changes}
        self.reselect(transforms=tuple((name, str(how)) for name, how in transforms.items() if how))

    def reselect(self, **changes: Any) -> None:
        """Change the `DataSpec`. Other points start a new run; other labels do not."""

        def searching(source: Source, plan: Plan) -> RunEntry:
            """As after another K, whoever has seen the fit gets the new fit, and not its start."""
            ended = entry.to_the_end or entry.snapshot.iteration > 0
            return replace(first_run(source, plan), to_the_end=ended and bool(plan.scope))

        def work() -> RunEntry | Source:
            source = workspace.known(select(old.table, replace(old.spec, **changes)))
            if source.dataset.points is old.dataset.points and not overruled:
                return source
            if found and entry.searched:
                scope = found.selection.scope
                leaves = tuple(dict.fromkeys((*scope.leaves, *overruled)))
                return searching(source, Plan(found.config, replace(scope, leaves=leaves)))
            if found_by_default:
                return searching(source, self.named.plan(source, in_window=True))
            wanted = with_clusters(config, source).clusters  # Find clusters may be looking for K
            clusters = len(source.dataset.points.distinct_rows_up_to(wanted or 1)) or 1
            clusters = max(clusters, source.dataset.points.cells.classes)
            return first_run(source, Plan(replace(config, clusters=clusters)))

        def arrive(found: RunEntry | Source) -> None:
            if isinstance(found, RunEntry):
                session.introduce("the choice of columns", found)
            elif study := session.workspace.study_of(found.table):
                session.commit_study("the choice of labels", study.relabelled(found))

        session = self._session
        entry, found = session.entry, session.entry.found
        old, config, workspace = entry.own_source, session.drawn_config, session.workspace
        overruled: tuple[str, ...] = ()
        if found:
            changes, overruled = own_changes(old.spec, entry.source.spec, changes)
        found_by_default = not old.table.bundled and (session.entry.plan or session.study.selection)
        self._worker.start(work, arrive, title="Choosing the columns")

    def put_back(self) -> None:
        self.leave_out("putting the rows back", None, ())

    def leave_out(self, title: str, rows: RowSet | None, dropped: tuple[int, ...] | None) -> None:
        """The fit goes on from the model on screen, less the clusters `dropped`, and keeps their
        names. With None, the rows that stay are searched for clusters of their own."""

        def without_rows(source: Source) -> Source:
            spec = replace(source.spec, left_out=rows)
            if _takes_every_label(rows, source):
                spec = replace(spec, label_column=NO_LABELS, hold_labels=False)
            elif not (rows or spec.label_column):
                spec = replace(spec, label_column=_label_lost(workspace.study, source))
            return workspace.known(select(source.table, spec))

        def work() -> RunEntry:
            own = without_rows(old.own_source)
            mixture = old.snapshot.mixture
            kept = ~np.isin(np.arange(mixture.clusters), dropped or ())
            if dropped is None or old.plan or not kept.any():
                config = replace(old.own_config, clusters=None, algorithm=SOFT_EM.key, init="best")
                return RunEntry.begin(own, Plan(config, Scope()), None)
            now, before = own.dataset, old.source.dataset
            # A column, a level or a held class may occur on one side only.
            held, same = now.points.cells.classes, now.columns == before.columns
            if not same or now.categories != before.categories or held > kept.sum():
                config = replace(old.own_config, clusters=max(held, int(kept.sum())), init="best")
                return RunEntry.begin(own, Plan(config), None)
            source = own if old.source is old.own_source else without_rows(old.source)
            start = mixture if kept.all() else mixture.keeping(kept)
            config = old.config.starting_at(start, f"The model of {old.title}")
            entry = RunEntry.begin(source, Plan(config), None if old.snapshot.iteration else 0)
            found = old.found if held == before.points.cells.classes else None
            return replace(
                entry,
                naming=old.naming.taking(np.flatnonzero(kept).tolist()),
                plane=old.plane,
                found=found and replace(found, source=own),
            )

        def arrive(entry: RunEntry) -> None:
            new = self._session.workspace.introducing(entry)
            self._session.commit(title, new.with_view(replace(new.study.view, picked=None)))

        old, workspace = self._session.entry, self._session.workspace
        self._worker.start(work, arrive, title="Fitting the rows")

    def _arrive(self, entry: RunEntry, replaced: Table | None = None) -> None:
        table = entry.source.table
        if table.path and not table.bundled and table.path.exists():
            self._preferences.add_recent(table.path)
        workspace = self._session.workspace.introducing(entry)
        misread = workspace.study_of(replaced) if replaced and replaced is not table else None
        if misread and not misread.is_work:
            workspace = workspace.without(misread)
        self._session.commit(f"opening {table.name}", workspace)

    def _fresh_config(self) -> FitConfig:
        """What suited the last data, or came with a scene, would mislead on other data."""
        config = self._session.drawn_config
        model = {name: getattr(FitConfig(), name) for name in FitConfig.names("model")}
        return replace(replace(config, **model), algorithm=config.algorithm)

    def _read(
        self,
        name: str,
        read: Callable[[ReadOptions], Table],
        options: ReadOptions,
        replaced: Table | None = None,
        path: Path | None = None,
    ) -> None:
        def work() -> RunEntry:
            with stage(0, 1):
                table = read(options)
            source = select_or_offer(table)
            return first_run(source, self.named.plan(source, in_window=True), workspace)

        def failed(error: InputError) -> None:
            remedies = []
            if isinstance(error, AmbiguityError):
                for title, value in error.answers.items():
                    answered = replace(options, **{error.option: value})
                    again = partial(self._read, name, read, answered, replaced, path)
                    remedies.append(Remedy(title, again))
                self._notices.post("error", Notice("warning", error.question, tuple(remedies)))
                return
            if path and is_text(path):
                ask = partial(self.ask_how_to_read, path, options)
                remedies.append(Remedy("Choose how to read it…", ask))
            self._notices.post("error", Notice("error", str(error), tuple(remedies)))

        workspace = self._session.workspace
        self._worker.start(
            work, partial(self._arrive, replaced=replaced), title=f"Opening {name}", failed=failed
        )


def _takes_every_label(left_out: RowSet | None, source: Source) -> bool:
    classes = source.dataset.classes
    return bool(left_out and classes and left_out.mask[source.rows[classes.codes >= 0]].all())


def _label_lost(study: Study, source: Source) -> str:
    """The column of known classes that went with the excluded rows, if any did."""
    for spec, earlier in ((entry.source.spec, entry.source) for entry in reversed(study.runs)):
        if spec.label_column and _takes_every_label(source.spec.left_out, earlier):
            return NO_LABELS if spec.label_column in source.fitted_names else spec.label_column
        if not spec.left_out:
            break
    return NO_LABELS
