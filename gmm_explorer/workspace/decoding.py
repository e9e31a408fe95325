"""A workspace from its manifest and parts. Nothing in them is trusted."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.limits import MAX_ROWS, check_limit
from ..core.progress import checkpoint
from ..engine.data.points import Points
from ..engine.model.covariance import COVARIANCE_MODELS
from ..engine.model.mixture import Mixture
from ..engine.results.bootstrap import Bootstrap
from ..engine.run.config import FitConfig
from ..engine.run.given_start import GivenStart
from ..engine.run.history import Checkpoints, History, Record
from ..engine.run.run import Run
from ..engine.run.snapshot import take_snapshot
from ..engine.select.criteria import NotFitted, Score
from ..engine.select.plan import Plan
from ..engine.select.selection import Selection
from ..examples.data_sets import FOLDER
from ..tables.original import Original
from ..tables.readers.pictures import CHANNELS, pixel_table
from ..tables.row_set import RowSet
from ..tables.source import Source
from ..tables.table import Column, ReadOptions, Table
from .checks import (
    checked_naming,
    checked_overlays,
    checked_plane,
    checked_scope,
    checked_source,
    checked_stops,
    checked_treatment,
    checked_view,
    require,
    texts,
    typed,
)
from .comparison import Comparison
from .encoding import FORMAT, FORMAT_VERSION, LESSON_FACTS, RUN_FACTS, TABLE_FACTS
from .flat_models import unpacked
from .replies import Reply
from .runs import RunEntry
from .saved_truth import decoded_truth
from .scene import Scene
from .study import Study
from .workspace import Workspace


def _with_words_of(own: Source, alike: Source) -> Source:
    """One made from a guess has notes that the same one, chosen by hand, lacks."""
    mine, theirs = own.dataset, alike.dataset
    if (mine.notes, mine.warnings) == (theirs.notes, theirs.warnings):
        return alike
    return replace(own, dataset=replace(mine, points=theirs.points))


class Decoder:
    """`read` gives a part's bytes. The workspace's file references start from `folder`."""

    def __init__(self, read: Callable[[str], bytes], folder: Path) -> None:
        self._read, self._folder = read, folder
        # Scenes share their tables and points with each other and with the studies.
        self._tables: dict[str, tuple[Table, dict[str, Source]]] = {}

    def workspace(self, manifest: Any) -> Workspace:
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise InputError("it is not a workspace of GMM Explorer")
        if (version := manifest["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"its format_version is {version}, but this GMM Explorer reads up to "
                f"{FORMAT_VERSION}; a newer release is needed"
            )
        manifest = {"student": "", "replies": []} | manifest
        state = {field.name: manifest[field.name] for field in fields(Workspace)}
        state["studies"] = tuple(map(self._study, state["studies"]))
        state["scenes"] = tuple(map(self._scene, state["scenes"]))
        state["replies"] = tuple(typed(Reply(**reply)) for reply in state["replies"])
        workspace = typed(Workspace(**state))
        require(workspace.scene in (None, *range(len(workspace.scenes))), "the scene on stage")
        require(
            len({study.table for study in workspace.studies}) == len(workspace.studies),
            "the list of data sets",
        )
        require(0 <= workspace.shown < len(workspace.studies), "the data set on screen")
        require(0.1 <= workspace.speed <= 1000, "the view")
        require(FitConfig(init=workspace.method).random, "the start method")
        return workspace

    def _scene(self, saved: dict[str, Any]) -> Scene:
        study, stops = self._study(saved["study"]), checked_stops(saved.get("stops", []))
        checked: dict[str, Any] = {"study": study, "stops": stops}
        return typed(Scene(**saved | checked))

    def _array(self, name: str, kind: type | tuple[type, ...], dimensions: int = 1) -> NDArray[Any]:
        checkpoint()
        stream = io.BytesIO(content := self._read(name))
        np.lib.format.read_magic(stream)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        require(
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
                read = checked_source(table, source, left_out)
                known[key] = _with_words_of(read, read.sharing_points(known.values()))
            sources.append(known[key])
        runs = tuple(self._run(run, sources) for run in saved["runs"])
        numbers = [entry.number for entry in runs]
        require(saved["shown"] in numbers and len(set(numbers)) == len(runs), "a run's number")
        comparisons = tuple(self._comparison(c, sources) for c in saved["comparisons"])
        own = checked_overlays(saved["own_overlays"]) if saved.get("own_overlays") else None
        study = Study(runs, saved["shown"], comparisons, own_overlays=own)
        picked = self._rows(saved["view"]["picked"], table)
        return replace(study, view=checked_view(saved["view"], study.entry, picked))

    def _rows(self, name: str | None, table: Table) -> RowSet | None:
        if name is None:
            return None
        rows = RowSet(self._read(name), table.row_count)
        require(len(rows.bits) == (table.row_count + 7) // 8, "a set of rows")
        return RowSet.of(rows.mask)

    def _table(self, saved: dict[str, Any]) -> Table:
        pixels = self._pixels(saved["picture"]) if saved["picture"] else None
        lines = pixels.lines if pixels else self._array(saved["lines"], np.int32)
        channels = pixels.columns if pixels else ()
        others = (self._column(column, len(lines)) for column in saved["columns"][len(channels) :])
        check_limit(len(lines), MAX_ROWS, "rows")
        faults = {int(row): str(fault) for row, fault in json.loads(self._read(saved["faults"]))}
        facts = {name: saved[name] for name in TABLE_FACTS}
        facts |= {name: texts(saved[name], name) for name in ("notes", "parts")}
        facts |= {name: texts(saved.get(name, []), name) for name in ("clocks", "nominal")}
        facts["weights_column"] = saved.get("weights_column")
        path = (self._folder / saved["file"]).resolve() if saved["file"] else None
        table = Table(
            names=texts([column["name"] for column in saved["columns"]], "a column's name"),
            columns=(*channels, *others),
            lines=lines,
            faults=faults,
            path=FOLDER / f"{saved['name']}.csv" if saved["bundled"] else path,
            options=typed(ReadOptions(**saved["read_options"])),
            read_as=typed(ReadOptions(**saved["read_as"])),
            original=self._original(saved["original"]) if saved["original"] else None,
            picture=pixels.picture if pixels else None,
            truth=decoded_truth(saved["truth"]) if saved["truth"] else None,
            **facts,
        )
        require(table.part in (table.parts or [None]), "the sheet")
        return typed(table)

    def _pixels(self, name: str) -> Table:
        levels = self._array(name, (np.uint8, np.uint16), 3)
        require(levels.shape[2] in CHANNELS and levels.size, "the picture")
        check_limit(levels.shape[0] * levels.shape[1], MAX_ROWS, "rows")
        return pixel_table(levels, "")

    def _original(self, name: str) -> Original:
        original = Original()
        original.append(self._read(name))
        return original

    def _column(self, saved: dict[str, Any], rows: int) -> Column:
        numbers = self._array(saved["numbers"], np.float64)
        require(len(numbers) == rows, "the length of a column")
        if "codes" not in saved:
            return Column(numbers)
        codes = self._array(saved["codes"], np.int32)
        words = texts(json.loads(self._read(saved["texts"])), "a column of text")
        require(len(codes) == rows and codes.max(initial=-1) < len(words), "a column of text")
        return Column(numbers, codes, np.array(words, object), saved.get("ordered") is True)

    def _mixtures(self, name: str, ks: Sequence[int], points: Points) -> list[Mixture]:
        return unpacked(self._array(name, np.float64), name, ks, points)

    def _run(self, saved: dict[str, Any], sources: list[Source]) -> RunEntry:
        source = sources[saved["source"]]
        points, history = source.dataset.points, self._array(saved["history"], np.float64, 2)
        last, clusters = len(history) - 1, history.shape[1] - 3
        stride, iteration, attributed = saved["stride"], saved["iteration"], saved["attributed"]
        require(np.isfinite(history).all() and stride > 0, "a run's history")
        require(int(not attributed) <= iteration <= last, "the iteration on screen")
        *kept, newest = self._mixtures(saved["models"], [clusters] * (last // stride + 2), points)
        halfway = self._array(saved["halfway"], np.float64)
        require(np.abs(history[:, 1]).max() <= MAX_ROWS, "a run's history")
        require(len(halfway) == len(history) and not np.isinf(halfway).any(), "a run's history")
        rows = zip(history, halfway.tolist(), strict=True)
        past = History(
            Checkpoints(kept, newest, last, stride),
            history[:, 0].tolist(),
            [Record(row[3:], int(row[1]), float(row[2]), half) for row, half in rows],
            shaped={iteration: self._mixtures(saved["model"], [clusters], points)[0]},
        )
        options = saved["config"] | {"clusters": clusters}
        if isinstance(options["init"], dict):
            options["init"] = GivenStart.at(kept[0], title=str(options["init"]["title"]))
        run = Run.resumed(points, FitConfig(**options), past)
        facts = {name: saved[name] for name in RUN_FACTS}
        facts |= {name: saved[name] for name in LESSON_FACTS if name in saved}
        facts["naming"] = checked_naming(saved["naming"])
        facts["plane"] = (
            checked_plane(saved["plane"], points.dimensions) if saved["plane"] else None
        )
        if plan := saved["awaited"]:
            scope = checked_scope(plan["scope"]) if plan["scope"] else None
            facts["plan"] = Plan(FitConfig(**plan["config"]), scope)
        if "found" in saved:
            found = facts["found"] = self._comparison(saved["found"], sources)
            require(found.finds and found.source.fitted_names == source.fitted_names, "an answer")
            facts["separation"] = saved["separation"]
        # Earlier releases could leave one on a run that no longer reaches its iteration.
        if saved["bootstrap"] and saved["bootstrap"]["iteration"] <= run.iteration:
            facts["bootstrap"] = self._bootstrap(saved["bootstrap"], run)
        return typed(RunEntry(source, run, take_snapshot(run, iteration, attributed), **facts))

    def _bootstrap(self, saved: dict[str, Any], run: Run) -> tuple[int, Bootstrap]:
        require(saved["iteration"] in range(run.iteration + 1), "a bootstrap")
        mixture = run.mixture_at(iteration := int(saved["iteration"]))
        shapes = {
            "shares": (mixture.groups,),
            "means": (mixture.clusters, mixture.dimensions + sum(mixture.levels)),
            "overlaps": (mixture.groups,) * 2,
        }
        parts = {
            name: self._array(saved[name], np.float64, 1 + len(shape))
            for name, shape in shapes.items()
        }
        count = max(1, len(parts["shares"]))
        require(
            all(parts[name].shape == (count, *shape) for name, shape in shapes.items()),
            "a bootstrap",
        )
        return iteration, Bootstrap(mixture, seed=int(saved["seed"]), **parts)

    def _comparison(self, saved: dict[str, Any], sources: list[Source]) -> Comparison:
        source = sources[saved["source"]]
        scores = [typed(Score(**score)) for score in saved["scores"]]
        lacking = tuple(typed(NotFitted(**cell)) for cell in saved["not_fitted"])
        scope, named = (
            checked_scope(saved["scope"]),
            {fit.covariance for fit in scores} | {cell.covariance for cell in lacking},
        )
        require(named <= COVARIANCE_MODELS.keys(), "a comparison")
        sizes, points = [score.k for score in scores], source.dataset.points
        fits = zip(scores, self._mixtures(saved["models"], sizes, points), strict=True)
        selection = Selection(scope, tuple(fits), lacking)
        if scope.finds:
            answers = tuple(map(int, saved["answers"]))
            require(answers and set(answers) <= set(sizes), "an answer")
            taken = (checked_treatment(each, source) for each in saved["treatments"])
            selection = replace(
                selection,
                treatments=dict(zip(sizes, taken, strict=True)),
                answers=answers,
                slices=bool(saved.get("slices")),
                given=source.dataset.treatment,
            )
        options = saved["config"]
        if isinstance(options["init"], dict):  # earlier releases wrote the title of a user's start
            options = options | {"init": "best"}
        return Comparison(source, FitConfig(**options), selection)
