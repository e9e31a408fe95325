"""Opening any supported file as a table, with a plain message when that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ...core.errors import InputError
from ...core.progress import Cancelled
from ..table import AmbiguityError, ReadOptions, Table, check_size
from ..transposed import as_asked
from ..units import with_units_read
from .pictures import PICTURE_SUFFIXES

# By name, so that a launch imports only the one that it needs.
_TEXT_READER = "text.parser:read_text_file"
_READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook.book:read_workbook"),
    ".arff": "arff:read_arff",
    **dict.fromkeys((".sav", ".zsav"), "spss:read_spss"),
    ".dta": "stata:read_stata",
    **dict.fromkeys((".fcs", ".lmd"), "fcs:read_fcs"),
    **dict.fromkeys((".parquet", ".pq"), "parquet:read_parquet"),
    ".npy": "numpy_files:read_npy",
    ".npz": "numpy_files:read_npz",
    ".mat": "matlab:read_mat",
    **dict.fromkeys(PICTURE_SUFFIXES, "pictures:read_picture"),
}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", *_READERS)
_UNSUPPORTED = (".pkl", ".pickle", ".json", ".zip", ".gz", ".h5", ".gmmw")
_OTHER_PICTURES = (".gif", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".avif")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Whatever goes wrong inside becomes one message that starts with the file's name."""
    try:
        yield
    except (Cancelled, MemoryError):
        raise
    except AmbiguityError as error:
        hint = str(error).removeprefix(error.question).strip()
        raise AmbiguityError(
            f"In {name}, {error.question}", hint, error.option, error.answers
        ) from None
    except InputError as error:
        raise InputError(f"Cannot read {name}: {str(error).removesuffix('.')}.") from None
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        # Their words help no user.
        raise InputError(f"Cannot read {name}: it is damaged or cut off.") from error
    except Exception as error:  # the parsers raise dozens of kinds on a damaged file
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        raise InputError(f"Cannot read {name}: {cause}.") from error


def check_file(path: Path, limit: int | None = None) -> None:
    if path.is_dir():
        raise InputError("it is a folder, not a file")
    if not path.exists():
        raise InputError("there is no such file")
    if not path.is_file():
        raise InputError("it is a pipe or device, not a regular file")
    if not path.stat().st_size:
        raise InputError("it is empty")
    check_size(path.stat().st_size, "it", limit)


def optional_library(module: str, files: str) -> Any:
    """One that is too heavy to install for everyone."""
    try:
        return import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        raise InputError(
            f"{files} files need the library {library}. Install it with "
            f"“python -m pip install {library}”"
        ) from None


def read_table(path: Path, options: ReadOptions) -> Table:
    suffix = path.suffix.lower()
    read = resolve_name(f"{__package__}.{_READERS.get(suffix, _TEXT_READER)}")
    with reading(str(path)):
        check_file(path)
    with reading(path.name):
        if suffix in _UNSUPPORTED:
            raise InputError(f"{suffix} files are not read as data; save it as .csv or .xlsx")
        if suffix in _OTHER_PICTURES:
            raise InputError(f"{suffix} pictures are not read; save it as .png or .jpg")
        table: Table = read(path, options)
        if options.table is not None and not table.parts:
            raise InputError("it has no sheets or variables to choose from")
    read_as = replace(table.read_as, table=table.part)
    table = replace(table, path=path.resolve(), options=options, read_as=read_as)
    return with_units_read(as_asked(table))


def read_clipboard(text: str, options: ReadOptions) -> Table:
    from .text.parser import read_pasted

    with reading("the clipboard"):
        return with_units_read(as_asked(replace(read_pasted(text, options), options=options)))
