"""What the user asked for, from the command line or from Python, as data and a `FitConfig`."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from propcache.api import cached_property

from ..core.column_names import find_name
from ..core.errors import InputError, look_up
from ..core.wording import listing
from ..engine.fit.algorithms import ALGORITHMS, FIXED_VARIANCE
from ..engine.model.covariance import MCLUST_MODELS, SHRUNK
from ..engine.model.mixture import Mixture
from ..engine.results.likelihood_ratio import check_draws
from ..engine.results.result import Outcome, Result, fit_to_the_end
from ..engine.run.config import USUAL_CLUSTERS, FitConfig
from ..engine.run.given_start import GivenStart
from ..engine.select.criteria import CRITERIA
from ..engine.select.plan import Plan
from ..engine.select.selection import AUTO, Scope
from ..examples.data_sets import EXAMPLES, find_example
from ..exports.model_files.saved_model import SavedModel, read_model
from ..tables.new_rows import as_fitted
from ..tables.offers import select_or_offer
from ..tables.readers.formats import read_table
from ..tables.readers.matrices import from_memory, with_column
from ..tables.row_set import RowSet
from ..tables.source import Source, select
from ..tables.spec import DataSpec
from ..tables.table import ReadOptions, Table
from ..tables.transposed import as_asked
from .option_values import (
    category_choice,
    cluster_counts,
    column_names,
    covariance_keys,
    missing_codes,
    names_given,
    rating_steps,
    read_options_among,
    transform_pairs,
)
from .start_columns import categories_of_start, columns_of_start

LAB_DEFAULTS: dict[str, Any] = {"algorithm": "viterbi", "init": "heuristic"}
PICTURE_DEFAULTS: dict[str, Any] = {"algorithm": "kmeans", "init": "kmeans++"}
READING_OPTIONS = ("missing_codes", "missing", *vars(ReadOptions()))
OPTIONS = (
    *FitConfig.names(),
    "criterion",
    "likelihood_ratio",
    "init_file",
    "columns",
    "categories",
    "rating",
    "rounding",
    "unrelated",
    "label_column",
    "hold_labels",
    "transform",
    "weights_column",
    "weights",
    "exclude_rows",
    "half_steps",
    *READING_OPTIONS,
)

_FOR_ANY_COLUMNS = ("em", "viterbi")
_USUAL_COLOURS = 6
_MOST_CLUSTERS_FROM_CLASSES = 20


class Request:
    """`options` holds only what the user named, so that defaults can depend on the rest."""

    def __init__(self, data: Any, clusters: Any = None, **options: Any) -> None:
        if unknown := options.keys() - OPTIONS:
            raise TypeError(f"Unknown option {listing(unknown)}. There are: {', '.join(OPTIONS)}.")
        self.data = data
        options["clusters"] = clusters
        self.options = {name: value for name, value in options.items() if value is not None}
        if "likelihood_ratio" in self.options:
            check_draws(self.options["likelihood_ratio"])
        columns = self.options.get("columns", "")
        named = {"columns": [] if isinstance(columns, str) else columns}
        named |= {option: [self.options.get(option, "")] for option in ("label_column", "table")}
        for option, names in named.items():
            if not isinstance(names, Iterable) or not all(isinstance(n, str) for n in names):
                raise InputError(f"{option} takes names, such as “x1”, not numbers or arrays.")
        if not isinstance(self.options.get("init", ""), str | Mixture | Result | GivenStart):
            raise InputError("init takes the name of a start, a Mixture or a Result.")

    @property
    def path(self) -> Path | None:
        named = isinstance(self.data, str | os.PathLike) and not find_example(self.data)
        # Unlike Path's, this leaves an unknown user's name alone.
        return Path(os.path.expanduser(self.data)) if named else None  # noqa: PTH111

    @cached_property
    def saved_model(self) -> SavedModel | None:
        return read_model(Path(self.options["init_file"])) if "init_file" in self.options else None

    @property
    def finds_clusters(self) -> bool:
        asked = self.options.get("clusters")
        return isinstance(asked, str) and asked.strip().lower() == "auto"

    @cached_property
    def ks(self) -> list[Any]:
        """Every K asked for; [None] if K is left to the start or the example."""
        return [None] if self.finds_clusters else cluster_counts(self.options.get("clusters"))

    @property
    def covariance_models(self) -> tuple[str, ...]:
        """Those named, if any."""
        return covariance_keys(self.options.get("covariance", ()))

    @property
    def read_options(self) -> ReadOptions:
        return read_options_among(self.options)

    def config(self, **defaults: Any) -> FitConfig:
        """For the first K and covariance model."""
        options = defaults | FitConfig.among(self.options) | {"clusters": self.ks[0]}
        named = [key for key in self.covariance_models if key not in AUTO]
        options["covariance"] = (named or [defaults.get("covariance", "full")])[0]
        init = options.get("init")
        # Full covariances may collapse where the start needed shrunk ones.
        shrunk = getattr(self._start, "covariance", None) == SHRUNK.key
        if shrunk and not named and options.get("algorithm", "em") in _FOR_ANY_COLUMNS:
            options["covariance"] = SHRUNK.key
        if self.saved_model:
            options["init"] = self.saved_model.start
        elif isinstance(init, Result):
            options["init"] = init.as_start()
        elif isinstance(init, Mixture):
            options["init"] = GivenStart.at(init)
        config = FitConfig(**options)
        for key, name in ((key, each.option) for key, each in ALGORITHMS.items()):
            idle = name in config.unheeded and name in self.options
            if idle and getattr(config, name) != getattr(FitConfig, name):
                raise InputError(f"The {name} is an option of the algorithm “{key}” alone.")
        if config.algorithm == FIXED_VARIANCE.key:
            if set(named) - {"EII"}:
                raise InputError("A fixed variance cannot go with a covariance model.")
            config = replace(config, covariance="EII")
        look_up(CRITERIA, self._criterion or "bic", "criterion")
        if (self.ks[1:] or self.finds_clusters) and not config.random:
            raise InputError("A choice of K cannot go with a start that has its own K.")
        return config

    def plan(self, source: Source, in_window: bool = False) -> Plan:
        """What to fit, with every default decided."""
        own = not source.table.bundled
        defaults = self.saved_model.options if in_window and self.saved_model else {}
        named_start = self.options.keys() & {"init", "init_file"}
        auto = self.covariance_models == AUTO
        compares = auto or self.finds_clusters or self.ks[1:] or self.covariance_models[1:]
        if source.dataset.pixels and not compares:  # a search would only find ever more colours
            shaped = {"algorithm": "em"} if self.covariance_models else {}
            config = self.config(**PICTURE_DEFAULTS | shaped | defaults)
            return Plan(with_clusters(config, source))
        if in_window and (named_start or not (own or auto or self.finds_clusters or self.ks[1:])):
            example = None if own or named_start else EXAMPLES.get(source.table.name)
            defaults = LAB_DEFAULTS | ({"seed": example.seed} if example else {}) | defaults
        config = self.config(**defaults)
        open_k = config.clusters is None and config.random
        finds_k = self.finds_clusters or (
            open_k and (auto or own) and not (in_window and named_start)
        )
        if not finds_k:
            config = with_clusters(config, source, "label_column" in self.options)
        criterion = self._criterion or ("overall" if finds_k or auto else "bic")
        models = self.covariance_models or (AUTO if finds_k else (config.covariance,))
        if models == AUTO and criterion != "overall":
            models = MCLUST_MODELS
        ks = tuple(self.ks) if self.ks[1:] else None
        if not ks and not finds_k:
            ks = (config.clusters or _start_size(config, source),)
        if ks and len(ks) == len(models) == 1 and models != AUTO:
            return Plan(config)
        named = {"transforms": "transform", "rounding": "rounding", "unrelated": "unrelated"}
        leaves = tuple(part for part, option in named.items() if option in self.options)
        return Plan(config, Scope(ks, models, criterion, leaves))

    @property
    def _criterion(self) -> str:
        return str(self.options.get("criterion", "")).lower()

    def carried_over(self) -> "Request":
        """The named options that also hold for other data that the window opens later."""
        lasting = {"algorithm", "concentration", *FitConfig.names("start", "stopping")}
        lasting.add("likelihood_ratio")
        options = {name: v for name, v in self.options.items() if name in lasting}
        if not self.config().random:
            options.pop("init", None)
        return Request(None, **options)

    def source(self) -> Source:
        init, example = self.config().init, find_example(self.data)
        if example and "table" in self.options:
            raise InputError(f"The example {self.data} has no sheets or variables to choose from.")
        table, weights = (
            self.table(),
            self.options.get("weights", self.options.get("weights_column")),
        )
        if weights is not None and not isinstance(weights, str):
            table = replace(with_column(table, "weight", weights), attached=True)
            weights = table.names[-1]
        columns = self.options.get("columns")
        if isinstance(columns, str):
            columns = column_names(columns, table.names)
        if columns is None:
            columns = columns_of_start(table, init) or (example.columns if example else None)
        label = self.options.get("label_column", example.label if example else None)
        chosen = None if columns is None else tuple(columns)
        spec = replace(self.spec(table), columns=chosen, label_column=label, weights_column=weights)
        rounding = "use" if getattr(self._start, "rounding_steps", None) else "ignore"
        left_out = RowSet.parse(self.options.get("exclude_rows", ""), table.row_count)
        spec = replace(
            spec,
            transforms=self._transforms,
            left_out=left_out,
            categories=category_choice(self.options.get("categories", "auto"), table.names),
            rounding=str(self.options.get("rounding", rounding)).lower(),
            hold_labels=self.options.get("hold_labels", False),
            unrelated=self._unrelated(table.names, chosen),
            ratings=self._ratings(table.names),
        )
        if spec.categories == "auto" and isinstance(init, GivenStart):
            spec = replace(spec, categories=categories_of_start(table, init, chosen))
        if spec.categories == "auto" and self.config().algorithm not in _FOR_ANY_COLUMNS:
            with suppress(InputError):  # without measurements, the algorithm names the cause
                return select(table, replace(spec, categories="none"))
        return select_or_offer(table, spec)

    def table(self) -> Table:
        if self.path:
            table = read_table(self.path, self.read_options)
            if self.saved_model:
                return as_fitted(table, self.saved_model.facts.get("compensated"))
            init = self.options.get("init")
            return as_fitted(table, init.compensated) if isinstance(init, Result) else table
        example = find_example(self.data)
        table = example.table() if example else from_memory(self.data)
        if self.read_options.transpose:
            return as_asked(replace(table, options=replace(table.options, transpose=True)))
        return table

    def spec(self, table: Table) -> DataSpec:
        """What the options say of missing values."""
        given = self.options.get("missing_codes")
        if (codes := missing_codes(given)) and not isinstance(given, str):
            # A model's codes may be for columns that were not fitted, and that this table lacks.
            codes = tuple(
                c for c in codes if c[0] is None or find_name(c[0], table.names) is not None
            )
        return DataSpec(
            missing_codes=codes, missing=str(self.options.get("missing", "use")).lower()
        )

    @property
    def _start(self) -> Any:
        """A model brings its scales, intervals and unrelated columns, unless options name them."""
        return self.saved_model or self.options.get("init")

    @property
    def _transforms(self) -> tuple[tuple[str, str], ...]:
        own = getattr(self._start, "transforms", {})
        return transform_pairs(self.options.get("transform", own))

    def _ratings(self, known: Sequence[str]) -> tuple[tuple[str, tuple[str, ...]], ...]:
        own = getattr(self._start, "ratings", None) or {}
        own = {name: steps for name, steps in own.items() if find_name(name, known) is not None}
        return tuple((own | rating_steps(self.options.get("rating", {}), known)).items())

    def _unrelated(self, known: Sequence[str], chosen: Sequence[str] | None) -> tuple[str, ...]:
        if (given := self.options.get("unrelated")) is None:
            able = self.config().algorithm in _FOR_ANY_COLUMNS
            own = getattr(self._start, "unrelated_columns", ()) if able else ()
            return tuple(name for name in own if find_name(name, chosen or known) is not None)
        if isinstance(given, str) and given.strip().lower() == "none":
            return ()
        return names_given(given, known, "unrelated")

    def fit(self, source: Source) -> Outcome:
        return fit_to_the_end(source.dataset, *self.plan(source))


def _classes(source: Source, named: bool) -> int:
    """The number of known classes, if it can stand for K. That of a guessed column cannot."""
    if held := source.dataset.points.cells.classes:
        return max(2, held)
    classes = len(source.dataset.classes.names) if named and source.dataset.classes else 0
    usable = 1 < classes <= _MOST_CLUSTERS_FROM_CLASSES
    return classes if usable and source.dataset.classes_differ else 0


def _start_size(config: FitConfig, source: Source) -> int:
    if isinstance(config.init, GivenStart):
        return len(config.init.means_on(source.dataset))
    return len(source.dataset.classes.names) if source.dataset.classes else 1


def with_clusters(config: FitConfig, source: Source, named_classes: bool = False) -> FitConfig:
    """The default K, where neither the user nor the start gives one."""
    if config.clusters is not None or not config.random:
        return config
    dataset = source.dataset
    wanted = _classes(source, named_classes) or (
        _USUAL_COLOURS if dataset.pixels else USUAL_CLUSTERS
    )
    if source.table.bundled and source.table.name in EXAMPLES:
        wanted = max(EXAMPLES[source.table.name].clusters, dataset.points.cells.classes)
    return replace(config, clusters=len(dataset.points.distinct_rows_up_to(wanted)) or wanted)


def own_data(model: SavedModel, known: Iterable[Path] = ()) -> Request | None:
    """The model on the data that it was fitted to, if that can be found."""
    options: dict[str, Any] = {
        "init_file": model.path,
        "label_column": model.label_column,
        "weights_column": model.weights_column,
        "missing_codes": model.missing_codes,
        "hold_labels": model.hold_labels or None,
    }
    if model.data_file is None or model.data_file in EXAMPLES:
        columns = {*(model.start.columns or ()), *model.facts.get("categories", ())}
        fitting = (
            key for key, one in EXAMPLES.items() if one.telling and columns == set(one.columns)
        )
        key = model.data_file or next(fitting, None)
        return Request(key, **options) if key else None
    folder, name = model.path.resolve().parent, Path(model.data_file).name
    places = [folder / model.data_file, folder / name, Path(model.data_file)]
    places += [path for path in known if path.name == name]
    found = next((place for place in places if place.is_file()), None)
    return Request(found, **options, **model.read_options.chosen()) if found else None
