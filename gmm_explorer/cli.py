"""The command line: arguments to a request, then to the engine or the window."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from .charts.figures import FIGURE_SUFFIXES, PANELS, resolution
from .engine.config import FitConfig
from .engine.errors import InputError
from .engine.scores import CRITERIA
from .examples.data_sets import EXAMPLES
from .exports.models import MODEL_FORMATS, check_suffix, json_text, write_model
from .exports.row_tables import write_assignments, write_history
from .exports.writing import check_target
from .request import OPTIONS, Request
from .terminal import progress_line
from .version import __version__

_OUTPUTS = {
    "output": tuple(MODEL_FORMATS),
    "assignments": (".csv",),
    "history": (".csv",),
    "figure": FIGURE_SUFFIXES,
}
_CHOICES = {
    "clusters": ", a range such as 1-9, or auto, which is the default on your own data",
    "covariance": "; several between commas, or all; default: full, or with auto the best",
}
_KINDS: dict[object, tuple[Any, str]] = {
    int: (int, "N"),
    float: (float, "X"),
    int | None: (str, "N"),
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
    about_data = f"a file, or an example: {', '.join(EXAMPLES)}"
    if not fitting:
        about_data = f"a workspace (.gmmw), a model, {about_data}"
    parser.add_argument("data", metavar="DATA", help=about_data, nargs=None if fitting else "?")
    parser.add_argument("--version", action="version", version=f"gmm-explorer {__version__}")
    _add_fit_options(parser)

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
    else:
        parser.epilog = "The examples, and any named start, default to viterbi from the heuristic."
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


def _fit(arguments: argparse.Namespace) -> None:
    targets: dict[str, Path] = {o: getattr(arguments, o) for o in _OUTPUTS if o in arguments}
    for option, path in targets.items():
        check_suffix(path, _OUTPUTS[option])
    if "figure" in targets:
        resolution(targets["figure"].suffix.lower(), getattr(arguments, "dpi", None))
    if len({path.resolve() for path in targets.values()}) < len(targets):
        raise InputError("Two outputs have the same file name.")
    request = _request(arguments)
    with progress_line("Reading"):
        source = request.source()
    protected = [source.table.path] if source.table.path else []
    for path in targets.values():
        check_target(path, protected)
    with progress_line("Fitting"):
        outcome = request.fit(source)
        result = outcome.result()
    for note in result.notes:
        print(f"Note: {note}", file=sys.stderr)
    for warning in result.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if result.iterations and not result.converged:
        print(f"Note: stopped at the limit of {result.max_iter:,} iterations.", file=sys.stderr)
    if "output" in targets:
        write_model(result, targets["output"], protected)
    if "assignments" in targets:
        write_assignments(source, outcome, targets["assignments"], protected)
    if "history" in targets:
        write_history(outcome, targets["history"], protected)
    if "figure" in targets:
        from .exports.figures import FigureOptions, write_figure

        options = FigureOptions(arguments.panel, getattr(arguments, "dpi", None))
        write_figure(outcome, options, targets["figure"], protected)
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
