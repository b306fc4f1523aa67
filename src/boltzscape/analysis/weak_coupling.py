"""An RBM seen as a pairwise model, and the rotations that this view cannot detect.

Without fields, log P(v) = Σⱼ log cosh(v·Jⱼ) + const = ½ v·JJᵀ·v − Σⱼ (v·Jⱼ)⁴/12 + …, and JJᵀ is
the same for J and for JR, where R is any rotation among the hidden units.
"""

from itertools import combinations

import numpy as np

from boltzscape.aliases import Array
from boltzscape.analysis.fisher import visible_distribution
from boltzscape.models.machine import Machine


def rotation_basis(J: Array) -> Array:
    """(No·Nh, Nh(Nh − 1)/2): an orthonormal basis of the directions JA, for antisymmetric A."""
    planes = list(combinations(range(J.shape[1]), 2))
    tangents = np.zeros((*J.shape, len(planes)))
    for plane, (j, k) in enumerate(planes):
        tangents[:, j, plane], tangents[:, k, plane] = J[:, k], -J[:, j]
    return np.linalg.qr(tangents.reshape(J.size, len(planes)))[0]


def subspace_overlap(axes: Array, basis: Array) -> float:
    """The mean squared length of the unit columns of `axes`, projected on an orthonormal basis."""
    return float(np.square(basis.T @ axes).sum() / axes.shape[1])


def effective_couplings(machine: Machine) -> Array:
    """(No(No − 1)/2,): the coefficient of each vᵢvₖ, i < k, in the expansion of log P(v)."""
    spins, probabilities = visible_distribution(machine)
    coefficients = spins.T @ (spins * np.log(probabilities)[:, None]) / len(spins)
    return coefficients[np.triu_indices(machine.n_visible, 1)]
