"""The command, and the Python code, that make a fit again. They name no folder."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.column_names import with_commas
from ...core.errors import InputError
from ...engine.data.dataset import Dataset
from ...engine.model.covariance import MCLUST_MODELS, variances
from ...engine.results.result import Outcome, fit_to_the_end
from ...engine.run.config import FitConfig
from ...engine.select.plan import Plan
from ...tables.choice import choose
from ...tables.missing_codes import codes_text, without_codes
from ...tables.ratings import guess_ratings, with_ratings
from ...tables.roles import guess_label
from ...tables.source import Source, codes_in_force, rows_of_totals, select
from ...tables.spec import DataSpec
from ...tables.table import SEPARATOR_WORDS
from ..model_files.keys import as_plain

START_FILE, ROWS_FILE = "start.json", "excluded-rows.txt"
_LONGEST_INLINE, _LONGEST_ARGUMENT = 400, 100_000  # characters
_LINE, _FEW_COLUMNS = 84, 20
_SAME_MEANS, _SAME_COST = 0.01, 1e-6  # in standard deviations, and relative
_AS_IT_IS = {
    "transforms": ("transform", "none"),
    "rounding": ("rounding", "ignore"),
    "unrelated": ("unrelated", "none"),
}


class _Code(str):
    """Python that is written as it is."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Recipe:
    """`options` are keywords of `gx.fit`, and `files` the texts that they name.

    `data` is None for data that has no file. `remarks` tell what else a reader must know.
    """

    data: str | None
    options: dict[str, Any]
    files: dict[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, source: Source, outcome: Outcome, asked: Mapping[str, Any] | None = None
    ) -> "Recipe":
        """`asked` are the options of a request that led straight to this outcome.

        Any other run may have been stepped, edited or renumbered. It gets options only if they
        prove to give the same fit, and otherwise its start as a file.
        """
        table, files = source.table, {}
        plan = next(
            (
                p
                for p, sure in _plans(outcome)
                if (sure and asked is not None) or _gives(p, outcome)
            ),
            None,
        )
        options, remarks = _data_options(source.treated_as(_asked_about(plan, outcome)))
        if plan and plan.scope:
            options = dict(_AS_IT_IS[part] for part in plan.scope.leaves) | options
        if table.attached and source.spec.weights_column == table.names[-1]:
            options["weights"] = _Code("weights")
            del options["weights_column"]
            remarks.append("The weights were given as an array, which the code needs too.")
        if len(options.get("exclude_rows", "")) > _LONGEST_INLINE:
            files[ROWS_FILE] = options["exclude_rows"]
            options["exclude_rows"] = _Code(f"open({ROWS_FILE!r}).read()")
        if plan:
            options = _fit_options(plan) | options
            if asked is None and plan.config.init == "best":
                remarks.append(
                    "It reaches this optimum from another start, so last digits may differ."
                )
        else:
            files[START_FILE] = _start_text(outcome)
            config = replace(_stopping_here(outcome), clusters=None, init="best", seed=0)
            options = {"init_file": START_FILE} | _fit_options(Plan(config)) | options
        name = table.name if table.bundled else table.path.name if table.path else None
        return cls(name, options, files, tuple(remarks))

    @property
    def command(self) -> str | None:
        """For a POSIX shell. None where only Python can give the data."""
        too_long = len(self.files.get(ROWS_FILE, "")) > _LONGEST_ARGUMENT
        if self.data is None or "weights" in self.options or too_long:
            return None
        data = f"./{self.data}" if self.data.startswith("-") else self.data
        lines = [f"gmm-explorer fit {shlex.quote(data)}"]
        for words in (w for option in self.options.items() for w in _arguments(*option)):
            if len(lines[-1]) + len(words) < _LINE:
                lines[-1] += f" {words}"
            else:
                lines.append(f"    {words}")
        return " \\\n".join(lines)

    @property
    def python(self) -> str:
        data = "data" if self.data is None else repr(self.data)
        keywords = "".join(f"    {name}={value!r},\n" for name, value in self.options.items())
        return f"import gmm_explorer as gx\n\nresult = gx.fit(\n    {data},\n{keywords})"


def _arguments(name: str, value: Any) -> Iterator[str]:
    flag = "-k" if name == "clusters" else f"--{name.replace('_', '-')}"
    if isinstance(value, _Code):
        yield f'{flag} "$(cat {ROWS_FILE})"'
    elif isinstance(value, dict):
        for column, kind in value.items():
            yield from _arguments(
                name, f"{column}={with_commas(kind) if isinstance(kind, list) else kind}"
            )
    elif isinstance(value, list):
        yield from _arguments(name, with_commas(value))
    elif value is True:
        yield flag
    else:
        yield f"{flag}{'=' if str(value).startswith('-') else ' '}{shlex.quote(str(value))}"


