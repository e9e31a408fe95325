"""The Python entry points. Qt is imported only when a window is asked for."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Number
from typing import TYPE_CHECKING, Any, Literal, overload

from numpy.typing import ArrayLike

from ..core.errors import InputError
from ..engine.run.given_start import GivenStart
from ..tables.table import AmbiguityError
from .fitted_model import LoadedModel, Result
from .request import Request

if TYPE_CHECKING:
    from ..gui.window import MainWindow


@contextmanager
def _in_python_words() -> Iterator[None]:
    """A question about a file names the command line's option. Here that is a keyword."""
    try:
        yield
    except AmbiguityError as error:
        hint = re.sub(
            r"--([\w-]+)(?: (\w+))?",
            _keyword,
            str(error).removeprefix(error.question).strip(),
        )
        raise AmbiguityError(error.question, hint, error.option, error.answers) from None


def _keyword(option: re.Match[str]) -> str:
    name, value = option[1].replace("-", "_"), option[2]
    if value is None:
        return f"{name}=True"
    return f"{name}={value}" if value.isdecimal() or value == "N" else f'{name}="{value}"'


def fit(data: Any, clusters: int | str | Sequence[int] | None = None, **options: Any) -> Result:
    """Fit without a window.

    `data` is an N×D array, a DataFrame, a path or the name of an example. Without
    `clusters`, it runs Find clusters, as `covariance="auto"` does at a given K. A range is chosen
    from by BIC.
    The options are the command line's: `algorithm`, `init`
    (which may also be a `Mixture` or a `Result`), `covariance`, `columns`, `seed` and so on.
    """
    request = Request(data, clusters, **options)
    with _in_python_words():
        source = request.source()
        return Result.of(source, request.fit(source), request.options)


def load(path: str | os.PathLike[str]) -> LoadedModel:
    """Any model export, ready to predict."""
    return LoadedModel(path)


@overload
def explore(
    data: Any = ..., clusters: int | None = ..., *, block: Literal[True] = ..., **options: Any
) -> Result: ...
@overload
def explore(
    data: Any = ..., clusters: int | None = ..., *, block: Literal[False], **options: Any
) -> "MainWindow": ...
def explore(
    data: Any = None, clusters: int | None = None, *, block: bool = True, **options: Any
) -> "Result | MainWindow":
    """Open the window, with the options of `fit`. `data` may also be a saved workspace or model.

    Returns the iteration that was on screen when the window closed or, with
    `block=False`, the window itself at once.
    """
    from ..gui.app import open_for_script, open_window
    from ..gui.loop import wait_until_closed

    request = Request(data, clusters, **options)
    with _in_python_words():
        if not block:
            return open_for_script(request)
        window = open_window(request)
    wait_until_closed(window)
    return window.result()


def viterb(
    data: Any,
    means: int | ArrayLike,
    vars: ArrayLike | None = None,
    priors: ArrayLike | None = None,
    **options: Any,
) -> Result:
    """VITERB's calls: `viterb(data, K)`, `viterb(data, means, vars)` and with `priors` too."""
    if not isinstance(means, Number):
        options |= {"init": GivenStart({"means": means, "vars": vars, "priors": priors})}
    elif vars is None and priors is None:
        options = {"init": "heuristic"} | options | {"clusters": means}
    else:
        raise InputError("vars and priors go with a list of means, not with a number of clusters.")
    result: Result = explore(data, **options)
    return result
