"""The command line: arguments to a request, then to the engine or the window."""

import argparse
import gc
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from ..api.request import OPTIONS, Request
from ..charts.figures import FIGURE_SUFFIXES, PANELS, figure_size, resolution
from ..core.errors import InputError
from ..engine.results.account import are_slices, on_separation
from ..engine.results.bootstrap import bootstrap, check_resamples
from ..engine.results.fit_table import fit_table
from ..engine.results.result import Outcome
from ..engine.run.config import FitConfig
from ..engine.select.criteria import CRITERIA
from ..examples.data_sets import EXAMPLES
from ..exports import ASSIGNMENT_FORMATS, REPORT_SUFFIXES
from ..exports.history import write_history
from ..exports.model_files.formats import MODEL_FORMATS, write_model
from ..exports.model_files.json_file import json_text
from ..exports.model_files.npz_file import check_options
from ..exports.recoloured import RECOLOURED_SUFFIXES, write_recoloured
from ..exports.writing import check_suffix, check_target, real_path
from ..tables.offers import hints
from ..tables.source import Source
from ..version import __version__
from .terminal import check_standard_output, printing, progress_line, tell, unwinding_on_interrupt

_OUTPUTS = {
    "output": tuple(MODEL_FORMATS),
    "assignments": tuple(ASSIGNMENT_FORMATS),
    "history": (".csv",),
    "figure": FIGURE_SUFFIXES,
    "report": REPORT_SUFFIXES,
    "recoloured": RECOLOURED_SUFFIXES,
}
_CHOICES = {
    "clusters": ", a range such as 1-9, or auto, which is the default on your own data",
    "covariance": "; several between commas, or all; auto is Find clusters, with K held at -k N; "
    "default: full with -k N, else auto",
}
_KINDS: dict[object, tuple[Any, str]] = {
    int: (int, "N"),
    float: (float, "X"),
    float | None: (float, "X"),
    int | None: (str, "N"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gmm-explorer: {message} (see {self.prog} --help)\n")


def _path(word: str) -> Path:
    """For --output=~/a.json. `Path.expanduser` would raise on an unknown user."""
    return Path(os.path.expanduser(word))  # noqa: PTH111


def _parser(fitting: bool) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gmm-explorer fit" if fitting else "gmm-explorer",
        description="Fit a mixture without a window."
        if fitting
        else "Step through a mixture fit in a window. To fit without one: gmm-explorer fit --help. "
        "To apply a model: gmm-explorer predict --help",
        argument_default=argparse.SUPPRESS,
    )
    about_data = f"a file, or an example: {', '.join(EXAMPLES)}"
    if not fitting:
        about_data = f"a workspace (.gmmw), a model, {about_data}"
    parser.add_argument("data", metavar="DATA", help=about_data, nargs=None if fitting else "?")
    parser.add_argument("--version", action="version", version=f"gmm-explorer {__version__}")
    _add_fit_options(parser)

    add = parser.add_argument_group("input").add_argument
    add("--columns", metavar="A,B", help="the columns to fit; default: the measurements")
    about = "the columns to fit as categories; default: auto, where the table is mostly those"
    add("--categories", metavar="auto|all|none|A,B", help=about)
    about = (
        "whether a rounded cell counts as an interval; default: ignore, or Find clusters chooses"
    )
    add("--rounding", type=str.lower, choices=["use", "ignore"], help=about)
    about = "columns to fit alike in every cluster; none stops Find clusters choosing any"
    add("--unrelated", metavar="A,B|none", help=about)
    about = "fit a column's words as rising numbers, in this order; may be repeated"
    add("--rating", action="append", metavar="COLUMN=A,B,C", help=about)
    add("--label-column", metavar="NAME", help="known classes to compare with")
    add("--hold-labels", action="store_true", help="rows with a known class stay in it")
    add("--weights-column", metavar="NAME", help="frequency weights: 3 counts as three rows")
    about = "fit a column as log, sqrt or asinh[:COFACTOR[:ORIGIN]]; may be repeated; "
    about += "none stops Find clusters choosing scales"
    add("--transform", action="append", metavar="COLUMN=KIND|none", help=about)
    add("--exclude-rows", metavar="3,7-12", help="rows not to fit; the first below the header is 1")
    _add_reading_options(add, "detected")
    about = "show, or write to the history and the GIF, the state after each M and each E step"
    parser.add_argument("--half-steps", action="store_true", help=about)
    if fitting:
        add = parser.add_argument_group("output").add_argument
        models = ", ".join(MODEL_FORMATS)
        add("-o", "--output", type=_path, metavar="FILE", help=f"{models}; default: print JSON")
        about = f"the table with each row's cluster: {', '.join(ASSIGNMENT_FORMATS)}"
        add("--assignments", type=_path, metavar="FILE", help=about)
        add("--history", type=_path, metavar="FILE", help="the criterion at each iteration")
        about = "a picture with each pixel in its cluster's mean colour: .png, .jpg"
        add("--recoloured", type=_path, metavar="FILE", help=about)
        add("--figure", type=_path, metavar="FILE", help=", ".join(FIGURE_SUFFIXES))
        add("--panel", choices=PANELS, default="all", help="what the figure shows; default: all")
        add("--size", metavar="WxH", help="the figure's width and height, such as 8.5x6cm or 7x5in")
        add("--dpi", type=int, metavar="N", help="the figure's resolution")
        add("--report", type=_path, metavar="FILE", help="one self-contained .html page")
        about = "add intervals and stability to the report, from so many resamples, such as 200"
        add("--bootstrap", type=int, metavar="N", help=about)
    else:
        parser.epilog = "The examples, and any named start, default to viterbi from the heuristic."
    about = "test each K of the fit table against one less, with so many draws, such as 199"
    add("--likelihood-ratio", type=int, metavar="N", help=about)
    return parser


def _add_reading_options(add: Callable[..., object], usual_codes: str) -> None:
    add("--table", metavar="NAME", help="the sheet, variable or table to read")
    add("--transpose", action="store_true", help="the file's columns are the things to cluster")
    add(
        "--decimal", choices=["point", "comma", ".", ","], metavar="{point,comma}", help="for 1,234"
    )
    add("--header", choices=["yes", "no"], help="whether a first row of numbers names the columns")
    add("--header-line", type=int, metavar="N", help="the line with the names; 0 if there is none")
    add("--separator", metavar="CHARACTER", help="between the cells; also tab or space")
    add("--encoding", metavar="NAME", help="of a text file, such as utf-8, cp1251 or shift_jis")
    about = f"values that mean missing, as in --missing-codes=-999,pulse=0; default: {usual_codes}"
    add("--missing-codes", metavar="A,B|none", help=about)
    add("--missing", type=str.lower, choices=["use", "skip"], help="rows with gaps; default: use")


def _predict_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gmm-explorer predict",
        description="Give each row of a table its cluster under a saved model, without refitting.",
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("model", metavar="MODEL", type=_path, help="any model export")
    parser.add_argument("data", metavar="DATA", help="a file with the model's columns")
    about = f"{', '.join(ASSIGNMENT_FORMATS)}; default: print CSV"
    parser.add_argument("-o", "--output", type=_path, metavar="FILE", help=about)
    _add_reading_options(parser.add_argument_group("input").add_argument, "the model's")
    return parser


def _add_fit_options(parser: argparse.ArgumentParser) -> None:
    groups = {name: parser.add_argument_group(name) for name in ("model", "start", "stopping")}
    starts = groups["start"].add_mutually_exclusive_group()
    defaults = vars(FitConfig()) | {"covariance": None}
    for option in fields(FitConfig):
        flags, about = [f"--{option.name.replace('_', '-')}"], option.metadata["about"]
        group = starts if option.name == "init" else groups[option.metadata["group"]]
        if option.name == "clusters":
            flags.insert(0, "-k")
        about += _CHOICES.get(option.name, "")
        if option.type is bool:
            group.add_argument(*flags, action="store_true", help=about)
            continue
        if defaults[option.name] is not None:
            about += f"; default: {defaults[option.name]}"
        kind, word = _KINDS.get(option.type, (str.lower, "NAME"))
        group.add_argument(*flags, type=kind, metavar=word, help=about)
    criteria = ", ".join(CRITERIA)
    about = f"what ranks the models: {criteria}; default: bic for a range, else overall"
    groups["model"].add_argument("--criterion", metavar="NAME", help=about)
    about = "your own means, vars and priors, or any model export"
    starts.add_argument("--init-file", metavar="FILE", help=about)


def _request(arguments: argparse.Namespace) -> Request:
    options = {name: value for name, value in vars(arguments).items() if name in OPTIONS}
    return Request(getattr(arguments, "data", None), **options)


def _targets(arguments: argparse.Namespace) -> dict[str, Path]:
    """The outputs, with every refusal that needs no data."""
    targets: dict[str, Path] = {o: getattr(arguments, o) for o in _OUTPUTS if o in arguments}
    for option, path in targets.items():
        check_suffix(path, _OUTPUTS[option])
        check_target(path)
    if "output" in targets:
        check_options(vars(arguments), targets["output"].suffix.lower())
    else:
        check_standard_output()
    if "figure" in targets:
        resolution(targets["figure"].suffix.lower(), getattr(arguments, "dpi", None))
    if "size" in arguments:
        figure_size(arguments.size)
    if "bootstrap" in arguments:
        check_resamples(arguments.bootstrap)
        if "report" not in targets and (
            "figure" not in targets or arguments.panel != "profile_plot"
        ):
            raise InputError(
                "The bootstrap's results go into a report or a profile plot. "
                "Name one with --report, or with --figure and --panel profile_plot."
            )
    if "likelihood_ratio" in arguments and "report" not in targets:
        raise InputError("The likelihood-ratio test goes into a report. Name one with --report.")
    if len(set(map(real_path, targets.values()))) < len(targets):
        raise InputError("Two outputs have the same file name.")
    return targets


def _fit(arguments: argparse.Namespace) -> None:
    targets, request = _targets(arguments), _request(arguments)
    with progress_line("Reading"):
        source = request.source()
    protected = [source.table.path] if source.table.path else []
    for path in targets.values():
        check_target(path, protected)
    if "assignments" in targets:
        from ..exports.row_files import check_rows

        check_rows(source.table, targets["assignments"].suffix.lower())
    if "recoloured" in targets or (arguments.panel == "picture" and not source.dataset.grid):
        source.dataset.as_picture()
    with progress_line("Fitting"):
        outcome = request.fit(source)
        source, result = source.treated_as(outcome.dataset), outcome.result()
        slices = on_separation(outcome) if are_slices(outcome) else []
    for note in dict.fromkeys(
        [*result.notes, *slices, *hints(source), *_ways_on(request, source, outcome)]
    ):
        tell(f"Note: {note}")
    for warning in result.warnings:
        tell(f"Warning: {warning}")
    if result.iterations and not result.converged:
        tell(f"Note: stopped at the limit of {result.max_iter:,} iterations.")
    with unwinding_on_interrupt(), progress_line("Writing"):
        if "output" in targets:
            write_model(result, targets["output"], protected)
        if "assignments" in targets:
            from ..exports.row_tables import write_assignments

            write_assignments(source, outcome, targets["assignments"], protected)
        if "recoloured" in targets:
            write_recoloured(outcome, targets["recoloured"], protected)
        if "history" in targets:
            write_history(outcome, targets["history"], protected, "half_steps" in arguments)
    if "figure" in targets:
        from ..charts.base.style import Style
        from ..charts.runs.run_drawings import Setting
        from ..exports.figures import FigureOptions, write_figure

        setting = Setting(Style(half_steps="half_steps" in arguments))
        size = figure_size(arguments.size) if "size" in arguments else None
        dpi, resamples = getattr(arguments, "dpi", None), getattr(arguments, "bootstrap", None)
        options = FigureOptions(arguments.panel, dpi, size, setting, resamples=resamples)
        with unwinding_on_interrupt(), progress_line("Drawing"):
            write_figure(outcome, options, targets["figure"], protected)
    if "report" in targets:
        from ..exports.report.page import Report, write_report

        with progress_line("Resampling"):
            refits = bootstrap(outcome, arguments.bootstrap) if "bootstrap" in arguments else None
        with progress_line("Testing each K"):
            draws = request.options.get("likelihood_ratio")
            table = fit_table(outcome, draws) if draws else None
        with unwinding_on_interrupt(), progress_line("Reporting"):
            report = Report(source, outcome, refits, asked=request.options, fit_table=table)
            write_report(report, targets["report"], protected)
    if "output" not in targets:
        with printing():  # last, since its reader may hang up
            print(json_text(result), end="")


def _ways_on(request: Request, source: Source, outcome: Outcome) -> Iterator[str]:
    """What the window offers beside an answer of Find clusters."""
    if not (outcome.selection and outcome.selection.answers):
        return
    if ks := [score.k for score in outcome.alternatives if score.k > 1]:
        yield f"For K = {ks[0]} by the same method, use -k {ks[0]} --covariance auto."
    if source.unfitted_categories and not request.options.keys() & {"columns", "categories"}:
        yield "To fit the categories too, add --categories all."


def _predict(arguments: argparse.Namespace) -> None:
    request, path = _request(arguments), getattr(arguments, "output", None)
    protected = [arguments.model, *filter(None, [request.path])]
    if path:
        check_suffix(path, list(ASSIGNMENT_FORMATS))
        check_target(path, protected)
    else:
        check_standard_output()
    from ..api.fitted_model import LoadedModel
    from ..exports.row_tables import write_applied, write_clusters
    from ..findings.misfits import misfit_warnings
    from ..tables.new_rows import as_fitted, rows_for

    model = LoadedModel(arguments.model).model
    with progress_line("Reading"):
        table = as_fitted(request.table(), model.compensated)
        rows = rows_for(table, model, request.spec(table))
    for warning in (*rows.warnings, *misfit_warnings(model, rows.points)):
        tell(f"Warning: {warning}")
    if path:
        with unwinding_on_interrupt(), progress_line("Writing"):
            write_applied(model, table, rows, path, protected)
    else:
        with printing():
            write_clusters(model, table, rows, sys.stdout.buffer, ".csv")


def _explore(arguments: argparse.Namespace) -> None:
    gc.disable()  # loading Qt makes no garbage, and an open window collects on its own timer
    try:
        from ..gui import remove_import_hook

        remove_import_hook()
        from ..gui.app import run_window

        run_window(_request(arguments))
    finally:
        gc.enable()


def run(words: list[str]) -> None:
    if words[:1] == ["predict"]:
        _predict(_predict_parser().parse_args(words[1:]))
        return
    fitting = words[:1] == ["fit"]
    arguments = _parser(fitting).parse_args(words[fitting:])
    if fitting:
        _fit(arguments)
    else:
        _explore(arguments)
