"""The plain values of a saved workspace, each checked as it is made."""

import math
import re
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from ..charts.base.style import COLOURINGS, Overlays
from ..charts.scatter.projection import PRINCIPAL, SEPARATING
from ..core.errors import InputError
from ..core.limits import MAX_CLUSTERS
from ..engine.data.dataset import Treatment
from ..engine.model.cluster_names import ClusterNames
from ..engine.model.covariance import COVARIANCE_MODELS
from ..engine.select.criteria import CRITERIA
from ..engine.select.selection import Scope
from ..tables.numbers import named_transforms
from ..tables.row_set import RowSet
from ..tables.source import Source, select
from ..tables.spec import DataSpec
from ..tables.table import Table
from .runs import Plane, RunEntry, measured
from .study import View

T = TypeVar("T")

_PLAIN_TYPES: dict[object, Any] = {float: int | float} | {
    kind: kind for kind in (bool, int, str, int | None, str | None, float | None)
}


def require(condition: object, what: str) -> None:
    if not condition:
        raise InputError(f"it is damaged: {what} cannot be right")


def typed(value: T) -> T:
    """A dataclass whose plain fields hold what they say."""
    for field in fields(value):  # type: ignore[arg-type]
        require(
            isinstance(getattr(value, field.name), _PLAIN_TYPES.get(field.type, object)),
            f"“{field.name}”",
        )
    return value


def texts(items: Any, what: str) -> tuple[str, ...]:
    require(isinstance(items, list) and set(map(type, items)) <= {str}, what)
    return tuple(items)


def checked_stops(saved: Any) -> tuple[float, ...]:
    require(isinstance(saved, list) and set(map(type, saved)) <= {int, float}, "a scene's stops")
    require(all(0 < stop < 1e9 and stop % 0.5 == 0 for stop in saved), "a scene's stops")
    return tuple(sorted(set(saved)))


def checked_source(table: Table, saved: dict[str, Any], left_out: RowSet | None) -> Source:
    """Every choice is in the spec, so the points do not depend on this release's guesses."""
    columns = texts(saved["columns"], "the fitted columns")
    codes = tuple((column, float(code)) for column, code in saved["missing_codes"] or ())
    spec = DataSpec(columns, str(saved["label_column"]), tuple(saved["excluded"]), codes)
    transforms = tuple((str(column), str(how)) for column, how in saved["transforms"])
    weights = saved["weights_column"] and str(saved["weights_column"])
    spec = replace(
        spec,
        missing=str(saved["missing"]),
        transforms=transforms,
        weights_column=weights,
        categories=texts(saved.get("categories", []), "the categories"),
        rounding=str(saved.get("rounding", "ignore")),
        hold_labels=saved.get("hold_labels", False),
        unrelated=texts(saved.get("unrelated", []), "the unrelated columns"),
        ratings=tuple((str(n), texts(steps, "a rating")) for n, steps in saved.get("ratings", ())),
        guess_ratings=False,
    )
    source = select(table, replace(spec, left_out=left_out))
    said = {name: texts(saved[name], name) for name in ("warnings", "notes")}
    dataset = replace(source.dataset, warnings=said["warnings"], notes=said["notes"])
    return measured(replace(source, dataset=dataset))


def checked_scope(saved: dict[str, Any]) -> Scope:
    ks, models = tuple(map(int, saved["ks"] or ())), texts(saved["models"], "a model")
    leaves = texts(saved.get("leaves", []), "a comparison")
    scope = Scope(ks or None, models, saved["criterion"], leaves)
    require(all(0 < k <= MAX_CLUSTERS for k in ks) and scope.criterion in CRITERIA, "a comparison")
    require(scope.finds or (models and set(models) <= COVARIANCE_MODELS.keys()), "a comparison")
    require(set(leaves) <= vars(Treatment()).keys(), "a comparison")
    return scope


def checked_treatment(saved: dict[str, Any], source: Source) -> Treatment:
    pairs = tuple((str(column), str(how)) for column, how in saved["transforms"])
    transforms, dataset = named_transforms(source.table, pairs), source.dataset
    unrelated = texts(saved["unrelated"], "the unrelated columns")
    require(transforms.keys() <= set(dataset.columns), "a transform")
    require(set(unrelated) <= set(dataset.fitted_columns), "the unrelated columns")
    return typed(Treatment(transforms, saved["rounding"], unrelated))


def checked_naming(saved: dict[str, Any]) -> ClusterNames:
    names, colours = (texts(saved[key], "the clusters' names") for key in ("names", "colours"))
    require(all(re.fullmatch("(#[0-9a-f]{6})?", colour) for colour in colours), "a colour")
    return ClusterNames(names, colours)


def checked_plane(saved: dict[str, Any], dimensions: int) -> Plane:
    matrix, columns = np.array(saved["matrix"], float), tuple(map(int, saved["columns"]))
    require(matrix.shape == (2, dimensions) and np.abs(matrix).max() < 1e150, "the projection")
    require(1 < len(set(columns) & set(range(dimensions))) == len(columns) < 9, "the pairs")
    return Plane(matrix, columns)


def checked_overlays(saved: dict[str, Any]) -> Overlays:
    overlays = typed(Overlays(**saved))
    require(overlays.colouring in COLOURINGS, "the colouring")
    return overlays


def checked_view(saved: dict[str, Any], entry: RunEntry, picked: RowSet | None) -> View:
    overlays, axes = checked_overlays(saved["overlays"]), tuple(map(int, saved["axes"]))
    columns = range(max(2, entry.points.dimensions))
    require(overlays.selected in (None, *range(entry.snapshot.mixture.clusters)), "the selection")
    require(
        (axes in (PRINCIPAL, SEPARATING) and len(columns) > 2)
        or (axes == PRINCIPAL and entry.points.cells.levels)
        or (len(set(axes)) == len(axes) == 2 and set(axes) <= set(columns)),
        "the axes",
    )
    bounds = None
    if saved["bounds"] is not None:
        left, right, bottom, top = map(float, saved["bounds"])
        require(0 < right - left < math.inf and 0 < top - bottom < math.inf, "the zoom")
        bounds = left, right, bottom, top
    return typed(View(overlays, axes, bounds, picked, saved["rival"]))
