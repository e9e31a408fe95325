"""The sections that tell what was done: the data, the model, and how to repeat the fit."""

from collections.abc import Iterator

from ...charts.text.wording import size
from ...core.wording import counted, listing
from ...engine.results.account import on_treatment
from ...engine.select.criteria import CRITERIA
from ...findings.cells import nats
from ...tables.account import without_cells
from ...tables.choice import shown_role
from .blocks import Attachment, Block, Code, Facts, Figure, Paragraph, Remarks, Table
from .choice import choice_blocks
from .methods import methods
from .recipe import START_FILE, Recipe
from .subject import Subject

_MOST_NAMES = 40


def data(fit: Subject) -> Iterator[Block]:
    source, dataset = fit.source, fit.dataset
    table, points, excluded = source.table, dataset.points, source.spec.left_out
    fitted = {*dataset.fitted_columns, dataset.weights_column}
    reasons = {source.spec.label_column: "the known classes"}
    unfitted = [
        f"{name} ({reasons.get(name) or shown_role(column, role).value or 'by choice'})"
        for name, column, role in zip(table.names, table.columns, source.roles, strict=True)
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
            "Fitted without regard to clusters": listing(dataset.unrelated_columns, _MOST_NAMES),
            "Columns not fitted": listing(unfitted, _MOST_NAMES),
            "Weights": weights if dataset.weights_column else "",
        }
    )
    notes = [note for note in dataset.notes if note not in dataset.column_notes]  # as above
    if remarks := [*map(without_cells, dataset.warnings), *notes]:
        yield Remarks(remarks)


def model(fit: Subject) -> Iterator[Block]:
    result, run = fit.result, fit.outcome.run
    model, shaped = run.problem.covariance_model, run.algorithm.m_step.updates_vars
    parameter = "effective parameter" if model.shrunk and result.columns else "free parameter"
    criteria = (f"{CRITERIA[key]} {nats(getattr(result, key))}" for key in ("bic", "icl", "aic"))
    yield Facts(
        {
            "Algorithm": run.algorithm.title + (", standardized" if result.standardize else ""),
            "Clusters": f"{len(result.priors)}{' and noise' if run.start.noise else ''}",
            "Covariances": f"{model.title}: {model.words}" if shaped and result.columns else "",
            "Log-likelihood": f"{nats(result.log_likelihood)}, with "
            + counted(result.free_parameters, parameter),
            "Criteria": f"{', '.join(criteria)} (lower is better)",
        }
    )
    if sentences := on_treatment(fit.outcome):
        yield Paragraph(" ".join(sentences))
    yield from choice_blocks(fit.whole, fit.style)


def runs(fit: Subject) -> Iterator[Block]:
    if grid := fit.report.runs:
        filled = [
            at
            for at in range(grid.columns)
            if any(grid.cell(row, at).text for row in range(grid.rows))
        ]
        yield Table.of("The runs on this table.", grid.part(columns=filled))
    if fit.report.run_curves:
        yield Figure.of("Each run, iteration by iteration.", fit.report.run_curves, 3.6)


def methods_paragraph(fit: Subject) -> Iterator[Block]:
    yield Paragraph(methods(fit))


def recipe_blocks(fit: Subject) -> Iterator[Block]:
    recipe = Recipe.of(fit.report.source, fit.whole, fit.report.asked)
    if START_FILE in recipe.files:
        yield Paragraph("The options alone do not give this fit, so its start comes as a file.")
    yield from (Attachment(*file) for file in recipe.files.items())
    if recipe.command:
        place = "" if fit.source.table.bundled else f", in the folder of {recipe.data}"
        yield Paragraph(f"From a shell{place}:")
        yield Code(recipe.command)
    yield Paragraph("From Python:" if recipe.data else "From Python, with the same table as data:")
    yield Code(recipe.python)
    if recipe.remarks:
        yield Remarks(list(recipe.remarks))
