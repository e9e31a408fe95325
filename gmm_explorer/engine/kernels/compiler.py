"""Numba's options for the kernels, and the few operations that it would not vectorise."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, overload, register_jitable
from numba.np.arrayobj import populate_array

from ...core.arrays import Floats
from .cache import KernelCache
from .layout import RUN

INT, FLOAT = types.int64, types.float64
VECTOR, MATRIX, SLAB, SLABS, FITS = (types.Array(FLOAT, rank, "C") for rank in range(1, 6))
LABELS = types.Array(types.uint8, 1, "C")
EDGES, MASKS = types.Array(INT, 1, "C"), types.Array(types.bool_, 2, "C")
_CODES = types.Array(types.uint8, 2, "C")
# A pass's points: values, weights, variances, codes, tiled levels, each level's cost to the noise,
# and the table of levels. Any may be empty.
DATA = types.Tuple((MATRIX, VECTOR, MATRIX, _CODES, types.Array(INT, 2, "C"), VECTOR, MATRIX))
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

_kernels: dict[str, tuple[Any, tuple[Any, ...]]] = {}


@contextmanager
def _compiling() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging the user's own code. Python cannot run the kernels."""
    with global_compiler_lock:
        before, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = before


def kernel(*arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """For Python to call, with exactly these types: any others would be compiled anew."""

    def declared(function: Callable[..., Any]) -> Any:
        with _compiling():
            dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        with suppress(RuntimeError):  # no folder is writable
            dispatcher._cache = KernelCache(function)
        _kernels[function.__name__] = dispatcher, arguments
        if NONE in arguments:  # the code for limits is compiled only for data that has some
            limited = tuple(LIMITS if kind == NONE else kind for kind in arguments)
            _kernels[f"{function.__name__}, limited"] = dispatcher, limited
        return dispatcher

    return declared


def build(name: str) -> None:
    dispatcher, arguments = _kernels[name]
    with _compiling():
        dispatcher.disable_compile(False)
        dispatcher.compile(arguments)
    dispatcher.disable_compile()


def awaits_caching(name: str) -> bool:
    dispatcher, arguments = _kernels[name]
    cache, codegen = dispatcher._cache, dispatcher.targetctx.codegen()
    return isinstance(cache, KernelCache) and not cache.stored(arguments, codegen)


def glue(function: Callable[..., Any]) -> Any:
    """Calls kernels and does little else. Python runs it as it is, so that a first step compiles
    only the kernels that it needs. A kernel that calls it compiles it too."""
    return register_jitable(no_cpython_wrapper=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """For kernels to call. It is compiled with the first of them that is not in the cache."""
    with _compiling():
        return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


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


def _binary(name: str) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = given[0].type
        declared = builder.module.declare_intrinsic(name, [kind], ir.FunctionType(kind, [kind] * 2))
        return builder.call(declared, given, fastmath=("nnan", "nsz"))

    return intrinsic(lambda context, first, second: (FLOAT(FLOAT, FLOAT), build))


# With Python's min and max, LLVM makes masked stores, which some processors do very slowly.
smaller, larger = _binary("llvm.minnum"), _binary("llvm.maxnum")
