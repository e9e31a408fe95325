"""The window. `state` owns everything that can change; the views read it and redraw."""

import builtins
from importlib import import_module

import PySide6  # noqa: F401  (pyqtgraph uses whichever Qt binding is imported first)


def remove_import_hook() -> None:
    """PySide reads the source of every module that is imported after it, to look for `__feature__`,
    which is a twentieth of a launch. For a process that is all ours, where nothing uses that."""
    import_module("PySide6.QtCore")
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
