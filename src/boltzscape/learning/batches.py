"""Minibatches of rows."""

import numpy as np

from boltzscape.aliases import Array


def n_batches(n_rows: int, batch_size: int) -> int:
    return -(-n_rows // batch_size)


class Minibatches:
    """Indices without end: every row once in each epoch, in batches of nearly equal size."""

    def __init__(self, n_rows: int, batch_size: int, rng: np.random.Generator) -> None:
        self._count, self._rng = n_batches(n_rows, batch_size), rng
        self._order, self._turn = self.state = [np.arange(n_rows), np.zeros(1, int)]

    def __next__(self) -> Array:
        turn, n = int(self._turn[0]), len(self._order)
        if not turn:
            self._rng.shuffle(self._order)
        self._turn[0] = (turn + 1) % self._count
        return self._order[n * turn // self._count : n * (turn + 1) // self._count]
