"""Compiled kernels on disk. A file that is damaged, stale or for another CPU counts as absent.

Numba's own cache trusts its files, and notices a change only in the kernel's own module.
"""

import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from hashlib import sha256
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

import llvmlite
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_PACKAGE = __name__.partition(".")[0]
_CONSTANTS = Number, str, bytes, tuple, np.generic, np.dtype, numba.types.Type
_SEAL_BYTES = sha256().digest_size


class KernelCache(FunctionCache):
    """In the folder that Numba chooses: a file for each kernel, signature and machine."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._kernel_name, self._module = function.__name__, sys.modules[function.__module__]

    def stored(self, signature: Any, codegen: Any) -> bytes | None:
        try:
            content = self._file(signature, codegen).read_bytes()
        except OSError:
            return None
        seal, code = content[:_SEAL_BYTES], content[_SEAL_BYTES:]
        return code if seal == self._seal(code) else None

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        code = self.stored(signature, context.codegen())
        return self._impl.rebuild(context, pickle.loads(code)) if code else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        code, file = dumps(self._impl.reduce(compiled)), self._file(signature, compiled.codegen)
        draft = file.with_suffix(f".{uuid4().hex[:8]}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(self._seal(code) + code)
            draft.replace(file)
        except OSError:  # a full disk costs only the next start's time
            with suppress(OSError):
                draft.unlink()

    def _file(self, signature: Any, codegen: Any) -> Path:
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
        settings = numba.config.BOUNDSCHECK, numba.config.OPT
        key = repr((signature, codegen.magic_tuple(), versions, settings)).encode()
        return Path(self.cache_path, f"{self._kernel_name}-{sha256(key).hexdigest()[:12]}.nbc")

    def _seal(self, code: bytes) -> bytes:
        return sha256(fingerprint(self._module) + code).digest()


@cache
def fingerprint(module: ModuleType) -> bytes:
    """Of all that can be compiled into the module's functions: its text, the values of its
    constants wherever they come from, and likewise each of our modules whose code it imports."""
    digest, reached = sha256(), [module]
    for source in reached:
        digest.update(source.__name__.encode() + Path(inspect.getfile(source)).read_bytes())
        for name, value in vars(source).items():
            if name.startswith("__"):
                continue
            if isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, _CONSTANTS):
                digest.update(f"{name}={value!r}".encode())
            reached += [home for home in _home(value) if home not in reached]
    return digest.digest()


def _home(value: object) -> Iterator[ModuleType]:
    """The module of ours that this is or that defines it, if Numba could compile it in."""
    if isinstance(value, type) and not issubclass(value, tuple | Enum):
        return
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    if str(name).partition(".")[0] == _PACKAGE and (callable(value) or inspect.ismodule(value)):
        yield sys.modules[name]
