"""A model as JSON, which holds every key of a result."""

import json
from pathlib import Path
from typing import Any, BinaryIO

from ...core.errors import InputError
from ...engine.results.result import Result
from .keys import as_plain, entries_of


def json_text(result: Result, folder: Path = Path()) -> str:
    """One key a line, which keeps the matrices readable. The text is for a file in `folder`."""
    lines = (
        f'  "{name}": {json.dumps(value, default=as_plain, allow_nan=False)}'
        for name, value in entries_of(result, folder).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def write(result: Result, folder: Path, file: BinaryIO) -> None:
    file.write(json_text(result, folder).encode())


def read(path: Path) -> dict[str, Any]:
    try:
        entries = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"it is not valid JSON ({error})") from None
    return (
        {key.lower(): value for key, value in entries.items()} if isinstance(entries, dict) else {}
    )
