"""A workspace as a manifest and named parts. `docs/workspaces.md` gives the format."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ..core.progress import checkpoint, chunks
from ..engine.data.dataset import Treatment
from ..engine.model.covariance import MCLUST_MODELS
from ..engine.results.bootstrap import Bootstrap
from ..engine.run.config import FitConfig
from ..engine.run.given_start import GivenStart
from ..engine.run.history import Checkpoints, History
from ..engine.select.plan import Plan
from ..engine.select.selection import Scope
from ..tables.row_set import RowSet
from ..tables.source import Source
from ..tables.spec import DataSpec
from ..tables.table import Table
from .comparison import Comparison
from .flat_models import packed
from .runs import RunEntry
from .saved_truth import encoded_truth
from .scene import Scene
from .study import Study, View
from .workspace import Workspace

FORMAT = "gmm-explorer workspace"
FORMAT_VERSION = 2  # a workspace that needs nothing of it is written as version 1
MANIFEST = "workspace.json"
_SCENE_IN_VERSION_1 = {"study", "title", "question", "answer", "tab", "filled", "bundled"}

Writer = Callable[[IO[bytes]], object]


class Encoder:
    """`key` names an immutable object. While it does not change, neither does a part's content.

    `refer` gives what is stored of a data file's path.
    """

    def __init__(
        self, workspace: Workspace, refer: Callable[[str], str], key: Callable[[object], str]
    ) -> None:
        self._refer, self._key = refer, key
        self.parts: dict[str, Writer] = {}
        state = {name: value for name, value in vars(workspace).items() if name != "studies"}
        self.manifest: dict[str, Any] = {"format": FORMAT, "format_version": 1}
        del state["student"], state["replies"]
        if workspace.student or workspace.replies:
            state |= {"student": workspace.student, "replies": list(map(vars, workspace.replies))}
            self.manifest["format_version"] = FORMAT_VERSION
        self.manifest |= state | {
            "studies": [self._study(study) for study in workspace.studies],
            "scenes": [self._scene(scene) for scene in workspace.scenes],
        }

    def _part(self, name: str, write: Writer) -> str:
        self.parts[name] = write
        return name

    def _array(self, name: str, make: Callable[[], NDArray[Any]]) -> str:
        return self._part(f"{name}.npy", lambda file: _write_array(make(), file))

    def _scene(self, scene: Scene) -> dict[str, Any]:
        """A field that version 1 lacks is written only if it is in use."""
        kept = {name: v for name, v in vars(scene).items() if v or name in _SCENE_IN_VERSION_1}
        if kept.keys() - _SCENE_IN_VERSION_1:
            self.manifest["format_version"] = FORMAT_VERSION
        return kept | {"study": self._study(scene.study)}

    def _study(self, study: Study) -> dict[str, Any]:
        sources = study.sources
        if not _fits_version_1(study):
            self.manifest["format_version"] = FORMAT_VERSION
        return {
            "table": self._table(study.table),
            "sources": [
                _spec(s.spec)
                | {"left_out": self._rows(s.spec.left_out)}
                | {"warnings": s.dataset.warnings, "notes": s.dataset.notes}
                for s in sources
            ],
            "runs": [self._run(entry) | self._origin(entry, sources) for entry in study.runs],
            "shown": study.shown,
            "comparisons": [self._comparison(c, sources) for c in study.comparisons],
            "view": self._view(study.view),
            "own_overlays": study.own_overlays and asdict(study.own_overlays),
        }

    def _origin(self, entry: RunEntry, sources: list[Source]) -> dict[str, Any]:
        origin: dict[str, Any] = {"source": sources.index(entry.source)}
        origin |= {name: value for name in LESSON_FACTS if (value := getattr(entry, name))}
        if entry.found:
            origin["found"] = self._comparison(entry.found, sources)
            origin["separation"] = entry.separation
        return origin

    def _view(self, view: View) -> dict[str, Any]:
        return vars(view) | {"overlays": asdict(view.overlays), "picked": self._rows(view.picked)}

    def _rows(self, rows: RowSet | None) -> str | None:
        if not rows:
            return None
        return self._part(f"rows-{self._key(rows)}.bits", lambda file: file.write(rows.bits))

    def _table(self, table: Table) -> dict[str, Any]:
        prefix, columns = f"table-{self._key(table)}", list[dict[str, Any]]()
        picture = table.picture  # an eighth of its columns' size
        for at, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
            if picture is not None and at < picture.shape[2]:
                columns.append({"name": name})
                continue
            numbers = self._array(f"{prefix}-{at}-numbers", partial(np.asarray, column.numbers))
            columns.append({"name": name, "numbers": numbers})
            if column.codes is not None:
                codes = partial(np.asarray, column.codes, np.int32)
                columns[-1]["codes"] = self._array(f"{prefix}-{at}-codes", codes)
                texts = partial(_write_list, column.texts)
                columns[-1]["texts"] = self._part(f"{prefix}-{at}-texts.json", texts)
                columns[-1] |= {"ordered": True} if column.ordered else {}
        faults = partial(_write_list, list(table.faults.items()))
        own_file = table.path and not table.bundled
        return {name: getattr(table, name) for name in TABLE_FACTS} | {
            "file": self._refer(str(table.path)) if own_file else None,
            "read_options": table.options.chosen(),
            "clocks": table.clocks,
            "nominal": table.nominal,
            "weights_column": table.weights_column,
            "read_as": table.read_as.chosen(),
            "original": table.original
            and self._part(f"{prefix}-original.txt", table.original.write_to),
            "columns": columns,
            "lines": self._array(f"{prefix}-lines", partial(_line_numbers, table)),
            "picture": None
            if picture is None
            else self._array(f"{prefix}-picture", lambda: picture),
            "truth": table.truth and encoded_truth(table.truth),
            "faults": self._part(f"{prefix}-faults.json", faults),
        }

    def _run(self, entry: RunEntry) -> dict[str, Any]:
        past, shown = entry.run.past, entry.snapshot
        reached = past.checkpoints  # read once: another thread may be stepping
        prefix = f"run-{self._key(past)}-{reached.iteration}"
        kept = reached.kept[: reached.iteration // reached.stride + 1]
        return {name: getattr(entry, name) for name in RUN_FACTS} | {
            "config": _config(entry.config),
            "naming": asdict(entry.naming),
            "plane": entry.plane
            and {"matrix": entry.plane.matrix.tolist(), "columns": entry.plane.columns},
            "awaited": entry.plan and _plan(entry.plan),
            "bootstrap": entry.bootstrap and self._bootstrap(*entry.bootstrap),
            "stride": reached.stride,
            "models": self._array(f"{prefix}-models", partial(packed, [*kept, reached.newest])),
            "history": self._array(f"{prefix}-history", partial(_history, past, reached)),
            "halfway": self._array(f"{prefix}-halfway", partial(_halfway, past, reached)),
            "iteration": shown.iteration,
            "attributed": shown.attributed,
            "model": self._array(f"model-{self._key(shown)}", partial(packed, [shown.mixture])),
        }

    def _bootstrap(self, iteration: int, found: Bootstrap) -> dict[str, Any]:
        prefix = f"bootstrap-{self._key(found)}"
        return {"iteration": iteration, "seed": found.seed} | {
            name: self._array(f"{prefix}-{name}", partial(np.asarray, getattr(found, name), float))
            for name in ("shares", "means", "overlaps")
        }

    def _comparison(self, comparison: Comparison, sources: list[Source]) -> dict[str, Any]:
        selection = comparison.selection
        mixtures = [mixture for _, mixture in selection.fits]
        treatments = [
            _treatment(selection.treatments[s.k]) for s in selection.scores if comparison.finds
        ]
        answers: dict[str, Any] = (
            {"answers": selection.answers, "treatments": treatments} if treatments else {}
        )
        answers |= {"slices": True} if selection.slices else {}
        return answers | {
            "source": sources.index(comparison.source),
            "config": _config(comparison.config),
            "scope": _scope(selection.scope),
            "scores": list(map(vars, selection.scores)),
            "not_fitted": list(map(vars, selection.not_fitted)),
            "models": self._array(f"comparison-{self._key(selection)}", partial(packed, mixtures)),
        }


TABLE_FACTS = (
    "name",
    "line_word",
    "notes",
    "parts",
    "part",
    "blank_first_name",
    "all_measurements",
    "bundled",
    "painted",
    "attached",
)
RUN_FACTS = ("number", "name", "edited")
LESSON_FACTS = ("given", "scene")  # of a run, written where they are in use


_SINCE_VERSION_2 = {"categories": (), "rounding": "ignore", "hold_labels": False, "unrelated": ()}
_SINCE_VERSION_2 |= {"ratings": ()}


def _spec(spec: DataSpec) -> dict[str, Any]:
    unused = {name for name, usual in _SINCE_VERSION_2.items() if getattr(spec, name) == usual}
    unused.add("guess_ratings")  # a saved spec has every choice made
    return {name: value for name, value in vars(spec).items() if name not in unused}


def _scope(scope: Scope) -> dict[str, Any]:
    return {name: value for name, value in vars(scope).items() if name != "leaves" or value}


def _treatment(treatment: Treatment) -> dict[str, Any]:
    transforms = [(name, str(how)) for name, how in treatment.transforms.items()]
    return vars(treatment) | {"transforms": transforms}


def _fits_version_1(study: Study) -> bool:
    scopes = [comparison.selection.scope for comparison in study.comparisons]
    scopes += [entry.found.selection.scope for entry in study.runs if entry.found]
    plans = [entry.plan for entry in study.runs if entry.plan]
    scopes += [plan.scope for plan in plans if plan.scope]
    models = {model for scope in scopes for model in scope.models}
    models |= {entry.config.covariance for entry in study.runs}
    models |= {plan.config.covariance for plan in plans}
    return models <= set(MCLUST_MODELS) and not any(
        _spec(source.spec).keys() & _SINCE_VERSION_2
        or source.dataset.points.cells.limits is not None
        for source in study.sources
    )


def _config(config: FitConfig) -> dict[str, Any]:
    """A start of the user's own is the run's first model, so only its title is needed."""
    init = {"title": config.init.title} if isinstance(config.init, GivenStart) else config.init
    return vars(config) | {"init": init}


def _plan(plan: Plan) -> dict[str, Any]:
    """A start of the user's own is awaited only for a moment, and gives way to a search."""
    config = plan.config if isinstance(plan.config.init, str) else replace(plan.config, init="best")
    return {"config": vars(config), "scope": plan.scope and _scope(plan.scope)}


def _line_numbers(table: Table) -> NDArray[Any]:
    lines = table.lines if table.picture is None else range(0)
    return np.asarray(
        np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines, np.int32
    )


def _history(past: History, reached: Checkpoints) -> NDArray[Any]:
    count = reached.iteration + 1
    records = past.records[:count]
    figures: list[Any] = [
        past.values[:count],
        [r.changed for r in records],
        [r.gain for r in records],
    ]
    return np.column_stack([*figures, np.array([record.sizes for record in records])])


def _halfway(past: History, reached: Checkpoints) -> NDArray[Any]:
    return np.array([record.halfway for record in past.records[: reached.iteration + 1]])


def _write_array(array: NDArray[Any], file: IO[bytes]) -> None:
    checkpoint()
    np.lib.format.write_array(file, array, version=(1, 0), allow_pickle=False)


def _write_list(items: Any, file: IO[bytes]) -> None:
    """In pieces, since `dumps` holds the interpreter lock."""
    file.write(b"[")
    for part in chunks(len(items), 10_000):
        file.write(b"," if part.start else b"")
        file.write(json.dumps(list(items[part]))[1:-1].encode())
    file.write(b"]")
