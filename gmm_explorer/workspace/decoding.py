"""A workspace from its manifest and parts. Nothing in them is trusted."""

import io
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..charts.projection import PRINCIPAL, SEPARATING
from ..charts.style import COLOURINGS, Overlays
from ..engine.config import FitConfig
from ..engine.errors import MAX_CLUSTERS, MAX_ROWS, InputError, check_limit
from ..engine.fitting import Plan
from ..engine.given import GivenStart
from ..engine.history import Checkpoints, History, Record
from ..engine.model.covariance import COVARIANCE_MODELS
from ..engine.model.mixture import Mixture, Noise, positive_definite
from ..engine.naming import Naming
from ..engine.progress import checkpoint
from ..engine.run import Run
from ..engine.scores import CRITERIA, NotFitted, Score
from ..engine.search.selection import Scope, Selection
from ..engine.snapshot import take_snapshot
from ..examples.data_sets import FOLDER
from ..tables.original import Original
from ..tables.pixels import CHANNELS, pixel_table
from ..tables.row_set import RowSet
from ..tables.source import Source, select
from ..tables.spec import DataSpec
from ..tables.table import Column, ReadOptions, Table
from .encoding import FORMAT, FORMAT_VERSION, RUN_FACTS, TABLE_FACTS
from .runs import Comparison, Plane, RunEntry
from .saved_truth import decoded_truth
from .scene import Scene
from .study import Study, View
from .workspace import Workspace

T = TypeVar("T")

_PLAIN_TYPES: dict[object, Any] = {float: int | float} | {
    kind: kind for kind in (bool, int, str, int | None, str | None, float | None)
}


def _require(condition: object, what: str) -> None:
    if not condition:
        raise InputError(f"it is damaged: {what} cannot be right")


def _typed(value: T) -> T:
    """A dataclass whose plain fields hold what they say."""
    for field in fields(value):  # type: ignore[arg-type]
        _require(
            isinstance(getattr(value, field.name), _PLAIN_TYPES.get(field.type, object)),
            f"“{field.name}”",
        )
    return value


def _texts(items: Any, what: str) -> tuple[str, ...]:
    _require(isinstance(items, list) and set(map(type, items)) <= {str}, what)
    return tuple(items)


