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
    return vector(value), lambda context, builder, _, args: _filled(context, builder, *args, value)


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
