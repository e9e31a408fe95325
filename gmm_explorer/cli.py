"""The command line: arguments to a request, then to the engine or the window."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from .api import WINDOW_DEFAULTS
from .charts.figures import FIGURE_SUFFIXES, PANELS, resolution
from .engine.algorithms import ALGORITHMS
from .engine.config import STARTS
from .engine.errors import InputError
from .engine.model.covariance import COVARIANCE_MODELS
from .examples.data_sets import EXAMPLES
from .exports.models import MODEL_FORMATS, check_suffix, json_text, write_model
from .exports.row_tables import write_assignments, write_history
from .exports.writing import check_target
from .request import Request
from .terminal import progress_line
from .version import __version__

_OUTPUTS = {
    "output": tuple(MODEL_FORMATS),
    "assignments": (".csv",),
    "history": (".csv",),
    "figure": FIGURE_SUFFIXES,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gmm-explorer: {message} (see {self.prog} --help)\n")


def _parser(fitting: bool) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gmm-explorer fit" if fitting else "gmm-explorer",
        description="Fit a mixture without a window."
        if fitting
        else "Step through a mixture fit in a window. To fit without one: gmm-explorer fit --help",
        argument_default=argparse.SUPPRESS,
    )
    defaults = {"algorithm": "em", "init": "best"} if fitting else WINDOW_DEFAULTS
    about_data = f"a file, or an example: {', '.join(EXAMPLES)}"
    parser.add_argument("data", metavar="DATA", help=about_data, nargs=None if fitting else "?")
    parser.add_argument("--version", action="version", version=f"gmm-explorer {__version__}")
    parser.set_defaults(**defaults)

    add = parser.add_argument_group("model").add_argument
    ranges = "; a range such as 1-9 is chosen from by BIC" * fitting
    add("-k", "--clusters", metavar="N", help=f"number of clusters{ranges}")
    add("--algorithm", type=str.lower, choices=ALGORITHMS, help=f"default: {defaults['algorithm']}")
    covariance_models = [*COVARIANCE_MODELS, "all"] if fitting else COVARIANCE_MODELS
    add("--covariance", type=str.lower, choices=covariance_models, help="default: full")
    add("--standardize", action="store_true", help="fit on z-scores; results keep the data's units")
    add("--max-iter", type=int, metavar="N", help="default: 10000; 0 returns the start")
    add("--tol", type=float, metavar="X", help="soft EM's least gain per point; default: 1e-8")

    starts = parser.add_argument_group("start")
    add = starts.add_mutually_exclusive_group().add_argument
    add("--init", type=str.lower, choices=STARTS, help=f"default: {defaults['init']}")
    add("--init-file", metavar="FILE", help="your own means, vars and priors, or any model export")
    starts.add_argument("--seed", type=int, metavar="N", help="default: 0")

    add = parser.add_argument_group("input").add_argument
    add("--columns", metavar="A,B", help="the columns to fit; default: the measurements")
    add("--label-column", metavar="NAME", help="known classes to compare with")
    add("--table", metavar="NAME", help="the sheet or variable to read")
    add(
        "--decimal", choices=["point", "comma", ".", ","], metavar="{point,comma}", help="for 1,234"
    )
    add("--header", choices=["yes", "no"], help="whether a first row of numbers names the columns")
    if fitting:
        add = parser.add_argument_group("output").add_argument
        models = ", ".join(MODEL_FORMATS)
        add("-o", "--output", type=Path, metavar="FILE", help=f"{models}; default: print JSON")
        add("--assignments", type=Path, metavar="FILE", help="the table with each row's cluster")
        add("--history", type=Path, metavar="FILE", help="the criterion at each iteration")
        add("--figure", type=Path, metavar="FILE", help=", ".join(FIGURE_SUFFIXES))
        add("--panel", choices=PANELS, default="all", help="what the figure shows; default: all")
        add("--dpi", type=int, metavar="N", help="the figure's resolution")
    return parser


def _request(arguments: argparse.Namespace) -> Request:
    given: dict[str, Any] = {"data": "allvow"} | vars(arguments)
    options = {field.name: given[field.name] for field in fields(Request) if field.name in given}
    return Request(**options)


def _fit(arguments: argparse.Namespace) -> None:
    targets: dict[str, Path] = {o: getattr(arguments, o) for o in _OUTPUTS if o in arguments}
    for option, path in targets.items():
        check_suffix(path, _OUTPUTS[option])
    if "figure" in targets:
        resolution(targets["figure"].suffix.lower(), getattr(arguments, "dpi", None))
    if len({path.resolve() for path in targets.values()}) < len(targets):
        raise InputError("Two outputs have the same file name.")
    request = _request(arguments)
    config = request.config()
    with progress_line("Reading"):
        source = request.source(config)
    for path in targets.values():
        check_target(path, source.table.path)
    with progress_line("Fitting"):
        outcome = request.fit(source, config)
        result = outcome.result()
    for note in result.notes:
        print(f"Note: {note}", file=sys.stderr)
    for warning in result.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if result.iterations and not result.converged:
        print(f"Note: stopped at the limit of {result.max_iter:,} iterations.", file=sys.stderr)
    if "output" in targets:
        write_model(result, targets["output"], source.table.path)
    if "assignments" in targets:
        write_assignments(source, outcome, targets["assignments"])
    if "history" in targets:
        write_history(outcome, targets["history"], source.table.path)
    if "figure" in targets:
        from .exports.figures import FigureOptions, write_figure

        options = FigureOptions(arguments.panel, getattr(arguments, "dpi", None))
        write_figure(outcome, options, targets["figure"], source.table.path)
    if "output" not in targets:
        _print(json_text(result))  # last, since its reader may hang up


def _print(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        if not isinstance(error, BrokenPipeError):  # the reader has seen enough, as `head` does
            raise InputError(f"Cannot write the result: {error.strerror}.") from error


def _explore(arguments: argparse.Namespace) -> None:
    gc.disable()  # loading Qt makes no garbage, and an open window collects on its own timer
    try:
        from .gui.app import run_window

        run_window(_request(arguments))
    finally:
        gc.enable()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    fitting = words[:1] == ["fit"]
    arguments = _parser(fitting).parse_args(words[fitting:])
    try:
        if fitting:
            _fit(arguments)
        else:
            _explore(arguments)
    except InputError as error:
        print(f"gmm-explorer: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("gmm-explorer: There is not enough memory for this data.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
