"""Mean-field sweeps, in which every run has clamped units of its own.

Each free spin takes its mean, mᵢ = tanh(β·inputᵢ). Taken one unit at a time, this never raises the
variational free energy.
"""

import math

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel
from boltzscape.sampling.flips import Network
from boltzscape.simd import LANES, load, matrix, splat, total


@kernel
def _sweep(network: Network, states: Array, free: Array, beta: float) -> None:
    """Each input is summed afresh, so the work goes by the number of free units."""
    n = states.shape[1]
    spins = matrix(np.int64(1), n)
    for run in range(len(states)):
        for i in range(n):
            spins[0, i] = states[run, i]
        for unit in range(n):
            if free[run, unit]:
                inputs = splat(0.0)
                for i in range(network.reach[unit, 0], network.reach[unit, 1], LANES):
                    inputs += load(network.couplings, unit, i) * load(spins, 0, i)
                mean = 2 / (1 + math.exp(-2 * beta * (total(inputs) + network.fields[unit]))) - 1
                spins[0, unit] = states[run, unit] = mean


def relax(network: Network, states: Array, free: Array, betas: Array) -> None:
    """Update in place the cells of float `states` that the mask `free` marks, once for each β."""
    for beta in betas:
        _sweep(network, states, free, beta)
