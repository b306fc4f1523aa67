"""Hopfield's associative memory: Hebbian storage, and recall by asynchronous descent."""

from typing import Any

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError
from boltzscape.models.interface import as_machine, states_for
from boltzscape.models.machine import Machine
from boltzscape.patterns import as_spins
from boltzscape.sampling.annealing import descent
from boltzscape.sampling.flips import Network, filled


def hebbian(patterns: Any) -> Machine:
    """The Ising machine with Wᵢⱼ = Σ ξᵢ ξⱼ / n over (n_patterns, n) patterns ξ, coded ±1 or 0/1."""
    spins = as_spins(patterns).astype(np.float32)  # Exact up to 2²⁴ patterns.
    if not spins.size:
        raise InputError("There must be at least one pattern to store.")
    W = np.divide(spins.T @ spins, spins.shape[1], dtype=float)
    np.fill_diagonal(W, 0)
    return Machine(np.empty((len(W), 0)), W)


def recall(machine: Machine, cues: Any, seed: Seed = 0) -> Array:
    """(n, n_units): the fixed point that each cue falls to. A NaN cell starts at random.

    One spin at a time, in random order, takes the sign of its input, and keeps its own on a tie.
    """
    machine = as_machine(machine)
    rng = np.random.default_rng(seed)
    states = filled(states_for(machine, cues), rng)
    for _ in descent(Network.of(machine), states, rng):
        pass
    return states


def recall_path(machine: Machine, cue: Any, seed: Seed = 0) -> Array:
    """(1 + n_flips, n_units): one cue, and the state after each flip of its recall."""
    machine = as_machine(machine)
    rng, n = np.random.default_rng(seed), machine.layout.n_units
    state = filled(states_for(machine, cue), rng)
    if len(state) != 1:
        raise InputError(f"recall_path follows one cue; got {len(state)}. recall takes many.")
    flips = np.hstack(list(descent(Network.of(machine), state.copy(), rng)))[0]
    flips = flips[flips < n]
    factors = np.vstack([state, np.ones((len(flips), n), dtype=np.int8)])
    factors[1 + np.arange(len(flips)), flips] = -1
    return factors.cumprod(axis=0, dtype=np.int8)
