"""Opening a saved model: as a start, or to replay the run that led to it."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...engine.config import FitConfig
from ...exports.saved_models import Replay, read_model
from ...request import columns_of_start
from ...tables.source import NO_LABELS, Source, select
from ..workers import Worker
from .loader import Loader
from .notices import Notice, Notices, Remedy
from .opening import Opening, sharing_points
from .session import Session


class Importer:
    def __init__(self, worker: Worker, session: Session, loader: Loader, notices: Notices) -> None:
        self._worker, self._session, self._loader, self._notices = worker, session, loader, notices

    def open_model(self, path: Path) -> None:
        def work() -> tuple[Opening, Replay | None]:
            saved = read_model(path)
            config = saved.replay.config if saved.replay else current
            config = replace(config, init=saved.start, clusters=None)
            return Opening.of(_fitting_columns_of(config, old), config), saved.replay

        def arrive(found: tuple[Opening, Replay | None]) -> None:
            opening, replay = found
            self._loader.arrive(opening)
            self._notices.confirm(f"Starting from {path.name}")
            if replay and replay.rows_used == opening.source.dataset.points.count:
                text = f"This is the model in {path.name}. The file also says how it was reached."
                remedy = Remedy("Replay the run", partial(self._replay, replay))
                self._notices.post("model", Notice("info", text, (remedy,)))

        old, current = self._session.source, self._session.config
        self._worker.start(work, arrive, title=f"Opening {path.name}")

    def _replay(self, replay: Replay) -> None:
        def arrive(opening: Opening) -> None:
            self._loader.arrive(opening)
            if not math.isclose(opening.entry.snapshot.criterion, replay.criterion, rel_tol=1e-9):
                text = "The replay did not end as the saved run did: this is not the same data."
                self._notices.post("model", Notice("warning", text))

        work = partial(Opening.of, self._session.source, replay.config, replay.iterations)
        self._worker.start(work, arrive, title="Replaying the run")


def _fitting_columns_of(config: FitConfig, old: Source) -> Source:
    """A model of other columns of the same table brings those columns with it."""
    columns = columns_of_start(old.table, config.init)
    if columns is None or set(columns) == set(old.dataset.columns):
        return old
    label = old.dataset.classes.column if old.dataset.classes else NO_LABELS
    source = select(old.table, columns, label)
    return sharing_points(source, old) or source
