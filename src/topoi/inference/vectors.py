"""Eight float32 values as one Numba value, in portable LLVM IR.

LLVM will not vectorise short loops over topics by itself, because it cannot prove that rows do not
overlap. Kernels therefore pad rows to a multiple of `WIDTH`, and step through them with these.
Positions count elements from the start of a contiguous array, whatever its shape.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, WIDTH)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x8")


vector = _Vector()


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _operation(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of two operands from `emit(builder, a, b)`; a scalar fills every lane."""

    def define(emit: Callable[..., Any]) -> Any:
        @intrinsic
        def operation(_: Any, a: Any, b: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                operands = zip(values, signature.args, strict=True)
                return emit(builder, *(_filled(context, builder, *each) for each in operands))

            return result(a, b), generate

        return operation

    return define


def _filled(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == vector:
        return value
    scalar = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), scalar, _INT(0))
    return builder.shuffle_vector(first, first, _INTS([0] * WIDTH))


def _overload(symbols: tuple[Any, Any], instruction: str) -> None:
    # "contract" allows fused multiply-adds, and nothing else that fastmath would assume.
    operation = _operation(vector)(
        lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])
    )
    for symbol in symbols:
        overload(symbol, inline="always")(
            lambda a, b: (lambda a, b: operation(a, b)) if vector in (a, b) else None
        )


_overload((operator.add, operator.iadd), "fadd")
_overload((operator.sub, operator.isub), "fsub")
_overload((operator.mul, operator.imul), "fmul")
_overload((operator.truediv, operator.itruediv), "fdiv")


@_operation(vector)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(vector)
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@intrinsic
def fill(_: Any, value: Any) -> Any:
    return vector(value), lambda context, builder, _, args: _filled(
        context, builder, args[0], value
    )


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` in one instruction; LLVM does not fuse a product that is used twice."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v8f32")
        operands = zip(args, signature.args, strict=True)
        return builder.call(function, [_filled(context, builder, *each) for each in operands])

    return vector(a, b, c), generate


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, always added in the same order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        for step in (4, 2, 1):
            partners = _INTS([lane ^ step for lane in range(WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, _INT(0))

    return types.float32(vector), generate


def _address(context: Any, builder: Any, signature: Any, args: Any, checked: bool = True) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    position = context.cast(builder, args[1], signature.args[1], types.intp)
    if checked and config.BOUNDSCHECK:
        for lane in (0, WIDTH - 1):
            index = builder.add(position, position.type(lane))
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    element = context.get_data_type(signature.args[0].dtype)
    pointer = builder.gep(array.data, [position])
    return builder.bitcast(pointer, ir.VectorType(element, WIDTH).as_pointer())


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    """Eight float32, uint8 or uint16 elements, as floats."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = builder.load(_address(context, builder, signature, args), align=1)
        if array.dtype == types.float32:
            return values
        return builder.sitofp(builder.zext(values, _INTS), _FLOATS)

    return vector(array, position), generate


@intrinsic
def store(_: Any, array: Any, position: Any, values: Any) -> Any:
    """Write eight elements; an integer array takes the values without their fractions."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = args[2]
        if array.dtype != types.float32:
            # Saturating in this way is what the CPU's packing instructions do.
            stored = builder.fptosi(stored, _INTS)
            for comparison, limit in (("<", 2**array.dtype.bitwidth - 1), (">", 0)):
                limits = _INTS([limit] * WIDTH)
                within = builder.icmp_signed(comparison, stored, limits)
                stored = builder.select(within, stored, limits)
            stored = builder.trunc(stored, ir.VectorType(ir.IntType(array.dtype.bitwidth), WIDTH))
        builder.store(stored, _address(context, builder, signature, args), align=1)

    return types.void(array, position, vector), generate


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Ask for the cache line at `position`, which may lie past the array's end."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, checked=False)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *map(_INT, (0, 3, 1))])

    return types.void(array, position), generate


@_operation(types.intp)
def count_below(builder: Any, a: Any, b: Any) -> Any:
    """The number of lanes in which `a < b`."""
    mask = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.ctpop(builder.zext(mask, cgutils.intp_t))


@intrinsic
def running_sums(_: Any, values: Any) -> Any:
    """In each lane, the sum of the lanes up to and including it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Moves within each half are the cheap ones, so the halves meet only in the last step.
        sums, zero = args[0], WIDTH
        for sources in (
            [zero, 0, 1, 2, zero, 4, 5, 6],
            [zero, zero, 0, 1, zero, zero, 4, 5],
            [zero, zero, zero, zero, 3, 3, 3, 3],
        ):
            sums = builder.fadd(sums, builder.shuffle_vector(sums, _FLOATS(None), _INTS(sources)))
        return sums

    return vector(vector), generate


@intrinsic
def last_lane(_: Any, values: Any) -> Any:
    """The last lane's value, in every lane."""
    sources = _INTS([WIDTH - 1] * WIDTH)
    return vector(vector), lambda _, builder, __, args: builder.shuffle_vector(*args * 2, sources)


_LOG_2 = 0.6931471805599453


def _same(value: float) -> Any:
    return _FLOATS([value] * WIDTH)


@intrinsic
def logarithm(_: Any, values: Any) -> Any:
    """The natural logarithm of positive, normal numbers, to about the precision of a float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # x = m × 2^e with m from √½ to √2, and log m = 2 artanh s, where s = (m − 1) / (m + 1).
        bits, mantissa_bits = builder.bitcast(args[0], _INTS), _INTS([23] * WIDTH)
        root_half = _INTS([0x3F3504F3] * WIDTH)
        e = builder.ashr(builder.sub(bits, root_half), mantissa_bits)
        m = builder.bitcast(builder.sub(bits, builder.shl(e, mantissa_bits)), _FLOATS)
        s = builder.fdiv(builder.fsub(m, _same(1)), builder.fadd(m, _same(1)))
        square, series = builder.fmul(s, s), _same(2 / 7)
        for power in (5, 3, 1):
            series = builder.fadd(builder.fmul(series, square), _same(2 / power))
        whole = builder.fmul(builder.sitofp(e, _FLOATS), _same(_LOG_2))
        return builder.fadd(whole, builder.fmul(series, s))

    return vector(vector), generate


@intrinsic
def exponential(_: Any, values: Any) -> Any:
    """e to the power of numbers from −87 to 87, to five or six digits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # e^x = 2^n × e^r, with n the whole number nearest to x / log 2, so that r is small.
        biased = builder.fadd(builder.fmul(args[0], _same(1 / _LOG_2)), _same(127.5))
        exponent = builder.fptosi(biased, _INTS)
        n = builder.fsub(builder.sitofp(exponent, _FLOATS), _same(127))
        r, series = builder.fsub(args[0], builder.fmul(n, _same(_LOG_2))), _same(1 / 720)
        for factorial in (120, 24, 6, 2, 1, 1):
            series = builder.fadd(builder.fmul(series, r), _same(1 / factorial))
        power = builder.bitcast(builder.shl(exponent, _INTS([23] * WIDTH)), _FLOATS)
        return builder.fmul(series, power)

    return vector(vector), generate
