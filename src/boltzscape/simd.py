"""A vector of 32 doubles for compiled code, with arithmetic, exp and log.

Kernels written on this type always compile to the processor's widest vector instructions, and
their sums run in one fixed order. Thirty-two lanes fill four AVX-512 registers, which hides the
latency of each operation. Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from boltzscape.aliases import Array
from boltzscape.compiled import inline, subroutine

LANE_BITS = 5
LANES = 1 << LANE_BITS
LOG2 = math.log(2)
Vector: TypeAlias = Any

intrinsic: Any = extending.intrinsic  # Its own annotations count the typing context as an operand.
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_WORDS = ir.VectorType(ir.IntType(64), LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _DOUBLES)


_vector = _VectorType()


def _lanewise(n_operands: int, emit: Callable[..., Any]) -> Any:
    """An intrinsic that applies `emit(builder, *vectors)`. Scalars are spread over the lanes."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        return emit(builder, *(_spread(builder, operand) for operand in operands))

    def typed(*operands: Any) -> Any:
        return _vector(*(x if x == _vector else types.float64 for x in operands)), codegen

    if n_operands == 1:
        return intrinsic(lambda _, a: typed(a))
    return intrinsic(lambda _, a, b: typed(a, b))


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _DOUBLES:
        return value
    first = builder.insert_element(_DOUBLES(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _words(value: int) -> Any:
    return _WORDS([value] * LANES)


def _on_bits(emit: Callable[..., Any]) -> Any:
    return _lanewise(1, lambda b, x: b.bitcast(emit(b, b.bitcast(x, _WORDS)), _DOUBLES))


def _overload(instruction: str, *operators: Any) -> None:
    apply = _lanewise(2, lambda b, x, y: getattr(b, instruction)(x, y, flags=["contract"]))
    options: Any = {"forceinline": True, "no_cpython_wrapper": True}
    for op in operators:
        overload(op, jit_options=options)(
            lambda x, y: (lambda x, y: apply(x, y)) if _vector in (x, y) else None
        )


_overload("fadd", operator.add, operator.iadd)
_overload("fsub", operator.sub, operator.isub)
_overload("fmul", operator.mul, operator.imul)
_overload("fdiv", operator.truediv)

splat = _lanewise(1, lambda b, x: x)
maximum = _lanewise(2, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
absolute = _on_bits(lambda b, x: b.and_(x, _words(2**63 - 1)))
sign = _on_bits(lambda b, x: b.or_(b.and_(x, _words(-(2**63))), _words(1023 << 52)))
mantissa = _on_bits(lambda b, x: b.or_(b.and_(x, _words(2**52 - 1)), _words(1023 << 52)))
_exponent_to_low_bits = _on_bits(lambda b, x: b.or_(b.lshr(x, _words(52)), _words(1075 << 52)))
_low_bits_to_exponent = _on_bits(lambda b, x: b.shl(x, _words(52)))


def _reduction(emit: Callable[..., Any]) -> Any:
    """An intrinsic that folds the lanes into one number, half against half."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        (x,) = operands
        while (half := x.type.count // 2) > 0:
            indices = ir.VectorType(ir.IntType(32), half)
            low = builder.shuffle_vector(x, x, indices(list(range(half))))
            high = builder.shuffle_vector(x, x, indices(list(range(half, 2 * half))))
            x = emit(builder, low, high)
        return builder.extract_element(x, ir.IntType(32)(0))

    return intrinsic(lambda _, x: (types.float64(_vector), codegen))


total = _reduction(lambda b, x, y: b.fadd(x, y))
largest = _reduction(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


def _address(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, operands[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, operands[1:3])
    return builder.bitcast(
        first, ir.VectorType(context.get_data_type(kind.dtype), LANES).as_pointer()
    )


def _is_matrix(array: Any, *dtypes: Any) -> bool:
    return (array.ndim, array.layout) == (2, "C") and array.dtype in dtypes


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column : column + LANES] of a C-ordered matrix of doubles or of int8."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        lanes = builder.load(_address(context, builder, signature, operands), align=1)
        return lanes if lanes.type == _DOUBLES else builder.sitofp(lanes, _DOUBLES)

    if not _is_matrix(array, types.float64, types.int8):
        return None
    return _vector(array, types.intp, types.intp), codegen


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, lanes: Any) -> Any:
    """array[row, column : column + LANES] = lanes."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        builder.store(operands[3], _address(context, builder, signature, operands), align=8)

    if not _is_matrix(array, types.float64):
        return None
    return types.void(array, types.intp, types.intp, _vector), codegen


@intrinsic
def trailing_zeros(typing: Any, mask: Any) -> Any:
    """The position of an integer's lowest set bit."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        return builder.cttz(operands[0], cgutils.false_bit)

    return types.int64(types.int64), codegen


@subroutine
def matrix(n_rows: int, n_columns: int) -> Array:
    """Zeros that start on a cache line, with the columns rounded up to whole vectors."""
    n_columns += -n_columns % LANES
    space = np.zeros(n_rows * n_columns + 8)
    start = -np.int64(space.ctypes.data) // 8 % 8
    return space[start : start + n_rows * n_columns].reshape((n_rows, n_columns))


_ROUNDER = (
    1.5 * 2.0**52 + 1023
)  # Adding this rounds to a whole number and biases it as an exponent.
_LOG2_HEAD, _LOG2_TAIL = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_SERIES = tuple(1 / k for k in range(21, 0, -2))


@inline
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    value = splat(coefficients[0])
    for k in range(1, len(coefficients)):
        value = value * x + coefficients[k]
    return value


@inline
def exp(x: Vector) -> Vector:
    """eˣ to rounding error for x up to 709. Anything below −700 counts as −700."""
    x = maximum(-700.0, x)
    rounded = x * (1 / LOG2) + _ROUNDER
    power = rounded - _ROUNDER
    rest = x - power * _LOG2_HEAD - power * _LOG2_TAIL
    return _polynomial(_EXP_SERIES, rest) * _low_bits_to_exponent(rounded)


@inline
def exponent(x: Vector) -> Vector:
    """The e for which x = mantissa(x)·2ᵉ, with the mantissa in [1, 2); x is positive."""
    return _exponent_to_low_bits(x) - (2.0**52 + 1023)


@inline
def log(x: Vector) -> Vector:
    """log x for positive x, within about 10⁻¹⁶·max(1, |log x|)."""
    z = (mantissa(x) - math.sqrt(2)) / (mantissa(x) + math.sqrt(2))
    return (exponent(x) + 0.5) * LOG2 + 2.0 * z * _polynomial(_ATANH_SERIES, z * z)


@inline
def cosh_parts(x: Vector) -> tuple[Vector, Vector, Vector]:
    """|x|, r and tanh x, where 2 cosh x = r·e^|x| and r lies in [1, 2]. Safe for any x."""
    small = exp(-2.0 * absolute(x))
    return absolute(x), 1.0 + small, sign(x) * (1.0 - small) / (1.0 + small)
