"""The program's entry. It imports nothing slow, so that Ctrl+C is quiet from the start."""

import atexit
import gc
import sys
from collections.abc import Sequence

from .terminal import exit_on_interrupt, settle_standard_error, tell


def _collect_seldom() -> None:
    """The libraries' many objects are no garbage. Going through them, while they load and again
    at the exit, would be a quarter of a small job. A window collects on a timer of its own."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv` it is the whole process, and not a call from another program."""
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        exit_on_interrupt()
        _collect_seldom()
    settle_standard_error()
    from ..core.errors import InputError
    from .commands import run

    try:
        run(words)
    except InputError as error:
        tell(f"gmm-explorer: {error}")
        return 1
    except MemoryError:
        tell("gmm-explorer: There is not enough memory for this data.")
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        settle_standard_error()
    return 0
