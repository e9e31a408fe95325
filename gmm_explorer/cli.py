"""The program's entry. It imports nothing slow, so that Ctrl+C is quiet from the start."""

import sys
from collections.abc import Sequence

from .terminal import exit_on_interrupt, settle_standard_error, tell


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv` it is the whole process, and not a call from another program."""
    if argv is None:
        exit_on_interrupt()
    settle_standard_error()
    from .commands import run
    from .engine.errors import InputError

    try:
        run(list(sys.argv[1:] if argv is None else argv))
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
