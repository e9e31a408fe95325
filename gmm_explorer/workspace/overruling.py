"""What a change of the user's means, when Find clusters has made choices of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..engine.fit.algorithms import SOFT_EM
from ..engine.select.plan import Plan
from ..engine.select.selection import Scope
from ..tables.spec import DataSpec
from .runs import RunEntry


def own_changes(
    own: DataSpec, shown: DataSpec, changes: Mapping[str, Any]
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Changes to the `shown` spec, as changes to the user's `own`, and the parts of the treatment
    that they overrule. To repeat a choice, or to drop it with its column, overrules nothing."""
    numbers = changes.get("columns", shown.columns) or ()
    fitted = {*numbers, *changes.get("categories", shown.categories)}

    def parts(spec: DataSpec) -> dict[str, Any]:
        return {
            "transforms": tuple(pair for pair in spec.transforms if pair[0] in numbers),
            "rounding": spec.rounding,
            "unrelated": tuple(name for name in spec.unrelated if name in fitted),
        }

    overruled = tuple(part for part, was in parts(shown).items() if changes.get(part, was) != was)
    kept = {part: value for part, value in parts(own).items() if part not in overruled}
    return {**changes, **kept}, overruled


def present_scope(entry: RunEntry) -> Scope:
    """That of the Find clusters behind this run. It holds K if the user has chosen it."""
    if not entry.found:
        return Scope()
    k, selection = entry.run.start.clusters, entry.found.selection
    return selection.scope if k == selection.answers[0] else replace(selection.scope, ks=(k,))


def plan_after(entry: RunEntry, asked: Plan | None, changes: Mapping[str, Any]) -> Plan | None:
    """Find clusters stays in charge until an algorithm, a model or a start is named.
    `asked` is the plan of a run that is still being made."""
    config, scope = asked or (entry.own_config, entry.found and present_scope(entry))
    if not (scope and scope.finds) or changes.keys() & {"algorithm", "covariance"}:
        return None
    if changes.get("init", config.init) != "best" or config.algorithm != SOFT_EM.key:
        return None
    if "clusters" in changes:
        scope = replace(scope, ks=(changes["clusters"],))
    held = scope.ks[0] if scope.ks and not scope.ks[1:] else None
    return Plan(replace(replace(config, **changes), clusters=held), scope)
