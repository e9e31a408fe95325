"""Opening a saved model: as a start, or to replay the run that led to it."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...api.request import Request, own_data
from ...api.start_columns import categories_of_start, columns_of_start
from ...core.column_names import find_name, unnamed
from ...core.wording import listing
from ...engine.data.dataset import Dataset
from ...engine.select.plan import Plan
from ...exports.model_files.saved_model import Replay, SavedModel, read_model
from ...tables.source import Source, select
from ...workspace.runs import RunEntry
from ..workers import Worker
from .loader import Loader
from .notices import Notice, Notices, Remedy
from .preferences import Preferences
from .session import Session


class Importer:
    """`ask_for_data` lets the user point to a model's data file."""

    def __init__(
        self,
        worker: Worker,
        session: Session,
        loader: Loader,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        self._worker, self._session, self._loader = worker, session, loader
        self._notices, self._preferences = notices, preferences
        self.ask_for_data: Callable[[], Path | None] = lambda: None

    def open_model(self, path: Path) -> None:
        def work() -> tuple[SavedModel, RunEntry | None]:
            saved = read_model(path)
            columns = columns_of_start(old.table, saved.start)
            if not columns and _is_of_other_data(saved, old.dataset, workspace.placeholder):
                return saved, None
            source = _as_in_the_file(old, saved, columns)
            config = replace(current, **saved.options, init=saved.start, clusters=None)
            entry = RunEntry.begin(workspace.known(source), Plan(config))
            return saved, replace(entry, naming=saved.naming)

        def arrive(found: tuple[SavedModel, RunEntry | None]) -> None:
            saved, entry = found
            if entry:
                self._session.introduce(f"opening {path.name}", entry)
                self.offer_replay(saved)
            else:
                self._offer_own_data(saved)

        old = self._session.entry.own_source
        current = self._session.own_config
        workspace = self._session.workspace
        self._worker.start(work, arrive, title=f"Opening {path.name}")

    def offer_replay(self, saved: SavedModel) -> None:
        name, replay = saved.path.name, saved.replay
        self._notices.confirm(f"Starting from {name}")
        if replay and replay.rows_used == self._session.dataset.points.count:
            text = f"This is the model in {name}. The file also says how it was reached."
            remedy = Remedy("Replay the run", partial(self._replay, replay))
            self._notices.post("model", Notice("info", text, (remedy,)))

    def _offer_own_data(self, saved: SavedModel) -> None:
        def open_on(request: Request) -> None:
            self._loader.open_request(request, partial(self.offer_replay, saved))

        def choose() -> None:
            if path := self.ask_for_data():
                options = saved.read_options.chosen() | {"missing_codes": saved.missing_codes}
                open_on(Request(path, init_file=saved.path, **options))

        opened = [study.table.path for study in self._session.workspace.studies if study.table.path]
        request = own_data(saved, [*opened, *self._preferences.recent])
        name = Path(request.data if request else saved.data_file or "other data").name
        columns = listing([*(saved.start.columns or ()), *saved.start.categories])
        text = f"{saved.path.name} is a model of {name}, with the columns {columns}."
        remedy = (
            Remedy(f"Open {name}", partial(open_on, request))
            if request
            else Remedy("Choose its data file…", choose)
        )
        self._notices.post("model", Notice("info", text, (remedy,)))

    def _replay(self, replay: Replay) -> None:
        def arrive(entry: RunEntry) -> None:
            self._session.introduce("the replay", entry)
            if not math.isclose(entry.snapshot.criterion, replay.criterion, rel_tol=1e-9):
                text = "The replay did not end as the saved run did: this is not the same data."
                self._notices.post("model", Notice("warning", text))

        work = partial(RunEntry.begin, self._session.source, Plan(replay.config), replay.iterations)
        self._worker.start(work, arrive, title="Replaying the run")


def _as_in_the_file(old: Source, saved: SavedModel, columns: tuple[str, ...] | None) -> Source:
    """The table, taken as the model took its own. A start written by hand says less of that."""
    table, dataset, spec = old.table, old.dataset, old.spec
    other_columns = columns and set(columns) != set(old.fitted_names)
    other_columns = other_columns or set(saved.start.categories) != set(dataset.categories)
    reordered = not saved.ratings.items() <= dataset.ratings.items()
    if other_columns or reordered or saved.transforms != dataset.transforms:
        spec = replace(
            spec,
            columns=columns or spec.columns,
            transforms=tuple((name, str(how)) for name, how in saved.transforms.items()),
            categories=categories_of_start(table, saved.start, columns),
            unrelated=(),
            ratings=tuple((dict(spec.ratings) | saved.ratings).items()),
        )

    def has(name: str | None) -> bool:
        return bool(name) and find_name(name or "", table.names) is not None

    if "algorithm" in saved.options:
        rounding = "use" if saved.rounding_steps else "ignore"
        spec = replace(
            spec, rounding=rounding, unrelated=tuple(filter(has, saved.unrelated_columns))
        )
    if has(saved.weights_column):
        spec = replace(spec, weights_column=saved.weights_column)
    if saved.hold_labels and has(saved.label_column):
        spec = replace(spec, label_column=saved.label_column, hold_labels=True)
    return old if spec == old.spec else select(table, spec)


def _is_of_other_data(saved: SavedModel, dataset: Dataset, placeholder: bool) -> bool:
    """Columns without names go by position, but not onto an example that nobody chose."""
    if saved.start.categories:
        return True
    if not (named := saved.start.columns):
        return False
    by_position = unnamed(named) or unnamed(dataset.columns)
    as_many = len(named) in (len(dataset.columns), len(dataset.kept))
    return not (by_position and as_many) or bool(placeholder and saved.data_file)