class Decoder:
    """`read` gives a part's bytes. The workspace's file references start from `folder`."""

    def __init__(self, read: Callable[[str], bytes], folder: Path) -> None:
        self._read, self._folder = read, folder
        # Scenes share their tables and points with each other and with the studies.
        self._tables: dict[str, tuple[Table, dict[str, Source]]] = {}

    def workspace(self, manifest: Any) -> Workspace:
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise InputError("it is not a workspace of GMM Explorer")
        if (version := manifest["format_version"]) != FORMAT_VERSION:
            raise InputError(
                f"its format_version is {version}, but this GMM Explorer reads up to "
                f"{FORMAT_VERSION}; a newer release is needed"
            )
        state = {field.name: manifest[field.name] for field in fields(Workspace)}
        state["studies"] = tuple(map(self._study, state["studies"]))
        state["scenes"] = tuple(
            _typed(Scene(**scene | {"study": self._study(scene["study"])}))
            for scene in state["scenes"]
        )
        workspace = _typed(Workspace(**state))
        _require(workspace.scene in (None, *range(len(workspace.scenes))), "the scene on stage")
        _require(
            len({study.table for study in workspace.studies}) == len(workspace.studies),
            "the list of data sets",
        )
        _require(0 <= workspace.shown < len(workspace.studies), "the data set on screen")
        _require(0.1 <= workspace.speed <= 1000, "the view")
        _require(FitConfig(init=workspace.method).random, "the start method")
        return workspace

    def _array(self, name: str, kind: type | tuple[type, ...], dimensions: int = 1) -> NDArray[Any]:
        checkpoint()
        stream = io.BytesIO(content := self._read(name))
        np.lib.format.read_magic(stream)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        _require(
            issubclass(dtype.type, kind) and dtype.isnative and len(shape) == dimensions,
            f"the type of {name}",
        )
        flat = np.frombuffer(content, dtype, offset=stream.tell())
        return flat.reshape(shape, order="F" if by_column else "C")

    def _study(self, saved: dict[str, Any]) -> Study:
        if (name := saved["table"]["lines"]) not in self._tables:
            self._tables[name] = self._table(saved["table"]), {}
        (table, known), sources = self._tables[name], []
        for source in saved["sources"]:
            if (key := json.dumps(source)) not in known:
                left_out = self._rows(source["left_out"], table)
                known[key] = _source(table, source, left_out).sharing_points(known.values())
            sources.append(known[key])
        runs = tuple(self._run(run, sources[run["source"]]) for run in saved["runs"])
        numbers = [entry.number for entry in runs]
        _require(saved["shown"] in numbers and len(set(numbers)) == len(runs), "a run's number")
        comparisons = tuple(self._comparison(c, sources[c["source"]]) for c in saved["comparisons"])
        study = Study(runs, saved["shown"], comparisons)
        picked = self._rows(saved["view"]["picked"], table)
        return replace(study, view=_view(saved["view"], study.entry, picked))

    def _rows(self, name: str | None, table: Table) -> RowSet | None:
        if name is None:
            return None
        rows = RowSet(self._read(name), table.row_count)
        _require(len(rows.bits) == (table.row_count + 7) // 8, "a set of rows")
        return RowSet.of(rows.mask)

    def _table(self, saved: dict[str, Any]) -> Table:
        pixels = self._pixels(saved["picture"]) if saved["picture"] else None
        lines = pixels.lines if pixels else self._array(saved["lines"], np.int32)
        channels = pixels.columns if pixels else ()
        others = (self._column(column, len(lines)) for column in saved["columns"][len(channels) :])
        check_limit(len(lines), MAX_ROWS, "rows")
        faults = {int(row): str(fault) for row, fault in json.loads(self._read(saved["faults"]))}
        facts = {name: saved[name] for name in TABLE_FACTS}
        facts |= {name: _texts(saved[name], name) for name in ("notes", "parts")}
        path = (self._folder / saved["file"]).resolve() if saved["file"] else None
        table = Table(
            names=_texts([column["name"] for column in saved["columns"]], "a column's name"),
            columns=(*channels, *others),
            lines=lines,
            faults=faults,
            path=FOLDER / f"{saved['name']}.csv" if saved["bundled"] else path,
            options=_typed(ReadOptions(**saved["read_options"])),
            read_as=_typed(ReadOptions(**saved["read_as"])),
            original=self._original(saved["original"]) if saved["original"] else None,
            picture=pixels.picture if pixels else None,
            truth=decoded_truth(saved["truth"]) if saved["truth"] else None,
            **facts,
        )
        _require(table.part in (table.parts or [None]), "the sheet")
        return _typed(table)

    def _pixels(self, name: str) -> Table:
        levels = self._array(name, (np.uint8, np.uint16), 3)
        _require(levels.shape[2] in CHANNELS and levels.size, "the picture")
        check_limit(levels.shape[0] * levels.shape[1], MAX_ROWS, "rows")
        return pixel_table(levels, "")

    def _original(self, name: str) -> Original:
        original = Original()
        original.append(self._read(name))
        return original

    def _column(self, saved: dict[str, Any], rows: int) -> Column:
        numbers = self._array(saved["numbers"], np.float64)
        _require(len(numbers) == rows, "the length of a column")
        if "codes" not in saved:
            return Column(numbers)
        codes = self._array(saved["codes"], np.int32)
        texts = _texts(json.loads(self._read(saved["texts"])), "a column of text")
        _require(len(codes) == rows and codes.max(initial=-1) < len(texts), "a column of text")
        return Column(numbers, codes, np.array(texts, object))

    def _mixtures(self, name: str, ks: Sequence[int], dimensions: int) -> list[Mixture]:
        flat = self._array(name, np.float64)
        sizes = [k * (2 + dimensions + dimensions**2) + 1 + dimensions for k in ks]
        _require(all(0 < k <= MAX_CLUSTERS for k in ks) and len(flat) == sum(sizes), name)
        _require(np.isfinite(flat).all(), name)
        mixtures, at = [], 0
        for k, size in zip(ks, sizes, strict=True):
            row, rest = np.split(flat[at : at + size], [size - 1 - dimensions])
            noise = Noise.checked(rest[0], rest[1:], dimensions) if rest.any() else None
            at += size
            means, vars = row[2 * k : k * (2 + dimensions)], row[k * (2 + dimensions) :]
            shaped = means.reshape(k, -1), vars.reshape(k, dimensions, dimensions)
            mixtures.append(
                Mixture.unchecked(*shaped, row[:k], row[k : 2 * k].astype(np.intp), noise)
            )
        if mixtures:
            _require(positive_definite(np.concatenate([m.vars for m in mixtures])), name)
            _require(np.concatenate([m.priors for m in mixtures]).min() >= 0, name)
        return mixtures

    def _run(self, saved: dict[str, Any], source: Source) -> RunEntry:
        points, history = source.dataset.points, self._array(saved["history"], np.float64, 2)
        last, clusters = len(history) - 1, history.shape[1] - 3
        stride, iteration, attributed = saved["stride"], saved["iteration"], saved["attributed"]
        _require(np.isfinite(history).all() and stride > 0, "a run's history")
        _require(int(not attributed) <= iteration <= last, "the iteration on screen")
        *kept, newest = self._mixtures(
            saved["models"], [clusters] * (last // stride + 2), points.dimensions
        )
        halfway = np.full(len(history), np.nan)
        if "halfway" in saved:
            halfway = self._array(saved["halfway"], np.float64)
        _require(len(halfway) == len(history) and not np.isinf(halfway).any(), "a run's history")
        rows = zip(history, halfway.tolist(), strict=True)
        past = History(
            Checkpoints(kept, newest, last, stride),
            history[:, 0].tolist(),
            [Record(row[3:], int(row[1]), float(row[2]), half) for row, half in rows],
            shaped={iteration: self._mixtures(saved["model"], [clusters], points.dimensions)[0]},
        )
        options = saved["config"] | {"clusters": clusters}
        if isinstance(options["init"], dict):
            options["init"] = GivenStart.at(kept[0], title=str(options["init"]["title"]))
        run = Run.resumed(points, FitConfig(**options), past)
        facts = {name: saved[name] for name in RUN_FACTS}
        facts["naming"] = _naming(saved["naming"])
        facts["plane"] = _plane(saved["plane"], points.dimensions) if saved["plane"] else None
        if saved["awaited"]:
            facts["plan"] = Plan(replace(run.config, clusters=None, init="best"), Scope())
        return _typed(RunEntry(source, run, take_snapshot(run, iteration, attributed), **facts))

    def _comparison(self, saved: dict[str, Any], source: Source) -> Comparison:
        scores = [_typed(Score(**score)) for score in saved["scores"]]
        lacking = tuple(_typed(NotFitted(**cell)) for cell in saved["not_fitted"])
        ks, models, criterion = (saved["scope"][field.name] for field in fields(Scope))
        scope = Scope(tuple(map(int, ks)) if ks else None, _texts(models, "a model"), criterion)
        named = {*scope.models, *(s.covariance for s in scores), *(n.covariance for n in lacking)}
        _require(criterion in CRITERIA and named <= COVARIANCE_MODELS.keys(), "a comparison")
        sizes, dimensions = [score.k for score in scores], source.dataset.points.dimensions
        fits = zip(scores, self._mixtures(saved["models"], sizes, dimensions), strict=True)
        return Comparison(
            source, FitConfig(**saved["config"]), Selection(scope, tuple(fits), lacking)
        )


def _source(table: Table, saved: dict[str, Any], left_out: RowSet | None) -> Source:
    """Every choice is in the spec, so the points do not depend on this release's guesses."""
    columns = _texts(saved["columns"], "the fitted columns")
    codes = tuple((column, float(code)) for column, code in saved["missing_codes"] or ())
    spec = DataSpec(columns, str(saved["label_column"]), tuple(saved["excluded"]), codes)
    transforms = tuple((str(column), str(how)) for column, how in saved["transforms"])
    weights = saved["weights_column"] and str(saved["weights_column"])
    spec = replace(
        spec, missing=str(saved["missing"]), transforms=transforms, weights_column=weights
    )
    source = select(table, replace(spec, left_out=left_out))
    said = {name: _texts(saved[name], name) for name in ("warnings", "notes")}
    _ = source.dataset.points.covariance, source.dataset.points.widths  # not in a repaint
    dataset = replace(source.dataset, warnings=said["warnings"], notes=said["notes"])
    return replace(source, dataset=dataset)


def _naming(saved: dict[str, Any]) -> Naming:
    names, colours = (_texts(saved[key], "the clusters' names") for key in ("names", "colours"))
    _require(all(re.fullmatch("(#[0-9a-f]{6})?", colour) for colour in colours), "a colour")
    return Naming(names, colours)


def _plane(saved: dict[str, Any], dimensions: int) -> Plane:
    matrix, columns = np.array(saved["matrix"], float), tuple(map(int, saved["columns"]))
    _require(matrix.shape == (2, dimensions) and np.abs(matrix).max() < 1e150, "the projection")
    _require(1 < len(set(columns) & set(range(dimensions))) == len(columns) < 9, "the pairs")
    return Plane(matrix, columns)


def _view(saved: dict[str, Any], entry: RunEntry, picked: RowSet | None) -> View:
    overlays, axes = _typed(Overlays(**saved["overlays"])), tuple(map(int, saved["axes"]))
    columns = range(max(2, entry.points.dimensions))
    _require(overlays.colouring in COLOURINGS, "the colouring")
    _require(overlays.selected in (None, *range(entry.snapshot.mixture.clusters)), "the selection")
    _require(
        (axes in (PRINCIPAL, SEPARATING) and len(columns) > 2)
        or (len(set(axes)) == len(axes) == 2 and set(axes) <= set(columns)),
        "the axes",
    )
    bounds = None
    if saved["bounds"] is not None:
        left, right, bottom, top = map(float, saved["bounds"])
        _require(0 < right - left < math.inf and 0 < top - bottom < math.inf, "the zoom")
        bounds = left, right, bottom, top
    return _typed(View(overlays, axes, bounds, picked, saved["rival"]))
