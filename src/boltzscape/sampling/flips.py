"""Single-spin dynamics: the one loop under Metropolis, Gibbs sampling and annealing.

A move names a spin and a random threshold, and flips the spin if β·ΔE falls below the threshold.
An exponential threshold, −log u, is the Metropolis rule. A logistic one, log((1 − u)/u), is the
Gibbs rule. Metropolis picks its spins at random, and Gibbs takes them in turn, which for an RBM is
block Gibbs sampling. Move k of a chain depends on the chain's key and on k alone.
"""

from typing import NamedTuple

import numpy as np

from boltzscape.compiled import in_threads, inner, kernel
from boltzscape.machine import Array, Machine
from boltzscape.simd import LANES, load, log, matrix, store

BATCH = 256  # Moves drawn at a time.
THREAD_WORK = 2**16


class Network(NamedTuple):
    """A machine as one Ising model over (v, h), with rows padded to whole vectors."""

    couplings: Array
    fields: Array
    reach: Array  # (n_units, 2): the columns outside which a row of couplings is zero

    @classmethod
    def of(cls, machine: Machine) -> "Network":
        n, v = machine.layout.n_units, machine.n_visible
        couplings = np.zeros((n, n + -n % LANES))
        couplings[:v, :v], couplings[:v, v:n] = machine.block("W"), machine.J
        couplings[v:, :v], couplings[v:, v:n] = machine.J.T, machine.block("K")
        reach = np.tile([0, n], (n, 1))
        if machine.W is None:
            reach[:v, 0] = v - v % LANES
        if machine.K is None:
            reach[v:, 1] = v
        return cls(couplings, np.concatenate([machine.block("f"), machine.block("b")]), reach)

    def energies(self, states: Array) -> Array:
        """(D,): E(s) = −½ s·couplings·s − fields·s for states (D, n_units), so that P ∝ e^(−E)."""
        inputs = states @ self.couplings[:, : len(self.fields)] / 2 + self.fields
        return -(inputs * states).sum(axis=1)


def chain_keys(rng: np.random.Generator, n_chains: int) -> Array:
    return rng.integers(2**64, size=n_chains, dtype=np.uint64)


def random_states(rng: np.random.Generator, n_chains: int, n_units: int) -> Array:
    return 2 * rng.integers(2, size=(n_chains, n_units), dtype=np.int8) - 1


@inner
def draw_moves(
    key: int, first: int, count: int, n_choices: int, gibbs: bool, choices: Array, thresholds: Array
) -> None:
    """Draw moves [first, first + count), each from one word of the SplitMix64 generator."""
    for k in range(count + -count % LANES):
        word = key + np.uint64(first + k) * np.uint64(0x9E3779B97F4A7C15)
        word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        word ^= word >> np.uint64(31)
        choices[k] = (word >> np.uint64(32)) * np.uint64(n_choices) >> np.uint64(32)
        thresholds[0, k] = np.int32(word) * 2.0**-32 + (0.5 + 2.0**-33)
    for k in range(0, count, LANES):
        u = load(thresholds, 0, k)
        store(thresholds, 0, k, 0.0 - log(u / (1.0 - u) if gibbs else u))
    turn = first % n_choices
    for k in range(count if gibbs else 0):
        choices[k] = turn
        turn = turn + 1 if turn + 1 < n_choices else 0


@inner
def _add_row(network: Network, unit: int, times: float, inputs: Array) -> None:
    for i in range(network.reach[unit, 0], network.reach[unit, 1], LANES):
        store(inputs, 0, i, load(inputs, 0, i) + times * load(network.couplings, unit, i))


@kernel
def _run(
    network: Network,
    states: Array,
    keys: Array,
    units: Array,
    betas: Array,
    moves_per_beta: int,
    gibbs: bool,
    first_move: int,
    flips: Array,
) -> None:
    n, n_moves, one = len(network.fields), len(betas) * moves_per_beta, np.int64(1)
    inputs, twice = matrix(one, n), np.zeros(n)
    choices, thresholds = np.zeros(BATCH, np.uint32), matrix(one, np.int64(BATCH))
    for chain in range(len(states)):
        for i in range(n):
            inputs[0, i], twice[i] = network.fields[i], 2.0 * states[chain, i]
        for i in range(n):
            _add_row(network, i, twice[i] / 2, inputs)
        stage, left, beta = 0, 0, 0.0
        for start in range(0, n_moves, BATCH):
            count = min(BATCH, n_moves - start)
            draw_moves(
                keys[chain], first_move + start, count, len(units), gibbs, choices, thresholds
            )
            for k in range(count):
                if left == 0:
                    stage, left, beta = stage + 1, moves_per_beta, betas[stage]
                left -= 1
                unit = units[choices[k]]
                if beta * twice[unit] * inputs[0, unit] < thresholds[0, k]:
                    twice[unit] = -twice[unit]
                    _add_row(network, np.int64(unit), twice[unit], inputs)
                    if flips.shape[1]:
                        flips[chain, start + k] = unit
        for i in range(n):
            states[chain, i] = twice[i] / 2


def run_chains(
    network: Network,
    states: Array,
    keys: Array,
    betas: Array,
    moves_per_beta: int,
    *,
    gibbs: bool,
    free: Array | None = None,
    first_move: int = 0,
    record: bool = False,
) -> Array:
    """Advance int8 `states` (n_chains, n_units) in place through the inverse temperatures `betas`.

    Only the units listed in `free` move; by default all do. If `record`, returns the unit that
    each move flipped, (n_chains, n_moves), or n_units where it flipped none.
    """
    n_chains, n_units = states.shape
    units = np.array(np.arange(n_units) if free is None else free, dtype=np.uint32)
    betas, n_moves = np.array(betas, dtype=float), len(betas) * moves_per_beta
    flips = np.full((n_chains, n_moves * record), n_units, dtype=np.uint32)
    n_parts = n_chains if n_chains * n_moves > THREAD_WORK else 1

    def work(first: int, stop: int) -> None:
        part = slice(n_chains * first // n_parts, n_chains * stop // n_parts)
        settings = betas, int(moves_per_beta), gibbs, int(first_move)
        _run(network, states[part], keys[part], units, *settings, flips[part])

    if len(units):
        in_threads(work, n_parts)
    return flips
