"""Getting the kernels ready: from Numba's cache, or else by compiling them on two cores."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...core.progress import checkpoint

# What each stage compiles here, and what a second process compiles meanwhile.
_STAGES = {
    "steps": (
        ("moments_from_sums", "prepare_pass", "pool", "mark_thin", "expected_cost"),
        ("e_step",),
    ),
    "models": (("squarem", "thicken", "keep_the_likelier"), ("project",)),
    "searches": (("advance_all",), ()),
    "gaps": (("e_step_with_gaps",), ()),
    "limits": (("e_step, limited", "e_step_with_gaps, limited"), ()),
}
_ready: set[str] = set()
_lock = threading.Lock()


def ready(stage: str = "steps") -> bool:
    return stage in _ready


def cached() -> bool:
    """Whether loading will take a moment, rather than the many seconds of compiling."""
    from . import compiler, many_runs  # noqa: F401

    return ready("searches") or not compiler.awaits_caching("advance_all")


def load(until: str = "searches", meanwhile: Sequence[str] = ()) -> None:
    """`meanwhile` names the caller's own kernels, to be ready with the first stage."""
    for stage, (here, elsewhere) in _STAGES.items():
        if stage not in _ready:
            with _lock:
                if stage not in _ready:
                    _load([*meanwhile, *here], elsewhere)
                    _ready.add(stage)
        if stage == until:
            return


def _load(here: Sequence[str], elsewhere: Sequence[str]) -> None:
    from . import compiler, expectation, gaps, many_runs  # noqa: F401  (they declare kernels)

    helper = None
    if missing := [name for name in elsewhere if compiler.awaits_caching(name)]:
        command = [sys.executable, "-c", f"from {__name__} import _load; _load({missing}, ())"]
        with suppress(OSError):
            quiet = subprocess.DEVNULL
            root = Path(__file__).parents[__name__.count(".")]
            helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=root)
    try:
        for name in here:
            checkpoint()
            compiler.build(name)
        while helper and helper.poll() is None:
            checkpoint()
            with suppress(subprocess.TimeoutExpired):
                helper.wait(0.05)
    finally:
        if helper:
            helper.kill()
            helper.wait()
    for name in elsewhere:
        compiler.build(name)
