"""Writing files whole or not at all, and keeping text as text in spreadsheets."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..engine.errors import InputError
from ..tables.cells import readings


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def check_target(path: Path, protected: Collection[Path] = ()) -> None:
    """The refusals that can be made before any work is done."""
    with _writing(path):
        if path.exists() and any(data.exists() and path.samefile(data) for data in protected):
            raise InputError(
                f"Cannot write {path}: it is the input data file. Choose another name."
            )
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is read-only, or not a regular file.")


@contextmanager
def replacing(path: Path, protected: Collection[Path] = ()) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on the disk."""
    target = path.resolve()  # so that a link stays a link
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    with _writing(path):
        check_target(path, protected)
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) and not readings(cell)
    return f"'{cell}" if risky else cell


def relative(file: str, folder: Path) -> str:
    """How a file in `folder` refers to another. It holds when both move, and names no home."""
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return Path(file).name
