"""The gradient with the model's averages taken from a Metropolis chain (section 2.6)."""

from collections.abc import Callable, Iterable
from itertools import repeat

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.sampling.samplers import sample_counts


def monte_carlo_gradient(
    likelihood: Likelihood,
    n_samples: int | Iterable[int],
    rng: np.random.Generator,
    burn_in: int | None = None,
) -> Callable[[Array], Array]:
    """An estimator that runs a fresh chain at each call; `n_samples` may give a length per call.

    As on the data's side, hidden units are summed out given each visible state.
    """
    lengths = iter(n_samples) if isinstance(n_samples, Iterable) else repeat(n_samples)
    layout = likelihood.layout

    def gradient(theta: Array) -> Array:
        drawn = sample_counts(layout.machine(theta), next(lengths), "metropolis", rng, burn_in)
        return likelihood.data_sums(theta)[1] - Likelihood(layout, drawn).data_sums(theta)[1]

    return gradient
