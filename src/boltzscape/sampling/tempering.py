"""Parallel tempering for two-layer models.

Each chain has a replica at every temperature of P_β ∝ P^β Q^(1−β), from the model P at β = 1 down
to independent units Q at β = 0. Giving Q the data's means keeps the temperatures close together on
sparse data, where uniform units would lie far from all the others.
"""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.sampling.gibbs import Bipartite, gibbs


def temper(
    model: Bipartite,
    hidden: Array,
    base: tuple[Array, Array],
    steps: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Advance the replicas in place. Returns v and E[h | v] at β = 1, a row for each chain.

    A step is one Gibbs sweep of every replica, then an offer to swap for every two neighbours,
    which is taken with probability min(1, exp((β − β′)(S′ − S))), where S = log P − log Q.

    Args:
        hidden: (n_temperatures, n_chains, n_hidden) states, with β falling evenly from 1 to 0.
        base: The visible and the hidden biases of Q.
    """
    n_temperatures, n_chains, n_hidden = hidden.shape
    beta = np.repeat(np.linspace(1, 0, n_temperatures, dtype=hidden.dtype), n_chains)[:, None]
    (a, b), h = base, hidden.reshape(-1, n_hidden)
    tilts = (1 - beta) * a, (1 - beta) * b
    for _ in range(steps):
        sweep = gibbs(model, h, 1, rng, beta=beta, tilts=tilts)
        score = -sweep.energies(model) - sweep.visible @ a - sweep.hidden @ b
        order = _swaps(score.reshape(n_temperatures, n_chains), rng)
        h = sweep.hidden[order]
    hidden[...] = h.reshape(hidden.shape)
    cold = order[:n_chains]
    return sweep.visible[cold], model.hidden.activate(sweep.inputs[cold])


def _swaps(score: Array, rng: np.random.Generator) -> Array:
    """The flat index of the replica that each place holds once even, then odd, pairs have met."""
    n_gaps = len(score) - 1
    order = np.arange(score.size).reshape(score.shape)
    for first in (0, 1):
        colder, hotter = order[first:n_gaps:2], order[first + 1 :: 2]
        log_ratio = (score.take(hotter) - score.take(colder)) / n_gaps
        swap = log_ratio > -rng.standard_exponential(log_ratio.shape)
        colder[swap], hotter[swap] = hotter[swap], colder[swap]
    return order.ravel()
