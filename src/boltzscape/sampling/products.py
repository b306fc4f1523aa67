"""Matrix products that skip the zeros of sparse states, such as ink on a page or spikes."""

import numpy as np

from boltzscape.compiled import kernel
from boltzscape.machine import Array

# Measured against OpenBLAS: the kernel wins below this share of non-zero entries, on rows at
# least this wide.
_SPARSE, _WIDE = 0.25, 128
_STRIP_BYTES = 1 << 19


def product(states: Array, dense: Array, out: Array | None = None) -> Array:
    """(n, m): `states @ dense`, for (n, k) states in any layout and a (k, m) matrix in C order."""
    if (
        min(*states.shape, dense.shape[1]) < 16
        or dense.shape[1] < _WIDE
        or np.count_nonzero(states != 0) > _SPARSE * states.size
    ):
        return np.matmul(states, dense, out=out)
    if out is None:
        out = np.empty((len(states), dense.shape[1]), dense.dtype)
    strip = max(_WIDE, _STRIP_BYTES // (len(dense) * dense.itemsize) // 64 * 64)
    _sparse_product(states, dense, out, strip)
    return out


@kernel
def _sparse_product(states: Array, dense: Array, out: Array, strip: int) -> None:
    """Add up rows of `dense` eight at a time, in strips of columns that stay in the cache."""
    n, k = states.shape
    where = np.empty((n, k + 8), np.uint32)
    value = np.empty((n, k + 8), dense.dtype)
    counts = np.empty(n, np.int64)
    for row in range(n):
        count = 0
        for i in range(k):
            where[row, count], value[row, count] = i, states[row, i]
            count += states[row, i] != 0
        counts[row] = count
        for pad in range(count, count + 8):
            where[row, pad], value[row, pad] = 0, 0
    for first in range(0, dense.shape[1], strip):
        low, high = np.uint64(first), np.uint64(min(first + strip, dense.shape[1]))
        for row in range(n):
            for j in range(low, high):
                out[row, j] = 0
            for at in range(0, counts[row], 8):
                i0, i1, i2, i3, i4, i5, i6, i7 = where[row, at : at + 8]
                s0, s1, s2, s3, s4, s5, s6, s7 = value[row, at : at + 8]
                for j in range(low, high):
                    out[row, j] += (
                        (s0 * dense[i0, j] + s1 * dense[i1, j])
                        + (s2 * dense[i2, j] + s3 * dense[i3, j])
                    ) + (
                        (s4 * dense[i4, j] + s5 * dense[i5, j])
                        + (s6 * dense[i6, j] + s7 * dense[i7, j])
                    )
