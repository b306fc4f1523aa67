"""Jumps of persistent chains between the clusters of the data."""

from collections.abc import Callable

import numpy as np

from boltzscape.aliases import Array
from boltzscape.models.units import Units
from boltzscape.sampling.mixture import Mixture

N_CLUSTERS = 24
LONGEST_REST = 16


class Jumps:
    """Offers are made at every step, and ever more seldom while none is taken."""

    def __init__(self, rows: Array, units: Units, rng: np.random.Generator) -> None:
        self._mixture, self._rng = Mixture.fitted(rows, units, N_CLUSTERS, rng), rng
        self._timer = np.zeros(2, int)  # The steps left to rest, and the last rest's length.
        self.state = [self._timer]

    def offer(self, states: Array, log_weights: Callable[[Array], Array]) -> Array:
        """Change `states` in place. Returns the indices of those that moved."""
        left, rest = self._timer.tolist()
        if left:
            self._timer[0] -= 1
            return np.empty(0, int)
        moved = np.flatnonzero(self._mixture.jump(states, log_weights, self._rng))
        self._timer[:] = 0 if len(moved) else min(2 * rest + 1, LONGEST_REST)
        return moved
