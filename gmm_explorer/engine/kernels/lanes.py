"""A strip of rows as one value, held in the processor's vector registers.

Left to itself, LLVM vectorises only innermost loops, and so keeps a running sum in memory. A strip
takes +, −, × and ÷ with another strip or a number.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

_FEATURES = binding.get_host_cpu_features()
# Four registers, so that four sums are under way at once.
WIDTH = 32 if _FEATURES.get("avx512f") else 16 if _FEATURES.get("avx") else 8
SQUARE = 8  # numbers a side
_DOUBLES, _WHOLES = (ir.VectorType(kind, WIDTH) for kind in (ir.DoubleType(), ir.IntType(64)))
_FAST = "nnan", "nsz"
_ROUNDER = 6755399441055744.0  # 1.5 × 2⁵²: adding it leaves a whole number in the low bits

Strip = Any


class _StripType(types.Type):
    pass


_STRIP = _StripType("strip")


@register_model(_StripType)
class _StripModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _DOUBLES)


def _strips(context: Any, builder: Any, kinds: Any, given: Any) -> list[Any]:
    """A number stands for a strip of its copies."""
    strips, zeros = [], ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
    for kind, value in zip(kinds, given, strict=True):
        if kind != _STRIP:
            value = context.cast(builder, value, kind, types.float64)
            value = builder.insert_element(_DOUBLES(None), value, ir.IntType(32)(0))
            value = builder.shuffle_vector(value, value, zeros)
        strips.append(value)
    return strips


def _lowering(make: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, kinds, given: make(
        builder, *_strips(context, builder, kinds.args, given)
    )


def _operator(functions: tuple[Any, ...], instruction: str) -> None:
    pairs = (_STRIP, _STRIP), (_STRIP, types.float64), (types.float64, _STRIP)
    build = _lowering(lambda builder, a, b: getattr(builder, instruction)(a, b))
    for function in functions:
        cases = [signature(_STRIP, *pair) for pair in pairs]
        infer_global(function)(type(instruction, (ConcreteTemplate,), {"cases": cases}))
        for pair in pairs:
            lower_builtin(function, *pair)(build)


_operator((operator.add, operator.iadd), "fadd")
_operator((operator.sub, operator.isub), "fsub")
_operator((operator.mul, operator.imul), "fmul")
_operator((operator.truediv,), "fdiv")


def _llvm(builder: Any, name: str, *given: Any, gives: Any = _DOUBLES, flags: Any = _FAST) -> Any:
    kind = ir.FunctionType(gives, [value.type for value in given])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, given, fastmath=flags)


def _unary(make: Callable[..., Any], gives: Any = _STRIP) -> Any:
    return intrinsic(lambda _, x: (gives(x), _lowering(make)))


def _binary(name: str) -> Any:
    build = _lowering(lambda builder, a, b: _llvm(builder, name, a, b))
    return intrinsic(lambda _, a, b: (_STRIP(a, b), build))


def _chooser(comparison: str) -> Any:
    build = _lowering(lambda b, x, y, yes, no: b.select(b.fcmp_ordered(comparison, x, y), yes, no))
    return intrinsic(lambda _, x, y, yes, no: (_STRIP(x, y, yes, no), build))


def _power_of_two(builder: Any, power: Any) -> Any:
    bits = builder.bitcast(builder.fadd(power, _DOUBLES([_ROUNDER] * WIDTH)), _WHOLES)
    biased = builder.add(bits, _WHOLES([1023] * WIDTH))
    return builder.bitcast(builder.shl(biased, _WHOLES([52] * WIDTH)), _DOUBLES)


def _exponent(builder: Any, x: Any) -> Any:
    bits = builder.lshr(builder.bitcast(x, _WHOLES), _WHOLES([52] * WIDTH))
    short = builder.trunc(bits, ir.VectorType(ir.IntType(32), WIDTH))
    return builder.fsub(builder.sitofp(short, _DOUBLES), _DOUBLES([1023.0] * WIDTH))


def _total(builder: Any, x: Any) -> Any:
    double = ir.DoubleType()
    return _llvm(
        builder, "vector.reduce.fadd", double(0), x, gives=double, flags=("reassoc", "nsz")
    )


def _all_zero(builder: Any, x: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_unordered("!=", x, _DOUBLES(None)), ir.IntType(WIDTH))
    return builder.icmp_unsigned("==", lanes, lanes.type(0))


all_zero = _unary(_all_zero, types.boolean)
spread, total = _unary(lambda _, x: x), _unary(_total, types.float64)
floor = _unary(lambda builder, x: _llvm(builder, "floor", x))
power_of_two, exponent = _unary(_power_of_two), _unary(_exponent)
smaller, larger = _binary("minnum"), _binary("maxnum")
if_less, if_equal = _chooser("<"), _chooser("==")  # (x, y, then, otherwise)


def _address(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
    """The rows of a slab are counted through all its clusters."""
    array = context.make_array(kinds[0])(context, builder, given[0])
    length = builder.extract_value(array.shape, kinds[0].ndim - 1)
    row, at = (context.cast(builder, given[n], kinds[n], types.intp) for n in (1, 2))
    return builder.gep(array.data, [builder.add(builder.mul(row, length), at)])


@intrinsic
def get(_: Any, matrix: Any, row: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        address = _address(context, builder, kinds.args, given)
        return builder.load(builder.bitcast(address, _DOUBLES.as_pointer()), align=8)

    return _STRIP(matrix, row, at), build


@intrinsic
def each(_: Any, matrix: Any, row: Any, at: Any) -> Any:
    """A strip of one number's copies. Plain indexing would test each index for being negative."""

    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        number = builder.load(_address(context, builder, kinds.args, given))
        return _strips(context, builder, [types.float64], [number])[0]

    return _STRIP(matrix, row, at), build


