"""Getting the kernels ready: from Numba's cache, or else by compiling them on two cores.

A kernel is built when it is first called. The stages only get ahead of that.
"""

import atexit
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...core.progress import checkpoint

# In order. "all" is every other kernel.
_STAGES = {
    "steps": (
        *("moments_from_sums", "prepare_pass", "mark_thin", "expected_cost", "attribute"),
        *("charge_distances", "accumulate", "accumulate_diagonal", "sum_features", "e_step"),
    ),
    "searches": (
        *("pool", "charge_features", "accumulate_winners", "charge_shrinkage", "shrink"),
        *("squarem", "fit_lines", "advance_all"),
    ),
    "all": (),
}
# A second process compiles these, then the rest from the far end, and then all others.
_ELSEWHERE = "e_step", "advance_all"
_REST = [name for names in _STAGES.values() for name in names if name not in _ELSEWHERE]
_LIKELY = "keep_the_likelier", "thicken"  # as soon as any cluster collapses
_ready: set[str] = set()
_lock = threading.Lock()


def ready(stage: str = "steps") -> bool:
    return stage in _ready


def cached() -> bool:
    """Whether loading will take a moment, rather than the seconds of compiling."""
    from . import compiler, many_runs  # noqa: F401

    return ready("searches") or not compiler.awaits_caching("advance_all")


def load(until: str = "searches", meanwhile: Sequence[str] = ()) -> None:
    """`meanwhile` names the caller's own kernels, to be ready with the first stage."""
    for stage, names in _STAGES.items():
        if stage not in _ready:
            with _lock:
                if stage not in _ready:
                    _load([*meanwhile, *(names or _declared())], patient=not names)
                    _ready.add(stage)
        if stage == until:
            return


def _declared() -> list[str]:
    from . import compiler, expectation, gaps, lines, many_runs  # noqa: F401  (for their kernels)

    return compiler.declared_in(__package__)


def _load(names: Sequence[str], patient: bool) -> None:
    """If `patient`, all is left to the other process: compiling here would slow every thread."""
    from . import compiler

    _declared()
    spares = iter(() if patient else _REST)
    for name in names:
        checkpoint()
        while compiler.awaits_caching(name) and (helper := _helper()) and helper.poll() is None:
            checkpoint()
            if not (patient or name in _ELSEWHERE):
                break
            if spare := next(spares, None):
                compiler.build(spare)
            else:
                time.sleep(0.02)
        compiler.build(name)


def compile_from_the_far_end() -> None:
    from . import compiler

    for name in [*_ELSEWHERE, *reversed(_REST), *_LIKELY, *_declared()]:
        compiler.build(name)


@cache
def _helper() -> "subprocess.Popen[bytes] | None":
    code = f"import gc; gc.disable(); import {__name__} as m; m.compile_from_the_far_end()"
    quiet, root = subprocess.DEVNULL, Path(__file__).parents[__name__.count(".")]
    try:
        command = [sys.executable, "-c", code]
        helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=root)
    except OSError:
        return None
    atexit.register(helper.wait)
    atexit.register(helper.kill)
    return helper
