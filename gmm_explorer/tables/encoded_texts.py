"""A long column of names or dates, decoded only where it is looked at."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.progress import chunks


class EncodedTexts:
    """Reads like an array of strings. Decoding all would take as long as parsing their file."""

    def __init__(self, cells: NDArray[np.bytes_]) -> None:
        self.cells = cells  # UTF-8

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, places: Any) -> Any:
        found = self.cells[places]
        if isinstance(found, bytes):
            return found.decode().strip()
        return np.strings.strip(found.astype("T"))

    def __iter__(self) -> Iterator[str]:
        for part in chunks(len(self), 1000):
            yield from self[part].tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def tolist(self) -> list[str]:
        return list(self)