def _picked(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


@intrinsic
def turn(_: Any, matrix: Any, row: Any, at: Any, from_row: Any, from_at: Any) -> Any:
    """Copies a square of the matrix to another place in it, transposed."""

    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        def line(first: int, number: int) -> Any:
            place = given[0], builder.add(given[first], given[first].type(number)), given[first + 1]
            address = _address(context, builder, kinds.args, place)
            return builder.bitcast(address, ir.VectorType(ir.DoubleType(), SQUARE).as_pointer())

        lines, half = [builder.load(line(3, n), align=8) for n in range(SQUARE)], SQUARE // 2
        zipped = [lane + shift for lane in range(SQUARE) for shift in (0, SQUARE)]
        for _ in range(half.bit_length()):
            lines = [
                _picked(builder, lines[n], lines[n + half], lanes)
                for n in range(half)
                for lanes in (zipped[:SQUARE], zipped[SQUARE:])
            ]
        for n, turned in enumerate(lines):
            builder.store(turned, line(1, n), align=8)
        return context.get_dummy_value()

    return types.void(matrix, *[types.intp] * 4), build


def _folded(builder: Any, one: Any, other: Any) -> Any:
    """The totals of both, side by side. They share the last steps, which are the slow ones."""

    part = partial(_picked, builder)

    def halved(x: Any, size: int) -> Any:
        while (half := x.type.count // 2) >= size:
            x = builder.fadd(*(part(x, x, [*range(at, at + half)]) for at in (0, half)))
        return x

    size = WIDTH // 4
    one, other = halved(one, size), halved(other, size)
    pairs = [lane + shift for lane in range(0, size, 2) for shift in (0, size)]
    return halved(builder.fadd(*(part(one, other, [p + odd for p in pairs]) for odd in (0, 1))), 2)


@intrinsic
def add_totals(_: Any, matrix: Any, row: Any, at: Any, one: Any, other: Any) -> Any:
    """To two numbers side by side."""

    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        both = _folded(builder, *given[3:])
        address = _address(context, builder, kinds.args, given)
        address = builder.bitcast(address, both.type.as_pointer())
        builder.store(builder.fadd(builder.load(address, align=8), both), address, align=8)
        return context.get_dummy_value()

    return types.void(matrix, row, at, one, other), build


@intrinsic
def put(_: Any, matrix: Any, row: Any, at: Any, strip: Any) -> Any:
    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        address = _address(context, builder, kinds.args, given)
        builder.store(given[3], builder.bitcast(address, _DOUBLES.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(matrix, row, at, strip), build


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, at: Any) -> Any:
    """Asks for a strip that will soon be needed. An address beyond the matrix does no harm."""

    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        address, whole = _address(context, builder, kinds.args, given), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, whole, whole, whole])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, WIDTH, 8):  # to be read, kept in the second cache, and data
            builder.call(function, [builder.gep(address, [whole(line)]), *map(whole, (0, 2, 1))])
        return context.get_dummy_value()

    return types.void(matrix, row, at), build


@intrinsic
def copy_run(
    _: Any, target: Any, row: Any, at: Any, source: Any, its_row: Any, its_at: Any, count: Any
) -> Any:
    """So many numbers from a row of one matrix into a row of another."""

    def build(context: Any, builder: Any, kinds: Any, given: Any) -> Any:
        to, origin = (_address(context, builder, kinds.args[n:], given[n:]) for n in (0, 3))
        cgutils.raw_memcpy(builder, to, origin, given[6], 8)
        return context.get_dummy_value()

    return types.void(target, row, at, source, its_row, its_at, types.intp), build