def _data_options(source: Source) -> tuple[dict[str, Any], list[str]]:
    table, spec, remarks = source.table, source.spec, []
    options = {} if table.bundled else table.options.chosen()
    if "header" in options:
        options["header"] = "yes" if options["header"] else "no"
    if "separator" in options:
        words = {mark: word for word, mark in SEPARATOR_WORDS.items()}
        options["separator"] = words.get(options["separator"], options["separator"])
    options["columns"] = [*(spec.columns or ()), *spec.categories]
    known = without_codes(table, spec.missing_codes or ())
    guessed, ratings = guess_ratings(known, spec.excluded or ()), source.dataset.ratings
    known = with_ratings(known, ratings, spec.excluded or ())
    if spec.categories or choose(known, DataSpec(spec.columns), source.roles).categories:
        options["categories"] = list(spec.categories) or "none"
    if len(options["columns"]) > _FEW_COLUMNS and _are_guessed(source):
        del options["columns"]
        options.pop("categories", None)
    if spec.label_column or guess_label(table, source.roles) is not None:
        options["label_column"] = spec.label_column
    given = {
        "weights_column": spec.weights_column,
        "rating": {name: list(own) for name, own in ratings.items() if own != guessed.get(name)},
        "transform": dict(spec.transforms),
        "missing": spec.missing if spec.missing != "use" else None,
        "rounding": spec.rounding if spec.rounding != "ignore" else None,
        "hold_labels": spec.hold_labels,
        "unrelated": list(spec.unrelated),
        "exclude_rows": str(spec.left_out or ""),
    }
    options |= {name: value for name, value in given.items() if value}
    totals, codes = rows_of_totals(table, DataSpec()), spec.missing_codes or ()
    if set(totals) != set(spec.excluded or ()):
        remarks.append("It cannot repeat the choice of which rows are totals, so it will differ.")
    if set(codes) != set(codes_in_force(table, DataSpec(), totals)):
        options["missing_codes"] = codes_text(table, codes) or "none"
    return options, remarks


def _are_guessed(source: Source) -> bool:
    """Whether the same columns are fitted if none is named."""
    if source.table.bundled:
        return False
    try:
        guessed = select(source.table, replace(source.spec, columns=None, categories="auto"))
    except InputError:
        return False
    return guessed.spec == source.spec


def _plans(outcome: Outcome) -> Iterator[tuple[Plan, bool]]:
    """Those that options can express, beginning with the one that repeats the choice of model.
    With each, whether it is just what a request that led straight here has run."""
    config, found = outcome.run.config, outcome.selection
    if not isinstance(config.init, str):
        return
    if found:
        scope, ks = found.scope, found.scope.ks
        if scope.finds:  # an option that names a part of the treatment also fixes it
            named = (
                part for part in _AS_IT_IS if part in scope.leaves or getattr(found.given, part)
            )
            scope = replace(scope, leaves=tuple(named))
        leads = not found.answers or found.answers[0] == config.clusters
        if leads and (not ks or ks == tuple(range(ks[0], ks[-1] + 1))):
            yield Plan(config, scope), set(scope.leaves) == set(found.scope.leaves)
        if scope.finds and ks != (held := (outcome.run.start.clusters,)):
            yield Plan(config, replace(scope, ks=held)), False
    spelled_out = Plan(config if config.init == "best" else _stopping_here(outcome))
    yield spelled_out, not (found and found.answers)


def _asked_about(plan: Plan | None, outcome: Outcome) -> Dataset:
    """Find clusters starts from the data as it was before it chose anything."""
    if plan and plan.scope and plan.scope.finds and outcome.selection:
        return outcome.dataset.treated(outcome.selection.given)
    return outcome.dataset


def _stopping_here(outcome: Outcome) -> FitConfig:
    run, last = outcome.run, outcome.iteration
    if any(map(run.converged_at, range(last))):  # it was stepped on from there
        return replace(run.config, max_iter=last, tol=0.0)
    finished = run.converged_at(last) and last <= run.config.max_iter
    return run.config if finished else replace(run.config, max_iter=last)


def _gives(plan: Plan, outcome: Outcome) -> bool:
    run, last = outcome.run, outcome.iteration
    if plan.config.init == "best" and not run.converged_at(last):
        return False
    try:
        made = fit_to_the_end(_asked_about(plan, outcome), *plan)
    except InputError:
        return False
    if made.dataset.treatment != outcome.dataset.treatment:
        return False
    again = made.run
    ours, theirs = run.mixture_at(last), again.mixture
    if (again.config.task, theirs.groups) != (run.config.task, ours.groups):
        return False
    moved = np.abs(theirs.probabilities - ours.probabilities).max(initial=0)
    if plan.config.init != "best":
        return np.array_equal(theirs.means, ours.means) and not moved
    if moved > _SAME_MEANS:
        return False
    slack = _SAME_COST * (abs(run.history[last]) + run.problem.points.total_weight)
    near = np.abs(theirs.means - ours.means) <= _SAME_MEANS * np.sqrt(variances(ours.vars))
    return bool(near.all()) and abs(again.history[-1] - run.history[last]) <= slack


def _fit_options(plan: Plan) -> dict[str, Any]:
    config, scope = plan
    usual = vars(FitConfig())
    options = {name: value for name, value in vars(config).items() if value != usual[name]}
    if scope:
        ks = scope.ks
        options["clusters"] = "auto" if not ks else f"{ks[0]}-{ks[-1]}" if ks[1:] else ks[0]
        everything = scope.models == MCLUST_MODELS
        options["covariance"] = "all" if everything else ",".join(scope.models)
        if not scope.finds:
            options["criterion"] = scope.criterion
    return options


def _start_text(outcome: Outcome) -> str:
    start = outcome.run.start
    entries = {
        "columns": outcome.dataset.columns,
        **start.entries(),
        "regularized": start.regularized,
    }
    shares = start.blocks.categorical.by_column(start.probabilities)
    if categories := outcome.dataset.categories:
        entries["categories"] = {
            name: {"levels": levels, "probabilities": own}
            for (name, levels), own in zip(categories.items(), shares, strict=True)
        }
    return json.dumps(entries, default=as_plain) + "\n"
