"""Matrix products that skip the zeros of sparse states, such as ink on a page or spikes."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from boltzscape.aliases import Array
from boltzscape.compiled import inner, kernel

# Columns are summed in strips of 64 floats, whose running totals stay in vector registers.
_STRIP = 64
# Measured against OpenBLAS: the kernel wins below this share of non-zero states.
_SPARSE = 0.25

intrinsic: Any = extending.intrinsic


def product(states: Array, dense: Array, out: Array | None = None) -> Array:
    """(n, m): `states @ dense`. `out`, if given, is a matrix in C order."""
    large = min(*states.shape, dense.shape[1]) >= _STRIP
    if large and states.dtype == dense.dtype == np.float32 and dense.flags.c_contiguous:
        transposed = not states.flags.c_contiguous
        stored = np.ascontiguousarray(states.T if transposed else states)
        present = stored != 0
        if np.count_nonzero(present) <= _SPARSE * present.size:
            if out is None:
                out = np.empty((len(states), dense.shape[1]), np.float32)
            _sparse_product(*_by_row(stored, np.flatnonzero(present), transposed), dense, out)
            return out
    return np.matmul(states, dense, out=out)


@kernel
def _by_row(stored: Array, places: Array, transposed: bool) -> tuple[Array, Array, Array]:
    """The columns and values of the entries at the flat `places`, and how many each row has."""
    n, k = stored.shape[::-1] if transposed else stored.shape
    columns, values = np.empty((n, k), np.int32), np.empty((n, k), np.float32)
    counts = np.zeros(n, np.uint64)
    major, first, width = 0, 0, stored.shape[1]
    for place in places:
        while place >= first + width:
            major, first = major + 1, first + width
        minor = np.uint64(place - first)
        row, column = (minor, np.uint64(major)) if transposed else (np.uint64(major), minor)
        at = counts[row]
        columns[row, at], values[row, at] = column, stored[np.uint64(major), minor]
        counts[row] = at + np.uint64(1)
    return columns, values, counts


@kernel
def _sparse_product(columns: Array, values: Array, counts: Array, dense: Array, out: Array) -> None:
    k = len(dense)
    # Each strip is first copied to where no load straddles two cache lines.
    space = np.empty(k * _STRIP + 16, np.float32)
    panel = space[-np.int64(space.ctypes.data) % 64 // 4 :][: k * _STRIP].reshape(k, _STRIP)
    _by_strip(columns, values, counts, dense, panel, out)


@inner
def _by_strip(
    columns: Array, values: Array, counts: Array, dense: Array, panel: Array, out: Array
) -> None:
    k, m = dense.shape
    for edge in range(0, m, _STRIP):
        first = np.uint64(min(edge, m - _STRIP))
        for i in range(k):
            _copy_strip(panel[i], dense[i, first:])
        for row in range(len(out)):
            _sum_strips(out[row, first:], panel, columns[row], values[row], np.int64(counts[row]))


_FLOATS = ir.VectorType(ir.FloatType(), _STRIP)


def _data(context: Any, builder: Any, signature: Any, operands: Any) -> list[Any]:
    """The address of each array among the operands."""
    return [
        context.make_array(kind)(context, builder, operand).data
        for kind, operand in zip(signature.args, operands, strict=True)
        if isinstance(kind, types.Array)
    ]


@intrinsic
def _copy_strip(typing: Any, out: Any, source: Any) -> Any:
    """out[:64] = source[:64]."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> None:
        to, origin = (
            builder.bitcast(address, _FLOATS.as_pointer())
            for address in _data(context, builder, signature, operands)
        )
        builder.store(builder.load(origin, align=4), to, align=4)

    return types.void(out, source), codegen


@intrinsic
def _sum_strips(typing: Any, out: Any, panel: Any, rows: Any, values: Any, count: Any) -> Any:
    """out[:64] = values[:count] @ panel[rows[:count]]."""

    def codegen(context: Any, builder: Any, signature: Any, operands: Any) -> None:
        to, strips, rows, values = _data(context, builder, signature, operands)
        strips = builder.bitcast(strips, _FLOATS.as_pointer())
        total = cgutils.alloca_once_value(builder, _FLOATS(None))
        with cgutils.for_range(builder, operands[-1]) as loop:
            row, value = (builder.load(builder.gep(x, [loop.index])) for x in (rows, values))
            lane = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
            lanes = builder.shuffle_vector(lane, lane, ir.VectorType(ir.IntType(32), _STRIP)(None))
            strip = builder.load(builder.gep(strips, [row]), align=4)
            term = builder.fmul(lanes, strip, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), builder.bitcast(to, _FLOATS.as_pointer()), align=4)

    return types.void(out, panel, rows, values, count), codegen
