"""Parallel tempering for two-layer models.

Each chain has a replica at every rung of a ladder P_β ∝ P^β Q^(1−β), from the model P at β = 1
down to independent units Q at β = 0. Giving Q the data's means keeps the rungs close together on
sparse data, where uniform units would lie far from all the others.
"""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.models.harmonium import Harmonium, hidden_inputs, visible_inputs


def temper(
    model: Harmonium,
    hidden: Array,
    base: tuple[Array, Array],
    steps: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Advance the replicas in place. Returns v and E[h | v] at β = 1, a row for each chain.

    A step is one Gibbs step on every rung, then an offer to swap for every two neighbours, which
    is taken with probability min(1, exp((β − β′)(S′ − S))), where S = log P − log Q.

    Args:
        hidden: (n_rungs, n_chains, n_hidden) states, with β falling evenly from 1 to 0.
        base: The visible and the hidden biases of Q.
    """
    n_rungs, n_chains, n_hidden = hidden.shape
    beta = np.repeat(np.linspace(1, 0, n_rungs, dtype=hidden.dtype), n_chains)[:, None]
    a, b = base
    h = hidden.reshape(-1, n_hidden)
    for _ in range(steps):
        inputs = visible_inputs(model, h)
        inputs -= a
        inputs *= beta
        inputs += a
        v = model.visible.draw(model.visible.activate(inputs), rng)
        excess = hidden_inputs(model, v) - b
        h = model.hidden.draw(model.hidden.activate(beta * excess + b), rng)
        score = np.einsum("nj,nj->n", h, excess) + v @ (model.visible_bias - a)
        order = _swaps(score.reshape(n_rungs, n_chains), rng)
        h = h[order]
    hidden[...] = h.reshape(hidden.shape)
    cold = order[:n_chains]
    return v[cold], model.hidden.activate(excess[cold] + b)


def _swaps(score: Array, rng: np.random.Generator) -> Array:
    """The flat index of the replica that each place holds once even, then odd, pairs have met."""
    n_rungs = len(score)
    order = np.arange(score.size).reshape(score.shape)
    for first in (0, 1):
        colder, hotter = order[first : n_rungs - 1 : 2], order[first + 1 :: 2]
        log_ratio = (score.take(hotter) - score.take(colder)) / (n_rungs - 1)
        swap = log_ratio > -rng.standard_exponential(log_ratio.shape)
        colder[swap], hotter[swap] = hotter[swap], colder[swap]
    return order.ravel()
