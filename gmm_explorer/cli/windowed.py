"""The window as a program without a console, for Windows: a refusal has to be shown in a box."""

import contextlib
import io
import sys

from . import main as run


def main() -> int:
    said = io.StringIO()
    with contextlib.redirect_stderr(said), contextlib.redirect_stdout(said):
        try:
            status = run(sys.argv[1:])
        except SystemExit as stop:  # of the parser
            status = int(stop.code or 0)
    if status not in (0, 130):
        from ..gui.app import show_refusal

        show_refusal(said.getvalue().strip().rpartition("gmm-explorer: ")[2])
    return status
