"""Numba's options for the kernels, and the few operations that it would not vectorise."""

import ctypes
import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, overload, register_jitable
from numba.np.arrayobj import populate_array

from ...core.arrays import Floats
from .cache import KernelCache
from .layout import RUN

Span = tuple[int, int]
BOOL, INT, FLOAT = types.boolean, types.int64, types.float64
VECTOR, MATRIX, SLAB, SLABS, FITS = (types.Array(FLOAT, rank, "C") for rank in range(1, 6))
LABELS = types.Array(types.uint8, 1, "C")
EDGES, MASKS = types.Array(INT, 1, "C"), types.Array(types.bool_, 2, "C")
_CODES = types.Array(types.uint8, 2, "C")
# A pass's points: values, weights, variances, codes, tiled levels, each level's cost to the noise,
# and the table of levels. Any may be empty.
DATA = types.Tuple((MATRIX, MATRIX, MATRIX, _CODES, types.Array(INT, 2, "C"), VECTOR, MATRIX))
SCRATCH = types.UniTuple(MATRIX, 3)  # the tile, and for each cluster its features' slopes and sums
SPAN = types.UniTuple(INT, 2)  # from, and up to
LIMITS, NONE = types.Array(types.int8, 2, "C"), types.none
ONE_RUN = numba.from_dtype(RUN)
RUNS = types.Array(ONE_RUN, 1, "C")

# Sums may be reordered. NaN and infinity keep their meaning, since they report a bad start.
_OPTIONS = {
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,  # no kernel allocates, so none need count references
}

_RESULTS = {None: NONE, bool: types.boolean, int: INT, float: FLOAT}


class _Kernel(NamedTuple):
    dispatcher: Any
    signature: Any
    address: ctypes.c_void_p  # of its code, once that is built


class _NotBuilt(Exception):
    """Unwinds compiled code, through which the cause in `_failures` cannot pass."""


_kernels: dict[str, _Kernel] = {}
_failures: list[BaseException] = []


@contextmanager
def _compiling() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging the user's own code. Python cannot run the kernels."""
    with global_compiler_lock:
        before, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        # Collecting would add an eighth. Another thread must not undo what the window sets.
        if collecting := gc.isenabled() and threading.current_thread() is threading.main_thread():
            gc.disable()
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = before
            if collecting:
                gc.enable()


