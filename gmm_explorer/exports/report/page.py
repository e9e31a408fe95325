"""A fit as one self-contained HTML page. Importing this module imports Matplotlib."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ...charts.base.drawing import Drawing
from ...charts.base.grid import Cell, Grid
from ...charts.base.style import Style
from ...charts.runs.parameters import ParameterColumns
from ...charts.runs.run_drawings import RunDrawings, Setting
from ...charts.text.wording import size
from ...core.progress import stage
from ...core.wording import counted, listing
from ...engine.results.account import account
from ...engine.results.bootstrap import Bootstrap
from ...engine.results.result import Outcome
from ...engine.select.criteria import CRITERIA
from ...findings.cells import nats
from ...findings.classes import KnownClasses, class_grid, confusion_grid
from ...findings.cut_offs import cut_off_grid, cut_offs
from ...findings.heat_map import profile_drawing
from ...findings.other_columns import OtherColumns, nameable_classes, other_grid
from ...findings.profiles import Profiles, profile_grid
from ...findings.trust import DISSOLVED, RECOVERED, Trust, interval_grid, stability_grid
from ...tables.account import without_cells
from ...tables.categories import LEAST_ROWS
from ...tables.source import Source
from ...version import __version__
from .. import REPORT_SUFFIXES
from ..writing import check_suffix, check_target, replacing
from .blocks import Attachment, Block, Code, Facts, Figure, Paragraph, Remarks, Table
from .choice import choice_blocks
from .methods import methods
from .privacy import unnamed_where_rare
from .recipe import START_FILE, Recipe

_MOST_NAMES, _MOST_MAP_ROWS = 40, 30


@dataclass(frozen=True, eq=False)
class Report:
    """`setting` is the window's view of the scatter, and `runs` and `run_curves` compare its runs.

    `asked` are the options of a request that led straight to the outcome. Without them the fit is
    made once more, to check the command that the report gives.
    """

    source: Source
    outcome: Outcome
    bootstrap: Bootstrap | None = None
    runs: Grid | None = None
    run_curves: Drawing | None = None
    setting: Setting = field(default_factory=Setting)
    asked: Mapping[str, Any] | None = None


def write_report(report: Report, path: Path, protected: Collection[Path] = ()) -> None:
    check_suffix(path, REPORT_SUFFIXES)
    check_target(path, protected)
    page = _Page(report).html()
    with replacing(path, protected) as file:
        file.write(page.encode(errors="replace"))


class _Page:
    """Each section is a generator of blocks. One that gives none is left out."""

    def __init__(self, report: Report) -> None:
        # Half a step shows one model with another's clusters, which no table could explain.
        self._whole = replace(report.outcome, attributed=True)
        treated = report.source.treated_as(report.outcome.dataset)
        source, outcome = unnamed_where_rare(treated, self._whole)
        self._report, self._source, self._dataset = report, source, source.dataset
        self._outcome = outcome
        self._result, self._snapshot = outcome.result(), outcome.snapshot()
        # Paper is white, and knows no selection.
        self._style = Style(trails=False).named(outcome.naming, self._snapshot.mixture.clusters)
        view = Setting(self._style, report.setting.projection, report.setting.bounds)
        self._plots, self._profiles = RunDrawings(outcome, view), Profiles.of(self._source, outcome)

    def html(self) -> str:
        planned = {
            "What was found": self._summary(),
            "The data": self._data(),
            "The model": self._model(),
            "Profiles": self._profile_blocks(),
            "A closer look": self._figures(),
            "Known classes": self._classes(),
            "How far to trust it": self._trust(),
            "The runs compared": self._runs(),
            "Methods": self._methods(),
            "Reproducing it": self._recipe(),
        }
        sections = {}
        for at, (title, blocks) in enumerate(planned.items()):
            with stage(at, len(planned)):
                if made := list(blocks):
                    sections[title] = made
        engine = Environment(
            autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        engine.filters["kind"] = lambda block: type(block).__name__
        template = engine.from_string(files(__package__).joinpath("report.html").read_text("utf-8"))
        clusters, columns = len(self._result.priors), len(self._dataset.fitted_columns)
        counts = {"cluster": clusters, "row": self._dataset.points.count, "column": columns}
        return template.render(
            name=self._dataset.name,
            subtitle=" · ".join(counted(count, noun) for noun, count in counts.items()),
            caution=self._caution(),
            sections=sections,
            version=__version__,
        )

    def _caution(self) -> str:
        if not self._result.iterations:
            return "This is a start that was never fitted. Its clusters say nothing about the data."
        if not self._result.converged:
            steps = counted(self._result.iterations, "iteration")
            return f"This fit had not converged after {steps}. Its clusters may still change."
        return ""

    def _summary(self) -> Iterator[Block]:
        profiles, style = self._profiles, self._style

        def cell(row: int, at: int) -> Cell:
            texts = profiles.words[row], profiles.size_text(row)
            return Cell(texts[at - 1]) if at else profiles.segments[row].cell(style)

        if sentences := account(self._outcome):
            yield Paragraph(" ".join(sentences))
        headings = ("Cluster", "What sets it apart", "Size")
        grid = Grid(len(profiles.segments), 3, headings.__getitem__, cell, worded=2)
        yield Table.of("Each row counts towards its likeliest cluster.", grid)
        if found := cut_offs(self._outcome):
            caption = f"The values of {self._dataset.columns[0]} at which the cluster changes."
            yield Table.of(caption, cut_off_grid(found, style))
        caption = "The rows, coloured by cluster."
        yield Figure.of(caption, self._plots.of("scatter", self._snapshot), 4.6)
        if warnings := [w for w in self._result.warnings if w not in self._dataset.warnings]:
            yield Remarks(warnings)

    def _data(self) -> Iterator[Block]:
        source, dataset = self._source, self._dataset
        table, points, excluded = source.table, dataset.points, source.spec.left_out
        fitted = {*dataset.fitted_columns, dataset.weights_column}
        unfitted = [
            f"{name} ({role.value or 'by choice'})"
            for name, role in zip(table.names, source.roles, strict=True)
            if name not in fitted
        ]
        weights = f"{dataset.weights_column}, {size(points.total_weight)} in all"
        yield Facts(
            {
                "Source": table.name,
                "Rows fitted": f"{points.count:,} of {table.row_count:,}",
                "Rows excluded": listing(str(excluded).split(","), _MOST_NAMES) if excluded else "",
                "Columns fitted": listing(dataset.scale_names, _MOST_NAMES),
                "Categories fitted": listing(dataset.categories, _MOST_NAMES),
                "Alike in every cluster": listing(dataset.unrelated_columns, _MOST_NAMES),
                "Columns not fitted": listing(unfitted, _MOST_NAMES),
                "Weights": weights if dataset.weights_column else "",
            }
        )
        notes = [note for note in dataset.notes if note not in dataset.column_notes]  # as above
        if remarks := [*map(without_cells, dataset.warnings), *notes]:
            yield Remarks(remarks)

    def _model(self) -> Iterator[Block]:
        result, run = self._result, self._outcome.run
        model, shaped = run.problem.covariance_model, run.algorithm.m_step.updates_vars
        criteria = (
            f"{CRITERIA[key]} {nats(getattr(result, key))}" for key in ("bic", "icl", "aic")
        )
        yield Facts(
            {
                "Algorithm": run.algorithm.title + (", standardized" if result.standardize else ""),
                "Clusters": f"{len(result.priors)}{' and noise' if run.start.noise else ''}",
                "Covariances": f"{model.title}: {model.words}" if shaped and result.columns else "",
                "Log-likelihood": f"{nats(result.log_likelihood)}, with "
                + counted(result.free_parameters, "free parameter"),
                "Criteria": f"{', '.join(criteria)} (lower is better)",
            }
        )
        yield from choice_blocks(self._outcome, self._style)

    def _profile_blocks(self) -> Iterator[Block]:
        profiles, style = self._profiles, self._style
        caption = (
            "The fitted columns in their own units, best separating first. R², on the scale that "
            "was fitted, is the share of the "
            "variance that lies between the clusters. Red is above the average and blue below it."
        )
        if self._dataset.categories:
            caption += " A category has each level's share, or of two levels the second's."
        if self._dataset.points.cells.limits is not None:
            caption += " Here a limit counts as its value."
        yield Table.of(caption, profile_grid(profiles, style))
        if len(profiles.columns) > 1 and len(profiles.segments) > 1:
            height = max(2.4, 0.9 + 0.22 * min(len(profiles.shown_lines), _MOST_MAP_ROWS))
            caption = "How many standard deviations each cluster's mean lies from the average."
            yield Figure.of(caption, profile_drawing(profiles, style), height)
        if (others := OtherColumns.of(self._source, self._outcome)).columns:
            caption = "The columns that were not fitted: mean ± SD, or the share of each level."
            yield Table.of(caption, other_grid(others, style))

    def _figures(self) -> Iterator[Block]:
        if self._dataset.categories:
            caption = "The model's probabilities of the levels, in each cluster."
            yield Figure.of(caption, self._plots.of("probabilities", self._snapshot), 4.6)
        if len(self._dataset.columns) > 2:
            caption = "The columns that separate the clusters best, pair by pair."
            yield Figure.of(caption, self._plots.of("pairs", self._snapshot), 5.2)
        if self._snapshot.mixture.groups > 1:
            caption = "How firmly the rows belong to their clusters."
            yield Figure.of(caption, self._plots.of("attribution", self._snapshot), 2.6)

    def _classes(self) -> Iterator[Block]:
        if not (found := KnownClasses.of(self._outcome)):
            return
        yield Paragraph(f"{found.summary}.")
        shown = nameable_classes(self._source).nonzero()[0].tolist()
        if hidden := len(found.classes.names) - len(shown):
            yield Paragraph(
                f"Not listed: {hidden:,} of the {len(found.classes.names):,} classes, which have "
                f"fewer than {LEAST_ROWS} rows or may identify someone."
            )
        if not shown:
            return
        whole = confusion_grid(found, self._style)
        counts = replace(whole, rows=len(shown), cell=lambda row, at: whole.cell(shown[row], at))
        yield Table.of("How many rows of each class went to each cluster.", counts)
        grid, kinds = class_grid(found, self._style), len(found.estimates)

        parameters = ParameterColumns(found.columns, found.categories)
        listed = [*range(1 + len(found.columns))]
        listed += filter(parameters.is_probability, range(len(parameters)))

        # Turned, since a page has room for many rows but few columns.
        def heading(at: int) -> str:
            code, kind = divmod(at - 1, kinds)
            return f"{found.classes.names[shown[code]]}: {found.estimates[kind]}" if at else "Class"

        def cell(row: int, at: int) -> Cell:
            position = grid.worded + listed[row]
            if not at:
                return Cell(grid.heading(position))
            code, kind = divmod(at - 1, kinds)
            return grid.cell(shown[code] * len(found.estimates) + kind, position)

        caption = "Each class's matching cluster (fitted), beside its own rows (supervised)."
        yield Table.of(caption, Grid(len(listed), 1 + kinds * len(shown), heading, cell), kinds)

    def _trust(self) -> Iterator[Block]:
        if not self._report.bootstrap:
            return
        trust = Trust.of(self._report.bootstrap, self._outcome)
        caption = (
            f"In {trust.resamples:,} bootstrap refits from scratch, a cluster comes back if its "
            f"Jaccard similarity to one of theirs is above {RECOVERED}, and dissolves at "
            f"{DISSOLVED} or less. "
        )
        caption += (
            "These are slices of one cloud, so coming back does not make them groups."
            if trust.slices
            else "A cluster that comes back may still be part of a wider group."
        )
        if self._dataset.held_classes:
            caption += " Rows whose labels were held always come back."
        if len(self._result.priors) > 1:
            yield Table.of(caption, stability_grid(trust, self._style))
        kinds = ["priors", *["means"] * bool(self._dataset.columns)]
        kinds += ["probabilities"] * bool(self._dataset.categories)
        named = f"{', '.join(kinds[:-1])} and {kinds[-1]}"
        caption = f"The model's {named}, which share each row out among the clusters."
        if self._dataset.transforms:
            caption += " A mean “via” a transform is transformed back."
        yield Table.of(caption, interval_grid(trust, self._style))

    def _runs(self) -> Iterator[Block]:
        if self._report.runs:
            yield Table.of("The runs on this table.", self._report.runs)
        if self._report.run_curves:
            yield Figure.of("Each run, iteration by iteration.", self._report.run_curves, 3.6)

    def _methods(self) -> Iterator[Block]:
        yield Paragraph(methods(self._source, self._outcome, self._result, self._report.bootstrap))

    def _recipe(self) -> Iterator[Block]:
        recipe = Recipe.of(self._report.source, self._whole, self._report.asked)
        if START_FILE in recipe.files:
            yield Paragraph("The options alone do not give this fit, so its start comes as a file.")
        yield from (Attachment(*file) for file in recipe.files.items())
        if recipe.command:
            place = "" if self._source.table.bundled else f", in the folder of {recipe.data}"
            yield Paragraph(f"From a shell{place}:")
            yield Code(recipe.command)
        yield Paragraph(
            "From Python:" if recipe.data else "From Python, with the same table as data:"
        )
        yield Code(recipe.python)
        if recipe.remarks:
            yield Remarks(list(recipe.remarks))
