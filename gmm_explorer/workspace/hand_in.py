"""A student's answers and runs as one web page. Importing this module imports Matplotlib."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.runs.parameters import ParameterColumns
from ..charts.runs.run_drawings import RunDrawings, Setting
from ..charts.text.wording import number
from ..core.progress import stage
from ..core.wording import counted
from ..engine.model.mixture import Mixture
from ..engine.results.result import Outcome
from ..exports import REPORT_SUFFIXES
from ..exports.report.blocks import Block, Facts, Figure, Headline, Paragraph, Quote, Table
from ..exports.report.supervised import supervised_table
from ..exports.report.template import html_page
from ..exports.writing import check_suffix, check_target, replacing
from ..findings.classes import KnownClasses
from .replies import reply_to
from .run_list import accuracy_reached, runs_grid
from .runs import RunEntry
from .users_runs import runs_by_scene, users_runs
from .workspace import Workspace

_MOST_OF_A_KIND = 256  # parameters of a cluster; more would fill a book


def write_hand_in(workspace: Workspace, path: Path, protected: Collection[Path] = ()) -> None:
    check_suffix(path, REPORT_SUFFIXES)
    check_target(path, protected)
    page = _html(workspace)
    with replacing(path, protected) as file:
        file.write(page.encode(errors="replace"))


def _html(workspace: Workspace) -> str:
    scenes, sections = workspace.scenes, dict[str, list[Block]]()
    for at, (scene, runs) in enumerate(zip(scenes, runs_by_scene(workspace), strict=True)):
        with stage(at, len(scenes)):
            blocks = _exchange(scene.question, reply_to(scene, workspace.replies))
            blocks += [block for entry in runs for block in _run_blocks(entry)]
            if blocks:
                sections[f"{at + 1}. {scene.title}"] = blocks
    made = users_runs(workspace)
    if made:
        sections["All my runs"] = [
            Table.of(f"On {table.name}.", _overview(runs)) for table, runs in made.items()
        ]
    if strays := [r for r in workspace.replies if not any(map(r.is_to, scenes))]:
        sections["Answers to questions that are no longer in the lesson"] = [
            block for reply in strays for block in _exchange(reply.question, reply.text)
        ]
    asked = [reply_to(scene, workspace.replies) for scene in scenes if scene.question]
    answered = sum(bool(text.strip()) for text in asked)
    subtitle = f"{answered} of {counted(len(asked), 'question')} answered · " + counted(
        sum(map(len, made.values())), "run"
    )
    name = workspace.student.strip()
    return html_page(f"Hand-in of {name}" if name else "Hand-in", subtitle, sections)


def _exchange(question: str, text: str) -> list[Block]:
    if not question:
        return []
    return [Paragraph(question), Quote(text) if text.strip() else Paragraph("(Not answered.)")]


def _run_blocks(entry: RunEntry) -> Iterator[Block]:
    """Of its last iteration, wherever the student has since moved the timeline."""
    run, config, dataset = entry.run, entry.config, entry.source.dataset
    outcome = Outcome(dataset, run, run.iteration, None, True, entry.naming)
    snapshot, classes = outcome.snapshot(), KnownClasses.of(outcome)
    style = Style(trails=False).named(entry.naming, snapshot.mixture.clusters)
    plots, title = RunDrawings(outcome, Setting(style)), entry.title
    steps = counted(run.iteration, "iteration")
    yield Headline(f"{title}: {run.algorithm.title}, K = {config.clusters}")
    yield Facts(
        {
            "Start": config.start_title + (f", seed {config.seed}" if config.random else ""),
            "Covariances": run.problem.covariance_model.title
            if run.algorithm.m_step.updates_vars and dataset.columns
            else "",
            "End": f"Converged after {steps}" if run.converged else f"Not converged after {steps}",
            "Criterion": f"{run.algorithm.objective.title}: {number(snapshot.criterion, 7)}",
            "Known classes": classes.summary if classes else "",
        }
    )
    yield Figure.beside(
        f"{title} at its last iteration, with its curve and attribution.",
        [plots.of(panel, snapshot) for panel in ("scatter", "curve", "attribution")],
    )
    columns = ParameterColumns(dataset.scale_names, dataset.categories)
    listed, left = columns.printed(_MOST_OF_A_KIND)
    for moment, mixture in (("start", run.start), ("end", snapshot.mixture)):
        grid = _parameters(columns, listed, mixture, style)
        yield Table.of(f"The parameters at the {moment} of {title}{left}.", grid)
    if classes:
        yield supervised_table(title, classes, style)


def _overview(runs: list[RunEntry]) -> Grid:
    """Narrow enough for a page."""
    grid = runs_grid(runs, Style(), accuracy_reached)
    places = [at for at in range(grid.columns) if grid.heading(at) not in ("Run", "Warnings")]
    return grid.part(columns=places)


def _parameters(
    columns: ParameterColumns, listed: list[int], mixture: Mixture, style: Style
) -> Grid:
    def heading(at: int) -> str:
        return columns.heading(listed[at - 1]).replace("\n", ": ") if at else "Cluster"

    def cell(k: int, at: int) -> Cell:
        if not at:
            return Cell(style.naming.title(k), swatch=style.theme.cluster(k))
        return Cell(columns.entry(mixture, k, listed[at - 1])[1])

    return Grid(mixture.clusters, 1 + len(listed), heading, cell)
