"""Gibbs and mean-field sweeps in which every chain has clamped units of its own.

Mean field replaces each free spin by its mean, mᵢ = tanh(β·inputᵢ). Taken one unit at a time, this
never raises the variational free energy.
"""

import math

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel
from boltzscape.sampling.flips import Network, random_states
from boltzscape.simd import LANES, load, matrix, splat, total


@kernel
def _sweep(network: Network, states: Array, free: Array, beta: float, noise: Array) -> None:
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
                mean = 2 / (1 + math.exp(-2 * beta * (total(inputs) + network.fields[unit]))) - 1
                value = (1.0 if noise[move] < mean else -1.0) if len(noise) else mean
                spins[0, unit] = states[chain, unit] = value
                move += 1


def filled(spins: Array, rng: np.random.Generator) -> Array:
    """A copy of int8 spins with a random spin in place of each 0."""
    return np.where(spins, spins, random_states(rng, *spins.shape))


def sweep_free(
    network: Network, states: Array, free: Array, betas: Array, rng: np.random.Generator | None
) -> None:
    """Update in place the cells of `states` that the mask `free` marks, once for each β.

    With a generator they are drawn. With None they take their means, and `states` must be float.
    """
    n_free = np.count_nonzero(free)
    for beta in betas:
        noise = np.empty(0) if rng is None else rng.uniform(-1, 1, n_free)
        _sweep(network, states, free, beta, noise)
