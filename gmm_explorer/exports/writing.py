"""Writing files whole or not at all, and keeping text as text in spreadsheets."""

import csv
import io
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..core.errors import InputError
from ..tables.cells import readings
from .drafts import claimed, clear_abandoned, draft_beside

# These begin like a formula, but can name no function, cell or program.
_HARMLESS = re.compile(
    r"[-+](?:\d*+[.,])?\d++(?:e[-+]?\d+)?|[-+](?:inf|infinity|nan)"
    r"|\+(?=(?:\D*\d){6})[\d\s()./-]+(?:(?:x|ext\.?) ?\d+)?"  # a phone number
    r"|[-+/]+|[=@]",
    re.IGNORECASE,
)
_SUSPECT = re.compile(r"\0\s*+(?:[=@]|[-+](?!\d++(?:[.,]\d++)?(?:[eE][-+]?\d+)?\0))")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, it leaves a loop of links to be reported where the file is used."""
    with _writing(path):
        return Path(os.path.realpath(path))


def check_target(path: Path, protected: Collection[Path] = ()) -> None:
    """The refusals that can be made before any work is done."""
    target = real_path(path)
    with _writing(path):
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        with suppress(FileNotFoundError):
            _check_replaceable(path, protected)
        # Only trying shows whether the folder takes a new file.
        draft = draft_beside(target)
        draft.touch(exist_ok=False)
        draft.unlink()


def _check_replaceable(path: Path, protected: Collection[Path]) -> None:
    mode = path.stat().st_mode
    if any(data.exists() and path.samefile(data) for data in protected):
        raise InputError(f"Cannot write {path}: it is the input data file. Choose another name.")
    if stat.S_ISDIR(mode):
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not (stat.S_ISREG(mode) and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only, or not a regular file.")


@contextmanager
def replacing(path: Path, protected: Collection[Path] = ()) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only once everything is on the disk."""
    check_target(path, protected)
    target = real_path(path)  # so that a link stays a link
    clear_abandoned(target.parent)
    draft = draft_beside(target)
    with _writing(path):
        file = draft.open("xb")
        try:
            with file, claimed(file):
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def as_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    bare = cell.strip()
    risky = bare.startswith(("=", "+", "-", "@")) and not (
        _HARMLESS.fullmatch(bare) or readings(bare)
    )
    return f"'{cell}" if risky else cell


def as_texts(cells: Sequence[str]) -> Sequence[str]:
    """`as_text` of each. One search spares it a column of numbers or names."""
    suspect = _SUSPECT.search("\0".join(["", *cells, ""]))
    return list(map(as_text, cells)) if suspect else cells


def relative(file: str, folder: Path) -> str:
    """How a file in `folder` refers to another. It names no folder outside its own."""
    path = Path(file)
    place, folder = real_path(path.parent) / path.name, real_path(folder)
    return place.relative_to(folder).as_posix() if place.is_relative_to(folder) else path.name


def csv_bytes(rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def check_suffix(path: Path, suffixes: Sequence[str]) -> str:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(suffixes)}.")
    return path.suffix.lower()
