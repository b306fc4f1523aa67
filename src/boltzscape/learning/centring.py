"""Centred coordinates: the same model, with each unit measured from an offset μ near its mean.

    Σ wᵢₖ sᵢ sₖ + Σ fᵢ sᵢ = Σ wᵢₖ (sᵢ − μᵢ)(sₖ − μₖ) + Σ f′ᵢ sᵢ + constant,   f′ᵢ = fᵢ + Σₖ wᵢₖ μₖ.

At fixed f′ a change of the couplings moves no unit's mean input. That makes a climb on sparse data
well conditioned, and lets a prior hold the couplings without pulling on the means. The map is
θ′ = (1 + S)·θ, where S takes couplings to fields. Since S² = 0, its inverse is 1 − S.
"""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel
from boltzscape.models.machine import Layout


class Centring(NamedTuple):
    """For a layout that has a field for every unit. Arrays change in place."""

    layout: Layout
    offsets: Array  # (n_units,): μ
    movable: Array | bool = True  # (n_units,): the fields that take part

    @classmethod
    def of(cls, layout: Layout, offsets: Array, free: Array | None = None) -> "Centring | None":
        """None if some unit has no field. `free` is a (p,) mask of the parameters that may move."""
        if layout.n_parameters - layout.n_couplings != layout.n_units:
            return None
        return cls(layout, offsets, True if free is None else free[layout.n_couplings :])

    def shift(self, theta: Array, sign: int) -> None:
        """θ ← (1 ± S)·θ: to centred parameters with +1, and back with −1."""
        layout, mu, n = self.layout, self.offsets, self.layout.n_visible
        J = theta[layout.span("J")].reshape(layout.shape("J"))
        shifts = np.concatenate([J @ mu[n:], mu[:n] @ J])
        if (within := slice(J.size, layout.n_couplings)).stop > J.size:
            (one, other), w = layout.pairs[:, within] - 1, theta[within]
            shifts += np.bincount(one, w * mu[other], len(mu))
            shifts += np.bincount(other, w * mu[one], len(mu))
        theta[layout.n_couplings :] += sign * shifts * self.movable

    def shift_slope(self, gradient: Array, sign: int) -> None:
        """g ← (1 ± S)ᵀ·g: to the gradient in centred parameters with −1, and back with +1."""
        layout, mu, n = self.layout, self.offsets, self.layout.n_visible
        slopes = sign * gradient[layout.n_couplings :] * self.movable
        J = gradient[layout.span("J")].reshape(layout.shape("J"))
        if J.size:
            _add_outer_products(J, slopes[:n], mu[n:], mu[:n], slopes[n:])
        if (within := slice(J.size, layout.n_couplings)).stop > J.size:
            one, other = layout.pairs[:, within] - 1
            gradient[within] += slopes[one] * mu[other] + slopes[other] * mu[one]

    def field_rows(self) -> Array:
        """(n_units, p): the rows of 1 + S that give the centred fields."""
        rows = np.eye(self.layout.n_units, self.layout.n_parameters, self.layout.n_couplings)
        for row in rows:
            self.shift_slope(row, +1)
        return rows


@kernel
def _add_outer_products(matrix: Array, a: Array, b: Array, c: Array, d: Array) -> None:
    for i in range(len(a)):
        for j in range(len(b)):
            matrix[i, j] += a[i] * b[j] + c[i] * d[j]
