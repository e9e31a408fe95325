"""What files with several parts share: their unpacked size, and the choice of a variable."""

import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError
from ..table import ReadOptions, Table, check_size, part_note, pick_part


def check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(sum(entry.file_size for entry in archive.infolist()), "unpacked, it")


def read_variable(
    options: ReadOptions, sizes: Mapping[str, float], read: Callable[[str], Table]
) -> Table:
    """The variable that is asked for, or else the largest."""
    if not sizes:
        raise InputError("it holds no matrix of numbers")
    names = tuple(sizes)
    if options.table is None:
        chosen = max(names, key=sizes.__getitem__)
        notes = part_note(chosen, names, "variable")
    else:
        chosen, notes = pick_part(options.table, names, "it", "variable"), ()
    table = read(chosen)
    return replace(table, parts=names, part=chosen, notes=(*notes, *table.notes))
