"""A vector of `LANES` integers as one value inside a kernel, kept in the processor's registers.

`+`, `-`, `&`, `|`, `^`, `<<` and `<=` act lane by lane, and a scalar on the right fills every lane.
Sums wrap around. A comparison gives a mask: -1 (all bits set) where it holds, and 0 elsewhere. LLVM
lowers the vectors to whatever the processor has. It does not find the instruction that multiplies
bytes, so that one is asked for by name where there is one; a plain form gives the same numbers.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hopfield.core.aliases import Array, Shape

LANES = 32

_CACHE_LINE = 64

_instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


class Lanes(types.Type):  # type: ignore[misc]
    """Numba's name for such a vector."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.vector = ir.VectorType(ir.IntType(dtype.bitwidth), LANES)
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


@_instruction
def load(typing: Any, array: Any, start: Any) -> Any:
    """The entries of a contiguous array from the flat index `start` on."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _address(context, builder, signature, values)
        return builder.load(place, typ=signature.return_type.vector, align=1)

    return Lanes(array.dtype)(array, types.uint64), build


@_instruction
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write `lanes` where `load` reads them."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(array, types.uint64, Lanes(array.dtype)), build


@_instruction
def zeros_like(typing: Any, array: Any) -> Any:
    """Lanes of 0, of the array's type."""
    lanes = Lanes(array.dtype)
    return lanes(array), lambda *_: ir.Constant(lanes.vector, None)


@_instruction
def any_set(typing: Any, lanes: Any) -> Any:
    """Whether any lane is not 0."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = ir.IntType(LANES * lanes.dtype.bitwidth)
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], bits), bits(0))

    return types.boolean(lanes), build


@_instruction
def count_bits(typing: Any, lanes: Any) -> Any:
    """The number of set bits in each lane."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.ctpop.v{LANES}i{lanes.dtype.bitwidth}"
        return _call(builder, name, lanes.vector, values)

    return lanes(lanes), build


def lesser(first: Any, second: Any) -> Any:
    """The smaller in each lane."""


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    first = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
    return builder.bitcast(first, Lanes(array.dtype).vector.as_pointer())


def _define(operation: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return left if isinstance(left, Lanes) else None

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes, other), (left, right) = signature.args, values
        if not isinstance(other, Lanes):
            right = _repeated(builder, context.cast(builder, right, other, lanes.dtype), LANES)
        return emit(builder, left, right)

    type_callable(operation)(lambda context: result_type)
    for right in (Lanes, types.Integer):
        lower_builtin(operation, Lanes, right)(build)


def _at_most(builder: Any, left: Any, right: Any) -> Any:
    return builder.sext(builder.icmp_signed("<=", left, right), left.type)


def _lesser(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed("<", left, right), left, right)


_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.le, _at_most)
_define(lesser, _lesser)


def aligned_zeros(shape: Shape, dtype: Any) -> Array:
    """Zeros that start a cache line: a vector that straddles two costs twice as much to load."""
    room = np.zeros(math.prod(shape) + _CACHE_LINE, dtype)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + math.prod(shape)].reshape(shape)


_SHORT, _INT = ir.IntType(16), ir.IntType(32)


@_instruction
def add_products(typing: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each lane of int32 its four `unsigned` bytes times the four of one `signed` word."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = values[0], values[1], _repeated(builder, values[2], LANES)
        if _has(context, "avx512vnni"):
            return _fused_products(builder, operands, 16)
        if _has(context, "avxvnni"):
            return _fused_products(builder, operands, 8)
        return _plain_products(builder, *operands)

    return sums(sums, sums, types.int32), build


def _fused_products(builder: Any, operands: tuple[Any, ...], width: int) -> Any:
    """By `vpdpbusd`, on `width` lanes at a time."""
    name, parts = f"llvm.x86.avx512.vpdpbusd.{32 * width}", []
    for start in range(0, LANES, width):
        some = [_picked(builder, each, range(start, start + width)) for each in operands]
        parts.append(_call(builder, name, some[0].type, some))
    while len(parts) > 1:
        parts = [_joined(builder, *pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _plain_products(builder: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """The even bytes and then the odd, as products of 16 bits that are added in pairs."""
    shorts, ints = ir.VectorType(_SHORT, 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    unsigned, signed = builder.bitcast(unsigned, shorts), builder.bitcast(signed, shorts)
    byte = ir.Constant(shorts, 8)
    for left, right in (builder.shl(unsigned, byte), builder.shl(signed, byte)), (unsigned, signed):
        factors = builder.lshr(left, byte), builder.ashr(right, byte)
        products = builder.mul(*(builder.sext(factor, ints) for factor in factors))
        even, odd = (_picked(builder, products, range(first, 2 * LANES, 2)) for first in (0, 1))
        sums = builder.add(sums, builder.add(even, odd))
    return sums


def _has(context: Any, feature: str) -> bool:
    """Numba's cache is keyed by this same list, so no code meets a processor that lacks it."""
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


def _call(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _picked(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(places))(list(places)))


def _joined(builder: Any, low: Any, high: Any) -> Any:
    count = 2 * low.type.count
    return builder.shuffle_vector(low, high, ir.VectorType(_INT, count)(list(range(count))))


def _repeated(builder: Any, scalar: Any, count: int) -> Any:
    zeros = ir.Constant(ir.VectorType(scalar.type, count), None)
    return _picked(builder, builder.insert_element(zeros, scalar, _INT(0)), [0] * count)
