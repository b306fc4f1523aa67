"""The gradient with the model's averages taken from a fresh Metropolis chain (section 2.6)."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.estimators.exact import Exact
from boltzscape.learning.objective import GradientEstimator
from boltzscape.sampling.samplers import sample_counts


class MonteCarlo(GradientEstimator):
    """As on the data's side, hidden units are summed out given each visible state."""

    def __init__(
        self,
        likelihood: Likelihood,
        n_samples: int,
        rng: np.random.Generator,
        burn_in: int | None = None,
    ) -> None:
        self._data, self._n_samples, self._burn_in = Exact(likelihood), n_samples, burn_in
        self.layout, self.n_rows, self.rng = likelihood.layout, self._data.n_rows, rng

    def gradient(self, theta: Array) -> Array:
        machine = self.layout.machine(theta)
        drawn = sample_counts(machine, self._n_samples, "metropolis", self.rng, self._burn_in)
        model = Likelihood(self.layout, drawn)
        return self._data.likelihood.data_sums(theta)[1] - model.data_sums(theta)[1]

    def means(self, theta: Array) -> Array:
        return self._data.means(theta)
