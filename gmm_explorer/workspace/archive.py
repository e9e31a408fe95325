"""The .gmmw file: the parts of a workspace in a ZIP archive."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from itertools import count
from pathlib import Path

from ..core.errors import InputError
from ..core.progress import checkpoint
from ..exports.writing import check_suffix, relative, replacing
from ..tables.readers.formats import check_file, reading
from .encoding import MANIFEST, Encoder
from .workspace import Workspace

SUFFIX = ".gmmw"
MAX_BYTES = 4_000_000_000  # unpacked
_MAX_MANIFEST_BYTES = 50_000_000


def is_workspace(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_workspace(workspace: Workspace, path: Path, protected: Collection[Path] = ()) -> None:
    check_suffix(path, [SUFFIX])
    keys: dict[int, int] = defaultdict(count(1).__next__)
    refer = partial(relative, folder=path.resolve().parent)
    encoder = Encoder(workspace, refer, lambda thing: str(keys[id(thing)]))
    # Measurements hardly shrink, and packing them would take ten times as long as writing.
    with replacing(path, protected) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(encoder.manifest, indent=1))
        for index, (name, write) in enumerate(encoder.parts.items()):
            checkpoint(index / len(encoder.parts))
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as part:
                write(part)
            if file.tell() > 0.99 * MAX_BYTES:
                raise InputError(
                    f"Cannot write {path}: a workspace may hold {MAX_BYTES / 1e9:g} GB. "
                    "Close a data set that it does not need."
                )


def open_workspace(path: Path) -> Workspace:
    from .decoding import Decoder

    with reading(str(path)):
        check_file(path, MAX_BYTES)
    with reading(path.name), zipfile.ZipFile(path) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        if MANIFEST not in sizes:
            raise InputError("it is not a workspace of GMM Explorer")
        room = MAX_BYTES
        if sum(sizes.values()) > room or sizes[MANIFEST] > _MAX_MANIFEST_BYTES:
            raise InputError(
                f"it unpacks to more than the limit, which is {MAX_BYTES / 1e9:g} GB in all "
                f"and {_MAX_MANIFEST_BYTES / 1e6:g} MB for {MANIFEST}"
            )

        def read(name: str) -> bytes:
            nonlocal room
            room -= sizes[name]  # a manifest could name one large part again and again
            if room < 0:
                raise InputError(f"it unpacks to more than the limit of {MAX_BYTES / 1e9:g} GB")
            with archive.open(name) as part:
                return part.read(sizes[name])

        return Decoder(read, path.resolve().parent).workspace(json.loads(read(MANIFEST)))
