"""The bundled lessons. Each is a TOML file of recipes, from which its scenes are made."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..charts.base.style import Overlays
from ..core.progress import stage
from ..engine.run.config import FitConfig
from ..engine.run.given_start import GivenStart
from ..engine.select.model_search import select_model
from ..engine.select.plan import Plan
from ..engine.select.selection import Scope
from ..examples import data_sets
from ..tables.row_set import RowSet
from ..tables.sketch import Sketch
from ..tables.source import Source
from .comparison import Comparison
from .runs import RunEntry
from .scene import Scene
from .study import Study, View
from .workspace import Workspace

LESSONS = {
    "lab": "The lab: five starts, five questions",
    "chapter": "The chapter: from K-means to EM and beyond",
}
_FOLDER = Path(data_sets.__file__).parent / "lessons"


def recipes(lesson: str) -> list[dict[str, Any]]:
    """A scene's run may name one of the file's `starts`."""
    import tomllib

    written = tomllib.loads((_FOLDER / f"{lesson}.toml").read_text(encoding="utf-8"))
    for run in (run for scene in written["scene"] for run in scene["runs"]):
        if start := written.get("starts", {}).get(run.get("init")):
            run["init"] = GivenStart.of(start, start.get("title", "From the lesson"))
    return list(written["scene"])


def scenes_of(lesson: str, workspace: Workspace) -> tuple[Scene, ...]:
    """On the tables that this workspace has open already."""
    sources: dict[str, Source] = {}
    scenes, written = [], recipes(lesson)
    for index, recipe in enumerate(written):
        with stage(index, len(written)):
            if (data := recipe["data"]) == "canvas":
                sources[data] = Sketch.empty().source()
            elif data not in sources:
                sources[data] = workspace.known(data_sets.EXAMPLES[data].source())
            scenes.append(scene_from(recipe, sources[data]))
    return tuple(scenes)


def scene_from(recipe: dict[str, Any], source: Source) -> Scene:
    """The first run is the one on screen."""
    runs = tuple(_run(run, source, number) for number, run in enumerate(recipe["runs"], 1))
    picked = RowSet.of(np.arange(1, source.table.row_count + 1) == recipe.get("row"))
    overlays = Overlays(**{"other_runs": False} | recipe.get("show", {}))
    view = replace(
        View.first(runs[0]), overlays=overlays, picked=picked, rival=2 if runs[1:] else None
    )
    study = Study(runs, 1, view=view)
    if ks := recipe.get("compare"):
        config = replace(runs[0].config, init="best")
        scope = Scope(tuple(ks), (runs[0].config.covariance,), "bic")
        study = study.with_comparison(
            Comparison(source, config, select_model(source.dataset, config, scope))
        )
    title, question, answer = (
        " ".join(recipe[key].split()) for key in ("title", "question", "answer")
    )
    tab, stops = recipe.get("tab", "fit"), tuple(recipe.get("stops", ()))
    return Scene(
        study,
        title,
        question,
        answer,
        tab=tab,
        filled=recipe.get("filled", ""),
        bundled=True,
        written=recipe.get("written", False),
        stops=stops,
    )


def _grey_start(source: Source, clusters: int, seed: int) -> GivenStart:
    """Every level about as likely as any other, so that no cluster knows anything yet."""
    block = source.dataset.points.blocks.categorical
    # RandomState's stream is the same in every release of NumPy.
    odds = np.random.RandomState(seed).uniform(0.9, 1.1, (clusters, sum(block.levels)))
    arrays = {"means": np.zeros((clusters, 0)), "probabilities": block.normalised(odds)}
    return GivenStart(arrays, title="Nearly grey", levels=block.levels)


def _run(recipe: dict[str, Any], source: Source, number: int) -> RunEntry:
    if recipe.get("init") == "grey":
        recipe = recipe | {"init": _grey_start(source, recipe["clusters"], recipe["seed"])}
    plan, until = Plan(FitConfig(**FitConfig.among(recipe))), None if recipe.get("finished") else 0
    return replace(RunEntry.begin(source, plan, until), number=number, name=recipe.get("name", ""))
