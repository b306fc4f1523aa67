"""The sums of `observed`, for wide rows in which few spins are +1, such as spikes or ink.

A row is the list of those spins. Its hidden units' inputs are those of the row of all −1, plus
twice the listed weights, so the work goes by the lists' length. Hidden units run across the lanes.
"""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import in_threads, kernel
from boltzscape.interrupts import stopped
from boltzscape.simd import LANES, LOG2, cosh_parts, load, log, matrix, splat, store, total

N_PARTS = 8
LEAST_CELLS, LEAST_UNITS = 2**20, 64


class Lists(NamedTuple):
    units: Array  # The +1 spins of all rows, numbered from 1.
    ends: Array  # (1 + D,): where each row's list begins
    shares: Array  # (D,)

    @classmethod
    def of(cls, spins: Array, shares: Array, n_hidden: int) -> "Lists | None":
        """None unless lists are the quicker, and the rows so many that it matters."""
        if spins.size < LEAST_CELLS or spins.shape[1] < LEAST_UNITS or not n_hidden:
            return None
        counts = np.count_nonzero(on := spins > 0, axis=1)
        if (counts.mean() + 8) * (n_hidden + -n_hidden % LANES) > spins.shape[1] * n_hidden / 2:
            return None
        units = (1 + np.flatnonzero(on) % spins.shape[1]).astype(np.uint32)
        return cls(units, np.append(0, counts.cumsum()), shares)


@kernel
def _sums(lists: Lists, table: Array, first: int, stop: int, log_cosh: Array, sums: Array) -> None:
    """Row 0 of `table` holds the inputs that all −1 gives, and that of `sums` gets every row."""
    for d in range(first, stop):
        if d % 1024 == 0 and stopped():
            return
        listed = lists.units[lists.ends[d] : lists.ends[d + 1]]
        logs = splat(0.0)
        for j in range(0, table.shape[1], LANES):
            inputs = load(table, 0, j)
            for i in listed:
                inputs += load(table, i, j)
            size, factor, tanh = cosh_parts(inputs)
            logs += size + log(factor)
            if len(sums):
                weighted = lists.shares[d] * tanh
                store(sums, 0, j, load(sums, 0, j) + weighted)
                for i in listed:
                    store(sums, i, j, load(sums, i, j) + weighted)
        log_cosh[d] = total(logs)


def listed_sums(lists: Lists, inputs: Array, with_moments: bool) -> tuple[Array, Array]:
    """Σ_j log 2cosh(input_j) for each row, and the weighted sums of ⟨h_j⟩·z_i for z = (1, v).

    `inputs` is b above J. The sums have its shape, or no rows unless `with_moments`.
    """
    (size, n_hidden), n_rows = inputs.shape, len(lists.shares)
    aligned = matrix.py_func  # type: ignore[attr-defined]
    table, log_cosh = aligned(size, n_hidden), np.empty(n_rows)
    table[0, :n_hidden], table[1:, :n_hidden] = inputs[0] - inputs[1:].sum(axis=0), 2 * inputs[1:]
    parts = [aligned(size * with_moments, n_hidden) for _ in range(N_PARTS)]

    def work(first: int, stop: int) -> None:
        for k in range(first, stop):
            rows = n_rows * k // N_PARTS, n_rows * (k + 1) // N_PARTS
            _sums(lists, table, *rows, log_cosh, parts[k])

    in_threads(work, N_PARTS, cost=len(lists.units) * table.shape[1] // 4)
    sums = np.sum(parts, axis=0)[:, :n_hidden]
    sums[1:] = 2 * sums[1:] - sums[:1]
    return log_cosh - (table.shape[1] - n_hidden) * LOG2, sums
