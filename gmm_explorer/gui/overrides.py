"""For methods that Qt calls while Python is in turn calling Qt."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def errors_reported() -> Iterator[None]:
    """An error that reaches PySide from such a method can end the process."""
    try:
        yield
    except Exception:
        sys.excepthook(*sys.exc_info())
