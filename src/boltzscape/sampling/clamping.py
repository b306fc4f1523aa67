"""Gibbs sweeps in which every chain has clamped units of its own."""

import numpy as np

from boltzscape.compiled import kernel
from boltzscape.machine import Array
from boltzscape.sampling.flips import Network
from boltzscape.simd import LANES, load, matrix, splat, total


@kernel
def _sweep(network: Network, states: Array, free: Array, thresholds: Array) -> None:
    """Each input is summed afresh, so the work goes by the number of free units."""
    n, move = states.shape[1], 0
    spins = matrix(np.int64(1), n)
    for chain in range(len(states)):
        for i in range(n):
            spins[0, i] = states[chain, i]
        for unit in range(n):
            if free[chain, unit]:
                inputs = splat(0.0)
                for i in range(network.reach[unit, 0], network.reach[unit, 1], LANES):
                    inputs += load(network.couplings, unit, i) * load(spins, 0, i)
                up = total(inputs) + network.fields[unit] > thresholds[move]
                spins[0, unit] = states[chain, unit] = 1 if up else -1
                move += 1


def sweep_free(
    network: Network, states: Array, free: Array, betas: Array, rng: np.random.Generator
) -> None:
    """Redraw in place the cells of int8 `states` that the mask `free` marks, once for each β."""
    for beta in betas:
        _sweep(network, states, free, rng.logistic(0, 0.5 / beta, np.count_nonzero(free)))
