"""The RBM with any type of unit in either layer, and its alternating Gibbs sampler.

    log P(v, h) = v·W·h + a·v + b·h + Σ log m(vᵢ) + Σ log m(hⱼ) − log Z,

where m is the measure of each layer's `Units`. Binary units are 0 or 1 here, and ±1 in a `Machine`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_count
from boltzscape.models.machine import Machine
from boltzscape.models.units import BINARY, Units, freeze_parameters, require_units
from boltzscape.sampling.gibbs import Bipartite, gibbs


@dataclass(frozen=True, eq=False, repr=False)
class Harmonium:
    """An immutable two-layer model. It computes in the float type of its weights.

    Attributes:
        weights: (n_visible, n_hidden) W.
        visible_bias: (n_visible,) a.
        hidden_bias: (n_hidden,) b.
        visible: The type of the visible units.
        hidden: The type of the hidden units.
    """

    weights: Array
    visible_bias: Array
    hidden_bias: Array
    visible: Units = BINARY
    hidden: Units = BINARY

    def __post_init__(self) -> None:
        freeze_parameters(self, visible_bias=(0,), hidden_bias=(1,))
        require_units("visible", self.visible)
        require_units("hidden", self.hidden)

    @classmethod
    def from_machine(cls, machine: Machine) -> "Harmonium":
        """The same distribution with each spin s written as (s + 1)/2."""
        if machine.architecture != "rbm":
            raise InputError(f'This needs an "rbm" machine; got "{machine.architecture}".')
        J, f, b = (machine.block(name) for name in "Jfb")
        return cls(4 * J, 2 * (f - J.sum(axis=1)), 2 * (b - J.sum(axis=0)))

    def to_machine(self) -> Machine:
        """The same distribution over ±1 spins."""
        if (self.visible, self.hidden) != (BINARY, BINARY):
            raise InputError("Only a model whose units are all binary is a Machine.")
        J = self.weights.astype(float) / 4
        return Machine(
            J, f=self.visible_bias / 2 + J.sum(axis=1), b=self.hidden_bias / 2 + J.sum(axis=0)
        )

    @property
    def n_visible(self) -> int:
        return self.weights.shape[0]

    @property
    def n_hidden(self) -> int:
        return self.weights.shape[1]

    @property
    def layers(self) -> Bipartite:
        return Bipartite(
            self.weights, self.visible_bias, self.hidden_bias, self.visible, self.hidden
        )

    def encode(self, rows: ArrayLike) -> Array:
        """(n, n_hidden): the hidden units' means given each row."""
        return self.layers.hidden_means(self.visible.rows(rows, self.n_visible, self.weights.dtype))

    def decode(self, states: ArrayLike) -> Array:
        """(n, n_visible): the visible units' means given each row of hidden states."""
        return self.layers.visible_means(
            self.hidden.rows(states, self.n_hidden, self.weights.dtype)
        )

    def log_weight(self, rows: ArrayLike) -> Array:
        """(n,): log P(v) + log Z = a·v + Σ log m(vᵢ) + Σ A(bⱼ + v·Wⱼ), in float64."""
        v = self.visible.rows(rows, self.n_visible, float)
        summed = self.hidden.cumulant(v @ self.weights + self.hidden_bias).sum(axis=1)
        return v @ self.visible_bias + self.visible.log_measure(v).sum(axis=1) + summed

    def sample(self, n: int, steps: int = 1000, seed: Seed = 0) -> Array:
        """(n, n_visible): the visible states of n separate chains after `steps` Gibbs steps."""
        require_count("n", n, least=1)
        require_count("steps", steps, least=1)
        if self.visible.kind == self.hidden.kind == "gaussian" and (
            np.linalg.norm(self.weights, 2) >= 1
        ):
            raise InputError(
                "With two Gaussian layers, P(v, h) can be normalised only if every singular value "
                "of the weights is below 1."
            )
        rng = np.random.default_rng(seed)
        unbiased = self.hidden.activate(np.zeros((n, self.n_hidden), self.weights.dtype))
        return gibbs(self.layers, self.hidden.draw(unbiased, rng), steps, rng).visible

    def __repr__(self) -> str:
        return (
            f"<Harmonium {self.n_visible} {self.visible.kind} × {self.n_hidden} {self.hidden.kind}>"
        )
