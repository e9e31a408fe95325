"""Getting the kernels ready: from Numba's cache, or else by compiling them on two cores."""

import atexit
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...core.progress import checkpoint

# In order. A kernel comes no earlier than those that it calls.
_STAGES = {
    "steps": ("moments_from_sums", "prepare_pass", "pool", "mark_thin", "expected_cost", "e_step"),
    "models": ("project", "squarem", "thicken", "keep_the_likelier"),
    "searches": (
        *("share_columns", "estimate_levels", "level_costs", "shrink", "charge_shrinkage"),
        *("posterior_moments", "posterior_priors", "charge_posterior", "advance_all"),
    ),
    "gaps": ("e_step_with_gaps",),
    "limits": ("e_step, limited", "e_step_with_gaps, limited"),
}
# A second process compiles these, and then helps with the rest, from the far end.
_ELSEWHERE = "e_step", "advance_all"
_REST = [name for name in _STAGES["models"] + _STAGES["searches"] if name not in _ELSEWHERE]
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
                    _load([*meanwhile, *names])
                    _ready.add(stage)
        if stage == until:
            return


def _load(names: Sequence[str]) -> None:
    from . import compiler, expectation, gaps, many_runs  # noqa: F401  (they declare kernels)

    helper, later = _helper(), iter(_REST)
    for name in names:
        checkpoint()
        while name in _ELSEWHERE and helper and helper.poll() is None:
            if not compiler.awaits_caching(name):
                break
            checkpoint()
            if spare := next(later, None):
                compiler.build(spare)
            else:
                time.sleep(0.02)
        compiler.build(name)


@cache
def _helper() -> "subprocess.Popen[bytes] | None":
    from . import compiler

    if not any(map(compiler.awaits_caching, _ELSEWHERE)):
        return None
    code = f"import gc; gc.disable(); from {__package__} import compiler, many_runs; "
    code += f"[*map(compiler.build, {[*_ELSEWHERE, *reversed(_REST)]})]"
    quiet, root = subprocess.DEVNULL, Path(__file__).parents[__name__.count(".")]
    try:
        command = [sys.executable, "-c", code]
        helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=root)
    except OSError:
        return None
    atexit.register(helper.wait)
    atexit.register(helper.kill)
    return helper
