"""The file that is written beside its target, and clearing away those that a kill left."""

import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_NAME = re.compile(r"(?:.*\.gmm-|\.)[0-9a-f]{16}\.part")  # earlier releases hid theirs
_SECONDS_TO_CLAIM = 60

if sys.platform == "win32":  # where an open file cannot be deleted

    def _lock(descriptor: int, writing: bool) -> None:
        pass

else:
    import fcntl

    def _lock(descriptor: int, writing: bool) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX if writing else fcntl.LOCK_SH | fcntl.LOCK_NB)


def draft_beside(target: Path) -> Path:
    """Not hidden: it may hold data, and the folder may be handed on before it is cleared."""
    return target.with_name(f"{target.name[:40]}.gmm-{secrets.token_hex(8)}.part")


@contextmanager
def claimed(file: BinaryIO) -> Iterator[None]:
    """Marks a draft as in use, also between its closing and its renaming."""
    if sys.platform == "win32":  # which renames no open file
        yield
        return
    with os.fdopen(os.dup(file.fileno()), "wb") as twin:
        with suppress(OSError):  # a disk without locks, where nothing is cleared either
            _lock(twin.fileno(), writing=True)
        yield


def clear_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for path in folder.glob("*.part"):
            with suppress(OSError):
                if _NAME.fullmatch(path.name):
                    _delete_unless_claimed(path)


def _delete_unless_claimed(draft: Path) -> None:
    facts = draft.lstat()
    just_made = not facts.st_size and time.time() - facts.st_mtime < _SECONDS_TO_CLAIM
    if stat.S_ISREG(facts.st_mode) and not just_made:
        with draft.open("rb") as file:
            _lock(file.fileno(), writing=False)
        draft.unlink()
