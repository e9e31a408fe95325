"""PySide reads the source of every module that is imported after it, to look for `__feature__`."""

import builtins
from importlib import import_module


def remove_import_hook() -> None:
    """For a process that is all ours, where nothing uses that. It is a twentieth of a launch."""
    import_module("PySide6.QtCore")
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
