"""One long Markov chain at unit temperature, recorded as rows or only counted."""

from collections.abc import Iterator

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel
from boltzscape.models.machine import Machine
from boltzscape.patterns import (
    Patterns,
    count_patterns,
    merged,
    state_numbers,
    state_spins,
)
from boltzscape.sampling.flips import (
    Network,
    chain_keys,
    random_states,
    run_chains,
)

PIECE = 2**17  # Moves held in memory at a time.
MAX_COUNTED = 20  # Up to this many units, states are counted in a table.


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
            before, n_moves = self._state.copy(), min(size, n_steps - done) * self._moves_per_step
            chain = self._network, self._state, self._keys, np.ones(1), n_moves
            flips = run_chains(*chain, gibbs=self._gibbs, first_move=self._moves_made, record=True)
            self._moves_made += n_moves
            yield before, flips[0]
