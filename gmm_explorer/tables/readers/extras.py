"""Libraries that are too heavy to install for everyone."""

from importlib import import_module
from typing import Any

from ...core.errors import InputError


def optional_library(module: str, files: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        raise InputError(
            f"{files} files need the library {library}. Install it with "
            f"“python -m pip install {library}”"
        ) from None
