"""A workspace kept as a private folder of its parts, so that only what changed is written."""

import json
import os
import secrets
import shutil
import time
import weakref
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.wording import counted
from ..tables.readers.formats import reading
from .encoding import MANIFEST, Encoder, Writer
from .workspace import Workspace

# Each kind pushes out only its own. Of "saved" work there is just a note of its file.
_MOST_KEPT = {"own": 10, "examples": 5, "saved": 1}


@dataclass(frozen=True)
class SavedFile:
    """A workspace's own file. `stamp` tells whether anything else has written it since."""

    path: Path
    stamp: int

    @classmethod
    def at(cls, path: Path) -> "SavedFile":
        return cls(path.absolute(), path.stat().st_mtime_ns)

    @property
    def replaced(self) -> bool:
        return self.path.exists() and self != SavedFile.at(self.path)

    @property
    def intact(self) -> bool:
        with suppress(OSError):
            return self == SavedFile.at(self.path)
        return False


@dataclass(frozen=True)
class Leftover:
    """The last autosave of a window."""

    folder: Path
    title: str
    written: float
    file: SavedFile | None
    modified: bool
    kind: str

    def open(self) -> Workspace:
        from .decoding import Decoder

        with reading("the autosave"):
            decoder = Decoder(lambda name: (self.folder / name).read_bytes(), self.folder)
            return decoder.workspace(json.loads((self.folder / MANIFEST).read_bytes()))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def leftovers(root: Path) -> list[Leftover]:
    """Newest first."""
    found = []
    for manifest in root.glob(f"*/{MANIFEST}"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            about = json.loads(manifest.read_bytes())["autosave"]
            file = about["file"] and SavedFile(Path(about["file"]), about["stamp"])
            written, kind = float(about["written"]), about.get("kind", "own")
            if kind != "saved" or (file and file.path.exists()):
                title, modified = about["title"], about["modified"]
                found.append(Leftover(manifest.parent, title, written, file, modified, kind))
    return sorted(found, key=lambda leftover: -leftover.written)


def worth_keeping(root: Path) -> set[Path]:
    found = leftovers(root)
    return {
        leftover.folder
        for kind, most in _MOST_KEPT.items()
        for leftover in [each for each in found if each.kind == kind][:most]
    }


class Autosave:
    """The manifest is replaced last, so a kill at any moment leaves the save before."""

    def __init__(self, root: Path) -> None:
        self.folder = root / secrets.token_hex(8)
        self._keys: dict[int, tuple[weakref.ref[Any], str]] = {}

    def write(self, workspace: Workspace, file: SavedFile | None, modified: bool) -> None:
        self.folder.mkdir(0o700, exist_ok=True)
        self._keys = {key: named for key, named in self._keys.items() if named[0]() is not None}
        encoder = Encoder(workspace, str, self._key)  # whole paths, as it is never handed on
        present = {path.name for path in self.folder.iterdir()}
        for name in encoder.parts.keys() - present:
            self._write(name, encoder.parts[name])
        kind = "examples" if workspace.only_examples and not file else "own"
        about = self._about(workspace, file, modified, kind)
        self._conclude(encoder.manifest | about, encoder.parts)

    def point_to(self, workspace: Workspace, file: SavedFile) -> None:
        """The file has it all, so no copy of the data stays here."""
        self.folder.mkdir(0o700, exist_ok=True)
        self._conclude(self._about(workspace, file, False, "saved"), ())

    @staticmethod
    def _about(
        workspace: Workspace, file: SavedFile | None, modified: bool, kind: str
    ) -> dict[str, Any]:
        runs = counted(sum(len(study.runs) for study in workspace.studies), "run")
        about = {
            "title": f"{file.path.name if file else workspace.study.table.name}, {runs}",
            "written": time.time(),
            "file": file and str(file.path),
            "stamp": file and file.stamp,
            "modified": modified,
            "kind": kind,
        }
        return {"autosave": about}

    def _conclude(self, manifest: dict[str, Any], parts: Collection[str]) -> None:
        self._write(MANIFEST, lambda file: file.write(json.dumps(manifest).encode()))
        for path in list(self.folder.iterdir()):
            if path.name != MANIFEST and path.name not in parts:
                path.unlink(missing_ok=True)

    def _key(self, thing: object) -> str:
        named = self._keys.setdefault(id(thing), (weakref.ref(thing), secrets.token_hex(6)))
        return named[1]

    def _write(self, name: str, write: Writer) -> None:
        draft = self.folder / "draft"
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            write(file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / name)
