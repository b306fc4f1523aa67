"""Sampled estimates of a two-layer model's log-likelihood gradient.

The gradient is ⟨v h⟩ under the data less ⟨v h⟩ under the model. The estimators differ in where the
chains for the second term start: at the data ("cd"), where they last stopped ("pcd"), or where
they last stopped, with hotter replicas to carry them between modes ("tempering").

Centring takes the gradient in other coordinates (W, a′, b′) for the same model,

    v·W·h + a·v + b·h = (v − μ)·W·(h − λ) + a′·v + b′·h + constant,

so that a′ = a + W·λ and b′ = b + μ·W. With offsets μ and λ near the units' means, a step in W no
longer moves the mean input to any unit.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError, require_choice, require_count
from boltzscape.models.harmonium import Harmonium
from boltzscape.sampling.gibbs import gibbs
from boltzscape.sampling.products import product
from boltzscape.sampling.tempering import temper

METHODS = ("cd", "pcd", "tempering")


@dataclass(frozen=True)
class Estimator:
    """How the model's statistics are sampled.

    Attributes:
        method: "cd", "pcd" or "tempering".
        steps: Gibbs steps for each estimate: the k of CD-k.
        n_chains: The number of persistent chains. CD has one for each row of the minibatch.
        n_rungs: The number of temperatures, for tempering.
        mean_field: For CD: the visible units take their means, and are not drawn. This is biased
            even for large k, but less noisy, and usual in pretraining.
    """

    method: str = "pcd"
    steps: int = 1
    n_chains: int = 100
    n_rungs: int = 10
    mean_field: bool = False

    def __post_init__(self) -> None:
        require_choice("method", self.method, METHODS)
        require_count("steps", self.steps, least=1)
        require_count("n_chains", self.n_chains, least=1)
        require_count("n_rungs", self.n_rungs, least=2)
        if self.mean_field and self.method != "cd":
            raise InputError(f'mean_field needs method="cd"; got {self.method!r}.')


class Phase(NamedTuple):
    """(n, n_visible) visible states, and (n, n_hidden) the hidden means that they give."""

    visible: Array
    hidden: Array


def start_chains(
    model: Harmonium, rows: Array, estimator: Estimator, rng: np.random.Generator
) -> Array:
    """(n_rungs, n_chains, n_hidden): hidden states drawn given random rows. CD has no rungs."""
    n_rungs = {"cd": 0, "pcd": 1, "tempering": estimator.n_rungs}[estimator.method]
    picked = rows[rng.integers(len(rows), size=n_rungs * estimator.n_chains)]
    hidden = model.hidden.draw(model.layers.hidden_means(picked), rng)
    return hidden.reshape(n_rungs, estimator.n_chains, model.n_hidden)


def model_phase(
    model: Harmonium,
    data: Phase,
    chains: Array,
    estimator: Estimator,
    means: Array,
    rng: np.random.Generator,
) -> Phase:
    """Samples that stand for the model. Persistent `chains` advance in place.

    `means` are the (n_visible,) means of all the data, which tempering's hottest rung takes.
    """
    if estimator.method == "cd":
        start = model.hidden.draw(data.hidden, rng)
        return Phase(
            *gibbs(model.layers, start, estimator.steps, rng, mean_field=estimator.mean_field)[::2]
        )
    if estimator.method == "tempering":
        base = model.visible.input_for(means), model.hidden_bias + means @ model.weights
        return Phase(*temper(model.layers, chains, base, estimator.steps, rng))
    phase = Phase(*gibbs(model.layers, chains[0], estimator.steps, rng)[::2])
    chains[0] = model.hidden.draw(phase.hidden, rng)
    return phase


def contrast(
    data: Phase, samples: Phase, mu: Array, lam: Array, out: Array | None = None
) -> list[Array]:
    """The gradient in (W, a′, b′): data less samples, of ⟨(v − μ)(h − λ)⟩, ⟨v⟩ and ⟨h⟩.

    One product gives the first, written to `out`. μ joins it as a row of its own, so that sparse
    states stay sparse.
    """
    n, m = len(data.visible), len(samples.visible)
    share = np.repeat(np.array([1 / n, -1 / m, 0], mu.dtype), [n, m, 1])
    v = np.concatenate([data.visible, samples.visible, mu[None]])
    h = np.concatenate([data.hidden, samples.hidden, lam[None]])
    h -= lam
    hidden_gradient = share @ h
    h *= share[:, None]
    h[-1] = -hidden_gradient
    return [product(v.T, h, out), share @ v, hidden_gradient]