def kernel(*arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compiled once, for exactly these types, when it is first called. Another kernel calls it by
    its address: Numba would otherwise compile it into that one all over again."""

    def declared(function: Callable[..., Any]) -> Any:
        with _compiling():
            dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        with suppress(RuntimeError):  # no folder is writable
            dispatcher._cache = KernelCache(function)
        name, gives = function.__name__, _RESULTS[function.__annotations__.get("return")]
        variants = {arguments: name}
        if NONE in arguments:  # the code for limits is compiled only for data that has some
            variants[tuple(LIMITS if k == NONE else k for k in arguments)] = f"{name}, limited"
        for kinds, variant in variants.items():
            _kernels[variant] = _Kernel(dispatcher, gives(*kinds), ctypes.c_void_p())
            binding.add_symbol(_symbol(variant), ctypes.addressof(_kernels[variant].address))
        plain, limited = name, [*variants.values()][-1]

        @wraps(function)
        def entry(*given: Any) -> Any:
            variant = limited if limited != plain and given[1] is not None else plain
            if not _kernels[variant].address:
                build(variant)
            try:
                return dispatcher(*given)
            except _NotBuilt:
                raise _failures.pop() from None

        class Typing(ConcreteTemplate):
            key, cases = entry, tuple(gives(*kinds) for kinds in variants)

        infer_global(entry, types.Function(Typing))

        @lower_builtin(entry, types.VarArg(types.Any))
        def call(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            convention, symbol = context.call_conv, _symbol(variants[signature.args])
            kind = convention.get_function_type(gives, signature.args).as_pointer()
            slot = builder.module.globals.get(symbol) or ir.GlobalVariable(
                builder.module, kind, symbol
            )
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(slot))):
                asking = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
                ask = cgutils.get_or_insert_function(builder.module, asking, _symbol("build"))
                builder.call(ask, [builder.bitcast(slot, cgutils.voidptr_t)])
                with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(slot))):
                    convention.return_user_exc(builder, _NotBuilt)
            status, result = convention.call_function(
                builder, builder.load(slot), gives, signature.args, given
            )
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return entry

    return declared


def _symbol(name: str) -> str:
    return f"gmm_explorer.{name}"


def build(name: str) -> None:
    dispatcher, signature, address = _kernels[name]
    with _compiling():
        dispatcher.disable_compile(False)
        dispatcher.compile(signature)
        dispatcher.disable_compile()
    compiled = dispatcher.overloads[signature.args]
    address.value = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@ctypes.CFUNCTYPE(None, ctypes.c_void_p)
def _build_for_a_caller(slot: int) -> None:
    try:
        build(next(n for n, k in [*_kernels.items()] if ctypes.addressof(k.address) == slot))
    except BaseException as error:  # as of Ctrl+C
        _failures.append(error)


binding.add_symbol(_symbol("build"), ctypes.cast(_build_for_a_caller, ctypes.c_void_p).value)


def declared_in(package: str) -> list[str]:
    homes = {name: own.dispatcher.py_func.__module__ for name, own in [*_kernels.items()]}
    return sorted(name for name, home in homes.items() if home.startswith(package))


def awaits_caching(name: str) -> bool:
    dispatcher, signature, address = _kernels[name]
    cache, codegen = dispatcher._cache, dispatcher.targetctx.codegen()
    return not address and isinstance(cache, KernelCache) and not cache.stored(signature, codegen)


def glue(function: Callable[..., Any]) -> Any:
    """Calls kernels and does little else. Python runs it as it is, so that a first step compiles
    only the kernels that it needs. A kernel that calls it compiles it."""
    return register_jitable(no_cpython_wrapper=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """For kernels to call. It is compiled with the first of them that is not in the cache."""
    with _compiling():
        return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A helper whose call would cost as much as its work."""
    with _compiling():
        return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


@intrinsic
def from_bits(context: Any, bits: Any) -> Any:
    return FLOAT(INT), lambda _, builder, __, given: builder.bitcast(
        given[0], _.get_value_type(FLOAT)
    )


@intrinsic
def to_bits(context: Any, value: Any) -> Any:
    return INT(FLOAT), lambda _, builder, __, given: builder.bitcast(
        given[0], _.get_value_type(INT)
    )


@inlined
def clear(matrix: Floats) -> None:
    for at in range(np.uint64(matrix.size)):
        matrix.flat[at] = 0.0


def copy(target: Floats, source: Floats) -> None:
    """For contiguous arrays of one shape. Numba takes a second to compile a slice assignment."""
    target[:] = source


@overload(copy, jit_options={"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True})
def _compiled_copy(target, source):  # type: ignore[no-untyped-def]
    return lambda target, source: _memcpy(target, source)


@intrinsic
def _memcpy(context: Any, target: Any, source: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        to, origin = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, given, strict=True)
        )
        cgutils.raw_memcpy(builder, to.data, origin.data, to.nitems, to.itemsize)
        return context.get_dummy_value()

    return types.void(target, source), build


@intrinsic
def flat(context: Any, cluster: Any) -> Any:
    """The levels' rows of one cluster in a slab, as a vector."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        whole = context.make_array(cluster)(context, builder, given[0])
        even = builder.extract_value(whole.shape, 1)
        skipped, vector = builder.mul(even, even), context.make_array(VECTOR)(context, builder)
        data, length = builder.gep(whole.data, [skipped]), builder.sub(whole.nitems, skipped)
        populate_array(vector, data, [length], [whole.itemsize], whole.itemsize, None)
        return vector._getvalue()

    return VECTOR(cluster), build
