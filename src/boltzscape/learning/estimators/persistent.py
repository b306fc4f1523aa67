"""The gradient from single-spin chains that carry on from step to step, for any architecture.

It is the mean of z·zᵀ under the data less that under the model, for z = (1, v, h). Missing cells
and hidden units are chains too, under the rest of their row.
"""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.learning.estimators.jumps import Jumps
from boltzscape.learning.objective import GradientEstimator
from boltzscape.models.machine import Layout
from boltzscape.models.units import SPIN
from boltzscape.patterns import Patterns, product_sums
from boltzscape.sampling.flips import Network, sweep_spins
from boltzscape.sampling.mixture import MOST_STATES

IMPUTE_SWEEPS = 3


class PersistentSpins(GradientEstimator):
    rng: np.random.Generator

    def __init__(
        self,
        layout: Layout,
        data: Patterns,
        n_chains: int,
        sweeps: int,
        rng: np.random.Generator,
        jumps: bool = True,
    ) -> None:
        self.layout, self.n_rows = layout, int(data.counts.sum())
        self.rng, self._betas = np.random.default_rng(rng.integers(2**63)), np.ones(sweeps)
        self.settings = n_chains, sweeps, jumps
        self._means = np.pad(data.means, (0, layout.n_hidden))
        spins = np.pad(data.spins, [(0, 0), (0, layout.n_hidden)])
        whole = spins.all(axis=1)
        self._known = product_sums(spins[whole], data.counts[whole])[*layout.pairs] / self.n_rows
        gappy = Patterns(spins[~whole], data.counts[~whole]).rows
        self._missing, self._filled = gappy == 0, self._guessed(gappy)

        picked = Patterns(spins, data.counts).picked(n_chains + MOST_STATES, self.rng)
        self._chains, others = np.split(self._guessed(picked), [n_chains])
        self._jumps = Jumps(others.astype(np.float32), SPIN, self.rng) if jumps else None
        self.state = [self._chains, self._filled, *(self._jumps.state if self._jumps else [])]

    def _guessed(self, spins: Array) -> Array:
        guesses = SPIN.draw(np.tile(self._means.astype(np.float32), (len(spins), 1)), self.rng)
        return np.where(spins, spins, guesses.astype(np.int8))

    def means(self, theta: Array) -> Array:
        return self._means

    def gradient(self, theta: Array) -> Array:
        network, chains = Network.of(self.layout.machine(theta)), self._chains
        if self._jumps:
            self._jumps.offer(chains, lambda states: -network.energies(states))
        sweep_spins(network, chains, self._betas, self.rng)
        sums = -product_sums(chains) / len(chains)
        if n_gappy := len(self._filled):
            batch = self.rng.choice(n_gappy, min(len(chains), n_gappy), replace=False)
            rows = self._filled[batch]
            sweep_spins(network, rows, np.ones(IMPUTE_SWEEPS), self.rng, self._missing[batch])
            self._filled[batch] = rows
            sums += product_sums(rows) * (n_gappy / self.n_rows / len(batch))
        return self._known + sums[*self.layout.pairs]
