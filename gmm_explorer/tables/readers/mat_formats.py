"""What SciPy cannot do with a MAT-file: list one that holds an object, and read -v7.3."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ..table import check_size

Variables = dict[str, tuple[tuple[int, ...], str]]  # each one's shape and class

_CLASSES = (
    "unknown", "cell", "struct", "object", "char", "sparse", "double", "single", "int8", "uint8",
    "int16", "uint16", "int32", "uint32", "int64", "uint64", "function_handle", "opaque",
)  # fmt: skip
_COMPRESSED, _COMPLEX, _LOGICAL = 15, 0x800, 0x200
_HEAD_BYTES = 4096  # more than a variable's flags, shape and name take


def level5_variables(path: Path) -> Variables:
    """Of -v6 and -v7. Only the head of each variable is unpacked."""
    variables: Variables = {}
    with path.open("rb") as file:
        order = "<" if file.read(128).endswith(b"IM") else ">"
        try:
            while tag := file.read(8):
                element, length = struct.unpack(f"{order}II", tag)
                end, head = file.tell() + length, file.read(min(length, _HEAD_BYTES))
                if element == _COMPRESSED:
                    head = zlib.decompressobj().decompress(head, _HEAD_BYTES)[8:]
                name, shape, kind = _described(_fields(head, order), order)
                if name:  # the objects' contents are in a variable without one
                    variables[name] = shape, kind
                file.seek(end)
        except (struct.error, zlib.error, IndexError):
            raise InputError("it is damaged or incomplete") from None
    return variables


def _fields(head: bytes, order: str) -> Iterator[bytes]:
    at = 0
    while True:
        element, length = struct.unpack_from(f"{order}II", head, at)
        if short := element >> 16:  # up to four bytes lie within the tag
            yield head[at + 4 : at + 4 + short]
            at += 8
        else:
            yield head[at + 8 : at + 8 + length]
            at += 8 + length + -length % 8


def _described(fields: Iterator[bytes], order: str) -> tuple[str, tuple[int, ...], str]:
    (flags,) = struct.unpack_from(f"{order}I", next(fields))
    kind = _CLASSES[flags & 0xFF]
    if kind == "opaque":
        name, _, kind = (next(fields).decode("latin-1") for _ in range(3))
        return name, (1, 1), kind
    shape = tuple(size for (size,) in struct.iter_unpack(f"{order}I", next(fields)))
    if kind != "sparse":
        kind = "logical" if flags & _LOGICAL else f"complex {kind}" if flags & _COMPLEX else kind
    return next(fields).decode("latin-1"), shape, kind


def hdf5_variables(path: Path) -> Variables:
    import h5py

    with h5py.File(path, "r") as file:
        return {name: (_shape(file[name]), _kind(file[name])) for name in file if name[0] != "#"}


def load_hdf5(path: Path, names: list[str]) -> dict[str, Any]:
    """In the forms that SciPy gives to the older versions."""
    import h5py

    with h5py.File(path, "r") as file:
        return {name: _value(file[name]) for name in names}


def _kind(node: Any) -> str:
    if "MATLAB_sparse" in node.attrs:
        return "sparse"
    kind = np.asarray(node.attrs.get("MATLAB_class", "unknown")).astype(str).item()
    return f"complex {kind}" if hasattr(node, "dtype") and node.dtype.names else str(kind)


def _shape(node: Any) -> tuple[int, ...]:
    if node.attrs.get("MATLAB_empty"):
        return 0, 0
    return tuple(getattr(node, "shape", (1, 1))[::-1])


def _value(node: Any, depth: int = 0) -> Any:
    kind = _kind(node)
    if kind not in (*_CLASSES[6:16], "logical", "char", "cell") or depth > 1:
        raise InputError(f"it has a {kind} where numbers or characters should be")
    if node.attrs.get("MATLAB_empty"):
        return np.empty(0, str) if kind == "char" else np.empty((0, 0))
    check_size(node.nbytes, "unpacked, it")
    stored = node[()].T
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in stored])
    if kind == "cell":
        cells = np.empty(stored.shape, object)
        for place, reference in np.ndenumerate(stored):
            cells[place] = _value(node.file[reference], depth + 1)
        return cells
    return stored.astype(bool) if kind == "logical" else stored
