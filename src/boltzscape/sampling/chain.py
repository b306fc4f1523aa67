"""One long Markov chain at unit temperature, recorded as rows or only counted."""

from collections.abc import Iterator

import numpy as np

from boltzscape.compiled import kernel
from boltzscape.machine import Array, Machine
from boltzscape.patterns import (
    Patterns,
    all_states,
    count_patterns,
    merged,
    state_numbers,
    state_spins,
)
from boltzscape.sampling.flips import (
    BATCH,
    Network,
    chain_keys,
    draw_moves,
    random_states,
    run_chains,
)
from boltzscape.simd import matrix

PIECE = 2**17  # Moves held in memory at a time.
MAX_TABULATED = 14  # Up to this many units, a table of energies replaces the local fields.
MAX_COUNTED = 20  # Up to this many units, states are counted in a table.
_TICKS = 2.0**36  # Tabulated energies are whole numbers of ticks, which compare sooner than floats.


@kernel
def _run_tabulated(
    energies: Array, state: int, n_units: int, key: int, first: int, gibbs: bool, flips: Array
) -> int:
    """The moves of `run_chains`, without a branch. Returns the last state's number."""
    choices, thresholds = np.zeros(BATCH, np.uint32), matrix(np.int64(1), np.int64(BATCH))
    energy = energies[state]
    for start in range(0, len(flips), BATCH):
        count, out = min(BATCH, len(flips) - start), flips[start:]
        draw_moves(key, first + start, count, n_units, gibbs, choices, thresholds)
        for k in range(count):
            bit = 1 << np.int64(choices[k])
            cost = energies[np.uint64(state ^ bit)] - energy
            accepted = (cost - np.int64(thresholds[0, k] * _TICKS)) >> 63
            state ^= bit & accepted
            energy += cost & accepted
            out[k] = n_units ^ (n_units ^ choices[k]) & accepted
    return state


@kernel
def _replay_rows(state: Array, flips: Array, every: int, rows: Array) -> None:
    for d in range(len(rows)):
        for unit in flips[d * every : (d + 1) * every]:
            state[unit] = -state[unit]
        for i in range(rows.shape[1]):
            rows[d, i] = state[i]


@kernel
def _replay_counts(state: int, flips: Array, bits: Array, counts: Array) -> None:
    for unit in flips:
        state ^= bits[unit]
        counts[np.uint64(state)] += 1


class Chain:
    """A chain over all the units that starts from a random state.

    A Metropolis *step* is one proposed flip of a random spin, accepted or not (section 2.1). A
    Gibbs step is a sweep through all the spins.
    """

    def __init__(self, machine: Machine, rng: np.random.Generator, gibbs: bool = False) -> None:
        self._network, self._gibbs = Network.of(machine), gibbs
        self._n_units = machine.layout.n_units
        self._moves_per_step = self._n_units if gibbs else 1
        self._state, self._keys = random_states(rng, 1, self._n_units), chain_keys(rng, 1)
        self._moves_made = 0
        self._energies = None
        if self._n_units <= MAX_TABULATED and np.abs(machine.parameters).sum() * _TICKS < 2**61:
            ticks = self._network.energies(all_states(self._n_units)) * _TICKS
            self._energies = ticks.round().astype(np.int64)

    def skip(self, n_steps: int) -> None:
        for _ in self._pieces(n_steps):
            pass

    def rows(self, n_steps: int, n_kept: int) -> Array:
        """(n_steps, n_kept): the first `n_kept` units after each of the next steps."""
        rows, done = np.empty((n_steps, n_kept), dtype=np.int8), 0
        for before, flips in self._pieces(n_steps):
            stop = done + len(flips) // self._moves_per_step
            _replay_rows(
                np.append(before, np.int8(0)), flips, self._moves_per_step, rows[done:stop]
            )
            done = stop
        return rows

    def count(self, n_steps: int, n_kept: int) -> Patterns:
        """The distinct rows of `rows(n_steps, n_kept)` and their counts, without storing it."""
        if self._gibbs or n_kept > MAX_COUNTED:
            sizes = [min(PIECE, n_steps - done) for done in range(0, max(n_steps, 1), PIECE)]
            return merged(count_patterns(self.rows(size, n_kept)) for size in sizes)
        counts = np.zeros(1 << n_kept, dtype=np.int64)
        bits = np.zeros(1 + self._n_units, dtype=np.int64)
        bits[:n_kept] = 1 << np.arange(n_kept)
        for before, flips in self._pieces(n_steps):
            _replay_counts(state_numbers(before[:, :n_kept])[0], flips, bits, counts)
        seen = np.flatnonzero(counts)
        return Patterns(state_spins(seen, n_kept), counts[seen])

    def _pieces(self, n_steps: int) -> Iterator[tuple[Array, Array]]:
        """Advance, yielding the state before each piece and the piece's flips."""
        size = max(1, PIECE // self._moves_per_step)
        for done in range(0, n_steps, size):
            before = self._state.copy()
            yield before, self._advance(min(size, n_steps - done) * self._moves_per_step)

    def _advance(self, n_moves: int) -> Array:
        first, self._moves_made = self._moves_made, self._moves_made + n_moves
        if self._energies is None:
            chain = self._network, self._state, self._keys, np.ones(1), n_moves
            return run_chains(*chain, gibbs=self._gibbs, first_move=first, record=True)[0]
        flips, number = np.empty(n_moves, dtype=np.uint32), state_numbers(self._state)[0]
        number = _run_tabulated(
            self._energies, number, self._n_units, self._keys[0], first, self._gibbs, flips
        )
        self._state = state_spins(np.array([number]), self._n_units)
        return flips
